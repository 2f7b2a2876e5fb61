"""Delivery goes on through a platform's outage, a full thread pool, and a fault of duly's own."""

import asyncio
import sys
import threading

import pytest

from bot.mail.adapter import Mail
from scheduler.model.notices import Note
from scheduler.model.platform import Envelope
from tests.commands.test_destinations import verify
from tests.delivery.test_delivery import counting, texts
from tests.standins.cast import ADA, ALICE, BOB, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.mailbox import mail_server


async def back_offs(duly, number):
    for _ in range(number):
        await duly.live(minutes=6)


@pytest.mark.parametrize("fault", ["502", "drop"])
async def test_a_report_outlasts_an_outage_of_telegram_and_is_labelled(telegram, duly, fault):
    await counting(duly, telegram, SUPPORT)
    telegram.fail_next_send(fault, times=3)

    for _ in range(2):
        await duly.run("count")
    await back_offs(duly, 3)

    repeat, second = texts(telegram, SUPPORT)
    assert (repeat[:15], repeat[-8:], second) == ("Possible repeat", "number 1", "number 2")
    assert texts(telegram, ADA) == []


async def test_a_report_outlasts_an_outage_of_slack(slack, duly):
    await counting(duly, slack, SUPPORT)
    slack.fail_next_send("500", times=7)

    await duly.run("count")
    await back_offs(duly, 7)

    assert texts(slack, SUPPORT) == ["number 1"]


async def test_a_letter_outlasts_a_server_that_hangs_up_and_is_labelled(slack, duly, home):
    async with mail_server() as mailbox:
        home.set(DULY_SMTP_URL=mailbox.url)
        await duly.start(slack)
        await verify(slack, mailbox, duly, "alice@example.com")
        await duly.add("daily at 9 say hi", to="email", owner=slack.account(ALICE))
        mailbox.hang_ups = 3

        await duly.run("hi")
        await back_offs(duly, 3)

    labelled = ["Possible repeat" in letter.get_body(["plain"]).get_content() for letter in mailbox.letters]
    assert labelled == [False, True, True, True]
    assert len({letter["Message-ID"] for letter in mailbox.letters}) == 1


async def test_a_webhook_is_told_that_a_request_may_be_a_repeat(site, duly, home):
    home.set(OPS_SIGNING="key")
    home.write("config.toml", f'[webhooks.ops]\nurl = "{site.url}/hook"\nsecret_variable = "OPS_SIGNING"')
    site.page("/hook", status=502)
    await duly.start()
    await duly.add("daily at 9 say hi", to="webhook:ops")
    await duly.run("hi")
    site.page("/hook", status=204)
    await back_offs(duly, 1)

    (first, body), *_, (last, same_body) = site.posted
    assert ("duly-possible-repeat" in first, last["duly-possible-repeat"], body) == (False, "true", same_body)


async def test_a_send_that_stays_uncertain_for_a_day_is_visible_and_holds_up_no_later_one(telegram, duly, monkeypatch):
    monkeypatch.setattr("scheduler.delivery.sending.FEWEST_RETRIES", 2)
    await duly.start(telegram)
    await duly.add("on demand say number {{runCount}}", name="count", to=telegram.address(SUPPORT))
    telegram.fail_next_send("drop", times=100)
    for _ in range(2):
        await duly.run("count")
    await back_offs(duly, 2)
    telegram.api.faults.clear()
    telegram.fail_next_send("drop")

    await duly.live(days=1)

    assert texts(telegram, SUPPORT) == ["number 2"]
    assert [run["deliveries"][0]["status"] for run in await duly.history()] == ["uncertain", "sent"]
    assert "may not have arrived" in texts(telegram, ADA)[0]


async def test_a_clock_that_is_a_month_ahead_for_a_moment_neither_loses_nor_delays_a_message(telegram, duly):
    await duly.start(telegram)
    await duly.add("on demand say hi", name="hi", to=telegram.address(SUPPORT))
    telegram.fail_next_send("500", times=100)
    await duly.run("hi")
    await duly.live(days=30)
    telegram.api.faults.clear()

    duly.jump(days=-30)

    await eventually(lambda: telegram.messages(SUPPORT))


async def test_a_fault_of_dulys_own_in_one_message_is_told_and_holds_up_no_other(slack, duly, monkeypatch):
    await counting(duly, slack, SUPPORT)
    send = type(duly.chats.get("slack")).send

    async def faulty(self, envelope):
        if "number 1" in str(envelope.part):
            raise KeyError("ts")
        return await send(self, envelope)

    monkeypatch.setattr("bot.slack.adapter.Slack.send", faulty)
    for _ in range(2):
        await duly.run("count")

    assert texts(slack, SUPPORT) == ["number 2"]
    assert "count was not delivered" in texts(slack, ADA)[0]


async def test_an_escalation_that_cannot_be_delivered_is_told_to_the_owner(telegram, duly):
    await duly.start(telegram)
    options = {"mode": "alert", "escalate_to": telegram.account(BOB), "to": telegram.address(SUPPORT)}
    await duly.add("on 1 June at 9", command="false", name="disk", **options)
    await duly.run("disk")
    telegram.block(BOB)

    await duly.live(minutes=31)

    assert "disk was not delivered" in texts(telegram, ADA)[-1]


async def test_an_answer_on_telegram_outlasts_a_502(telegram, duly):
    await duly.start(telegram)
    telegram.fail_next_send("502", times=2)

    assert "Possible repeat" in (await telegram.command("list", by=ALICE)).text


async def test_work_that_fills_every_thread_holds_up_neither_delivery_nor_the_lock(chat, duly, home):
    home.set(**{name: value.replace("127.0.0.1", "localhost") for name, value in chat.env.items()})
    await duly.add("daily at 9 say hi", to=chat.address(SUPPORT))
    await duly.restart(chat)
    released = threading.Event()
    stuck = [asyncio.create_task(asyncio.to_thread(released.wait)) for _ in range(50)]
    try:
        duly.jump("2027-01-04T09:00+01:00")
        await eventually(lambda: chat.messages(SUPPORT))
    finally:
        released.set()
        await asyncio.gather(*stuck)


async def test_peoples_slow_queries_do_not_hold_up_delivery(telegram, duly):
    await counting(duly, telegram, SUPPORT)
    telegram.fail_next_send("500", times=100)
    await duly.run("count")
    released = threading.Event()
    stuck = [asyncio.create_task(duly.installation.db.read(lambda db: released.wait())) for _ in range(5)]
    try:
        await asyncio.sleep(0)
        telegram.api.faults.clear()
        duly.jump(minutes=6)
        await eventually(lambda: telegram.messages(SUPPORT))
    finally:
        released.set()
        await asyncio.gather(*stuck)


STUCK_SERVER = """
import threading
from bot.cli.main import main
from bot.webhook.adapter import Webhooks

def render(self, notice):
    print("A thread is stuck", flush=True)
    threading.Event().wait()

Webhooks.render = render
main()
"""


@pytest.mark.thorough
async def test_sigterm_ends_duly_while_a_thread_is_stuck(duly, cli):
    await (await duly.operator()).duly.write(lambda tx: tx.send(Note(title="Hi", text="there"), ["webhook:ops"]))
    server = await cli.start(sys.executable, "-c", STUCK_SERVER, "serve", until="A thread is stuck")

    server.terminate()

    assert await asyncio.wait_for(server.wait(), 40) == 0


async def test_many_letters_at_once_open_few_connections(monkeypatch):
    async with mail_server() as mailbox:
        mail, take, at_once = Mail(mailbox.url), mailbox.handle_RCPT, []

        async def noted(*arguments):
            at_once.append(len(at_once) + 1 - len(mailbox.letters))
            await asyncio.sleep(0.05)
            return await take(*arguments)

        monkeypatch.setattr(mailbox, "handle_RCPT", noted)
        [part] = mail.render(Note(title="Hi", text="there"))
        await asyncio.gather(*(mail.send(Envelope(f"email:{n}@example.com", part, f"t{n}", None)) for n in range(12)))

    assert (len(mailbox.letters), max(at_once) <= 3) == (12, True)

"""Email, webhooks, named chats, linked accounts, and the note that a run is complete."""

import base64
import hmac
import json
import re

import pytest

from tests.harness import schedule
from tests.standins.cast import ADA, ALICE, BOB, LEADS, OSCAR, SUPPORT
from tests.standins.model import reports

NASTY = "<script>alert(1)</script> **bold** ![x](https://example.com/x.png) [y](javascript:alert(1)) Grüße"


async def verify(chat, mailbox, duly, address, by=ALICE):
    await chat.command(f"email {address}", by=by)
    await duly.settled()
    code = re.search(r"email (\d+)", mailbox.letters.pop().get_body(["plain"]).get_content())[1]
    return await chat.command(f"email {code}", by=by)


async def test_a_report_is_emailed_as_text_and_html_once_the_address_is_proved(chat, model, mailbox, duly):
    model.script(reports(NASTY))
    await duly.start(chat)
    request = "daily at 9 list PRs and email it to me"
    assert "verified address" in (await chat.command(request, by=ALICE)).text
    assert "code is wrong" in (await chat.command("email 12345678", by=ALICE)).text
    await verify(chat, mailbox, duly, "alice@example.com")
    await schedule(chat, request, by=ALICE)

    run = await duly.run("list PRs")

    [letter] = mailbox.letters
    html = letter.get_body(["html"]).get_content()
    assert (letter["To"], letter["Subject"], run["deliveries"][0]["status"]) == (
        "alice@example.com",
        "list PRs",
        "sent",
    )
    assert "<script>alert(1)</script> bold" in letter.get_body(["plain"]).get_content()
    assert all(part in html for part in ("<strong>bold</strong>", "&lt;script&gt;", "Grüße"))
    assert not re.search("<script|<img|href=.javascript", html)


async def test_a_code_is_for_the_person_who_asked_and_few_are_sent(slack, mailbox, duly):
    await duly.start(slack)
    answers = [await slack.command("email someone@example.com", by=ALICE) for _ in range(4)]
    await duly.settled()
    code = re.search(r"email (\d+)", mailbox.letters[0].get_body(["plain"]).get_content())[1]

    assert (len(mailbox.letters), "3 codes" in answers[-1].text) == (3, True)
    assert "code is wrong" in (await slack.command(f"email {code}", by=BOB)).text


async def test_schedules_follow_a_new_address_and_nobody_can_email_another(slack, mailbox, duly):
    await duly.start(slack)
    await verify(slack, mailbox, duly, "old@example.com")
    await schedule(slack, 'daily at 9 post "hi" and email me', by=ALICE)
    assert "only your own" in (await slack.command("edit hi where email:bob@example.com", by=ALICE)).text
    assert "still deliver there" in (await slack.command("email off", by=ALICE)).text

    await verify(slack, mailbox, duly, "new@example.com")
    await duly.run("hi")

    assert mailbox.letters[-1]["To"] == "new@example.com"


async def test_a_busy_mail_server_is_tried_again_and_a_dead_mailbox_is_reported(slack, mailbox, duly):
    await duly.start(slack)
    await verify(slack, mailbox, duly, "alice@example.com")
    await schedule(slack, 'daily at 9 post "hi" and email me', by=ALICE)
    mailbox.refusals = ["451 Try later"]
    await duly.run("hi")
    await duly.live(seconds=5)
    assert len(mailbox.letters) == 1

    mailbox.refusals = ["550 No such user"]
    await duly.run("hi")

    assert "550 No such user" in slack.messages(ALICE)[-1].text


@pytest.fixture
def hook(site, home):
    home.set(OPS_SIGNING="whsec_" + base64.b64encode(b"the key").decode())
    home.write("config.toml", f'[webhooks.ops]\nurl = "{site.url}/hook?k=private"\nsecret_variable = "OPS_SIGNING"')
    site.page("/hook", "thanks")
    return site


async def test_a_webhook_is_signed_and_a_retry_has_the_same_id(hook, duly):
    await duly.start()
    await duly.add("daily at 9 say hello", to="webhook:ops")
    hook.page("/hook", status=503)
    await duly.run("hello")
    assert "k=private" not in await duly.type("health")
    hook.page("/hook", status=204)
    await duly.live(seconds=5)

    (first, _), *_, (headers, body) = hook.posted
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    assert headers["webhook-signature"] == "v1," + base64.b64encode(hmac.digest(b"the key", signed, "sha256")).decode()
    assert first["webhook-id"] == headers["webhook-id"]
    assert json.loads(body)["data"] | {"text": "hello", "run_id": 1, "status": "ok"} == json.loads(body)["data"]
    assert (await duly.history())[0]["deliveries"][0]["status"] == "sent"


async def test_a_result_that_waits_for_the_operator_is_kept_and_its_owner_hears_once(slack, hook, duly, home):
    home.set(OPS_SIGNING="")
    await duly.start(slack)
    await duly.add("daily at 9 say hello", to="webhook:ops", owner=slack.account(ADA))
    await duly.run("hello")
    await duly.live(days=2)

    [notice] = slack.messages(ADA)
    assert "hello is held up" in notice.text
    assert "OPS_SIGNING" in notice.text
    assert "⚠ Waiting for webhook:ops: 2 messages" in (await slack.open_home(by=ADA)).text

    home.set(OPS_SIGNING="mended")
    await duly.restart(slack)
    await duly.live(minutes=2)
    assert len(hook.posted) == 2


async def test_a_webhook_is_for_admins_until_others_are_named(slack, hook, duly):
    await duly.start(slack)
    request = 'daily at 9 post "hi" and send it to webhook:{}'

    theirs, unknown = [(await slack.command(request.format(name), by=BOB)).text for name in ("ops", "xyz")]

    assert theirs.replace("ops", "xyz") == unknown
    assert "Confirm" in (await slack.command(request.format("ops"), by=ADA)).buttons


async def link(slack, telegram, person):
    code = re.search(r"start=(\S+)", (await slack.command("link", by=person)).text)[1]
    return await telegram.type(f"/start {code}", by=person)


async def test_a_slack_schedule_delivers_to_a_topic_that_an_admin_has_named(slack, telegram, duly):
    await duly.start(slack, telegram)
    assert "telegram:ops" in (await telegram.command("here ops", by=ADA, where=SUPPORT, topic=7)).text
    assert "Another chat" in (await telegram.command("here ops", by=ALICE, where=LEADS)).text
    await schedule(slack, 'daily at 9 post "hi" and send it to telegram:ops and #support', by=BOB)

    await slack.event("user_change", user=slack.users[BOB])
    await duly.live("2027-01-04T09:00-05:00")

    assert (telegram.messages(SUPPORT)[-1].text, telegram.messages(SUPPORT)[-1].thread) == ("hi", 7)
    assert slack.messages(SUPPORT)[-1].text == "hi"


async def test_a_chat_that_a_member_named_is_only_for_those_who_are_in_it(slack, telegram, duly):
    await duly.start(slack, telegram)
    await telegram.command("here inner", by=ALICE, where=LEADS)
    request = 'daily at 9 post "hi" and send it to telegram:inner'
    assert "Link your accounts" in (await slack.command(request, by=ALICE)).text
    for person in (ALICE, BOB):
        await telegram.press("Yes, link them", on=await link(slack, telegram, person), by=person)

    assert "Confirm" in (await slack.command(request, by=ALICE)).buttons
    assert "Confirm" not in (await slack.command(request, by=BOB)).buttons


async def test_linked_accounts_are_one_person_with_all_their_schedules(slack, telegram, duly):
    await duly.start(slack, telegram)
    for chat in (slack, telegram):
        await schedule(chat, "daily at 9 say hello", by=ALICE)
    question = await link(slack, telegram, ALICE)
    assert "hello 2" not in (await slack.command("list", by=ALICE)).text

    await telegram.press("Yes, link them", on=question, by=ALICE)

    for chat in (slack, telegram):
        assert "hello 2" in (await chat.command("list", by=ALICE)).text
    assert "already used" in (await telegram.press("Yes, link them", on=question, by=ALICE)).text


async def test_a_link_keeps_the_budget_the_spending_and_the_stand_ins_of_the_telegram_account(
    slack, telegram, model, duly
):
    await duly.start(slack, telegram)
    await schedule(telegram, "daily at 9 think", by=ALICE)
    await telegram.command("list", by=BOB)
    await telegram.command(f"budget {telegram.account(ALICE)} 0.1k/day", by=ADA)
    await telegram.command(f"away until Friday, {telegram.account(BOB)}", by=ALICE)
    await telegram.command(f"away until Friday, {telegram.account(ALICE)}", by=BOB)
    await duly.run("think")

    await telegram.press("Yes, link them", on=await link(slack, telegram, ALICE), by=ALICE)

    assert (await duly.run("think"))["status"] == "skipped"
    assert "Bob also gets" in (await slack.command("away", by=ALICE)).text
    assert "Alice also gets" in (await telegram.command("away", by=BOB)).text


@pytest.mark.parametrize("capped", ["slack", "telegram"])
async def test_neither_linking_nor_unlinking_lifts_a_cap_of_the_operators(slack, telegram, model, duly, home, capped):
    one, other = (slack, telegram) if capped == "slack" else (telegram, slack)
    home.write("config.toml", f'[budget.people."{one.account(ALICE)}"]\ndaily_tokens = 100')
    await duly.start(slack, telegram)
    await schedule(one, "daily at 9 think", by=ALICE)
    await slack.command(f"budget {other.account(ALICE)} 5M/day", by=ADA)
    await duly.run("think")

    await telegram.press("Yes, link them", on=await link(slack, telegram, ALICE), by=ALICE)
    await duly.run("think")
    await slack.command("unlink", by=ALICE)
    await duly.run("think")

    assert await duly.statuses() == ["ok", "skipped", "skipped"]


async def test_erasing_a_person_also_erases_who_they_were_before_they_linked(slack, telegram, duly, home):
    await duly.start(slack, telegram)
    await schedule(telegram, "daily at 9 say hello", by=ALICE)
    await telegram.command("share hello with Bob", by=ALICE)
    await telegram.press("Yes, link them", on=await link(slack, telegram, BOB), by=BOB)

    await slack.press("Erase", on=await slack.command("people erase @bob", by=ADA), by=ADA)

    assert "Alice let an erased person view it" in (await slack.command("audit", by=ADA)).text
    assert "Bob" not in str(home.sql("SELECT * FROM people"))


async def test_after_unlinking_a_reminder_comes_on_slack(slack, telegram, duly):
    await duly.start(slack, telegram)
    await schedule(telegram, "daily at 9 remind me to stretch", by=ALICE)
    await telegram.press("Yes, link them", on=await link(slack, telegram, ALICE), by=ALICE)

    await slack.command("unlink", by=ALICE)
    await duly.run("stretch")

    assert slack.messages(ALICE)[-1].text == "stretch"


async def test_a_link_lets_someone_in_on_telegram_for_as_long_as_slack_does(slack, telegram, duly):
    slack.users[OSCAR]["is_restricted"] = False
    await duly.start(slack, telegram)
    await telegram.press("Yes, link them", on=await link(slack, telegram, OSCAR), by=OSCAR)
    assert "No schedules yet" in (await telegram.command("list", by=OSCAR)).text

    slack.users[OSCAR]["deleted"] = True

    assert "Only full members" in (await telegram.command("list", by=OSCAR)).text


async def test_unlinking_ends_the_tokens_that_the_other_account_could_have_made(slack, telegram, duly):
    await duly.start(slack, telegram)
    await telegram.press("Yes, link them", on=await link(slack, telegram, ALICE), by=ALICE)
    await telegram.command("token", by=ALICE)

    await slack.command("unlink", by=ALICE)

    assert "no token" in (await slack.command("tokens", by=ALICE)).text
    assert "not let in" in (await telegram.command("list", by=ALICE)).text


async def test_notify_when_complete_is_a_short_message_apart_from_the_result(slack, model, duly):
    await duly.start(slack)
    await schedule(slack, "daily at 9 list PRs and notify me when complete", by=ALICE, where=SUPPORT)

    await duly.run("list PRs")
    await duly.live("2027-01-04T09:00+01:00")

    assert [each.text.splitlines()[0] for each in slack.messages(ALICE)] == ["list PRs is complete: ok"] * 2
    assert len(slack.messages(SUPPORT)) == 2

"""A result arrives, once and in the right place, or the owner hears that it did not."""

import pytest

from bot.slack.adapter import Slack
from bot.telegram.adapter import Telegram
from tests.harness import schedule
from tests.standins.cast import ADA, ALICE, LEADS, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import reports
from tests.standins.telegram import TOPIC


def texts(chat, place):
    return [message.text for message in chat.messages(place)]


async def counting(duly, chat, *places):
    await duly.start(chat)
    await duly.add("daily at 9 say number {{runCount}}", name="count", to=[chat.address(each) for each in places])


async def retries(duly, number=3):
    for _ in range(number):
        await duly.live(seconds=65)


async def test_history_says_delivered_only_with_the_platforms_message_id(chat, duly):
    await counting(duly, chat, SUPPORT)
    chat.fail_next_send("429")

    [delivery] = (await duly.run("count"))["deliveries"]
    if not chat.messages(SUPPORT):
        assert (delivery["status"], delivery["message_ids"]) == ("pending", [])
    await retries(duly)

    [delivery] = (await duly.history())[0]["deliveries"]
    assert (delivery["status"], delivery["message_ids"]) == ("sent", [chat.messages(SUPPORT)[0].id])


@pytest.mark.parametrize("fault", ["store_then_drop", "store_then_stall", "drop", "500"])
async def test_on_slack_an_uncertain_send_is_looked_up_and_arrives_once_and_in_order(slack, duly, monkeypatch, fault):
    monkeypatch.setattr(Slack, "timeout", 1)
    await counting(duly, slack, SUPPORT)
    slack.fail_next_send(fault)

    for _ in range(4):
        await duly.run("count")
    await retries(duly)

    assert texts(slack, SUPPORT) == [f"number {number}" for number in range(1, 5)]


@pytest.mark.parametrize("fault", ["store_then_drop", "store_then_stall"])
async def test_on_telegram_an_uncertain_send_is_sent_once_more_with_a_label(telegram, duly, monkeypatch, fault):
    monkeypatch.setattr(Telegram, "timeout_seconds", 1)
    await counting(duly, telegram, SUPPORT)
    telegram.fail_next_send(fault)

    for _ in range(2):
        await duly.run("count")
    await retries(duly)

    first, repeat, second = texts(telegram, SUPPORT)
    assert (first, second) == ("number 1", "number 2")
    assert "number 1" in repeat
    assert "repeat" in repeat.lower()


async def test_a_long_result_goes_on_from_the_part_that_failed_without_running_again(chat, model, duly):
    lines = [f"Line {number:04} " + "x" * 70 for number in range(300)]
    model.script(reports("\n\n".join(lines)))
    await duly.start(chat)
    await duly.add("daily at 9 check", to=chat.address(SUPPORT))
    await duly.do("run", "check")
    await eventually(lambda: chat.messages(SUPPORT))
    chat.fail_next_send("429")

    await duly.settled()
    await duly.restart(chat)
    await retries(duly)

    assert [line for text in texts(chat, SUPPORT) for line in text.splitlines() if line.startswith("Line")] == lines
    assert len(model.requests) == 1


async def test_a_message_that_is_refused_in_every_form_stops_holding_up_its_chat(chat, duly):
    await counting(duly, chat, SUPPORT)
    chat.fail_next_send("reject", times=1 if "telegram" in chat.address(SUPPORT) else 2)

    await duly.run("count")
    assert "Not delivered" in (await duly.show("count"))["warning"]
    await duly.run("count")

    assert texts(chat, SUPPORT) == ["number 2"]
    assert (await duly.show("count"))["warning"] is None


async def test_one_closed_chat_holds_up_no_other_and_is_reported_once(chat, duly):
    await counting(duly, chat, SUPPORT, LEADS)
    chat.remove_bot(SUPPORT)

    for _ in range(3):
        await duly.run("count")

    assert len(texts(chat, LEADS)) == 3
    assert [text.splitlines()[0] for text in texts(chat, ADA)] == ["count was not delivered"]
    shown = await duly.show("count")
    assert (shown["status"], shown["warning"][:13]) == ("active", "Not delivered")


async def test_a_schedule_whose_every_destination_is_gone_pauses_and_keeps_its_result(chat, duly):
    await duly.start(chat)
    await schedule(chat, "daily at 9 say hi", by=ALICE, where=SUPPORT)
    chat.remove_bot(SUPPORT)

    await duly.live("2027-01-04T09:00+01:00")

    [notice] = chat.messages(ALICE)
    assert "hi is paused" in notice.text
    assert "Resume" in notice.buttons
    assert (await duly.history())[0]["text"] == "hi"


async def test_a_failed_notice_makes_no_further_notice(telegram, duly):
    await duly.start(telegram)
    await schedule(telegram, "daily at 9 remind me to stretch", by=ALICE)
    telegram.block(ALICE)
    before = len(telegram.api.calls)

    await duly.live("2027-01-04T09:00+01:00")
    await retries(duly)

    assert str(telegram.api.calls[before:]).count("sendMessage") == 2


async def test_a_platform_that_is_down_is_retried_and_health_says_so(slack, duly):
    await counting(duly, slack, SUPPORT)
    slack.fail_next("chat.postMessage", "service_unavailable", 2)

    await duly.run("count")
    assert f"Waiting for {slack.address(SUPPORT)}: 1 message." in await duly.type("health")
    await retries(duly)

    assert texts(slack, SUPPORT) == ["number 1"]
    assert "Waiting" not in await duly.type("health")


async def test_a_row_for_a_platform_that_is_not_set_up_waits(slack, duly, home):
    await counting(duly, slack, SUPPORT)
    home.set(SLACK_BOT_TOKEN="")
    await duly.restart()

    await duly.run("count")
    assert "Slack is not set up" in await duly.type("health")
    home.set(**slack.env)
    await duly.restart(slack)
    await duly.settled()

    assert texts(slack, SUPPORT) == ["number 1"]


async def test_a_result_goes_where_its_schedule_was_made_and_not_where_the_owner_last_wrote(telegram, duly):
    await duly.start(telegram)
    await schedule(telegram, "daily at 9 say hi", by=ALICE, where=SUPPORT, topic=TOPIC)
    await telegram.command("help", by=ALICE, where=SUPPORT)

    await duly.live("2027-01-04T09:00+01:00")

    assert (telegram.messages(SUPPORT)[-1].text, telegram.messages(SUPPORT)[-1].thread) == ("hi", TOPIC)


async def test_a_topic_of_a_private_chat_gets_its_result(telegram, duly):
    await duly.start(telegram)
    await schedule(telegram, "daily at 9 say hi", by=ALICE, topic=TOPIC)

    await duly.live("2027-01-04T09:00+01:00")

    assert (telegram.messages(ALICE)[-1].text, telegram.messages(ALICE)[-1].thread) == ("hi", TOPIC)


async def test_a_telegram_topic_does_not_become_a_slack_thread(slack, telegram, duly):
    await duly.start(slack, telegram)
    await duly.add("daily at 9 say hi", to=[f"{telegram.address(SUPPORT)}/{TOPIC}", slack.address(SUPPORT)])

    await duly.run("hi")

    assert [message.thread for chat in (telegram, slack) for message in chat.messages(SUPPORT)] == [TOPIC, None]


async def test_a_group_that_became_a_supergroup_still_gets_its_results(telegram, duly):
    await counting(duly, telegram, LEADS)
    telegram.migrate(LEADS)

    await duly.run("count")

    assert texts(telegram, LEADS)[-1] == "number 1"
    assert (await duly.show("count"))["destinations"] == [telegram.address(LEADS)]


async def test_messages_that_are_due_together_arrive_in_the_order_in_which_they_were_made(slack, duly):
    await duly.start(slack)
    for number in range(3):
        await duly.add(when="daily at 23:00", message=f"part {number}", to=slack.account(ALICE))

    await duly.live("2027-01-04T23:00+01:00")

    assert [message.text for message in slack.messages(ALICE)] == ["part 0", "part 1", "part 2"]

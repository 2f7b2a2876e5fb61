"""From a sentence to a report that arrives on time."""

from datetime import UTC, datetime
from pathlib import Path

from tests.harness import schedule
from tests.standins.cast import ALICE, BOB, LEADS, SUPPORT
from tests.standins.model import calls, reports
from tests.standins.telegram import TOPIC

NASTY = (Path(__file__).parents[1] / "data" / "nasty-report.md").read_text()


async def test_on_slack_a_sentence_becomes_a_digest_at_half_past_eight_in_the_owners_zone(slack, model, duly, home):
    home.set(DULY_TIMEZONE="Asia/Tokyo")
    slack.post(SUPPORT, "The printer is on fire", by=BOB, at=datetime(2027, 1, 3, 15, tzinfo=UTC))
    slack.post(SUPPORT, "Old news", by=BOB, at=datetime(2026, 12, 1, tzinfo=UTC))
    model.script(
        calls("slack_read_channel", channel="#support"), lambda shown: reports(f"**Seen:** {shown.results[0]}")
    )
    await duly.start(slack)

    request = "every weekday at 8:30 summarize yesterday's threads in #support"
    preview = await slack.command(request, by=ALICE, where=LEADS)
    assert "Every weekday at 08:30 (Europe/Berlin)" in preview.text
    assert "Next: Mon 4 Jan 08:30, Tue 5 Jan 08:30, Wed 6 Jan 08:30 · about 22 runs a month" in preview.text
    assert "To #leads" in preview.text
    assert await duly.listed() == []

    await slack.press("Confirm", on=preview, by=ALICE)
    await duly.restart(slack)
    await duly.live("2027-01-04T08:29:50+01:00")
    assert slack.messages(LEADS) == []

    await duly.live("2027-01-04T08:30+01:00")
    [report] = slack.messages(LEADS)
    assert "The printer is on fire" in report.text
    assert "Old news" not in report.text
    assert model.requests[0].prompts == ["summarize yesterday's threads in #support"]
    assert slack.messages(SUPPORT) == []


async def test_on_telegram_a_sentence_in_a_topic_becomes_a_report_there(telegram, model, tickets, duly, home):
    home.set(DULY_TIMEZONE="")
    model.script(calls("tickets_list_open"), lambda shown: reports(f"Open: {shown.results[0]}"))
    await duly.start(telegram)

    request = "every weekday at 8:30 list the open tickets"
    question = await telegram.command(request, by=ALICE, where=SUPPORT, topic=TOPIC)
    assert "Which time zone" in question.text
    prompt = await telegram.press("Set time zone", on=question, by=ALICE)
    preview = await telegram.answer("Helsinki", to=prompt, by=ALICE)
    assert "Every weekday at 08:30 (Europe/Helsinki)" in preview.text
    await telegram.press("Confirm", on=preview, by=ALICE)

    await duly.live("2027-01-04T08:30+02:00")
    report = telegram.messages(SUPPORT)[-1]
    assert "7: Printer on fire" in report.text
    assert report.thread == TOPIC
    assert tickets.calls == [("list_open", {})]


async def test_a_nasty_report_arrives_whole_and_pings_nobody(chat, model, duly):
    model.script(reports(NASTY))
    await duly.start(chat)
    await schedule(chat, "in 10 minutes write the report", by=ALICE, where=SUPPORT)
    before = len(chat.messages(SUPPORT))

    await duly.live(minutes=11)

    parts = chat.messages(SUPPORT)[before:]
    whole = "\n".join(part.text for part in parts)
    wanted = [f"KEEP{number}" for number in range(1, 5)] + [f"ROW{number:03}" for number in range(130)]
    assert [marker for marker in wanted if marker not in whole] == []
    assert NASTY.split()[-1].strip("*") in parts[-1].text
    assert [ping for part in parts for ping in part.pings] == []
    [run] = await duly.history()
    assert run["deliveries"][0]["message_ids"] == [part.id for part in parts]


async def test_a_reminder_is_delivered_as_written_in_a_direct_message_with_no_model_call(chat, model, duly):
    await duly.start(chat)
    await schedule(chat, "remind me at 15:00 to drink *water* & <tea>", by=ALICE, where=SUPPORT)

    await duly.live("2027-01-04T15:00+01:00")

    assert chat.messages(ALICE)[-1].text == "drink *water* & <tea>"
    assert model.requests == []
    assert (await duly.listed())[0]["status"] == "completed"


async def test_a_mention_that_the_owner_typed_pings(slack, duly):
    await duly.start(slack)
    await schedule(slack, "in 5 minutes remind @bob to water the plants", by=ALICE, where=SUPPORT)

    await duly.live(minutes=6)

    assert slack.messages(SUPPORT)[-1].pings == [BOB]

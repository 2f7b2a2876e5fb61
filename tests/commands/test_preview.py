"""Nothing is saved until Confirm, and what is saved is what was shown."""

import asyncio
import json

import pytest

from bot.commands.exchange import importing
from tests.harness import schedule
from tests.standins.cast import ALICE, BOB, FINANCE, LEADS, SUPPORT
from tests.standins.model import calls, says


async def test_cancel_saves_nothing(chat, duly):
    await duly.start(chat)
    preview = await chat.command("every day at 9 say hello", by=ALICE, where=SUPPORT)

    answer = await chat.press("Cancel", on=preview, by=ALICE)

    assert "Nothing was scheduled" in answer.text
    assert await duly.listed() == []


async def test_two_presses_of_confirm_make_one_schedule(slack, duly):
    await duly.start(slack)
    preview = await slack.command("every day at 9 say hello", by=ALICE, where=SUPPORT)

    await asyncio.gather(*(slack.press("Confirm", on=preview, by=ALICE) for _ in range(2)))

    assert len(await duly.listed()) == 1


async def test_a_preview_survives_a_restart(chat, duly):
    await duly.start(chat)
    preview = await chat.command("every day at 9 say hello", by=ALICE, where=SUPPORT)
    await duly.restart(chat)

    assert "Scheduled: hello" in (await chat.press("Confirm", on=preview, by=ALICE)).text


async def test_only_the_person_who_asked_can_confirm(telegram, duly):
    await duly.start(telegram)
    preview = await telegram.command("every day at 9 say hello", by=ALICE, where=SUPPORT)

    answer = await telegram.press("Confirm", on=preview, by=BOB)

    assert "Only the person who asked" in answer.text
    assert "Confirm" in preview.buttons
    assert await duly.listed() == []


async def test_a_relative_time_counts_from_confirm(chat, duly):
    await duly.start(chat)
    preview = await chat.command("in 10 minutes say hello", by=ALICE, where=SUPPORT)
    duly.jump("2027-01-04T09:00+01:00")

    await chat.press("Confirm", on=preview, by=ALICE)

    assert (await duly.show("hello"))["next_run_at"].startswith("2027-01-04T09:10")


async def test_tomorrow_stays_the_day_that_was_previewed(chat, duly):
    await duly.start(chat)
    preview = await chat.command("tomorrow at 9 say hello", by=ALICE, where=SUPPORT)
    duly.jump("2027-01-05T00:01+01:00")

    await chat.press("Confirm", on=preview, by=ALICE)

    assert (await duly.show("hello"))["next_run_at"].startswith("2027-01-05T09:00")


async def test_a_time_that_has_passed_by_confirm_is_previewed_again(chat, duly):
    await duly.start(chat)
    preview = await chat.command("every day at 9 say hello", by=ALICE, where=SUPPORT)
    duly.jump("2027-01-04T09:05+01:00")

    again = await chat.press("Confirm", on=preview, by=ALICE)

    assert "Next: Tue 5 Jan 09:00" in again.text
    assert "has passed" in again.text
    assert await duly.listed() == []


async def test_a_preview_expires_after_a_week(chat, duly):
    await duly.start(chat)
    preview = await chat.command("on 1 March at 9 say hello", by=ALICE, where=SUPPORT)
    duly.jump(days=7, minutes=1)

    assert "has expired" in (await chat.press("Confirm", on=preview, by=ALICE)).text
    assert await duly.listed() == []


async def test_edit_gives_a_new_preview(chat, duly):
    await duly.start(chat)
    preview = await chat.command("every day at 9 say hello", by=ALICE, where=SUPPORT)

    prompt = await chat.press("Edit", on=preview, by=ALICE)
    edited = await chat.answer("every day at 10 say good morning", to=prompt, by=ALICE)
    await chat.press("Confirm", on=edited, by=ALICE)

    [saved] = await duly.listed()
    assert (saved["text"], saved["timing"]) == ("good morning", "Every day at 10:00 (Europe/Berlin)")
    assert saved["destinations"] == [chat.address(SUPPORT)]


async def test_an_ambiguous_timing_becomes_buttons_each_with_its_dates(chat, duly):
    await duly.start(chat)

    question = await chat.command("on 04/05 at 9 say hello", by=ALICE, where=SUPPORT)
    assert "Mon 5 Apr 09:00" in question.text
    assert "Tue 4 May 09:00" in question.text
    may = next(label for label in question.buttons if "May" in label)
    await chat.press("Confirm", on=await chat.press(may, on=question, by=ALICE), by=ALICE)

    assert (await duly.show("hello"))["next_run_at"].startswith("2027-05-04T09:00")


async def test_the_zone_can_be_given_as_a_plain_answer_and_is_remembered(telegram, duly, home):
    home.set(DULY_TIMEZONE="")
    await duly.start(telegram)
    await telegram.command("every day at 9 say hello", by=ALICE)

    assert "Mars" in (await telegram.command("zone Mars", by=ALICE)).text
    assert "(Asia/Shanghai)" in (await telegram.type("Shanghai", by=ALICE)).text
    assert "(Asia/Shanghai)" in (await telegram.command("every day at 10 say hi", by=ALICE)).text


async def test_a_relative_time_needs_no_zone(telegram, duly, home):
    home.set(DULY_TIMEZONE="")
    await duly.start(telegram)

    assert "Confirm" in (await telegram.command("in 2 minutes say hello", by=ALICE)).buttons


async def test_with_no_model_an_agent_is_refused_with_the_line_to_set(chat, duly):
    await duly.start(chat)

    answer = await chat.command("every day at 9 summarize the news", by=ALICE, where=SUPPORT)

    assert "DULY_MODEL=" in answer.text
    assert not answer.buttons


@pytest.mark.parametrize(("words", "where"), [("say hello", FINANCE), ("summarize #finance", SUPPORT)])
async def test_a_channel_that_the_bot_is_not_in_is_refused(slack, model, duly, words, where):
    await duly.start(slack)

    answer = await slack.command(f"every day at 9 {words}", by=ALICE, where=where)

    assert "#finance" in answer.text
    assert "/invite" in answer.text
    assert not answer.buttons


async def test_the_destination_is_checked_again_at_confirm(slack, duly):
    await duly.start(slack)
    preview = await slack.command("every day at 9 say hello", by=ALICE, where=SUPPORT)
    slack.remove_bot(SUPPORT)

    assert "/invite" in (await slack.press("Confirm", on=preview, by=ALICE)).text
    assert await duly.listed() == []

    slack.add_bot(SUPPORT)
    assert "Scheduled" in (await slack.press("Confirm", on=preview, by=ALICE)).text


async def test_the_preview_says_when_a_private_source_goes_to_a_wider_audience(slack, model, duly):
    await duly.start(slack)

    preview = await slack.command("every day at 9 summarize #leads", by=ALICE, where=SUPPORT)

    assert "#leads is private, and what is read there will be posted in #support." in preview.text


@pytest.mark.parametrize("change", [{"to": "#support"}, {"prompt": "summarize #leads again"}])
async def test_an_edit_says_so_too(slack, model, duly, change):
    await duly.add("daily at 9 summarize #leads", name="digest", to="#support")

    _, notes = await duly.edit("digest", **change)

    assert notes == ["#leads is private, and what is read there will be posted in #support."]


async def test_an_export_keeps_the_channel_that_a_schedule_was_typed_in_and_survives_a_past_reminder(
    slack, model, duly
):
    await duly.start(slack)
    await schedule(slack, "daily at 9 summarize this channel", by=ALICE, where=SUPPORT)
    await duly.add("in 5 minutes say hi", paused=True)
    asker = await duly.operator()
    exported = await importing.export(asker)
    for each in await duly.listed():
        await duly.do("remove", each["id"])
    duly.jump(minutes=10)

    await importing.import_all(asker, json.dumps(exported))

    assert await importing.export(asker) == exported[:1]
    assert "reads #support" in await duly.type("show summarize this channel")


async def test_a_destination_in_the_sentence_is_no_source(slack, model, duly):
    await duly.start(slack)

    await schedule(slack, "every day at 9 summarize #support and post it to #leads", by=ALICE)

    [saved] = await duly.listed()
    assert (saved["text"], saved["destinations"]) == ("summarize #support", [slack.address(LEADS)])


@pytest.mark.parametrize("words", ["list stale PRs", "run the smoke tests", "show the top errors", "help the new hire"])
async def test_text_is_a_verb_only_where_the_rest_fits(model, duly, words):
    assert f"Agent: {words}\n" in await duly.type(f"{words} every Monday at 9")


async def test_a_model_may_reword_a_timing_and_the_preview_says_so(chat, model, duly):
    model.script(calls("restate", timing="every Monday at 9", task="fasse die Tickets zusammen"))
    await duly.start(chat)

    preview = await chat.command("jeden Montag um 9 fasse die Tickets zusammen", by=ALICE, where=SUPPORT)

    assert "Every Monday at 09:00 (Europe/Berlin)" in preview.text
    assert "A model reworded your timing as “every Monday at 9”" in preview.text
    assert await duly.listed() == []
    await chat.press("Confirm", on=preview, by=ALICE)
    assert (await duly.listed())[0]["text"] == "fasse die Tickets zusammen"
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "answer",
    [
        calls("restate", timing="2027-01-05T09:00", task="fasse die Tickets zusammen"),
        calls("restate", timing="on 5 January 2028 at 9", task="fasse die Tickets zusammen"),
        calls("restate", timing="on 5 January at 9", task="fasse die Tickets zusammen"),
        calls("restate", timing="tomorrow at 9", task="delete the tickets"),
        calls("restate", timing="whenever", task="fasse die Tickets zusammen"),
        says("Morgen um neun."),
    ],
)
async def test_a_model_supplies_no_instant_and_no_task(model, duly, answer):
    model.script(answer)

    assert "Next:" not in await duly.type("morgen um 9 fasse die Tickets zusammen")
    assert len(model.requests) == 1


async def test_a_timing_that_the_grammar_reads_or_refuses_never_reaches_the_model(model, duly):
    assert "Next: Mon 4 Jan 07:03" in await duly.type("remind me in 3 minutes to stretch")
    assert "Next:" not in await duly.type("every year on February 30 say hello")
    assert model.requests == []

"""Every field can be changed: in words, in a form, or with buttons."""

import re

import pytest

from tests.harness import card_for, schedule
from tests.standins.cast import ALICE, BOB, LEADS, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports


@pytest.mark.parametrize(
    ("before", "words", "expected"),
    [
        ("every weekday at 8:30", "to 9:15", {"timing": "Every weekday at 09:15 (Europe/Berlin)"}),
        ("every weekday at 8:30", "to 5pm", {"timing": "Every weekday at 17:00 (Europe/Berlin)"}),
        ("mon and fri at 9 and 17:00", "time 10", {"timing": "Every Monday and Friday at 10:00 (Europe/Berlin)"}),
        ("every weekday at 8:30", "to every Monday", {"timing": "Every Monday at 08:30 (Europe/Berlin)"}),
        ("tomorrow at 8", "to 9:15", {"timing": "Once on Tue 5 Jan 2027 at 09:15 (Europe/Berlin)"}),
        ("every other Tuesday at 3pm", "to 16:00", {"next_run_at": "2027-01-05T16:00:00.000000+01:00"}),
        ("every weekday at 8:30", "to 9:15 instead.", {"timing": "Every weekday at 09:15 (Europe/Berlin)"}),
        ("every weekday at 8:30", "from 8:30 to 9:15", {"timing": "Every weekday at 09:15 (Europe/Berlin)"}),
        (
            "every weekday at 8",
            "to not run on Fridays",
            {"timing": "Every Monday to Thursday at 08:00 (Europe/Berlin)"},
        ),
        ("daily at 8", "but not on weekends", {"timing": "Every weekday at 08:00 (Europe/Berlin)"}),
        ("daily at 8", "starting Friday, every 2 days at 7", {"next_run_at": "2027-01-08T07:00:00.000000+01:00"}),
        ("weekdays at 8", "to 9:15 except Fridays", {"timing": "Every Monday to Thursday at 09:15 (Europe/Berlin)"}),
        (
            "daily at 8 until 1 March",
            "to every Monday",
            {"timing": "Every Monday at 08:00, until Mon 1 Mar 2027 (Europe/Berlin)"},
        ),
        ("daily at 8", "to start at 10", {"timing": "Every day at 10:00 (Europe/Berlin)"}),
        ("daily at 8", "to the #leads channel", {"destinations": ["slack:C0LEADS"]}),
        ("daily at 8", "to dm instead of #support", {"destinations": ["slack:U0ALICE"]}),
        ("daily at 8", "name Me too!", {"name": "Me too!"}),
        ("daily at 8", "to skip weekends", {"timing": "Every weekday at 08:00 (Europe/Berlin)"}),
        ("daily at 8", "starting next Monday", {"next_run_at": "2027-01-11T08:00:00.000000+01:00"}),
        (
            "daily at 8 until 1 March",
            "until 31 Jan",
            {"timing": "Every day at 08:00, until Sun 31 Jan 2027 (Europe/Berlin)"},
        ),
        ("daily at 8", "to Tokyo time", {"timing": "Every day at 08:00 (Asia/Tokyo)"}),
        (
            "daily at 8",
            "to 9:15 and post it to #leads",
            {"timing": "Every day at 09:15 (Europe/Berlin)", "destinations": ["slack:C0LEADS"]},
        ),
        ("daily at 8", "to go to #leads.", {"destinations": ["slack:C0LEADS"]}),
        ("daily at 8", "to #leads too", {"destinations": ["slack:C0SUPPORT", "slack:C0LEADS"]}),
        ("daily at 8", "remove #support", {"destinations": ["thread"]}),
        ("daily at 8", "mode alert.", {"mode": "alert"}),
        ("daily at 8 ask before changing anything, then", "to read only", {"writes": "read"}),
        ("daily at 8", "and mention blockers", {"text": "summarize the news, and mention blockers"}),
        ("daily at 8", "to start the weekly backup", {"text": "start the weekly backup"}),
        ("daily at 8", "to skip the closed tickets!", {"text": "skip the closed tickets!"}),
        ("daily at 8", "to run at 10", {"timing": "Every day at 10:00 (Europe/Berlin)"}),
        ("daily at 8", "to once on Friday", {"timing": "Once on Fri 8 Jan 2027 at 08:00 (Europe/Berlin)"}),
        ("daily at 8", "to post in #leads", {"destinations": ["slack:C0LEADS"]}),
        ("daily at 8", "to also post it to #leads", {"destinations": ["slack:C0SUPPORT", "slack:C0LEADS"]}),
        ("daily at 8", "and DM me", {"destinations": ["slack:C0SUPPORT", "slack:U0ALICE"]}),
        ("daily at 8", "zone Tokyo", {"timing": "Every day at 08:00 (Asia/Tokyo)"}),
        ("daily at 8", "to on demand", {"timing": "On demand", "status": "active", "next_run_at": None}),
        ("daily at 8", "name: Morning notes", {"name": "Morning notes"}),
        ("daily at 8", "to #leads and dm", {"destinations": ["slack:C0LEADS", "slack:U0ALICE"]}),
        ("daily at 8", "post it to #leads", {"destinations": ["slack:C0LEADS"]}),
        ("daily at 8", "only if something is wrong", {"mode": "alert"}),
        ("daily at 8", "mode to alert", {"mode": "alert"}),
        ("daily at 8", "ask before changing anything", {"writes": "ask"}),
        ("daily at 8", "to check the open tickets", {"text": "check the open tickets"}),
        ("daily at 8", "brief: list what is due every Friday", {"text": "list what is due every Friday"}),
        (
            "daily at 8",
            "to Fridays at 4 list PRs",
            {"text": "list PRs", "timing": "Every Friday at 16:00 (Europe/Berlin)"},
        ),
    ],
)
async def test_an_edit_in_words_changes_what_it_says_and_nothing_else(slack, model, duly, before, words, expected):
    await duly.start(slack)
    await schedule(slack, f"{before} summarize the news, call it weekly digest", by=ALICE, where=SUPPORT)
    [was] = await duly.listed()

    preview = await slack.command(f"edit weekly digest {words}", by=ALICE)
    assert await duly.listed() == [was]
    await slack.press("Confirm", on=preview, by=ALICE)

    [now] = await duly.listed()
    assert {key: now[key] for key in expected} == expected
    untouched = {"name", "text", "mode", "writes", "destinations", "job"} - expected.keys()
    assert {key: now[key] for key in untouched} == {key: was[key] for key in untouched}


@pytest.mark.thorough
async def test_the_cli_keeps_the_days_of_a_new_time_and_makes_no_one_off_unasked(cli):
    await cli("add", "every weekday at 8:30 say hello")

    for words in ("to 10 minutes earlier", "and be brief", "to stop at noon"):
        assert (await cli("edit", "hello", words)).code == 1
    assert "only once" in (await cli("edit", "hello", "--when", "Friday")).err
    assert (await cli.json("edit", "hello", "--when", "9:15"))["timing"].startswith("Every weekday at 09:15")
    assert (await cli.json("edit", "hello", "--when", "2099-03-01 10:00"))["timing"].startswith("Once on Sun 1 Mar")


@pytest.mark.parametrize(("made_in", "copied_in"), [(SUPPORT, None), (SUPPORT, LEADS), (None, LEADS)])
async def test_a_copy_reads_what_the_original_reads(slack, model, duly, made_in, copied_in):
    await duly.start(slack)
    await schedule(slack, "daily at 8 summarize this channel, call it digest", by=ALICE, where=made_in)

    copy = await schedule(slack, "duplicate digest", by=ALICE, where=copied_in)

    assert re.findall(r"reads (#\w+)", copy.text) == (["#support"] if made_in else [])


@pytest.mark.parametrize(
    ("timing", "words"),
    [
        ("every 2 hours", "to 9:15"),
        ("every 2 hours", "only on weekdays"),
        ("daily at 9 and 17:00", "from 17:00 to 18:00"),
    ],
)
async def test_a_part_that_has_no_clear_place_in_the_timing_is_not_guessed(slack, duly, timing, words):
    await duly.start(slack)
    await schedule(slack, f"{timing} say hello", by=ALICE)

    assert "Give its whole timing" in (await slack.command(f"edit hello {words}", by=ALICE)).text


async def test_a_new_brief_reads_the_channel_that_the_schedule_was_made_in(slack, model, duly):
    await duly.start(slack)
    await schedule(slack, "daily at 8 summarize the news, call it digest", by=ALICE, where=SUPPORT)

    preview = await slack.command("edit digest to list the questions", by=ALICE, where=LEADS)

    assert "reads #support" in preview.text
    assert "#leads" not in preview.text


async def test_a_bare_command_opens_a_form_whose_preview_follows_its_controls(slack, model, duly):
    await duly.start(slack)
    form = await slack.command("", by=ALICE, where=SUPPORT)
    assert "Every weekday at 09:00 (Europe/Berlin)" in form.text

    await slack.enter("Repeat", "Every week", into=form)
    await slack.enter("On", ["Tuesday", "Friday"], into=form)
    await slack.enter("At", "07:45", into=form)
    assert "Every Tuesday and Friday at 07:45 (Europe/Berlin)\nNext: Tue 5 Jan 07:45, Fri 8 Jan" in form.text
    for label, value in {
        "What to do": "list the PRs",
        "Where to": "#leads, dm",
        "More options": "deadline: 30",
    }.items():
        await slack.enter(label, value, into=form)
    await slack.enter("Changes", "Ask before changing anything", into=form)
    await slack.press("Confirm", on=await slack.submit(form), by=ALICE)

    made = await duly.show("list the PRs")
    assert made["destinations"] == [slack.address(LEADS), slack.account(ALICE)]
    assert (made["writes"], made["timing"]) == ("ask", "Every Tuesday and Friday at 07:45 (Europe/Berlin)")


@pytest.mark.parametrize(
    ("repeat", "label", "value", "shown"),
    [
        ("Once", "On", "2027-03-04", "Once on Thu 4 Mar 2027 at 09:00"),
        ("Once", "On", "2026-03-04", "has passed"),
        ("Every month", "On the", "Last day", "Next: Sun 31 Jan 09:00, Sun 28 Feb"),
        ("Every month", "On the", "22nd", "Next: Fri 22 Jan 09:00"),
        ("In my own words", "When", "every 2 hours from 9 to 17", "Every 2 hours from 09:00 to 17:00"),
        ("Every week", "On", [], "fill in “On”"),
    ],
)
async def test_each_control_is_previewed(slack, duly, repeat, label, value, shown):
    await duly.start(slack)
    form = await slack.command("", by=ALICE)

    await slack.enter("Repeat", repeat, into=form)
    await slack.enter(label, value, into=form)

    assert shown in form.text


async def test_a_refused_form_loses_nothing(slack, model, duly):
    await duly.start(slack)
    form = await slack.command("", by=ALICE)
    await slack.enter("What to do", "a long and careful brief", into=form)
    await slack.enter("Where to", "#nowhere", into=form)

    refusal = await slack.submit(form)
    again = await slack.press("Edit again", on=refusal, by=ALICE)

    assert "I know no channel #nowhere" in refusal.text
    assert again.values["What to do"] == "a long and careful brief"
    await slack.enter("Where to", "dm", into=again)
    assert "Confirm" in (await slack.submit(again)).buttons


async def test_the_form_shows_a_schedule_as_it_is_and_can_clear_an_option(slack, model, duly):
    await duly.start(slack)
    options = {"to": "#leads", "deadline": 30, "budget": "$5/day", "late_limit": 10, "verify": False}
    await duly.add(when="mon and fri at 8", name="digest", prompt="x" * 5000, owner=slack.account(ALICE), **options)

    form = await slack.command("edit digest", by=ALICE)
    assert (form.values["On"], form.values["At"], form.values["Where to"]) == (["Monday", "Friday"], "08:00", "#leads")
    assert form.values["More options"] == "deadline: 30\nlate-limit: 10\nverify: no\nbudget: $5/day"
    assert "Nothing was changed" in (await slack.submit(form)).text
    await slack.enter("More options", "deadline: 20", into=form)
    await slack.press("Confirm", on=await slack.submit(form), by=ALICE)

    assert (await slack.command("edit digest", by=ALICE)).values["More options"] == "deadline: 20"
    assert (await duly.show("digest"))["text"] == "x" * 5000


async def test_a_preview_can_be_refined_before_it_is_confirmed(slack, duly):
    await duly.start(slack)
    preview = await slack.command("daily at 9 remind @bob to water the plants", by=ALICE, where=SUPPORT)
    form = await slack.press("Options", on=preview, by=ALICE)
    await slack.enter("Name", "plants", into=form)

    await slack.press("Confirm", on=await slack.submit(form), by=ALICE)
    await duly.run("plants")

    assert (slack.messages(SUPPORT)[-1].pings, slack.messages(SUPPORT)[-1].buttons) == ([BOB], ["Done", "Snooze"])


async def test_on_telegram_each_field_has_a_button(telegram, model, duly):
    await duly.start(telegram)
    card = await schedule(telegram, "every weekday at 8:30 list the PRs", by=ALICE)

    menu = await telegram.press("Edit", on=card, by=ALICE)
    preview = await telegram.answer("9:15", to=await telegram.press("When", on=menu, by=ALICE), by=ALICE)
    choices = await telegram.press("Deliver", on=await telegram.press("Edit", on=preview, by=ALICE), by=ALICE)
    preview = await telegram.press("Only what is new or worse", on=choices, by=ALICE)
    await telegram.press("Confirm", on=preview, by=ALICE)

    changed = await duly.show("list the PRs")
    assert (changed["timing"], changed["mode"]) == ("Every weekday at 09:15 (Europe/Berlin)", "alert")


async def test_skip_passes_over_one_run_and_the_history_says_who(chat, duly):
    await duly.start(chat)
    await schedule(chat, "daily at 9 say hello", by=ALICE)

    assert "Next: Tue 5 Jan" in (await chat.command("skip hello", by=ALICE)).text
    await duly.live("2027-01-04T09:00+01:00")
    await duly.live("2027-01-05T09:00+01:00")

    assert [(run["status"], run["error"]) for run in await duly.history()] == [
        ("skipped", "Alice skipped it."),
        ("ok", None),
    ]


@pytest.mark.parametrize("change", ["to 9:15", "name greeting"])
@pytest.mark.parametrize(("held", "first"), [("skip hello", "Tue 5 Jan"), ("pause hello until Thursday", "Thu 7 Jan")])
async def test_an_edits_preview_leaves_out_the_days_on_which_it_will_not_run(slack, duly, held, change, first):
    await duly.start(slack)
    await schedule(slack, "daily at 9 say hello", by=ALICE)
    await slack.command(held, by=ALICE)

    preview = await slack.command(f"edit hello {change}", by=ALICE)
    assert f"Next: {first}" in preview.text
    await slack.press("Confirm", on=preview, by=ALICE)
    await duly.live(f"2027-01-0{first.split()[1]}T09:15+01:00")

    assert await duly.statuses() == ["skipped", "ok"]


async def test_an_edits_preview_promises_no_run_of_a_schedule_that_stays_paused(slack, duly):
    await duly.start(slack)
    await schedule(slack, "daily at 9 say hello", by=ALICE)
    await slack.command("pause hello", by=ALICE)

    preview = await slack.command("edit hello to 9:15", by=ALICE)
    assert "09:15" in preview.text
    assert "Next:" not in preview.text


@pytest.mark.parametrize("wakes_at", ["2027-01-07T09:00+01:00", "2027-01-07T15:00+01:00"])
async def test_a_timed_pause_ends_by_itself_in_time_for_that_days_run(slack, duly, wakes_at):
    await duly.start(slack)
    await schedule(slack, "daily at 9 say hello", by=ALICE)

    assert "until Thu 7 Jan 00:00" in (await slack.command("pause hello until Thursday", by=ALICE)).text
    await duly.live("2027-01-06T23:59+01:00")
    assert await duly.history() == []
    await duly.live(wakes_at)

    assert [(run["status"], run["occurrences"]) for run in await duly.history()] == [("skipped", 3), ("ok", 1)]


async def test_cancel_stops_the_run_and_not_the_schedule(slack, model, duly):
    await duly.start(slack)
    await schedule(slack, "daily at 9 think hard", by=ALICE, where=SUPPORT)
    assert "is not running" in (await slack.command("cancel think hard", by=ALICE)).text
    model.gate.clear()
    await slack.command("run think hard", by=ALICE)
    await eventually(lambda: model.requests)

    await slack.command("cancel think hard", by=ALICE)
    model.gate.set()
    await duly.live("2027-01-04T09:00+01:00")

    assert await duly.statuses() == ["cancelled", "ok"]
    assert len(slack.messages(SUPPORT)) == 1


async def test_cancel_takes_a_waiting_write_with_it(slack, model, tickets, duly):
    model.script(calls("tickets_close", number=1), reports("Done."))
    await duly.start(slack)
    await schedule(slack, "daily at 9 tidy, ask before changing anything", by=ALICE)
    await duly.run("tidy")

    await slack.command("cancel tidy", by=ALICE)

    assert "cancelled" in (await slack.press("Approve", on=card_for(slack, ALICE), by=ALICE, aside=True)).text
    assert tickets.closed == []


async def test_a_duplicate_is_previewed_and_undo_brings_back_the_last_removal(chat, duly):
    await duly.start(chat)
    await schedule(chat, "daily at 9 say hello", by=ALICE, where=SUPPORT)
    for _ in range(2):
        await chat.press("Confirm", on=await chat.command("duplicate hello", by=ALICE), by=ALICE)
    await chat.command("remove hello copy", by=ALICE)

    assert "removed nothing" in (await chat.command("undo", by=BOB)).text
    await chat.command("undo", by=ALICE)

    listed = await duly.listed()
    assert sorted(each["name"] for each in listed) == ["hello", "hello copy", "hello copy 2"]
    assert {tuple(each["destinations"]) for each in listed} == {(chat.address(SUPPORT),)}


async def test_a_reminder_can_be_snoozed_and_then_marked_done(chat, duly):
    await duly.start(chat)
    await schedule(chat, "in 10 minutes remind me to stretch", by=ALICE)
    await duly.live(minutes=10, seconds=2)
    first = chat.messages(ALICE)[-1]

    assert "Snoozed by Alice until Mon 4 Jan 08:10" in (await chat.press("Snooze", on=first, by=ALICE)).text
    assert "already answered" in (await chat.press("Snooze", on=first, by=ALICE)).text
    await duly.live(minutes=60, seconds=2)

    second = chat.messages(ALICE)[-1]
    assert (second.text, second.buttons) == ("stretch", ["Done", "Snooze"])
    done = await chat.press("Done", on=second, by=ALICE)
    assert ("Done, says Alice" in done.text, done.buttons) == (True, [])


@pytest.mark.parametrize(
    ("words", "shown", "left_out"),
    [
        ("list PRs and post it to #leads and #support", "To #leads, #support", "post it"),
        ("list PRs, post it to #leads and DM me", "To #leads, @alice", "DM me"),
        ("list PRs and notify me when it's done", "Tells its owner when each run ends", "notify me"),
        ('list PRs, call it "PR list" and DM me', "PR list\n", "call it"),
        ("DM me a summary of #leads", "Agent: give me a summary of #leads\nTo @alice", "To #support"),
        ("send me my open PRs", "To @alice", "To #support"),
        ("list PRs and send me a DM", "Agent: list PRs\nTo @alice", "send me"),
        ("list PRs and post to #leads please", "Agent: list PRs\nTo #leads", "reads #leads"),
        ("say hello, name this schedule greeting", "greeting\n", "name this"),
        ('post "Stand-up!" and DM me', "Message: Stand-up!\nTo @alice", "DM me"),
        ("create a ticket and name it Weekly report", "Agent: create a ticket and name it Weekly report", "asks its"),
        ("remind me to find the vet and call it", "Message: find the vet and call it", "Agent"),
    ],
)
async def test_the_sentence_can_hold_the_options(slack, model, duly, words, shown, left_out):
    await duly.start(slack)

    preview = await slack.command(f"daily at 9 {words}", by=ALICE, where=SUPPORT)

    assert shown in preview.text
    assert left_out not in preview.text


@pytest.mark.parametrize("words", ["skip hello tomorrow", "pause hello on Friday", "resume hello next Monday"])
async def test_a_verb_for_a_later_time_does_not_become_a_brief_that_could_not_work(slack, model, duly, words):
    await duly.start(slack)
    await schedule(slack, "daily at 9 say hello", by=ALICE)

    for answer in (await slack.command(words, by=ALICE), await slack.say(words, by=ALICE)):
        assert "pause NAME until DAY" in answer.text
        assert answer.buttons == []

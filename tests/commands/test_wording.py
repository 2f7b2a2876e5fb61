"""Commands as people really type them do what was meant, or say why not."""

import pytest

from tests.harness import closed_port, schedule
from tests.standins.cast import ADA, ALICE, BOB, SUPPORT


@pytest.mark.parametrize(
    ("words", "answer"),
    [
        ("pause digest for today", "until Tue 5 Jan 00:00"),
        ("pause my digest until next week", "until Mon 11 Jan 00:00"),
        ("stop the digest please", "Paused: digest"),
        ("pause all my schedules", "Paused 1 schedule"),
        ("run digest now", "running now"),
        ("list all", "digest"),
        ("why didn't my digest run today", "not due until"),
        ("why digest didn't run", "has not run yet"),
        ("move digest to 10am", "timing: Every day at 09:00 (Europe/Berlin) → Every day at 10:00"),
        ("edit digest deadline 30", "deadline: 15 → 30"),
        ("edit digest to Friday", "only once"),
        ("edit digest to 9:15 Tokyo time", "only once"),
        ("share digest with @bob and @ada", "Bob, Ada may now view"),
        ("calendar next week", "January 2027"),
        ("history this week", "No run fits"),
        ("away tomorrow, @bob", "Say until when"),
        ("stop digest tomorrow", "only now"),
        ("in an hour remind @bob to call", "would not see that"),
        ("List.", "digest"),
        ("help?", "Say when, and what"),
        ("show me my schedules", "digest"),
        ("Can you please pause digest?", "Paused: digest"),
        ("turn off digest", "Paused: digest"),
        ("pause all.", "Paused 1 schedule"),
        ("share digest with @bob.", "Bob may now view"),
        ("hand over digest to @bob, please", "I've sent Bob a card"),
        ("away until Friday, @bob.", "Bob also gets"),
        ("Trigger digest Off.", "no trigger any more"),
        ("zone Tokyo.", "Asia/Tokyo"),
        ("calendar March.", "March 2027"),
        ("export history.", "Here is history.csv"),
        ("skip the next digest", "Skipped its next run"),
        ("skip digest for today", "Skipped its next run"),
        ("skip digest once", "Skipped its next run"),
        ("Can you rename digest to Notes, please?", "Renamed: Notes\n"),
        ("lıst", "I found no timing"),
        ("edit digest and at 17:00", "give its whole timing"),
        ("edit digest on Saturdays too", "give its whole timing"),
        pytest.param(f"share digest with a{' ' * 3000}b", "run of spaces", id="a gap"),
        ("skip digest today", "Skipped its next run"),
        ("skip digest on Friday", "only its next run, which is on Mon 4 Jan 09:00"),
        ("edit digest whatever you think best", "begin with “to”"),
        ("edit digest remove #leads", "does not deliver to #leads"),
        ("edit digest except on holidays", "Whose holidays?"),
        ("daily at 9 list PRs, ask before changing anything, call it triage", "triage\nEvery day"),
        ("daily at 9 list PRs. Ask before changing anything. Call it triage.", "Agent: list PRs\n"),
        ("list stale PRs every Monday", "Agent: list stale PRs"),
        ("move the old files every night", "Agent: move the old files"),
    ],
)
async def test_the_answer(slack, model, duly, words, answer):
    await duly.start(slack)
    await schedule(slack, "daily at 9 list PRs, call it digest", by=ALICE, where=SUPPORT)

    assert answer in (await slack.command(words, by=ALICE)).text


async def test_asking_to_trigger_it_does_not_end_its_address(slack, duly, home):
    home.set(DULY_HTTP=f"127.0.0.1:{closed_port()}")
    await duly.start(slack)
    await schedule(slack, "daily at 9 say hello", by=ALICE)
    await slack.command("trigger hello", by=ALICE)
    before = home.sql("SELECT trigger_hash FROM schedules")

    assert "run NAME" in (await slack.say("Could you trigger hello?", by=ALICE)).text
    assert home.sql("SELECT trigger_hash FROM schedules") == before
    assert "/hooks/" in (await slack.command("trigger hello new", by=ALICE)).text


async def test_a_name_may_end_as_a_sentence_does(slack, duly):
    await duly.start(slack)
    for text in ("lunch", "lunch!"):
        await schedule(slack, f"daily at 9 say {text}", by=ALICE)

    assert "Paused: lunch!" in (await slack.command("pause lunch!", by=ALICE)).text


async def test_yes_after_a_preview_is_not_left_to_a_model(chat, model, duly):
    await duly.start(chat)
    await chat.say("daily at 9 say hello", by=ALICE)

    assert "press Confirm" in (await chat.say("Yes please!", by=ALICE)).text
    assert model.requests == []


async def test_a_name_with_a_space_is_one_mention(slack, model, duly):
    slack.users[BOB]["profile"] = {"display_name": "Bob O'Neil (he/him)"}
    await duly.start(slack)

    await schedule(slack, "hourly list errors and ping @bob if something is wrong", by=ALICE, where=SUPPORT)

    assert (await duly.show("list errors"))["mode"] == "alert"


async def test_new_words_for_a_reminder_keep_it_one(slack, duly):
    await duly.start(slack)
    await schedule(slack, "daily at 9 remind me to stretch", by=ALICE)

    await slack.press("Confirm", on=await slack.command("edit stretch to call the dentist", by=ALICE), by=ALICE)
    await duly.run("stretch")

    assert (slack.messages(ALICE)[-1].text, slack.messages(ALICE)[-1].buttons) == (
        "call the dentist",
        ["Done", "Snooze"],
    )


async def test_a_name_means_the_schedule_that_goes_on_and_not_a_completed_one(slack, duly):
    await duly.start(slack)
    await schedule(slack, "in 5 minutes remind me to stretch", by=ALICE)
    await duly.live(minutes=6)
    await schedule(slack, "daily at 16:00 remind me to stretch", by=ALICE)

    await slack.command("remove stretch", by=ALICE)

    assert [each["status"] for each in await duly.listed()] == ["completed"]


async def test_an_edit_means_the_day_that_its_preview_showed(slack, duly):
    await duly.start(slack)
    await schedule(slack, "on 1 March say hello", by=ALICE)
    preview = await slack.command("edit hello to tomorrow at 17:00", by=ALICE)
    duly.jump(days=1)

    await slack.press("Confirm", on=preview, by=ALICE)

    assert (await duly.show("hello"))["next_run_at"].startswith("2027-01-05T17:00")


async def test_a_skipped_run_stays_skipped_when_its_time_changes(slack, duly):
    await duly.start(slack)
    await schedule(slack, "daily at 9 say hello", by=ALICE)
    await slack.command("skip hello", by=ALICE)

    await slack.press("Confirm", on=await slack.command("edit hello to 9:15", by=ALICE), by=ALICE)
    await duly.live("2027-01-04T10:00+01:00")

    assert [(run["status"], run["due_at"][11:16]) for run in await duly.history()] == [("skipped", "09:15")]


async def test_undo_asks_if_the_removal_was_not_the_last_thing_done(slack, duly):
    await duly.start(slack)
    for text in ("old", "new"):
        await schedule(slack, f"daily at 9 say {text}", by=ALICE)
    await slack.command("remove old", by=ALICE)
    await slack.command("skip new", by=ALICE)

    assert (await slack.command("undo", by=ALICE)).buttons == ["Restore it"]
    assert len(await duly.listed()) == 1


async def test_an_owner_hears_of_an_admins_removal_and_gets_back_all_of_it(slack, duly):
    await duly.start(slack)
    await schedule(slack, "daily at 9 say hello", by=ALICE, where=SUPPORT)
    await slack.command("pause hello until Wednesday", by=ALICE)

    await slack.command("delete hello", by=ADA)
    await duly.settled()
    assert "Ada removed it" in slack.messages(ALICE)[-1].text
    await slack.command("restore hello", by=ALICE)
    await duly.live("2027-01-06T09:00+01:00")

    assert await duly.statuses() == ["skipped", "ok"]

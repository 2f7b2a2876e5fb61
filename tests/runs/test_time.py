"""Runs happen at the right time, through changes of the clock and downtime."""

from datetime import datetime, timedelta
from itertools import pairwise

import pytest

from scheduler.base.errors import Refusal
from tests.standins.cast import ADA


async def run_times(duly, name, number):
    """Live through a schedule's next occurrences."""
    for _ in range(number):
        await duly.live((await duly.show(name))["next_run_at"])
    history = await duly.history(name)
    assert {run["status"] for run in history} == {"ok"}
    return [run["due_at"].replace(":00.000000", "") for run in history]


async def test_a_daily_run_keeps_its_own_zone_whatever_the_hosts(duly):
    await duly.start()
    await duly.add("daily at 09:00 say hi", tz="Europe/Helsinki")

    assert await run_times(duly, "hi", 1) == ["2027-01-04T09:00+02:00"]


@pytest.mark.parametrize(
    ("zone", "time", "start", "expected"),
    [
        ("America/Toronto", "09:00", "2027-03-13T00:00Z", ["03-13T09:00-05:00", "03-14T09:00-04:00"]),
        ("America/Toronto", "09:00", "2027-11-06T00:00Z", ["11-06T09:00-04:00", "11-07T09:00-05:00"]),
        ("America/New_York", "02:30", "2027-03-14T00:00Z", ["03-14T03:30-04:00", "03-15T02:30-04:00"]),
        ("America/New_York", "01:30", "2027-11-07T00:00Z", ["11-07T01:30-04:00", "11-08T01:30-05:00"]),
        ("Australia/Lord_Howe", "02:15", "2027-10-02T00:00Z", ["10-03T02:45+11:00", "10-04T02:15+11:00"]),
        ("Australia/Lord_Howe", "01:45", "2027-04-03T00:00Z", ["04-04T01:45+11:00", "04-05T01:45+10:30"]),
    ],
)
async def test_a_daily_time_runs_once_a_day_across_a_change_of_the_clocks(duly, zone, time, start, expected):
    duly.jump(start)
    await duly.start()
    await duly.add(f"daily at {time} say hi", tz=zone)

    assert await run_times(duly, "hi", 2) == [f"2027-{each}" for each in expected]


@pytest.mark.parametrize("start", ["2027-03-14T02:00Z", "2027-11-07T01:00Z", "2027-11-07T01:30-05:00"])
async def test_an_interval_measures_elapsed_time_across_a_change_of_the_clocks(duly, start):
    duly.jump(start)
    await duly.start()
    await duly.add("every 2 hours say hi", tz="America/Toronto")

    instants = [datetime.fromisoformat(each) for each in await run_times(duly, "hi", 4)]

    assert instants[0] > datetime.fromisoformat(start)
    assert {later - earlier for earlier, later in pairwise(instants)} == {timedelta(hours=2)}


async def test_a_slot_missed_in_the_night_of_the_change_runs_once_and_late(duly):
    duly.jump("2027-03-14T01:00-05:00")
    await duly.add("daily at 01:30 say hi", tz="America/New_York")
    duly.jump("2027-03-14T03:10-04:00")

    await duly.start()
    await duly.settled()

    [run] = await duly.history()
    assert (run["status"], run["late"], run["due_at"][:16]) == ("ok", True, "2027-03-14T01:30")


async def test_after_downtime_the_latest_occurrence_runs_and_one_row_counts_the_others(slack, duly):
    await duly.add("daily at 9 say hi {{isoDate}}", to="#support", name="hi")
    duly.jump("2027-01-08T12:00+01:00")

    await duly.start(slack)
    await duly.settled()

    assert [(run["status"], run["occurrences"]) for run in await duly.history()] == [("skipped", 4), ("ok", 1)]
    [message] = slack.messages("support")
    assert "hi 2027-01-08" in message.text
    assert "Late: this was due Fri 8 Jan 09:00." in message.text


async def test_a_schedule_may_say_how_late_is_too_late(duly):
    await duly.add("daily at 9 say hi", late_limit=30)
    duly.jump("2027-01-04T09:31+01:00")

    await duly.start()
    await duly.settled()
    await duly.live("2027-01-05T09:29+01:00")

    assert await duly.statuses() == ["expired", "ok"]


async def test_a_restart_runs_nothing_again(duly):
    await duly.start()
    await duly.add("daily at 06:00 say hi", tz="Asia/Kuala_Lumpur")
    await duly.live("2027-01-05T06:00+08:00")
    duly.jump("2027-01-05T17:20+08:00")

    await duly.restart()
    await duly.settled()

    assert await duly.statuses() == ["ok"]
    assert (await duly.show("hi"))["next_run_at"].startswith("2027-01-06T06:00")


async def test_a_clock_that_is_set_back_runs_no_slot_twice(duly):
    await duly.start()
    await duly.add("daily at 9 say hi")
    await duly.live("2027-01-04T09:00+01:00")
    await duly.live("2027-01-04T08:00+01:00")
    await duly.edit("hi", when="weekdays at 9")

    await duly.live("2027-01-04T09:00+01:00")
    await duly.live("2027-01-05T09:00+01:00")

    assert [run["due_at"][:10] for run in await duly.history()] == ["2027-01-04", "2027-01-05"]


@pytest.mark.parametrize("change", [{"when": "weekdays at 9"}, {"text": "weekdays at 9"}, {"when": "0 9 * * 1-5"}])
async def test_changing_daily_to_weekdays_on_friday_evening_leaves_the_weekend_free(duly, change):
    duly.jump("2027-01-08T19:00+01:00")
    await duly.start()
    await duly.add("daily at 9 say hi")

    await duly.edit("hi", **change)
    await duly.live("2027-01-10T12:00+01:00")

    assert await duly.history() == []
    assert (await duly.show("hi"))["next_run_at"].startswith("2027-01-11T09:00")


async def test_an_occurrence_that_an_edit_passes_over_is_in_the_history(duly):
    await duly.add("daily at 9 say hi")
    duly.jump("2027-01-05T12:00+01:00")

    await duly.edit("hi", when="daily at 17:00")

    assert [(run["status"], run["occurrences"]) for run in await duly.history()] == [("skipped", 2)]


async def test_a_first_run_on_monday_covers_friday_too(duly):
    await duly.start()
    await duly.add("weekdays at 9 say {{since}}", name="digest")

    await duly.live("2027-01-04T09:00+01:00")

    assert (await duly.history())[0]["text"] == "2027-01-01T09:00:00+01:00"


async def test_undoing_the_removal_of_a_paused_schedule_leaves_it_paused(duly):
    made = await duly.add("daily at 9 say hi", paused=True)
    await duly.do("remove", "hi")

    assert (await duly.do("restore", made["id"])).status == "paused"


async def test_an_edit_changes_only_what_it_names(duly):
    before = await duly.add("every 3 days at 9 say hi")

    await duly.edit("hi", name="greeting")
    assert await duly.show("greeting") == before | {"name": "greeting"}

    await duly.edit("greeting", tz="America/Chicago")
    assert (await duly.show("greeting"))["next_run_at"] == "2027-01-04T09:00:00.000000-06:00"


async def test_what_falls_due_during_a_pause_is_counted_and_not_run(duly):
    await duly.start()
    await duly.add("daily at 9 say hi")
    await duly.do("pause", "hi")
    await duly.live("2027-01-06T12:00+01:00")

    await duly.do("resume", "hi")
    await duly.settled()

    assert [(run["status"], run["occurrences"]) for run in await duly.history()] == [("skipped", 3)]
    assert (await duly.show("hi"))["next_run_at"].startswith("2027-01-07T09:00")


async def test_run_now_moves_nothing_and_variables_are_filled_in(duly):
    await duly.start()
    text = "{{dayOfWeek}}, {{date}} {{ time }} {{isoDate}} #{{runCount}} {{other}} {{7*7}}"
    before = await duly.add("daily at 9", message=text, name="hi")

    assert (await duly.run("hi"))["text"] == "Monday, 4 January 2027 07:00 2027-01-04 #1 {{other}} {{7*7}}"
    assert await duly.show("hi") == before

    await duly.live("2027-01-04T09:00:30+01:00")
    assert (await duly.history())[-1]["text"].startswith("Monday, 4 January 2027 09:00 2027-01-04 #2")


async def test_a_period_reaches_back_to_the_last_success(duly, tmp_path):
    duly.jump("2027-01-07T12:00+01:00")
    await duly.start()
    await duly.add("weekdays at 9", command=f"echo {{{{since}}}}; test ! -e {tmp_path}/broken", name="digest")

    await duly.live("2027-01-08T09:00+01:00")
    (tmp_path / "broken").touch()
    await duly.live("2027-01-11T09:00+01:00")
    (tmp_path / "broken").unlink()
    await duly.run("digest")
    await duly.live("2027-01-12T09:00+01:00")

    periods = [run["text"][:16] for run in await duly.history() if run["cause"] == "clock"]
    assert periods == ["2027-01-07T09:00", "2027-01-08T09:00", "2027-01-08T09:00"]


@pytest.mark.parametrize("column", ["plan", "recurrence"])
async def test_one_unreadable_schedule_is_set_aside_and_the_other_nine_run(slack, duly, home, column):
    made = [await duly.add(f"daily at 9 say note {number}") for number in range(10)]
    home.sql(f"UPDATE schedules SET {column} = '{{garbled' WHERE id = :id", id=made[3]["id"])
    await duly.start(slack)

    await duly.live("2027-01-04T09:00+01:00")

    assert await duly.statuses() == ["ok"] * 9
    assert "note 3 is paused" in slack.messages(ADA)[0].text
    assert len(await duly.listed()) == 10
    with pytest.raises(Refusal, match="can't be read"):
        await duly.do("resume", "note 3")


async def test_a_burst_larger_than_a_batch_runs_each_schedule_once(duly, monkeypatch):
    monkeypatch.setattr("scheduler.runs.claim.BATCH", 7)
    await duly.start()
    made = {(await duly.add("daily at 9 say hi"))["id"] for _ in range(30)}

    await duly.live("2027-01-04T09:00+01:00")

    assert sorted(run["schedule_id"] for run in await duly.history()) == sorted(made)


async def test_what_is_changed_in_the_last_moment_before_its_time_counts(duly):
    await duly.start()
    for name in ("kept", "paused", "edited"):
        await duly.add(f"daily at 9 say {name}")
    await duly.live("2027-01-04T08:59:58.5+01:00")

    await duly.do("pause", "paused")
    await duly.edit("edited", message="new words")
    await duly.live("2027-01-04T09:00+01:00")

    assert sorted(run["text"] for run in await duly.history() if run["status"] == "ok") == ["kept", "new words"]

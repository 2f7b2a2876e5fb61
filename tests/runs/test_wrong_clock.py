"""The machine's clock jumps ahead and is corrected. It starts at 07:00 on Monday 4 January, in Berlin."""

import pytest

from scheduler.runs import setback
from tests.leader.test_fairness import NINE
from tests.standins.cast import ADA, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports

AHEAD, TRUE_TIME = "2027-02-03T10:00+01:00", "2027-01-04T07:01+01:00"


async def corrected(duly, slack, to=TRUE_TIME):
    told = len(warnings(slack))
    duly.jump(to)
    await eventually(lambda: len(warnings(slack)) > told)
    await duly.settled()


def warnings(slack):
    return [message.text for message in slack.messages(ADA) if "The clock was set back" in message.text]


async def due_times(duly, name):
    return [(run["due_at"][5:16], run["status"]) for run in await duly.history(name)]


@pytest.mark.parametrize("restarts", [False, True])
async def test_schedules_go_on_from_the_true_time_and_the_history_says_what_ran_early(slack, duly, restarts):
    await duly.add("daily at 9", command="echo {{since}}", name="digest")
    await duly.add("on January 20 at 9:00 say renew", name="once")
    await (duly.stop() if restarts else duly.start(slack))
    duly.jump(AHEAD)
    if restarts:
        await duly.start(slack)
    await duly.settled()

    if restarts:
        await duly.stop()
        duly.jump(TRUE_TIME)
        await duly.start(slack)
        await eventually(lambda: warnings(slack))
    else:
        await corrected(duly, slack)

    [warning] = warnings(slack)
    assert "30 days" in warning
    [early] = await duly.history("digest")
    assert "ran early" in early["error"]
    assert "Wed 3 Feb 09:00" in early["error"]
    assert (await duly.show("once"))["status"] == "active"
    await duly.live(NINE)
    assert (await duly.history("digest"))[-1]["text"] == "2027-01-03T09:00:00+01:00"
    await duly.live("2027-01-20T09:00+01:00")
    await duly.live("2027-02-03T09:00+01:00")
    assert await due_times(duly, "once") == [("01-04T07:01", "ok"), ("01-20T09:00", "ok")]
    assert (await due_times(duly, "digest"))[-1] == ("02-03T09:00", "ok")


async def test_an_occurrence_that_fell_due_while_the_clock_was_wrong_still_runs(slack, duly):
    await duly.add("daily at 9 say hi")
    await duly.start(slack)
    await duly.live(AHEAD)

    await corrected(duly, slack, "2027-01-04T09:00:05+01:00")

    assert (await due_times(duly, "hi"))[1:] == [("01-04T09:00", "ok")]


async def test_a_pause_that_ended_too_soon_goes_on_and_a_skipped_run_stays_skipped(slack, duly):
    await duly.add("daily at 9 say resting")
    await duly.add("daily at 9 say skipping")
    await duly.type("pause resting until January 10")
    await duly.do("skip", "skipping")
    before = await duly.listed()
    await duly.start(slack)
    await duly.live(AHEAD)

    await corrected(duly, slack)

    def standing(listed):
        return [(each["name"], each["status"], each["next_run_at"]) for each in listed]

    assert standing(await duly.listed()) == standing(before)
    await duly.live("2027-01-12T08:00+01:00")
    assert (await duly.show("resting"))["status"] == "active"


async def test_a_finding_is_repeated_by_the_true_time(slack, duly):
    await duly.add("daily at 9", command="false", name="disk", mode="alert", remind=30, to="#support")
    await duly.start(slack)
    await duly.live(AHEAD)
    await corrected(duly, slack)

    await duly.live(minutes=31)

    assert ["Still open" in message.text for message in slack.messages(SUPPORT)] == [False, True]


async def test_a_message_that_waits_for_another_try_does_not_wait_a_month(slack, duly, home):
    await duly.add("daily at 9 say hi", to="#support")
    await duly.start(slack)
    await duly.live("2027-02-03T08:00+01:00")
    await duly.stop()
    home.sql("UPDATE deliveries SET state = 'pending', parts = NULL, message_ids = '[]', not_before = created_at")
    duly.jump(TRUE_TIME)

    await duly.start(slack)

    await eventually(lambda: len(slack.messages(SUPPORT)) == 2)


async def test_a_post_that_was_in_doubt_when_the_clock_came_back_is_not_repeated(slack, duly, home):
    await duly.add("daily at 9 say hi", to="#support")
    await duly.start(slack)
    await duly.live(AHEAD)
    await duly.stop()
    home.sql("UPDATE deliveries SET state = 'sending', doubts = 1, message_ids = '[]', not_before = created_at")
    home.sql("DELETE FROM sent_messages")
    duly.jump(TRUE_TIME)

    await duly.start(slack)
    await eventually(lambda: warnings(slack))
    await duly.settled()

    assert len(slack.messages(SUPPORT)) == 1


async def test_a_run_that_began_by_the_wrong_clock_keeps_its_deadline(slack, model, duly):
    model.gate.clear()
    await duly.add("on January 20 at 9:00", prompt="slow")
    await duly.start(slack)
    duly.jump(AHEAD)
    await eventually(lambda: model.requests)
    duly.jump(TRUE_TIME)
    await eventually(lambda: warnings(slack))

    await duly.live(minutes=16)

    [run] = await duly.history()
    assert "deadline of 15 minutes" in run["error"]
    assert "ran early" in run["error"]


async def test_a_request_made_by_the_wrong_clock_expires_in_three_true_days(slack, model, tickets, duly):
    model.script(calls("tickets_close", number=7), reports("Left open."))
    await duly.add("on January 20 at 9:00", prompt="close", writes="ask")
    await duly.start(slack)
    await duly.live(AHEAD)
    await corrected(duly, slack)
    assert await duly.statuses() == ["waiting"]

    await duly.live(hours=73)

    assert await duly.statuses() != ["waiting"]


async def test_after_a_small_step_back_a_monitor_looks_again_and_nothing_else_is_repeated(slack, duly):
    await duly.add("daily at 9", command="true", name="monitor", mode="alert")
    await duly.add("daily at 9", command="true", name="backup")
    await duly.start(slack)
    await duly.live(NINE)

    await corrected(duly, slack, "2027-01-04T08:00+01:00")
    await duly.live(NINE)

    assert (await duly.statuses("monitor"), await duly.statuses("backup")) == (["quiet"] * 2, ["ok"])


async def test_an_outage_across_an_occurrence_that_ran_a_little_early_counts_only_the_others(slack, duly):
    await duly.add("every hour on the hour say hi")
    await duly.start(slack)
    await duly.live(NINE)
    await corrected(duly, slack)

    await duly.live("2027-01-04T11:00+01:00")

    rows = sorted((run["due_at"][11:16], run["status"], run["occurrences"]) for run in await duly.history())
    assert rows == [("08:00", "skipped", 1), ("09:00", "ok", 1), ("10:00", "skipped", 1), ("11:00", "ok", 1)]


async def test_a_clock_that_is_wrongly_behind_for_a_while_repeats_nothing(slack, duly):
    await duly.add("today at 9:00 say once")
    await duly.add("daily at 9 say hi")
    await duly.start(slack)
    await duly.live(NINE)
    before = await duly.history(), await duly.listed()

    await corrected(duly, slack, "2026-12-01T09:00+01:00")
    await duly.restart(slack)
    await duly.live("2027-01-04T09:05+01:00")

    assert (await duly.history(), await duly.listed()) == before
    assert ["Set the clock" in warning for warning in warnings(slack)] == [True]


async def test_the_operator_can_say_that_a_clock_which_went_far_back_is_right(slack, duly):
    await duly.add("daily at 9 say hi")
    await duly.start(slack)
    await duly.live(NINE)
    await corrected(duly, slack, "2026-12-01T08:00+01:00")
    assert "duly trust-clock" in warnings(slack)[0]

    await duly.installation.write(setback.note_time, trusted=True)

    assert (await duly.show("hi"))["next_run_at"].startswith("2026-12-01T09:00")

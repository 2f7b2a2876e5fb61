"""Admins get one message for a cause, however many schedules it hits."""

import pytest

from tests.leader.test_fairness import NINE, crowd
from tests.runs.test_failures import notices
from tests.standins.cast import ADA, ALICE


@pytest.mark.thorough
async def test_a_refused_key_is_one_message_to_the_admins_and_its_mending_another(slack, model, duly):
    await crowd(duly, 2, "hers", owner=slack.account(ALICE), tz="Europe/Berlin")
    await crowd(duly, 2, "the operator's")
    model.fail_next(401, times=4)
    await duly.start(slack)

    await duly.live(NINE)
    assert len(notices(slack, ADA)) == 1
    assert sorted(notices(slack, ALICE)) == ["hers 0 failed", "hers 1 failed"]

    await duly.live(days=1)
    failed, mended = notices(slack, ADA)
    assert mended == failed.replace("failed", "works again")

    model.fail_next(401, times=4)
    await duly.live(days=1)
    assert len(notices(slack, ADA)) == 3


async def test_hours_later_they_hear_of_their_own_schedule_but_not_of_a_colleagues(slack, model, duly):
    for name, hour, owner in (("first", 9, ALICE), ("second", 12, ALICE), ("own", 15, ADA)):
        await duly.add(f"daily at {hour}:00", prompt="tidy", name=name, owner=slack.account(owner), tz="Europe/Berlin")
    model.fail_next(401, times=3)
    await duly.start(slack)

    for hour in (9, 12, 15):
        await duly.live(f"2027-01-04T{hour:02}:00+01:00")

    assert notices(slack, ADA) == ["first failed", "own failed"]


@pytest.mark.thorough
async def test_schedules_that_pause_for_one_cause_are_one_message_too(slack, model, duly):
    await crowd(duly, 3)
    model.fail_next(401, times=15)
    await duly.start(slack)

    for day in range(4, 9):
        await duly.live(f"2027-01-{day:02}T09:00+01:00")

    assert [each["status"] for each in await duly.listed()] == ["paused"] * 3
    assert [notice.split()[-1] for notice in notices(slack, ADA)] == ["failed", "paused"]


async def test_unreadable_schedules_are_one_message(slack, duly, home):
    for number in range(3):
        await duly.add(f"daily at 9 say note {number}")
    home.sql("UPDATE schedules SET plan = '{garbled'")
    await duly.start(slack)

    await duly.live(NINE)

    assert len(notices(slack, ADA)) == 1


async def test_a_failure_that_they_were_spared_is_told_if_it_outlasts_the_others(slack, model, duly):
    for name in ("first", "second"):
        await duly.add("on demand", prompt="tidy", name=name)
    await duly.start(slack)
    model.fail_next(401, times=2)
    for name in ("first", "second", "first"):
        await duly.run(name)

    model.fail_next(401)
    await duly.run("second")

    assert notices(slack, ADA) == ["first failed", "first works again", "second failed"]

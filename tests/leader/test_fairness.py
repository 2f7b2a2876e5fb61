"""When more is due than there is room for, nobody waits behind somebody else's crowd."""

import pytest

from scheduler.leader import fair_queue
from tests.standins.cast import ALICE, BOB
from tests.standins.loopback import eventually
from tests.standins.model import KEY, model_server

NINE = "2027-01-04T09:00+01:00"


async def crowd(duly, number, name="slow", **options):
    for index in range(number):
        await duly.add("daily at 9", prompt=f"{name} {index}", deadline=60, **options)


async def answer_ten_minutes_apart(model, duly, runs):
    for number in range(1, runs + 1):
        await eventually(lambda: len(model.requests) == number)  # noqa: B023
        duly.jump(minutes=10)
        model.gate.set()
        model.gate.clear()
    await duly.settled()


async def running(duly, number):
    async def has_that_many():
        return (await duly.statuses()).count("running") == number

    await duly.until(has_that_many)


def briefs(model):
    return [next(word for word in ("slow", "urgent") if word in request.prompts[0]) for request in model.requests]


@pytest.mark.thorough
@pytest.mark.parametrize("long_queue", [200, 5])
async def test_one_persons_crowd_gets_most_of_the_room_and_delays_nobody(
    slack, model, duly, monkeypatch, long_queue, home
):
    home.write("config.toml", "[limits]\nconcurrent_runs = 20")
    monkeypatch.setattr(fair_queue, "LONG_QUEUE", long_queue)
    model.gate.clear()
    await crowd(duly, 30, owner=slack.account(ALICE))
    await duly.add("daily at 9:01", prompt="urgent", owner=slack.account(BOB), tz="Europe/Berlin")
    await duly.start(slack)
    duly.jump(NINE)
    await running(duly, 18)

    duly.jump(minutes=1)

    await duly.reaches("urgent", "running")
    model.gate.set()
    await duly.settled()
    assert await duly.statuses() == ["ok"] * 31


async def test_a_reminder_and_a_check_do_not_wait_even_when_agents_take_all_the_room(site, model, duly, home):
    home.write("config.toml", '[limits]\nconcurrent_runs = 1\n[network]\nhosts = ["127.0.0.1"]')
    model.gate.clear()
    await crowd(duly, 3)
    await duly.add("daily at 9", message="stand up", name="reminder", notify=True)
    await duly.add("daily at 9", check=site.url, name="check")
    await duly.start()

    duly.jump(NINE)

    await duly.reaches("reminder", "ok")
    await duly.until(lambda: has_ended(duly, "check"))
    assert [await duly.statuses(f"slow {index}") for index in range(3)].count(["queued"]) == 2


async def has_ended(duly, name):
    return any(run["finished_at"] for run in await duly.history(name))


async def test_people_take_turns_whoever_came_first(slack, model, duly, home):
    home.write("config.toml", "[limits]\nconcurrent_runs = 1")
    for name, person in (("slow", ALICE), ("urgent", BOB)):
        await crowd(duly, 3, name, owner=slack.account(person))
        for index in range(3):
            await duly.do("run", f"{name} {index}")

    await duly.start(slack)
    await duly.settled()

    assert briefs(model) == ["slow", "urgent"] * 3


async def test_run_now_goes_ahead_of_the_same_persons_scheduled_runs(model, duly, home):
    home.write("config.toml", "[limits]\nconcurrent_runs = 1")
    model.gate.clear()
    await crowd(duly, 3)
    await duly.add("daily at 17:00", prompt="urgent")
    await duly.start()
    duly.jump(NINE)
    await running(duly, 1)

    await duly.do("run", "urgent")
    model.gate.set()
    await duly.settled()

    assert briefs(model) == ["slow", "urgent", "slow", "slow"]


@pytest.mark.parametrize(("limits", "share"), [("concurrent_runs_per_provider = 2", 2), ("concurrent_runs = 20", 18)])
async def test_a_slow_provider_takes_only_its_share(model, duly, home, limits, share):
    async with model_server() as other:
        home.set(OTHER_KEY=KEY)
        named = f'[models.other]\nname = "scripted"\nurl = "{other.url}/v1"\nkey_variable = "OTHER_KEY"'
        home.write("config.toml", f"[limits]\n{limits}\n{named}")
        model.gate.clear()
        await crowd(duly, share + 2)
        await crowd(duly, 3, "urgent", model="other")
        await duly.start()

        duly.jump(NINE)

        for index in range(3):
            await duly.reaches(f"urgent {index}", "ok")
        await running(duly, share)
        assert (await duly.statuses()).count("queued") == 2


async def test_a_run_is_not_failed_for_waiting_in_a_line_that_moves(model, duly, home):
    home.write("config.toml", "[limits]\nconcurrent_runs_per_person = 1")
    model.gate.clear()
    await crowd(duly, 4)
    await duly.start()
    duly.jump(NINE)

    await answer_ten_minutes_apart(model, duly, 4)

    assert await duly.statuses() == ["ok"] * 4

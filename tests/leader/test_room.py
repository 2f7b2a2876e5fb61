"""Each kind of job has the room that suits it, and a run that has to wait does not suffer for it."""

import asyncio
import json
import resource

import pytest

from bot.commands.exchange import importing
from storage.execution import runs
from tests.harness import DULY
from tests.leader.test_fairness import NINE, answer_ten_minutes_apart, crowd, has_ended, running
from tests.standins.cast import ADA, ALICE, BOB, SUPPORT
from tests.standins.hanging import hanging_site
from tests.standins.loopback import eventually

LOOPBACK = '[network]\nhosts = ["127.0.0.1"]\n'


async def add_all(duly, entries):
    await importing.import_all(await duly.operator(), json.dumps([{"when": "daily at 9", **each} for each in entries]))


@pytest.fixture
async def hanging(home):
    home.write("config.toml", LOOPBACK)
    async with hanging_site() as site:
        yield site


@pytest.mark.parametrize("number", [30, pytest.param(1000, marks=pytest.mark.long)])
async def test_sites_that_hang_are_all_probed_at_once_and_so_is_a_healthy_one(hanging, site, duly, number):
    site.page("/")
    await add_all(duly, ({"check": f"{hanging.url}/{index}", "name": f"hanging {index}"} for index in range(number)))
    await duly.add("daily at 9", check=site.url, name="healthy")
    await duly.start()

    duly.jump(NINE)

    await duly.until(lambda: has_ended(duly, "healthy"))
    await eventually(lambda: hanging.asked >= number, 25)
    assert await duly.statuses("healthy") == ["quiet"]


@pytest.mark.thorough
async def test_commands_get_less_room_than_agents_and_leave_them_theirs(model, duly, home):
    home.write("config.toml", "[limits]\nconcurrent_processes = 2")
    model.gate.clear()
    for index in range(3):
        await duly.add("daily at 9", command="sleep 1000", name=f"command {index}")
    await crowd(duly, 21)
    await duly.start()

    duly.jump(NINE)

    await running(duly, 23)
    assert [await duly.statuses(f"command {index}") for index in range(3)].count(["queued"]) == 1


async def test_nobody_fails_for_waiting_while_other_peoples_runs_move_the_queue(slack, model, duly, home):
    home.write("config.toml", "[limits]\nconcurrent_runs = 1")
    model.gate.clear()
    for person in (ADA, ALICE, BOB):
        await crowd(duly, 1, person, owner=slack.account(person), tz="Europe/Berlin")
    await crowd(duly, 1)
    await duly.start(slack)
    duly.jump(NINE)

    await answer_ten_minutes_apart(model, duly, 4)

    assert await duly.statuses() == ["ok"] * 4


@pytest.mark.long
@pytest.mark.timeout(600)
async def test_five_hundred_peoples_agents_that_take_a_minute_all_succeed_within_three(slack, model, duly):
    model.gate.clear()
    for number in range(500):
        slack.users[f"p{number}"] = slack.users[ALICE] | {"id": f"U{number:08}"}
    await add_all(duly, ({"prompt": "digest", "owner": slack.account(f"p{number}")} for number in range(500)))
    await duly.start(slack)
    duly.jump(NINE)

    for asked in (190, 380, 500):
        await eventually(lambda: len(model.requests) == asked, 120)  # noqa: B023
        duly.jump(minutes=1)
        model.gate.set()
        model.gate.clear()
    # This can take a loaded machine longer than `settled` waits.
    while await duly.installation.db.read(runs.any_moving, None):
        await asyncio.sleep(0.5)

    assert await duly.statuses() == ["ok"] * 500
    assert slack.messages(ADA) == []


async def test_a_monitor_whose_slots_are_skipped_says_so_once_and_again_when_it_has_caught_up(slack, duly, tmp_path):
    command = f"until [ -e {tmp_path}/go ]; do sleep 0.02; done"
    await duly.add("every 5 minutes", command=command, name="watch", mode="alert", to="#support", deadline=60)
    await duly.start(slack)

    statuses = []
    for status in ("running", "queued", "skipped", "skipped"):
        duly.jump((await duly.show("watch"))["next_run_at"])
        await duly.reaches("watch", *(statuses := [*statuses, status]))
    assert "still waiting to start" in (await duly.show("watch"))["warning"]
    (tmp_path / "go").touch()
    await duly.settled()

    alert, resolved = slack.messages(SUPPORT)
    assert "Could not check" in alert.text
    assert "Resolved" in resolved.text
    assert (await duly.show("watch"))["warning"] is None


async def test_a_check_that_duly_slept_through_is_made_again(slack, hanging, duly):
    await duly.add("daily at 9", check=hanging.url, name="site", to="#support")
    await duly.start(slack)
    duly.jump(NINE)
    await eventually(lambda: hanging.asked == 1)

    duly.jump(hours=1)
    await eventually(lambda: hanging.asked == 2)
    hanging.gate.set()
    await duly.settled()

    assert await duly.statuses() == ["quiet"]
    assert slack.messages(SUPPORT) == []


@pytest.mark.thorough
async def test_a_low_limit_on_open_files_is_raised(cli):
    server = await cli.start("sh", "-c", f"ulimit -Sn 256; exec {DULY} serve", until="Keeping time")

    assert resource.prlimit(server.pid, resource.RLIMIT_NOFILE)[0] > 4000


async def test_where_open_files_are_few_fewer_checks_start_and_the_operator_is_told(hanging, duly, monkeypatch, caplog):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (264, 264))
    monkeypatch.setattr(resource, "setrlimit", lambda *_: None)
    for index in range(5):
        await duly.add("daily at 9", check=f"{hanging.url}/{index}", name=f"hanging {index}")
    await duly.start()

    duly.jump(NINE)

    await running(duly, 2)
    assert "Raise `ulimit -n` to" in caplog.text

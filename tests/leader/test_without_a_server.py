"""`duly run` and `duly run-due`, as real processes that lead only for a while."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from bot.cli import service
from scheduler.runs import leases
from tests.harness import DULY, Duly, Gated, history, kill
from tests.standins.cast import ALICE, SUPPORT
from tests.standins.loopback import eventually


@pytest.fixture
async def long(cli, tmp_path):
    gated = Gated(tmp_path / "long")
    await cli("add", "--when", "on demand", "--command", gated.command, "--name", "long")
    return gated


async def test_a_command_that_waits_for_a_run_keeps_no_server_from_leading(cli, long):
    waiting = asyncio.create_task(cli("run", "long"))
    await long.begun()

    await cli.serve()
    long.gate.touch()

    assert (await waiting).out == "done\n"
    assert [run["status"] for run in await cli.json("history")] == ["ok"]


async def test_two_runs_that_end_together_both_send_their_result(slack, cli, tmp_path):
    gated = {where: Gated(tmp_path / where) for where in (SUPPORT, ALICE)}
    for where, each in gated.items():
        await cli(
            "add", "--when", "on demand", "--command", each.command, "--name", where, "--to", slack.address(where)
        )
    both = asyncio.gather(*(cli("run", where) for where in gated))
    for each in gated.values():
        await each.begun()

    for each in gated.values():
        each.gate.touch()
    await both

    assert [len(slack.messages(where)) for where in gated] == [1, 1]


async def test_a_command_waits_for_its_own_run_and_not_for_the_next(cli, home, long):
    first = asyncio.create_task(cli("run", "long"))
    await long.begun()
    second = await cli.start(DULY, "run", "long")
    await eventually(lambda: len(home.sql("SELECT id FROM runs")) == 2, 30)
    await kill(second)

    long.gate.touch()

    assert (await first).out == "done\n"
    await history(cli, "queued", "ok")


async def test_a_pass_that_a_long_run_keeps_also_runs_what_falls_due_meanwhile(cli, home, tmp_path):
    slow = Gated(tmp_path / "slow")
    await cli("add", "--when", "in 1 day", "--name", "slow", "--command", slow.command)
    home.make_due("slow")
    passing = await cli.start(DULY, "run-due")
    await slow.begun()

    await cli("add", "in 1 second say hi")
    await history(cli, "ok", "running")
    slow.gate.touch()

    assert await passing.wait() == 0
    await history(cli, "ok", "ok")


async def test_the_time_after_a_crash_does_not_count_against_a_runs_deadline(model, cli, home, monkeypatch):
    monkeypatch.setattr(leases, "LEASE_SECONDS", 1000)
    model.gate.clear()
    await cli("add", "on demand check")
    running = await cli.start(DULY, "run", "check")
    await eventually(lambda: model.requests, 60)
    await kill(running)
    model.gate.set()

    with time_machine.travel(datetime.now(UTC) + timedelta(minutes=20)) as clock:
        duly = Duly(clock)
        await duly.operator()
        await service.run_due(duly.installation, duly.chats)
        await duly.stop()

    assert home.sql("SELECT status, cut_offs FROM runs") == [("ok", 1)]


async def test_a_run_goes_on_through_a_restart_of_the_database(postgresql, cli, long):
    running = await cli.start(DULY, "run", "long")
    await long.begun()

    postgresql.stop("fast")
    try:
        await eventually(lambda: "Connection refused" in running.log(), 30)
    finally:
        postgresql.start()
    long.gate.touch()

    assert await running.wait() == 0
    await history(cli, "ok")

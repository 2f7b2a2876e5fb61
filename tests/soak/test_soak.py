"""Kill leaders and workers at random, amid faults, then audit. For longer: `make soak`.

The seed fixes the order of kills and faults. What each process is doing at that moment is up to the machine.
"""

import asyncio
import os
import random
import subprocess
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime, timedelta
from math import inf

import pytest

from bot.cli.database import open_database
from scheduler.base.loops import in_background
from scheduler.config.settings import load_settings
from tests.harness import closed_port
from tests.soak import workload
from tests.soak.audit import Books, audit
from tests.soak.faults import Faults
from tests.soak.processes import Processes
from tests.standins.hanging import hanging_site
from tests.standins.loopback import eventually

TAKEOVER_SECONDS = 5


class Soak:
    def __init__(self, processes, faults, database, seed):
        self._processes, self._faults, self._database = processes, faults, database
        self._random, self._latest_offset = random.Random(seed), 0
        self.happened, self.takeovers = Counter(), []

    async def live_through(self, kills):
        faults, deck = self._faults, []
        for number in range(kills):
            # Dealt like cards, so that even a short soak meets every fault.
            deck = deck or self._random.sample([*faults.of_database, *[None] * 4], len(faults.of_database) + 4)
            await self._one_kill(faults.locked_past_patience if number == 50 else deck.pop())
            if number % 10 == 9:
                await self._resume_paused()

    async def calm_down(self):
        """The books, once all is finished, or a minute has brought that no nearer.

        Hours were squeezed into minutes, so Alice's chat may have a long backlog, which leaves at Slack's pace.
        """
        self._processes.machine.clock_offset = self._latest_offset + workload.EVERY.seconds
        await asyncio.sleep(2)
        fewest, give_up_at = inf, inf
        while (books := await self._database.read(Books.read)).unfinished() and time.monotonic() < give_up_at:
            if (left := len(books.unfinished())) < fewest:
                fewest, give_up_at = left, time.monotonic() + 60
            await asyncio.sleep(0.5)
        return books

    async def _one_kill(self, of_database):
        chance, machine = self._random, self._processes.machine
        faults = [*chance.sample(self._faults.outside, 2), *filter(None, [of_database])]
        roles = ["leader"] * 5 + ["standby"] + ["worker"] * 4 * bool(self._processes.living("worker"))
        # Either in the thick of the runs, or late enough for the retries of earlier ones.
        role, wait = chance.choice(roles), chance.choice([chance.uniform(0.1, 1.2), chance.uniform(1.2, 4)])
        machine.clock_offset += workload.EVERY.seconds
        await asyncio.gather(
            self._kill(role, chance.random(), wait, is_timed=of_database is None),
            *(self._inject(fault, chance.uniform(0, 0.8), chance.random()) for fault in faults),
        )
        self._latest_offset = max(self._latest_offset, machine.clock_offset + 15 * 60)
        await eventually(lambda: len(self._leaders()) == 1, 60)

    async def _inject(self, fault, wait, chance):
        await asyncio.sleep(wait)
        self.happened[fault.__name__] += 1
        await fault(chance)

    async def _kill(self, role, chance, wait, is_timed):
        await asyncio.sleep(wait)
        living = self._processes.living("worker" if role == "worker" else "serve")
        victims = [each for each in living if bool(each.leads) == (role == "leader")] or living
        victim = victims[int(chance * len(victims))]
        has_standby = victim.leads and any("Standing by" in each.log for each in living if each is not victim)
        await victim.kill()
        killed_at = time.monotonic()
        self.happened[f"kill {role}"] += 1
        if is_timed and has_standby:
            await eventually(self._leaders, 60)
            self.takeovers.append(time.monotonic() - killed_at)
        await self._start_again(victim.role)

    async def _start_again(self, role):
        """As a service manager would: duly refuses to start while its database is away."""
        while True:
            process = self._processes.start(role)
            await eventually(lambda: process.log, 60)  # noqa: B023
            if "I can't open the database" not in process.log:
                return
            await process.ended()
            process.was_killed = True
            await asyncio.sleep(0.3)

    async def _resume_paused(self):
        """A schedule whose runs are cut off five times in a row pauses itself."""
        for schedule in (await self._database.read(Books.read)).schedules.values():
            if schedule.status == "paused":
                await self._processes.command("resume", schedule.id)

    def _leaders(self):
        return [process for process in self._processes.living("serve") if process.leads]


@pytest.fixture
async def hanging():
    async with hanging_site() as site:
        yield site


@contextmanager
def lasting_tickets(home, tickets):
    """Over HTTP, so that it outlives each kill, and finishes a write that duly never hears of."""
    port = closed_port()
    home.write("mcp.json", {"mcpServers": {"tickets": {"url": f"http://127.0.0.1:{port}/mcp"}}})
    command = [tickets.entry["command"], *tickets.entry["args"], "streamable-http", str(port)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            yield
        finally:
            server.kill()


@pytest.mark.long
@pytest.mark.soak
@pytest.mark.timeout(3600)
async def test_no_promise_is_broken_by_kills_and_faults(slack, model, tickets, site, hanging, home, tmp_path, request):
    option = request.config.getoption
    cluster = request.getfixturevalue("postgresql") if "DULY_DATABASE_URL" in os.environ else None
    processes, commands = Processes(tmp_path), tmp_path / "commands"
    commands.touch()
    home.write("schedules.json", workload.schedules(slack, commands, hanging.url, site.url))
    home.write("config.toml", '[tools.tickets]\npeople = ["everyone"]\n[network]\nhosts = ["127.0.0.1"]')
    site.page("/")
    workload.script(model)
    with ExitStack() as held:
        held.enter_context(lasting_tickets(home, tickets))
        database = held.enter_context(closing(open_database(load_settings())))
        soak = Soak(processes, Faults(slack, model, processes.machine, database, cluster), database, option("seed"))
        try:
            imported = await processes.command("import", str(home.path / "schedules.json"))
            assert imported.exit_code == 0, imported.log
            before = await database.read(Books.read)
            for role in ["serve"] * 2 + ["worker"] * 2 * bool(cluster):
                processes.start(role)
            await slack.connected()
            async with in_background(workload.keep_approving(slack)):
                await soak.live_through(option("kills"))
                hanging.gate.set()
                books = await soak.calm_down()
        finally:
            await processes.close()

    writes = [arguments["comment"] for tool, arguments in tickets.calls if tool == "close"]
    print(f"\nSeed {option('seed')}: {dict(sorted(soak.happened.items()))}")
    print(f"Runs: {dict(Counter(run.status for run in books.runs))}")
    print(f"Approvals: {dict(Counter(call.state for call in books.approvals))}")
    print(f"{len(writes)} writes, {len(commands.read_text().split())} commands, {len(slack.stored)} Slack messages")
    print(f"{len(soak.takeovers)} timed takeovers, the slowest in {max(soak.takeovers):.2f} s")
    now = datetime.now(UTC) + timedelta(seconds=processes.machine.clock_offset)
    broken = list(audit(before, books, slack, commands.read_text().split(), writes, now))
    assert not broken, "\n".join(broken)
    assert len(writes) >= option("kills") // 10, "Too few agents got as far as a write for the audit to mean much."
    assert max(soak.takeovers) < TAKEOVER_SECONDS
    assert [
        each.log for each in processes.all if each.role != "import" and each.exit_code and not each.was_killed
    ] == []
    assert [each.log for each in processes.all if "Traceback" in each.log] == []

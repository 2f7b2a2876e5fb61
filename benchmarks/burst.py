"""10,000 schedules due in the same second: `duly serve`, and the peer."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from benchmarks import peer, seeding
from benchmarks.rig import apart, judge, number, scratch, time_of
from scheduler.model.plan import Plan
from tests.standins.loopback import eventually
from tests.standins.model import model_server
from tests.standins.slack import slack_server

SCHEDULES = 10_000
HISTORY = 30
"""Earlier runs of each schedule."""


class Burst:
    """Schedules that have been brought due together."""

    def __init__(self, home: Path, count: int, last_run: int, due: float) -> None:
        self._home, self._count, self._last_run, self.due = home, count, last_run, due

    @staticmethod
    async def of(home: Path, ids: Sequence[str]) -> "Burst":
        """Returns at their due time."""
        last_run = number(home, "SELECT coalesce(max(id), 0) FROM runs")
        due = (await seeding.bring_due(ids)).timestamp()
        await asyncio.sleep(due - time.time())
        return Burst(home, len(ids), last_run, due)

    async def seconds(self) -> float:
        """Until as many runs are committed as there are schedules."""
        return await time_of(self._home, f"max(id) >= {self._last_run + self._count} FROM runs") - self.due

    def lost(self, *statuses: str) -> int:
        """How many lack a run for their due time in one of these statuses, or were not moved on."""
        accounted_for = f"""
            SELECT count(DISTINCT schedule_id) FROM runs JOIN schedules ON schedules.id = schedule_id
            WHERE runs.id > ? AND due_at = ? AND next_run_at > due_at AND runs.status IN ({"?," * len(statuses)} '')"""
        return self._count - number(self._home, accounted_for, self._last_run, int(self.due * 1e6), *statuses)


@asynccontextmanager
async def serving(count: int, plan: Callable[[int], Plan], history: int = HISTORY) -> AsyncIterator[tuple]:
    """The schedules' ids, DULY_HOME, the process, its Slack, and its model, which never answers."""
    async with slack_server() as slack, model_server() as model, scratch(**slack.env, **model.env) as (duly, home):
        model.gate.clear()
        seeding.introduce(slack)
        ids = await seeding.seed(count, count * history, plan, all_active=True)
        server = await duly.serve()
        await slack.connected()
        yield ids, home, server, slack, model


async def measure(plan: Callable[[int], Plan], *statuses: str) -> float:
    async with serving(SCHEDULES + 1, plan) as (ids, home, _, _, model):
        # A service that has been up for a while has loaded the libraries that its jobs need.
        await Burst.of(home, ids[-1:])
        await eventually(lambda: model.requests or not plan(0).uses_model, 60)
        burst = await Burst.of(home, ids[:-1])
        seconds = await burst.seconds()
        if lost := burst.lost(*statuses):
            raise SystemExit(f"{lost:,} schedules have no run that is {' or '.join(statuses)}.")
        return seconds


async def compare() -> None:
    moved_on, fired = await apart(peer.fire, SCHEDULES)
    print(f"  APScheduler fired {SCHEDULES:,} jobs in {fired:.2f} s, of which {moved_on:.2f} s went on its job store")
    claimed = await measure(seeding.agent, "queued", "running")
    figure = f"duly claimed them, as agent jobs, in {claimed:.2f} s: {fired / claimed:.1f} times faster"
    judge(figure, "10 times faster", fired / claimed >= 10)
    finished = await measure(seeding.message, "ok")
    figure = f"duly finished and recorded them, as messages, in {finished:.2f} s: {fired / finished:.1f} times faster"
    judge(figure, "5 times faster", fired / finished >= 5)


def main() -> None:
    asyncio.run(compare())

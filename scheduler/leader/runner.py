"""Start what is queued, here or on a worker, and deal with what is overdue or abandoned."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from sqlalchemy.exc import OperationalError

from scheduler.base.loading import load
from scheduler.base.moments import now
from scheduler.core.installation import Installation
from scheduler.jobs.execute import execute
from scheduler.leader.fair_queue import FairQueue
from scheduler.leader.leased_runs import LeasedRuns
from scheduler.leader.tasks import Executing
from scheduler.runs import recover, start
from scheduler.runs.attempt import Attempt
from scheduler.runs.leases import Leases
from storage.execution import leases, runs
from storage.execution.runs import Key

SECONDS_TO_STOP = 5
"""A command that is past its deadline has this long to end by itself."""


@dataclass(frozen=True)
class SingleRun:
    """A command waits for one schedule's run. It leads for a moment at a time, so that it keeps no server out."""

    schedule_id: str
    run_id: int
    """It starts none that came after this one."""
    leased_runs: LeasedRuns
    leases: Leases = field(default_factory=Leases)


class Runner:
    def __init__(self, duly: Installation, timers: AsyncIOScheduler, single_run: SingleRun | None) -> None:
        self._duly, self._single_run = duly, single_run
        self._executing = Executing(timers, execute)
        self._fair_queue = FairQueue(duly, single_run.schedule_id if single_run else None)
        self._leases = single_run.leases if single_run else Leases()
        self._overdue_since: dict[Key, float] = {}
        self._deciding = asyncio.Lock()
        """Between its start and its task, a run must not be taken for abandoned."""

    async def is_idle(self) -> bool:
        async with self._deciding:
            if self._single_run:
                await self._start_next()
                return not self._executing.keys
            return not self._executing.keys and not await self._duly.db.read(runs.any_moving, None)

    async def look(self) -> None:
        async with self._deciding:
            await self._start_next()

    async def watch(self) -> bool:
        """Close overdue and abandoned runs.

        This is decided in the database, so an attempt that ignores its cancellation still has no say.
        """
        duly = self._duly
        async with self._deciding:
            own = self._executing.keys
            running = await duly.db.read(runs.still_running)
            self._executing.cancel(own - running.keys())
            await self._close_overdue([key for key, lease in running.items() if lease.is_overdue(now())])
            dropped = {key: None for key, lease in running.items() if lease.lease_until is None and key not in own}
            try:
                await self._take_back({**dropped, **self._leases.lapsed(running)})
            except OperationalError:
                self._leases.forget()
                raise
            if self._fair_queue.any_waiting:
                await self._close_stuck()
        return bool(running)

    async def stop(self, grace: float) -> None:
        await self._executing.stop(grace)

    async def _start_next(self) -> None:
        chosen = await self._duly.db.read(self._fair_queue.choose, now())
        if chosen := [run_id for run_id in chosen if not self._single_run or run_id <= self._single_run.run_id]:
            await self._executing.starting(self._start(chosen))

    async def _start(self, chosen: Sequence[int]) -> None:
        duly = self._duly
        for_workers, offered = bool(self._single_run) or await duly.db.read(duly.db.store.has_workers), []
        for run, schedule, plan in await duly.write(start.start, duly.config, chosen, for_workers=for_workers):
            if run.lease_until:
                offered.append((run.id, run.attempt))
            else:
                self._executing.begin(Attempt(duly, run, schedule, plan))
        if self._single_run:
            await asyncio.gather(*map(self._single_run.leased_runs.take, offered))
        elif offered:
            await load("storage.execution.worker_queue")
            from storage.execution import worker_queue

            await duly.db.read(worker_queue.send, offered)

    async def _close_overdue(self, overdue: Sequence[Key]) -> None:
        present = time.monotonic()
        self._overdue_since = {key: self._overdue_since.get(key, present) for key in overdue}
        if overdue:
            long_overdue = {key for key, since in self._overdue_since.items() if present - since >= SECONDS_TO_STOP}
            await self._duly.write(recover.close_past_deadline, long_overdue)

    async def _take_back(self, abandoned: Mapping[Key, datetime | None]) -> None:
        """Take back abandoned runs. The leader itself executes those that no worker has taken."""
        duly = self._duly
        if begun := {key: until for key, until in abandoned.items() if until != leases.OFFERED}:
            await duly.write(recover.cut_off_abandoned, begun)
        for key in abandoned.keys() - begun.keys():
            await (
                self._single_run.leased_runs.take(key)
                if self._single_run
                else self._executing.take(duly, duly.db, key, None)
            )

    async def _close_stuck(self) -> None:
        # Room that has just come free is used first.
        await self._start_next()
        if stuck := await self._duly.db.read(self._fair_queue.stuck, now() - recover.START_WITHIN):
            await self._duly.write(recover.close_passed_over, stuck)

"""One process at a time keeps the clock, starts runs and sends the outbox."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Coroutine
from contextlib import aclosing, asynccontextmanager, closing, suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any, NoReturn, TypeVar

from sqlalchemy.exc import OperationalError

from scheduler.base.loops import LOOK_EVERY, Faults, Wakeups, first_of, in_background, until
from scheduler.base.moments import now
from scheduler.base.threads import give_each_call_a_thread
from scheduler.core.installation import Installation
from scheduler.core.tenure import Tenure
from scheduler.core.transaction import Transaction
from scheduler.delivery.outbox import Outbox
from scheduler.findings.reminders import attend_to_due
from scheduler.leader.clock import Clock
from scheduler.leader.executor import Executor
from scheduler.leader.leased_runs import LeasedRuns
from scheduler.leader.lock_watch import watch_lock
from scheduler.leader.runner import Runner, SingleRun
from scheduler.leader.tasks import started_timers
from scheduler.leader.upkeep import keep_reviewing
from scheduler.runs import recover
from scheduler.runs.attempt import Attempt
from storage.backends.store import LeaderLock
from storage.database import LostLeadership
from storage.execution import findings
from storage.operations import leadership

log = logging.getLogger(__name__)

T = TypeVar("T")

BEAT_EVERY = timedelta(seconds=5)
"""A beat is a change, so it also has every loop look at what time alone brings about."""
GRACE = 3.0
"""Runs, and then sends, get this many seconds to finish when the leader stops."""
STEP_DOWN_WITHIN = 5.0
RETRY_PATIENCE = 20.0
"""A leader for one pass stays for a delivery that is to be tried again within this many seconds."""


class Leader:
    def __init__(
        self,
        duly: Installation,
        lock_watch: asyncio.Task[NoReturn],
        tenure: Tenure,
        platforms: Collection[str],
        single_run: SingleRun | None,
    ) -> None:
        schedule_id = single_run.schedule_id if single_run else None
        self._duly, self._lock_watch, self.tenure = duly, lock_watch, tenure
        self._timers = started_timers()
        self._clock = Clock(duly, self._timers)
        self._runner = Runner(duly, self._timers, single_run)
        self._outbox = Outbox(duly, platforms, schedule_id, tenure)
        self._executor = Executor(duly, schedule_id)
        self._beat_at = now()

    @property
    def duly(self) -> Installation:
        """Return the installation, whose writes raise `LostLeadership` once another process leads."""
        return self._duly

    async def serve(self, *alongside: Coroutine[Any, Any, None]) -> None:
        """Lead until cancelled, or until something `alongside` ends."""
        duly = self._duly
        await first_of(duly.wakeups.keep_calling(self._clock.look), self._look_after(), self._work(), *alongside)

    async def run_due(self) -> None:
        """It keeps the time while it stays, since no other pass can begin meanwhile."""

        async def is_done() -> bool:
            return await self._clock.is_idle() and await self._is_drained()

        await self._clock.look()
        await self._executor.watch()
        await self._attend_to_findings()
        await self._runner.watch()
        await first_of(self._duly.wakeups.keep_calling(self._clock.look), self._work(), until(is_done))

    async def start_single_run(self) -> None:
        """Start its runs, without waiting for them, and send what they have produced."""
        await self._runner.watch()
        await first_of(self._work(), until(self._is_drained))

    async def stop(self) -> None:
        await asyncio.gather(self._runner.stop(GRACE), self._executor.queues.stop(GRACE))
        await self._outbox.queues.stop(GRACE)
        self._timers.shutdown(wait=False)
        # If this fails, the next leader does the same.
        with suppress(LostLeadership, OperationalError, TimeoutError):
            await asyncio.wait_for(self._duly.write(_step_down), STEP_DOWN_WITHIN)

    async def _work(self) -> None:
        wakeups = self._duly.wakeups
        await first_of(
            self._until_deposed(),
            wakeups.keep_calling(self._start_runs),
            wakeups.keep_calling(self._outbox.look),
            wakeups.keep_checking(self._runner.watch),
            wakeups.keep_calling(self._executor.look),
            wakeups.keep_checking(self._executor.watch),
            wakeups.keep_checking(self._attend_to_findings),
            wakeups.keep_checking(self._reset_timers),
            Wakeups().keep_checking(self._beat),
        )

    async def _start_runs(self) -> None:
        await self._clock.give_way()
        await self._runner.look()

    async def _until_deposed(self) -> None:
        # The pulse outlasts the work, as the lock is needed until the leader has stepped down.
        await asyncio.shield(self._lock_watch)

    async def _reset_timers(self) -> None:
        """They sleep through a jump of the wall clock."""
        self._timers.wakeup()

    async def _look_after(self) -> None:
        await self._executor.warm_up()
        await keep_reviewing(self._duly)

    async def _attend_to_findings(self) -> None:
        if await self._duly.db.read(findings.due, now()):
            await self._duly.write(attend_to_due)

    async def _beat(self) -> None:
        if abs(now() - self._beat_at) >= BEAT_EVERY:
            await self._duly.db.write(leadership.beat, now())
            self._beat_at = now()

    async def _is_drained(self) -> bool:
        # In the order in which work flows, so that none slips past between two looks.
        stages = (self._executor.is_idle, self._runner.is_idle, lambda: self._outbox.is_idle(RETRY_PATIENCE))
        return all([await is_idle() for is_idle in stages])


@asynccontextmanager
async def leading(
    duly: Installation, platforms: Collection[str], single_run: SingleRun | None = None, *, patience: float = 0
) -> AsyncIterator[Leader | None]:
    """Take the lead, or give None if another process still has it after `patience` seconds."""
    give_each_call_a_thread()
    async with aclosing(duly.db.store.leader_lock()) as leader_lock:
        give_up_at = time.monotonic() + patience
        while not await leader_lock.acquire():
            if time.monotonic() >= give_up_at:
                yield None
                return
            await asyncio.sleep(LOOK_EVERY / 10)
        async with _as_leader(duly, leader_lock, platforms, single_run) as leader:
            yield leader


async def lead_or_stand_by(
    duly: Installation, platforms: Collection[str], lead: Callable[[Leader], Awaitable[None]]
) -> NoReturn:
    give_each_call_a_thread()
    faults = Faults(OperationalError)
    while True:
        try:
            with faults.logged():
                async with aclosing(duly.db.store.leader_lock()) as leader_lock:
                    await _stand_by(leader_lock)
                    async with _as_leader(duly, leader_lock, platforms, None) as leader:
                        log.info("Keeping time.")
                        await lead(leader)
        except LostLeadership:
            log.warning("This duly has lost the lead, and has stopped acting.")
        await asyncio.sleep(LOOK_EVERY)


async def _stand_by(leader_lock: LeaderLock) -> None:
    if not await leader_lock.acquire():
        log.info("Another duly leads this database. Standing by.")
        while not await leader_lock.acquire():
            await asyncio.sleep(LOOK_EVERY)


@asynccontextmanager
async def _as_leader(
    duly: Installation, leader_lock: LeaderLock, platforms: Collection[str], single_run: SingleRun | None
) -> AsyncIterator[Leader]:
    tenure = Tenure()
    tenure.lasts_until(0)
    async with in_background(watch_lock(leader_lock, duly.wakeups, tenure)) as lock_watch:
        epoch = await duly.write(_take_over)
        leader = Leader(replace(duly, db=duly.db.during(epoch)), lock_watch, tenure, platforms, single_run)
        try:
            yield leader
        finally:
            await leader.stop()


@asynccontextmanager
async def executing_under_lease(
    duly: Installation, execute: Callable[[Attempt], Awaitable[None]]
) -> AsyncIterator[LeasedRuns]:
    give_each_call_a_thread()
    with closing(LeasedRuns(duly, execute)) as leased_runs:
        async with in_background(Wakeups().keep_checking(leased_runs.renew)):
            try:
                yield leased_runs
            finally:
                await leased_runs.stop(GRACE)


def _take_over(tx: Transaction) -> int:
    recover.after_cut_off(tx, by_crash=True)
    return leadership.take(tx.db, tx.now)


def _step_down(tx: Transaction) -> None:
    recover.after_cut_off(tx, by_crash=False)
    leadership.beat(tx.db, None)

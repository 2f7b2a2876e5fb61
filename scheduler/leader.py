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

from scheduler.approvals.executor import Executor
from scheduler.bell import LOOK_EVERY, Bell, Faults, until
from scheduler.delivery.outbox import Outbox
from scheduler.findings.attending import attend_to_due
from scheduler.installation import Installation
from scheduler.moments import now
from scheduler.pulse import keep_pulse
from scheduler.review import keep_reviewing
from scheduler.runs import recover
from scheduler.runs.attempt import Attempt
from scheduler.runs.clock import Clock
from scheduler.runs.executing import started_timers
from scheduler.runs.holding import Holder
from scheduler.runs.runner import Errand, Runner
from scheduler.tenure import Tenure
from scheduler.threads import give_each_call_a_thread
from scheduler.transaction import Transaction
from storage import findings, leadership
from storage.database import Deposed
from storage.store import Seat

log = logging.getLogger(__name__)

T = TypeVar("T")

BEAT_EVERY = timedelta(seconds=5)
"""A beat is a change, so it also has every loop look at what time alone brings about."""
GRACE = 3.0
"""Seconds that runs, and then sends, get to finish when the leader stops."""
STEP_DOWN_WITHIN = 5.0
RETRY_PATIENCE = 20.0
"""A leader for one pass stays for a delivery that is to be tried again within this many seconds."""


class Leader:
    def __init__(
        self,
        duly: Installation,
        pulse: asyncio.Task[NoReturn],
        tenure: Tenure,
        platforms: Collection[str],
        errand: Errand | None,
    ) -> None:
        schedule_id = errand.schedule_id if errand else None
        self._duly, self._pulse, self.tenure = duly, pulse, tenure
        self._timers = started_timers()
        self._clock = Clock(duly, self._timers)
        self._runner = Runner(duly, self._timers, errand)
        self._outbox = Outbox(duly, platforms, schedule_id, tenure)
        self._executor = Executor(duly, schedule_id)
        self._beat_at = now()

    @property
    def duly(self) -> Installation:
        """The installation, whose writes raise `Deposed` once another process leads."""
        return self._duly

    async def serve(self, *alongside: Coroutine[Any, Any, None]) -> None:
        """Until cancelled, or until something `alongside` ends."""
        duly = self._duly
        await first_of(duly.bell.keep_calling(self._clock.look), self._look_after(), self._work(), *alongside)

    async def run_due(self) -> None:
        """It keeps the time while it stays, since no other pass can begin meanwhile."""

        async def is_done() -> bool:
            return await self._clock.is_idle() and await self._is_drained()

        await self._clock.look()
        await self._executor.watch()
        await self._attend_to_findings()
        await self._runner.watch()
        await first_of(self._duly.bell.keep_calling(self._clock.look), self._work(), until(is_done))

    async def run_errand(self) -> None:
        """Start its runs, without waiting for them, and send what they have produced."""
        await self._runner.watch()
        await first_of(self._work(), until(self._is_drained))

    async def stop(self) -> None:
        await asyncio.gather(self._runner.stop(GRACE), self._executor.lanes.stop(GRACE))
        await self._outbox.lanes.stop(GRACE)
        self._timers.shutdown(wait=False)
        # If this fails, the next leader does the same.
        with suppress(Deposed, OperationalError, TimeoutError):
            await asyncio.wait_for(self._duly.transact(_step_down), STEP_DOWN_WITHIN)

    async def _work(self) -> None:
        bell = self._duly.bell
        await first_of(
            self._until_deposed(),
            bell.keep_calling(self._start_runs),
            bell.keep_calling(self._outbox.look),
            bell.keep_checking(self._runner.watch),
            bell.keep_calling(self._executor.look),
            bell.keep_checking(self._executor.watch),
            bell.keep_checking(self._attend_to_findings),
            bell.keep_checking(self._reset_timers),
            Bell().keep_checking(self._beat),
        )

    async def _start_runs(self) -> None:
        await self._clock.give_way()
        await self._runner.look()

    async def _until_deposed(self) -> None:
        # The pulse outlasts the work, as the lock is needed until the leader has stepped down.
        await asyncio.shield(self._pulse)

    async def _reset_timers(self) -> None:
        """They sleep through a jump of the wall clock."""
        self._timers.wakeup()

    async def _look_after(self) -> None:
        await self._executor.warm_up()
        await keep_reviewing(self._duly)

    async def _attend_to_findings(self) -> None:
        if await self._duly.db.read(findings.due, now()):
            await self._duly.transact(attend_to_due)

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
    duly: Installation, platforms: Collection[str], errand: Errand | None = None, *, patience: float = 0
) -> AsyncIterator[Leader | None]:
    """None if another process leads, and still does after `patience` seconds."""
    give_each_call_a_thread()
    async with aclosing(duly.db.store.seat()) as seat:
        give_up_at = time.monotonic() + patience
        while not await seat.hold():
            if time.monotonic() >= give_up_at:
                yield None
                return
            await asyncio.sleep(LOOK_EVERY / 10)
        async with _seated(duly, seat, platforms, errand) as leader:
            yield leader


async def lead_or_stand_by(
    duly: Installation, platforms: Collection[str], lead: Callable[[Leader], Awaitable[None]]
) -> NoReturn:
    give_each_call_a_thread()
    faults = Faults(OperationalError)
    while True:
        try:
            with faults.logged():
                async with aclosing(duly.db.store.seat()) as seat:
                    await _stand_by(seat)
                    async with _seated(duly, seat, platforms, None) as leader:
                        log.info("Keeping time.")
                        await lead(leader)
        except Deposed:
            log.warning("This duly has lost the lead, and has stopped acting.")
        await asyncio.sleep(LOOK_EVERY)


async def _stand_by(seat: Seat) -> None:
    if not await seat.hold():
        log.info("Another duly leads this database. Standing by.")
        while not await seat.hold():
            await asyncio.sleep(LOOK_EVERY)


@asynccontextmanager
async def _seated(
    duly: Installation, seat: Seat, platforms: Collection[str], errand: Errand | None
) -> AsyncIterator[Leader]:
    tenure = Tenure()
    tenure.lasts_until(0)
    async with in_background(keep_pulse(seat, duly.bell, tenure)) as pulse:
        epoch = await duly.transact(_take_over)
        leader = Leader(replace(duly, db=duly.db.during(epoch)), pulse, tenure, platforms, errand)
        try:
            yield leader
        finally:
            await leader.stop()


@asynccontextmanager
async def holding(duly: Installation, execute: Callable[[Attempt], Awaitable[None]]) -> AsyncIterator[Holder]:
    give_each_call_a_thread()
    with closing(Holder(duly, execute)) as holder:
        async with in_background(Bell().keep_checking(holder.renew)):
            try:
                yield holder
            finally:
                await holder.stop(GRACE)


@asynccontextmanager
async def in_background(loop: Coroutine[Any, Any, T]) -> AsyncIterator[asyncio.Task[T]]:
    """Unlike with `first_of`, it goes on while the block cleans up."""
    task = asyncio.create_task(loop)
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


async def first_of(*coroutines: Coroutine[Any, Any, object]) -> None:
    """Run them together until one ends or raises, then cancel the others and wait for them."""
    tasks = [asyncio.create_task(coroutine) for coroutine in coroutines]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            task.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _take_over(tx: Transaction) -> int:
    recover.after_cut_off(tx, by_crash=True)
    return leadership.take(tx.db, tx.now)


def _step_down(tx: Transaction) -> None:
    recover.after_cut_off(tx, by_crash=False)
    leadership.beat(tx.db, None)

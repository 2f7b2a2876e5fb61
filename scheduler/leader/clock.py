"""Wake when the next schedule is due, and claim all that are."""

import asyncio
from contextlib import suppress
from datetime import datetime, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from scheduler.base.moments import now
from scheduler.core.installation import Installation
from scheduler.runs import claim, setback
from storage.scheduling import claims

LEAD = timedelta(seconds=2)
"""Everyone schedules for 9:00, so the arithmetic for that second is done this long before it."""
MOST_BATCHES_AHEAD = 16
GAP_FOR_OTHER_WRITERS = 0.002
LONGEST_RIGHT_OF_WAY = 2.0


class Clock:
    def __init__(self, duly: Installation, timers: AsyncIOScheduler) -> None:
        self._duly, self._timers = duly, timers
        self._alarm_at: datetime | None = None
        self._ready: dict[datetime, list[claim.Batch]] = {}
        """The batches are prepared for one due time at most. A claim passes over what has changed since."""
        self._claiming = asyncio.Lock()
        self._noted_at: datetime | None = None

    async def give_way(self) -> None:
        """Wait out a burst, unless it is a long one. It goes first, as claiming a reminder also finishes it."""
        with suppress(TimeoutError):
            async with asyncio.timeout(LONGEST_RIGHT_OF_WAY), self._claiming:
                pass

    async def is_idle(self) -> bool:
        """Return whether nothing is due or about to be."""
        due_at = await self._duly.db.read(claims.next_due_at)
        return not self._claiming.locked() and (due_at is None or due_at - now() > LEAD / 2)

    async def look(self) -> None:
        db, present = self._duly.db, now()
        if self._noted_at is None or not timedelta() <= present - self._noted_at < setback.NOTE_EVERY:
            await self._duly.write(setback.note_time)
            self._noted_at = present
        if (due_at := await db.read(claims.next_due_at)) and due_at <= now():
            async with self._claiming:
                while due_at and due_at <= now():
                    await self._claim(due_at)
                    due_at = await db.read(claims.next_due_at)
            # Not for each batch, or the queue would be read again each time. In a long burst, the pulse sees to it.
            self._duly.wakeups.wake()
        if due_at is None or due_at - now() > LEAD:
            self._ready = {}
        elif due_at not in self._ready:
            self._ready = {due_at: await db.read(claim.prepare, due_at, MOST_BATCHES_AHEAD)}
        if due_at:
            self._set_alarm(due_at if self._ready else due_at - LEAD)

    async def _claim(self, due_at: datetime) -> None:
        ready = self._ready.pop(due_at, None)
        # After a jump of the clock, later occurrences may have been missed too.
        if ready is None or now() - due_at > LEAD:
            ready = await self._duly.db.read(claim.prepare, now(), 1)
        for number, batch in enumerate(ready):
            await asyncio.sleep(GAP_FOR_OTHER_WRITERS if number else 0)
            await self._duly.write_quietly(claim.claim, batch)

    def _set_alarm(self, at: datetime) -> None:
        # A timer sleeps through a jump of the wall clock, so it is set afresh once the time is near.
        if at != self._alarm_at or (at - now()).total_seconds() < 1:
            self._alarm_at = at
            self._timers.add_job(self._wake, "date", run_date=at, id="clock", replace_existing=True)

    async def _wake(self) -> None:
        self._duly.wakeups.wake()

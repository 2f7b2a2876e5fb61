"""Check regularly that the leader still has its lock, and wake the other loops if anything has changed."""

import asyncio
import time
from contextlib import closing
from typing import NoReturn

from sqlalchemy.exc import OperationalError

from scheduler.base.loops import LOOK_EVERY, Faults, Wakeups
from scheduler.core.tenure import Tenure
from storage.backends.store import LeaderLock
from storage.database import LostLeadership

LONGEST_OUTAGE = 15.0
"""Without its database a leader can do nothing, but it keeps its runs through a restart of the server."""
SMALLEST_JUMP = 0.1
BETWEEN_RINGS = 0.25


class _Calls:
    """A worker calls after each run. Calls that come close together share one ring, and so one round of queries."""

    def __init__(self, wakeups: Wakeups) -> None:
        self._wakeups, self._rings_at = wakeups, 0.0

    def hear(self) -> None:
        loop = asyncio.get_running_loop()
        if self._rings_at <= loop.time():
            self._rings_at = max(loop.time(), self._rings_at + BETWEEN_RINGS)
            loop.call_at(self._rings_at, self._wakeups.wake)


async def watch_lock(leader_lock: LeaderLock, wakeups: Wakeups, tenure: Tenure) -> NoReturn:
    """Renew the tenure while the lock is held. Raises `LostLeadership` once it is lost."""
    faults, held_at = Faults(OperationalError), time.monotonic()
    version, offset = None, _clock_offset()
    calls = _Calls(wakeups)
    with wakeups.watched(), closing(tenure):
        while True:
            with faults.logged():
                asked_at = time.monotonic()
                if not await leader_lock.acquire():
                    raise LostLeadership
                tenure.lasts_until(asked_at + leader_lock.lasts)
                seen, version, held_at = version, await leader_lock.version(), time.monotonic()
                if has_jumped := abs(_clock_offset() - offset) > SMALLEST_JUMP:
                    offset = _clock_offset()
                if version != seen or has_jumped:
                    wakeups.tick()
                await leader_lock.listen(LOOK_EVERY, calls.hear)
                continue
            if time.monotonic() - held_at > LONGEST_OUTAGE:
                raise LostLeadership
            await asyncio.sleep(LOOK_EVERY)


def _clock_offset() -> float:
    """It moves when the wall clock is set, and when the machine has slept."""
    return time.time() - time.monotonic()

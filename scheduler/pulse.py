"""The leader's one regular look: is the lock still its own, and has anything changed? The other loops sleep."""

import asyncio
import time
from contextlib import closing
from typing import NoReturn

from sqlalchemy.exc import OperationalError

from scheduler.bell import LOOK_EVERY, Bell, Faults
from scheduler.tenure import Tenure
from storage.database import Deposed
from storage.store import Seat

LONGEST_OUTAGE = 15.0
"""Without its database a leader can do nothing, but it keeps its runs through a restart of the server."""
SMALLEST_JUMP = 0.1
BETWEEN_RINGS = 0.25


class _Calls:
    """A worker calls after each run. Calls that come close together share one ring, and so one round of queries."""

    def __init__(self, bell: Bell) -> None:
        self._bell, self._rings_at = bell, 0.0

    def hear(self) -> None:
        loop = asyncio.get_running_loop()
        if self._rings_at <= loop.time():
            self._rings_at = max(loop.time(), self._rings_at + BETWEEN_RINGS)
            loop.call_at(self._rings_at, self._bell.ring)


async def keep_pulse(seat: Seat, bell: Bell, tenure: Tenure) -> NoReturn:
    """Renew the tenure while the lock is held. Raises `Deposed` once it is lost."""
    faults, held_at = Faults(OperationalError), time.monotonic()
    version, offset = None, _clock_offset()
    calls = _Calls(bell)
    with bell.minded(), closing(tenure):
        while True:
            with faults.logged():
                asked_at = time.monotonic()
                if not await seat.hold():
                    raise Deposed
                tenure.lasts_until(asked_at + seat.lasts)
                seen, version, held_at = version, await seat.version(), time.monotonic()
                if has_jumped := abs(_clock_offset() - offset) > SMALLEST_JUMP:
                    offset = _clock_offset()
                if version != seen or has_jumped:
                    bell.tick()
                await seat.listen(LOOK_EVERY, calls.hear)
                continue
            if time.monotonic() - held_at > LONGEST_OUTAGE:
                raise Deposed
            await asyncio.sleep(LOOK_EVERY)


def _clock_offset() -> float:
    """It moves when the wall clock is set, and when the machine has slept."""
    return time.time() - time.monotonic()

"""Execute runs under a lease, so that they go on whichever process leads meanwhile."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy.exc import OperationalError

from scheduler.base.moments import now
from scheduler.core.installation import Installation
from scheduler.leader.room import fit_to_open_files
from scheduler.leader.tasks import Executing, started_timers
from scheduler.runs import recover
from scheduler.runs.attempt import Attempt
from scheduler.runs.leases import LEASE_SECONDS
from storage.database import Database
from storage.execution import leases
from storage.execution.runs import Key

HAND_BACK_WITHIN = 5.0


class LeasedRuns:
    def __init__(self, duly: Installation, execute: Callable[[Attempt], Awaitable[None]]) -> None:
        self._duly = duly
        fit_to_open_files(duly.config.limits)
        # A writer of its own, so that taking and renewing never queue behind the steps of many runs.
        self._lease_db = Database(duly.db.store)
        self._timers = started_timers()
        self._executing = Executing(self._timers, execute)

    @property
    def is_busy(self) -> bool:
        return bool(self._executing.keys)

    async def take(self, key: Key) -> None:
        await self._executing.take(self._duly, self._lease_db.within(f"offer {key}"), key, _lease())

    async def renew(self) -> None:
        """This is also how it hears that a run was cancelled or timed out."""
        if keys := self._executing.keys:
            self._executing.cancel(keys - await self._lease_db.write(leases.renew, keys, _lease()))

    async def stop(self, grace: float) -> None:
        keys = await self._executing.stop(grace)
        self._timers.shutdown(wait=False)
        if keys:
            # If this fails, their leases run out.
            with suppress(OperationalError, TimeoutError):
                await asyncio.wait_for(self._duly.write(recover.hand_back, keys), HAND_BACK_WITHIN)

    def close(self) -> None:
        self._lease_db.close()


def _lease() -> datetime:
    return now() + timedelta(seconds=LEASE_SECONDS)

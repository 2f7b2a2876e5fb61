"""A worker executes the runs that the leader offers. It decides nothing, and outlives any leader."""

import asyncio
import logging
from contextlib import aclosing, suppress
from typing import NoReturn

from sqlalchemy.exc import OperationalError

from scheduler.base.loading import load
from scheduler.base.loops import LOOK_EVERY, Faults, first_of
from scheduler.core.installation import Installation
from scheduler.jobs.execute import execute
from scheduler.leader.leader import executing_under_lease
from scheduler.runs.attempt import Attempt
from storage.backends.postgresql import PostgresqlDatabase, call_leader
from storage.execution import worker_queue
from storage.execution.runs import Key

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, duly: Installation, store: PostgresqlDatabase) -> None:
        self._duly, self._store = duly, store
        self._faults = Faults(OperationalError)

    async def work(self) -> None:
        """Execute runs until cancelled."""
        async with executing_under_lease(self._duly, self._execute) as self._leased_runs:
            await self._keep_receiving()

    async def _keep_receiving(self) -> NoReturn:
        if self._duly.settings.model:
            await load("scheduler.jobs.agent")
        while True:
            with self._faults.logged():
                await self._duly.db.write(worker_queue.prepare)
                # Procrastinate does not listen again after an outage, so it ends when this worker's presence does.
                await first_of(worker_queue.receive(self._store.parameters, self._take), self._stay_present())
            await asyncio.sleep(LOOK_EVERY)

    async def _stay_present(self) -> NoReturn:
        async with aclosing(self._store.worker_presence()) as presence:
            await presence.ask("SELECT 1")
            log.info("Ready for runs.")
            while True:
                await asyncio.sleep(1)
                await presence.ask("SELECT 1")

    async def _take(self, key: Key) -> None:
        with self._faults.logged():
            await self._leased_runs.take(key)

    async def _execute(self, attempt: Attempt) -> None:
        await execute(attempt)
        # Its next look would find the result too, but up to half a second later.
        with suppress(OperationalError):
            await self._duly.db.read(call_leader)

"""A worker executes the runs that the leader offers. It decides nothing, and outlives any leader."""

import asyncio
import logging
from contextlib import aclosing, suppress
from typing import NoReturn

from sqlalchemy.exc import OperationalError

from scheduler.bell import LOOK_EVERY, Faults
from scheduler.installation import Installation
from scheduler.leader import first_of, holding
from scheduler.loading import load
from scheduler.runs.attempt import Attempt
from scheduler.runs.execute import execute
from storage import offers
from storage.postgresql import PostgresqlDatabase, call_leader
from storage.runs import Key

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, duly: Installation, store: PostgresqlDatabase) -> None:
        self._duly, self._store = duly, store
        self._faults = Faults(OperationalError)

    async def work(self) -> None:
        """Until cancelled."""
        async with holding(self._duly, self._execute) as self._holder:
            await self._keep_receiving()

    async def _keep_receiving(self) -> NoReturn:
        if self._duly.settings.model:
            await load("scheduler.agent.job")
        while True:
            with self._faults.logged():
                await self._duly.db.write(offers.prepare)
                # Procrastinate does not listen again after an outage, so it ends when this worker's presence does.
                await first_of(offers.receive(self._store.parameters, self._take), self._stay_present())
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
            await self._holder.take(key)

    async def _execute(self, attempt: Attempt) -> None:
        await execute(attempt)
        # Its next look would find the result too, but up to half a second later.
        with suppress(OperationalError):
            await self._duly.db.read(call_leader)

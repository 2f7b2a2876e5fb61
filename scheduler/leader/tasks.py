"""Keep track of the attempts that this process, a leader or a worker, is executing."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from scheduler.core.installation import Installation
from scheduler.runs import start
from scheduler.runs.attempt import Attempt
from storage.database import Database
from storage.execution.runs import Key


def started_timers() -> AsyncIOScheduler:
    timers = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
    timers.start()
    return timers


class Executing:
    def __init__(self, timers: AsyncIOScheduler, execute: Callable[[Attempt], Awaitable[None]]) -> None:
        self._timers, self._execute = timers, execute
        # None until APScheduler has made the job's task.
        self._tasks: dict[Key, asyncio.Task[None] | None] = {}
        self._starting: set[asyncio.Task[None]] = set()

    @property
    def keys(self) -> set[Key]:
        return set(self._tasks)

    async def starting(self, step: Coroutine[Any, Any, None]) -> None:
        """Shield a step that marks runs as running and begins them. Cut off halfway, it would lose a command."""
        self._starting.add(task := asyncio.create_task(step))
        task.add_done_callback(self._starting.discard)
        await asyncio.shield(task)

    async def take(self, duly: Installation, db: Database, key: Key, lease_until: datetime | None) -> None:
        """Begin a run that was offered, unless another has taken it."""

        async def step() -> None:
            if taken := await db.write(start.take, key, lease_until):
                self.begin(Attempt(duly, *taken))

        await self.starting(step())

    def begin(self, attempt: Attempt) -> None:
        self._tasks[attempt.key] = None
        self._timers.add_job(self._carry, args=[attempt])

    def cancel(self, keys: Iterable[Key]) -> None:
        for key in keys:
            if (task := self._tasks.get(key)) and not task.cancelling():
                task.cancel()

    async def stop(self, grace: float) -> set[Key]:
        """Give them `grace` seconds to finish, then cut them off, and say which."""
        await self._until_done(grace)
        for task in self._starting:
            task.cancel()
        self.cancel(cut_off := self.keys)
        await self._until_done(2)
        return cut_off

    async def _until_done(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._starting or self._tasks:
                    await asyncio.sleep(0.01)

    async def _carry(self, attempt: Attempt) -> None:
        self._tasks[attempt.key] = asyncio.current_task()
        try:
            # APScheduler would log a cancellation as a fault.
            with suppress(asyncio.CancelledError):
                await self._execute(attempt)
        finally:
            del self._tasks[attempt.key]

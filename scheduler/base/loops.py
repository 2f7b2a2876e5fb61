"""Run loops that outlive faults, and wake them when there may be work."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any, Generic, NoReturn, TypeVar

from sqlalchemy.exc import OperationalError

from storage.database import LostLeadership, cause_of

log = logging.getLogger(__name__)

K = TypeVar("K")
T = TypeVar("T")

Look = Callable[[], Awaitable[object]]
"""It returns something true to be called again soon, whether or not anything changes."""

LOOK_EVERY = 0.5
"""Other processes only write rows, and the wall clock can jump, so somebody must look without being rung."""


class Wakeups:
    def __init__(self) -> None:
        self._eager: set[asyncio.Event] = set()
        self._patient: set[asyncio.Event] = set()
        self._is_watched = False
        self.unfinished: dict[Callable[..., object], float] = {}
        """This records since when each loop has been trying to finish a round.

        One that hangs or keeps failing stays here.
        """

    def wake(self) -> None:
        """Wake the loops that take new work."""
        for woken in self._eager:
            woken.set()

    def tick(self) -> None:
        """Wake every loop, since anything may have changed, the time included."""
        for woken in (*self._eager, *self._patient):
            woken.set()

    @contextmanager
    def watched(self) -> Iterator[None]:
        """The caller ticks whenever there is reason to, so the loops need not each look for themselves."""
        self._is_watched = True
        try:
            yield
        finally:
            self._is_watched = False
            self.tick()

    async def keep_calling(self, look: Look) -> NoReturn:
        """Call `look` after each ring and each tick. Only `LostLeadership` ends this."""
        await self._keep(look, self._eager)

    async def keep_checking(self, look: Look) -> NoReturn:
        """The same after ticks only, for what need not happen at once."""
        await self._keep(look, self._patient)

    async def _keep(self, look: Look, listeners: set[asyncio.Event]) -> NoReturn:
        woken, faults = asyncio.Event(), Faults(Exception)
        listeners.add(woken)
        try:
            while True:
                woken.clear()
                again: object = True
                with faults.logged():
                    self.unfinished.setdefault(look, time.monotonic())
                    again = await look()
                    self.unfinished.pop(look, None)
                with suppress(TimeoutError):
                    async with asyncio.timeout(LOOK_EVERY if again or not self._is_watched else None):
                        await woken.wait()
        finally:
            listeners.discard(woken)
            self.unfinished.pop(look, None)


class Faults:
    """This logs the exceptions that a loop outlives. One that repeats is logged once."""

    def __init__(self, *kinds: type[Exception]) -> None:
        self._kinds = kinds
        self._last: str | None = None

    @contextmanager
    def logged(self) -> Iterator[None]:
        try:
            yield
        except LostLeadership:
            raise
        except self._kinds as error:
            if repr(error) != self._last:
                log_fault(error)
            self._last = repr(error)
        else:
            self._last = None


class KeyedQueue(Generic[K]):
    """Work that goes in order for each key, and side by side for different keys."""

    def __init__(self, wakeups: Wakeups) -> None:
        self._wakeups = wakeups
        self._tasks: dict[K, asyncio.Task[None]] = {}
        self._stopping = False

    def __bool__(self) -> bool:
        return bool(self._tasks)

    def open(self, key: K, step: Callable[[K], Awaitable[bool]]) -> None:
        """Repeat `step` until it says that there was nothing to do."""
        if key not in self._tasks:
            self._tasks[key] = asyncio.create_task(self._repeat(key, step))

    async def stop(self, grace: float) -> None:
        """Let each step that is under way finish, as one that is cut off leaves its outcome in doubt."""
        self._stopping = True
        if tasks := list(self._tasks.values()):
            await asyncio.wait(tasks, timeout=grace)
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def _repeat(self, key: K, step: Callable[[K], Awaitable[bool]]) -> None:
        try:
            while not self._stopping and await step(key):
                pass
        except LostLeadership:
            return
        except Exception as error:
            log_fault(error)
            await asyncio.sleep(LOOK_EVERY * 10)
        finally:
            del self._tasks[key]
        # Work that came in during the last step found this lane still open.
        self._wakeups.wake()


async def retry_on_db_error(change: Callable[[], Awaitable[T]]) -> T:
    """Record what has already happened, even if the database is locked or full for a while."""
    while True:
        with suppress(OperationalError):
            return await change()
        await asyncio.sleep(LOOK_EVERY)


async def until(condition: Callable[[], Awaitable[bool]]) -> None:
    """Wait until the condition holds, through an outage of the database too."""
    faults = Faults(OperationalError)
    while True:
        pause = LOOK_EVERY
        with faults.logged():
            if await condition():
                return
            pause = 0.02
        await asyncio.sleep(pause)


def log_fault(error: Exception) -> None:
    if isinstance(error, OperationalError):
        log.error("The database failed: %s. I'll keep trying.", cause_of(error))
    else:
        log.error("Unexpected fault. I'll keep trying.", exc_info=error)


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


@asynccontextmanager
async def in_background(loop: Coroutine[Any, Any, T]) -> AsyncIterator[asyncio.Task[T]]:
    """Run a task beside the block. Unlike with `first_of`, it goes on while the block cleans up."""
    task = asyncio.create_task(loop)
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)

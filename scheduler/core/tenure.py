"""Track for how long a leader can be sure that no other has taken its place.

The epoch stops a former leader's writes to the database. This stops what it does in the chats, where nothing checks.
"""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Tenure:
    """A tenure that is never set lasts for good."""

    def __init__(self) -> None:
        self._until = math.inf
        self._changed = asyncio.Event()
        self._deadlines: set[asyncio.Timeout] = set()

    @property
    def is_sure(self) -> bool:
        return time.monotonic() < self._until

    def lasts_until(self, moment: float) -> None:
        """The moment is one of `time.monotonic`, which goes on while the process is frozen."""
        if moment != self._until:
            self._until = moment
            self._changed.set()
            for deadline in self._deadlines:
                if not deadline.expired():
                    deadline.reschedule(moment)

    def close(self) -> None:
        self.lasts_until(0)

    async def until_sure(self) -> None:
        while not self.is_sure:
            self._changed.clear()
            await self._changed.wait()

    @asynccontextmanager
    async def while_sure(self) -> AsyncIterator[None]:
        """Wait until the leader is sure, and abandon the block as soon as it no longer is.

        A process that wakes from a freeze runs its overdue timers before it resumes a task that was waiting.
        """
        await self.until_sure()
        deadline = asyncio.timeout_at(self._until)
        try:
            async with deadline:
                self._deadlines.add(deadline)
                yield
        except TimeoutError:
            if not deadline.expired():
                raise
        finally:
            self._deadlines.discard(deadline)

"""Wait for a turn to send, with urgent messages first."""

import asyncio
from contextlib import nullcontext

from aiolimiter import AsyncLimiter


class FairQueue:
    """Routine messages queue up outside the limit, so an urgent one has at most one of them ahead of it."""

    def __init__(self, limit: AsyncLimiter | asyncio.Semaphore) -> None:
        self._limit = limit
        self._routine = asyncio.Lock()

    async def take(self, *, urgent: bool) -> None:
        async with nullcontext() if urgent else self._routine:
            await self._limit.acquire()

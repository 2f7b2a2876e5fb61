"""Keep within Telegram's flood limits."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from aiolimiter import AsyncLimiter

from bot.pacing import FairQueue
from bot.telegram.addresses import Target

_LIMIT_OVER_PACE = 1.1
_TRIPS_TO_GO_BY = 100
"""The first ones may all be slow, as they open connections."""


class Rate(NamedTuple):
    """A rate allows so many messages at once, and as many again in each further period."""

    messages: float
    seconds: float


class Pace:
    def __init__(self, *, chat: Rate, group: Rate, overall: Rate) -> None:
        self._chats = defaultdict[int, FairQueue](lambda: FairQueue(AsyncLimiter(*chat)))
        self._groups = defaultdict[int, FairQueue](lambda: FairQueue(AsyncLimiter(*group)))
        self._overall = FairQueue(AsyncLimiter(*overall))
        self._places = asyncio.Semaphore(round(overall.messages / overall.seconds * _LIMIT_OVER_PACE))
        self._turns_for_places = FairQueue(self._places)
        self._trips, self._quickest_trip = 0, 1.0

    async def wait(self, target: Target, *, urgent: bool) -> None:
        # Slowest first, so that no turn is held while waiting long for another.
        if not target.is_private:
            await self._groups[target.chat].take(urgent=urgent)
        await self._chats[target.chat].take(urgent=urgent)
        await self._overall.take(urgent=urgent)

    @asynccontextmanager
    async def sending(self, *, urgent: bool = False) -> AsyncIterator[None]:
        """Hold one of a second's places. Messages that have had their turns bunch up wherever something stalls."""
        await self._turns_for_places.take(urgent=urgent)
        loop = asyncio.get_running_loop()
        began = loop.time()
        try:
            yield
        finally:
            self._trips, self._quickest_trip = self._trips + 1, min(self._quickest_trip, loop.time() - began)
            # Only the answer shows that Telegram has counted it, but the next one needs time to get there too.
            on_its_way = self._quickest_trip / 2 if self._trips > _TRIPS_TO_GO_BY else 0
            loop.call_later(1 - on_its_way, self._places.release)

"""A request for quiet, which all the runs on one model heed together. Providers limit each model by itself."""

import asyncio
import time

LONGEST = 60
"""In seconds. A provider that asks for more is asked again after this long."""


class Backoff:
    def __init__(self) -> None:
        self._ends_at = 0.0

    @property
    def seconds_left(self) -> float:
        return max(0, self._ends_at - time.monotonic())

    def keep_for(self, seconds: float) -> None:
        self._ends_at = max(self._ends_at, time.monotonic() + min(seconds, LONGEST))

    async def over(self) -> None:
        """All who wait go on together, so that none is held back for ever by the refusals that others earn."""
        while seconds := self.seconds_left:
            await asyncio.sleep(seconds)

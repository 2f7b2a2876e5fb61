"""Have all the runs on one model back off together when its provider asks for that."""

import asyncio
import time

LONGEST = 60
"""A provider that asks for a longer wait is asked again after this many seconds."""


class Backoff:
    def __init__(self) -> None:
        self._ends_at = 0.0

    @property
    def seconds_left(self) -> float:
        return max(0, self._ends_at - time.monotonic())

    def keep_for(self, seconds: float) -> None:
        self._ends_at = max(self._ends_at, time.monotonic() + min(seconds, LONGEST))

    async def over(self) -> None:
        """Wait out the pause.

        All go on together, so that none is held back for ever by the refusals that others earn.
        """
        while seconds := self.seconds_left:
            await asyncio.sleep(seconds)

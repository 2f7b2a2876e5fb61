"""Limit how fast messages leave."""

from collections import defaultdict

from aiolimiter import AsyncLimiter

from bot.pacing import FairQueue

_CHANNEL_BURST = 3
_WORKSPACE_BURST = 30


class Pace:
    def __init__(self, channel_rate: float, workspace_rate: float) -> None:
        """Both rates are in messages a second."""
        self._channels: dict[str, FairQueue] = defaultdict(lambda: _limiter(channel_rate, _CHANNEL_BURST))
        self._workspace = _limiter(workspace_rate, _WORKSPACE_BURST)

    async def wait_turn(self, address: str, *, urgent: bool) -> None:
        await self._channels[address].take(urgent=urgent)
        await self._workspace.take(urgent=urgent)


def _limiter(rate: float, burst: int) -> FairQueue:
    return FairQueue(AsyncLimiter(burst, burst / rate))

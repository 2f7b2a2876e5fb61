"""Time a wait, and notice when duly itself was suspended or its event loop was held up."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

TICK = 0.1


@dataclass(eq=False)
class Stopwatch:
    seconds: float = 0
    """This leaves out the time that duly lost. It is set when the stopwatch stops."""
    longest_stall: float = 0


class _Ticker:
    """All running stopwatches share this timer. However late it fires is time that duly has lost."""

    def __init__(self) -> None:
        self.running: set[Stopwatch] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._monotonic = self._wall = 0.0

    def tick(self) -> None:
        monotonic, wall = time.monotonic(), time.time()
        late = max(0, monotonic - self._monotonic - TICK)
        # Only the wall clock goes on while the machine sleeps.
        if (stall := max(late, wall - self._wall - TICK)) > 0:
            for each in self.running:
                each.seconds -= late
                each.longest_stall = max(each.longest_stall, stall)
        self._monotonic, self._wall = monotonic, wall
        self.stop()
        self._timer = asyncio.get_running_loop().call_later(TICK, self.tick)

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()


_ticker = _Ticker()


@contextmanager
def timed() -> Iterator[Stopwatch]:
    _ticker.tick()
    stopwatch, began = Stopwatch(), time.monotonic()
    _ticker.running.add(stopwatch)
    try:
        yield stopwatch
    finally:
        _ticker.tick()
        _ticker.running.remove(stopwatch)
        stopwatch.seconds += time.monotonic() - began
        if not _ticker.running:
            _ticker.stop()

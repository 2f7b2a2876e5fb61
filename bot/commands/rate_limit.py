"""Limit how often one person, or one trigger, may ask."""

import time
from collections import defaultdict, deque

from scheduler.base.errors import TooOften


class Rate:
    def __init__(self, per_minute: int, what: str) -> None:
        self._most, self._what = per_minute, what
        self._times: defaultdict[object, deque[float]] = defaultdict(lambda: deque(maxlen=per_minute))

    def count(self, whose: object) -> None:
        times, now = self._times[whose], time.time()
        if len(times) == self._most and 0 <= now - times[0] < 60:
            raise TooOften(f"That is more than {self._most} {self._what} in a minute. Wait a little, then try again.")
        times.append(now)

"""Count the occurrences that were passed over, so that each has exactly one row in the history."""

from collections.abc import Collection, Iterator
from datetime import datetime, timedelta

from scheduler.timing import Recurrence

TICK = timedelta(microseconds=1)


def stretches(
    recurrence: Recurrence, first: datetime, before: datetime, taken: Collection[datetime]
) -> Iterator[tuple[datetime, int]]:
    """Yield the start and the length of each stretch of occurrences, from `first` on, that have no row yet.

    Some have one, and are `taken`, if they ran before the clock was set back.
    """
    start: datetime | None = first
    for end in (*sorted(slot for slot in taken if first <= slot < before), before):
        if start and start < end:
            yield start, recurrence.catch_up(start, end - TICK)[1] + 1
        start = recurrence.after(end)

"""Notice that the wall clock was set back, and decide whether to believe it.

A jump ahead can't be told from an outage, so duly catches up and notes the span that it passed over. A clock that
returns into such a span was wrong before. One that goes far back into time that duly has lived through is wrong now,
and believing it would repeat old runs.
"""

import logging
from datetime import datetime, timedelta

from scheduler.base.moments import spelled
from scheduler.core.transaction import Transaction
from scheduler.model.notices import Note
from scheduler.runs.rewind import SMALL_STEP, rewind
from storage.messaging import events
from storage.scheduling import clock

log = logging.getLogger(__name__)

TOLERANCE = timedelta(minutes=1)
NOTE_EVERY = TOLERANCE / 2


def note_time(tx: Transaction, *, trusted: bool = False) -> None:
    """With `trusted`, the operator has said that the clock is right."""
    stored = clock.readings(tx.db)
    reached = stored.clock_reached or clock.last_written(tx.db) or tx.now
    # A wrong clock that has run on for longer than it leapt can no longer return into that leap.
    leaps = [[start, end] for start, end in stored.clock_leaps or () if reached.timestamp() - end < end - start]
    if tx.now - reached > TOLERANCE:
        leaps.append([reached.timestamp(), tx.now.timestamp()])
    if reached - tx.now <= TOLERANCE:
        reached = max(reached, tx.now)
    elif trusted or reached - tx.now <= SMALL_STEP or _is_in_a_leap(tx.now, leaps):
        _tell(tx, reached, rewind(tx))
        reached, leaps = tx.now, [[start, min(end, tx.now.timestamp())] for start, end in leaps]
    elif events.is_new(tx.db, f"clock behind:{reached.timestamp()}", tx.now):
        wait = f"Schedules wait until it reaches {reached:%d %B %Y %H:%M} UTC again, so that nothing runs twice."
        _tell(tx, reached, f"{wait} Set the clock of duly's machine right. If it is right now, run `duly trust-clock`.")
    stored.clock_reached, stored.clock_leaps = reached, leaps


def _is_in_a_leap(now: datetime, leaps: list[list[float]]) -> bool:
    """The clock may have been a little fast even before it leapt."""
    return any(start <= (now + SMALL_STEP).timestamp() and now.timestamp() < end for start, end in leaps)


def _tell(tx: Transaction, reached: datetime, text: str) -> None:
    title = f"The clock was set back by {spelled(reached - tx.now)}"
    log.warning("%s. %s", title, text)
    tx.send(Note(title=title, text=text), tx.admins())

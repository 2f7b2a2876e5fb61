"""Turn words into a recurrence, into instants, and back into words. Only `named_days` reads the clock."""

from scheduler.timing.amending import amend
from scheduler.timing.errors import Ambiguous, NotUnderstood, Reading, TimingError
from scheduler.timing.recurrence import Recurrence
from scheduler.timing.request import Request, parse_request
from scheduler.timing.zones import find_zone

__all__ = [
    "Ambiguous",
    "NotUnderstood",
    "Reading",
    "Recurrence",
    "Request",
    "TimingError",
    "amend",
    "find_zone",
    "parse_request",
]

"""A recurrence is all that the rest of duly knows of a timing."""

from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from functools import lru_cache
from itertools import takewhile
from math import inf
from zoneinfo import ZoneInfo

from scheduler.timing import rfc5545
from scheduler.timing.days import Days
from scheduler.timing.explain import explain
from scheduler.timing.timetable import Timetable, open_start
from scheduler.timing.zones import find_zone

_NEVER = "NEVER;TZID="


@dataclass(frozen=True, slots=True)
class Recurrence:
    """A recurrence has rules, a zone, a start and exclusions. A one-off is a recurrence of one."""

    timetable: Timetable

    @staticmethod
    @lru_cache(maxsize=4096)
    def from_text(text: str) -> "Recurrence":
        if text.startswith(_NEVER):
            return Recurrence.never(find_zone(text.removeprefix(_NEVER)))
        return Recurrence(rfc5545.read(text))

    @staticmethod
    def never(zone: ZoneInfo) -> "Recurrence":
        """Return the recurrence of what only a trigger or a person starts."""
        return Recurrence(Timetable(zone, 0))

    def to_text(self) -> str:
        """Return RFC 5545 lines, which `from_text` and `parse_request` both read."""
        return _NEVER + self.zone.key if self.is_never else rfc5545.write(self.timetable)

    def describe(self) -> str:
        """Return English that parses back to the same occurrences, or RFC 5545 where English cannot say it."""
        return "On demand" if self.is_never else explain(self.timetable) or self.to_text()

    @property
    def zone(self) -> ZoneInfo:
        return self.timetable.zone

    @property
    def is_never(self) -> bool:
        return not (self.timetable.rules or self.timetable.singles)

    @property
    def repeats(self) -> bool:
        return bool(self.timetable.rules) or len(self.timetable.singles) > 1

    def in_zone(self, zone: ZoneInfo) -> "Recurrence":
        """Return the same wall-clock times in another zone. The end stays the same instant."""
        if self.is_never:
            return Recurrence.never(zone)
        old = self.timetable

        def moved(moment: float) -> float:
            return old.local(moment).replace(tzinfo=zone).timestamp()

        start = datetime.fromtimestamp(moved(old.start), zone)
        rules = tuple(rule.counted_from(start) if rule.step else rule for rule in old.rules)
        exclusions = old.exclusions._replace(moments=frozenset(map(moved, old.exclusions.moments)))
        return Recurrence(Timetable(zone, moved(old.start), rules, tuple(map(moved, old.singles)), exclusions))

    @property
    def routine(self) -> tuple[Days, int] | None:
        """Return its days and its time of day in seconds, if it has one of each and no start, end or exception."""
        timetable = self.timetable
        if len(timetable.rules) != 1 or timetable != Timetable(self.zone, open_start(self.zone), timetable.rules):
            return None
        rule = timetable.rules[0]
        return None if rule.tick or rule.until < inf or len(rule.times()) > 1 else (rule.days, rule.times()[0])

    def after(self, instant: datetime) -> datetime | None:
        """Return the first occurrence strictly later than `instant`."""
        moment = self.timetable.after(instant.timestamp())
        return None if moment is None else _instant(moment, self.timetable.zone)

    def timestamps(self, since: datetime, until: datetime) -> list[float]:
        """Return the timestamps of all occurrences from `since` and before `until`, in one pass."""
        end = until.timestamp()
        return list(takewhile(lambda moment: moment < end, self.timetable.moments_after(since.timestamp() - 1e-3)))

    def catch_up(self, first_due: datetime, now: datetime) -> tuple[datetime, int]:
        """Return the latest occurrence up to `now`, and how many came before it, from `first_due` on."""
        latest, until = first_due.timestamp(), now.timestamp()
        earlier = 0
        if (following := self.timetable.after(latest)) is not None and following <= until:
            latest, earlier = self.timetable.catch_up(latest, until)
        return _instant(latest, self.zone), earlier

    def shortest_gap(self) -> timedelta | None:
        """The least time between two occurrences, or None if there is only one."""
        gap = None if self.is_never else self.timetable.shortest_gap()
        return None if gap is None else timedelta(seconds=gap)


@lru_cache(maxsize=1024)
def _instant(moment: float, zone: ZoneInfo) -> datetime:
    # Python compares and subtracts two times of one ZoneInfo by their wall clocks. A fixed offset has no such trap.
    local = datetime.fromtimestamp(moment, zone)
    return local.replace(tzinfo=timezone(local.utcoffset() or timedelta()), fold=0)

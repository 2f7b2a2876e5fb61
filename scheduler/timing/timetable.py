"""Merge rules, single moments and exclusions into one rising series of moments."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import date, datetime
from functools import lru_cache
from heapq import merge
from itertools import chain, groupby, islice, pairwise
from math import inf
from typing import NamedTuple
from zoneinfo import ZoneInfo

from scheduler.timing.days import DAY, Days, days_in
from scheduler.timing.errors import TimingError
from scheduler.timing.public_holidays import holidays_in
from scheduler.timing.rule import Rule, day_bounds, wall_time

FIRST_YEAR, LAST_YEAR = 1970, 2999
HORIZON_YEARS = 100
MAX_BARREN_DAYS = 800  # A rule whose steps never land on its hours has days, but no moments.
MAX_COUNT = 5000
GAP_SAMPLE = 2000
MICROSECOND = 1e-6


class Exclusions(NamedTuple):
    patterns: tuple[Days, ...] = ()
    days: frozenset[int] = frozenset()
    moments: frozenset[float] = frozenset()
    holidays: tuple[str, ...] = ()  # ISO 3166 codes, such as DE or DE-BY


NO_EXCLUSIONS = Exclusions()


def open_start(zone: ZoneInfo) -> float:
    """Return the start of rules that name none. Sharing it makes equal rules equal, whenever they were made."""
    return day_bounds(date(FIRST_YEAR, 1, 1).toordinal(), zone)[0]


class Timetable(NamedTuple):
    zone: ZoneInfo
    start: float
    rules: tuple[Rule, ...] = ()
    singles: tuple[float, ...] = ()
    exclusions: Exclusions = NO_EXCLUSIONS

    @classmethod
    def once(cls, zone: ZoneInfo, *moments: float) -> "Timetable":
        return cls(zone, min(moments), singles=tuple(sorted(set(moments))))

    def local(self, moment: float) -> datetime:
        return datetime.fromtimestamp(moment, self.zone)

    def after(self, moment: float) -> float | None:
        moment = max(moment, self.start - MICROSECOND)
        if self.exclusions == NO_EXCLUSIONS:
            if not self.rules:
                return next((single for single in self.singles if single > moment), None)
            if len(self.rules) == 1 and not self.singles and (step := (rule := self.rules[0]).step):
                following = rule.phase + ((moment - rule.phase) // step + 1) * step
                return following if following <= rule.until else None
        if not self.singles:
            moment //= 1  # Rules give whole seconds, so all callers within one second share an answer.
        return _first_after(moment, self.zone, self.rules, self.singles, self.exclusions)

    def moments_after(self, moment: float) -> Iterator[float]:
        return chain.from_iterable(self._batches(moment))

    def catch_up(self, first: float, now: float) -> tuple[float, int]:
        """Return the latest moment up to `now`, and how many came before it, counting `first` as one."""
        latest, earlier = first, 0
        for batch in self._batches(first):
            if due := bisect_right(batch, now):
                latest, earlier = batch[due - 1], earlier + due
            if due < len(batch):
                break
        return latest, earlier

    def limited_to(self, count: int, after: float) -> "Timetable":
        """Turn a count into a last moment, so that nothing has to count from the start again."""
        if not 0 < count <= MAX_COUNT:
            raise TimingError(f"A count must be from 1 to {MAX_COUNT:,}. For more runs, give an end date instead.")
        moments = list(islice(self.moments_after(after), count))
        if not moments:
            return self
        if len(moments) < count and any(rule.until == inf for rule in self.rules):
            raise TimingError(
                f"{count} runs would take over {HORIZON_YEARS} years. Give fewer, or leave the count out."
            )
        return self._replace(rules=tuple(rule._replace(until=min(rule.until, moments[-1])) for rule in self.rules))

    def gap_floor(self) -> float:
        """No gap is shorter than this. It is quick to find, and usually the shortest gap itself."""
        if self.singles or any(rule.step for rule in self.rules):
            return self.rules[0].step if len(self.rules) == 1 and not self.singles else 0
        times = sorted({seconds for rule in self.rules for seconds in rule.times()})
        return min(later - earlier for earlier, later in pairwise([*times, times[0] + DAY]))

    def shortest_gap(self) -> float | None:
        """The least time between two runs. For wall-clock rules, clock changes are left out of account."""
        nominal = self
        if self.rules and not self.singles:
            utc = ZoneInfo("UTC")
            shift = self.local(self.start).replace(tzinfo=utc).timestamp() - self.start
            rules = tuple(rule if rule.step else rule._replace(until=rule.until + shift) for rule in self.rules)
            nominal = self if any(rule.step for rule in rules) else Timetable(utc, self.start + shift, rules)
        shortest, floor = inf, self.gap_floor()
        for earlier, later in pairwise(islice(nominal.moments_after(-inf), GAP_SAMPLE)):
            shortest = min(shortest, later - earlier)
            if shortest <= floor:
                break
        return None if shortest == inf else shortest

    def _batches(self, after: float) -> Iterator[list[float]]:
        """Yield the moments after `after`, sorted, about a day at a time."""
        after = max(after, self.start - MICROSECOND)
        singles = {day: list(group) for day, group in groupby(self.singles, lambda at: self.local(at).toordinal())}
        singles = {day: group for day, group in singles.items() if day not in self.exclusions.days}
        held: list[float] = []
        barren = 0
        # The gap can push one of yesterday's moments past midnight, so look back a day, and hold such moments over.
        for day, _ in groupby(merge(self._days_from(self.local(after).toordinal() - 1), singles)):
            found = {*held, *singles.get(day, ())}
            year = date.fromordinal(day).year
            for rule in self.rules:
                if day in _open_days(year, rule.days, self.exclusions):
                    found.update(rule.moments_on(day, self.zone))
            barren = 0 if found else barren + 1
            if barren > MAX_BARREN_DAYS:
                return
            moments = sorted(found - self.exclusions.moments)
            moments = moments[bisect_right(moments, after) :]
            midnight = bisect_left(moments, day_bounds(day, self.zone)[1])
            held = moments[midnight:]
            yield moments[:midnight]
        yield held

    def _days_from(self, first: int) -> Iterator[int]:
        if not self.rules:
            return
        until = max(rule.until for rule in self.rules)
        patterns = frozenset(rule.days for rule in self.rules)
        first_year = date.fromordinal(first).year
        last = date(min(first_year + HORIZON_YEARS, LAST_YEAR), 12, 31).toordinal()
        if until < wall_time(last, 0, self.zone).timestamp():
            last = self.local(until).toordinal()
        for year in range(first_year, date.fromordinal(last).year + 1):
            days = _sorted_days(year, patterns, self.exclusions)
            yield from days[bisect_left(days, first) : bisect_right(days, last)]


@lru_cache(maxsize=4096)
def _first_after(
    moment: float, zone: ZoneInfo, rules: tuple[Rule, ...], singles: tuple[float, ...], exclusions: Exclusions
) -> float | None:
    return next(Timetable(zone, -inf, rules, singles, exclusions).moments_after(moment), None)


@lru_cache(maxsize=512)
def _sorted_days(year: int, patterns: frozenset[Days], exclusions: Exclusions) -> list[int]:
    return sorted({day for pattern in patterns for day in _open_days(year, pattern, exclusions)})


@lru_cache(maxsize=512)
def _open_days(year: int, pattern: Days, exclusions: Exclusions) -> frozenset[int]:
    excluded = exclusions.days.union(*(days_in(year, other) for other in exclusions.patterns))
    days = days_in(year, pattern) - excluded
    if days and exclusions.holidays:
        return days_in(year, pattern, holidays_in(year, exclusions.holidays)) - excluded
    return days

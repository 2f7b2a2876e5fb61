"""Find the days that a rule falls on. dateutil picks them one year at a time, so that no search is unbounded."""

from calendar import isleap
from collections import defaultdict
from datetime import MAXYEAR, date, datetime
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from dateutil import rrule

MINUTE, HOUR, DAY = 60, 3600, 86400
ALL_MONTHS = tuple(range(1, 13))
ODD_WEEKS, EVEN_WEEKS = tuple(range(1, 54, 2)), tuple(range(2, 54, 2))
SATURDAY, SUNDAY = 5, 6


class Unit(int, Enum):
    """A unit is an RRULE frequency. Its value is its usual length in seconds."""

    SECONDLY = 1
    MINUTELY = MINUTE
    HOURLY = HOUR
    DAILY = DAY
    WEEKLY = 7 * DAY
    MONTHLY = 30 * DAY
    YEARLY = 365 * DAY


class Weekday(NamedTuple):
    day: int  # Monday is 0
    nth: int = 0  # within the month or year; -1 is the last, and 0 is every one


def plain_weekdays(*days: int) -> tuple[Weekday, ...]:
    return tuple(Weekday(day) for day in sorted(set(days)))


BUSINESS_DAYS = plain_weekdays(*range(SATURDAY))
WEEKEND = plain_weekdays(SATURDAY, SUNDAY)
WHOLE_WEEK = BUSINESS_DAYS + WEEKEND


class Days(NamedTuple):
    """These are the date parts of an RRULE. Days are `date.toordinal()` numbers throughout."""

    unit: Unit = Unit.DAILY
    interval: int = 1
    months: tuple[int, ...] = ()
    monthdays: tuple[int, ...] = ()
    weekdays: tuple[Weekday, ...] = ()
    yeardays: tuple[int, ...] = ()
    weeks: tuple[int, ...] = ()
    positions: tuple[int, ...] = ()
    week_start: int = 0
    phase: int = 0  # Which of every `interval` periods is the one. It stands in for DTSTART, so age costs nothing.

    @property
    def names_days(self) -> bool:
        return bool(self.monthdays or self.weekdays or self.yeardays or self.weeks)

    def period(self, day: int) -> int:
        """Return the number of the day, week, month or year in which `day` lies."""
        if self.unit is Unit.DAILY:
            return day
        if self.unit is Unit.WEEKLY:
            return (day - 1 - self.week_start) // 7
        when = date.fromordinal(day)
        return when.year if self.unit is Unit.YEARLY else when.year * 12 + when.month

    def counted_from(self, start: date) -> "Days":
        """Write out what DTSTART implies."""
        days = self
        if self.unit is Unit.WEEKLY and not self.names_days:
            days = self._replace(weekdays=plain_weekdays(start.weekday()))
        elif self.unit > Unit.WEEKLY and not self.names_days:
            months = self.months or ((start.month,) if self.unit is Unit.YEARLY else ())
            days = self._replace(months=months, monthdays=(start.day,))
        return days if self.interval == 1 else days._replace(phase=self.period(start.toordinal()) % self.interval)


EVERY_DAY = Days()


@lru_cache(maxsize=1024)
def days_in(year: int, pattern: Days, holidays: frozenset[int] = frozenset()) -> frozenset[int]:
    """Return the days of `year` that match, without the holidays."""
    found = _candidates(year, pattern)
    if pattern.positions:
        if pattern.unit is Unit.WEEKLY:  # A week may straddle New Year.
            found = _candidates(year - 1, pattern)[-7:] + found + _candidates(year + 1, pattern)[:7]
        if pattern.weekdays:  # A holiday is no business day, so "the first" moves on instead of vanishing.
            found = [day for day in found if day not in holidays]
        found = [day for day in _at_positions(found, pattern) if date.fromordinal(day).year == year]
    if pattern.interval > 1:
        found = [day for day in found if pattern.period(day) % pattern.interval == pattern.phase]
    return frozenset(found) - holidays


def _at_positions(days: list[int], pattern: Days) -> list[int]:
    periods = defaultdict(list)
    for day in days:
        periods[pattern.period(day)].append(day)
    return [
        period[position - 1 if position > 0 else position]
        for period in periods.values()
        for position in pattern.positions
        if abs(position) <= len(period)
    ]


def _candidates(year: int, pattern: Days) -> list[int]:
    new_year = date(year, 1, 1).toordinal()
    twin = year if pattern.weeks else _TWINS[isleap(year), new_year % 7]
    return [new_year + offset for offset in _offsets(twin, pattern._replace(interval=1, phase=0, positions=()))]


# There are only fourteen calendars, so a rule that never matches is found out after fourteen tries.
_TWINS = {(isleap(year), date(year, 1, 1).toordinal() % 7): year for year in range(2000, 2028)}


@lru_cache(maxsize=2048)
def _offsets(year: int, pattern: Days) -> tuple[int, ...]:
    new_year = datetime.combine(date(year, 1, 1), datetime.min.time())
    weekdays = pattern.weekdays or WHOLE_WEEK
    # dateutil intersects "MO" with "1FR" where the RFC unites them, so it is given one kind at a time.
    kinds = [[rrule.weekday(day, nth or None) for day, nth in weekdays if bool(nth) is kind] for kind in (False, True)]
    found = {
        (day - new_year).days
        for kind in filter(None, kinds)
        for day in rrule.rrule(
            rrule.YEARLY,
            new_year,
            interval=MAXYEAR,  # Only this ends dateutil's search after one year; UNTIL does not.
            wkst=pattern.week_start,
            bymonth=pattern.months or (ALL_MONTHS if pattern.unit is Unit.MONTHLY else None),
            bymonthday=pattern.monthdays or None,
            byyearday=pattern.yeardays or None,
            byweekno=pattern.weeks or None,
            byweekday=kind,
        )
    }
    return tuple(sorted(found))

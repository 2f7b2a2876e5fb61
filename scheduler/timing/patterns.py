"""Build the day patterns behind everyday wording: short months, quarters, and days that move off a weekend."""

from collections.abc import Iterable, Iterator
from datetime import date
from itertools import count, groupby, islice

from dateutil.relativedelta import relativedelta

from scheduler.timing.days import ALL_MONTHS, BUSINESS_DAYS, SATURDAY, WHOLE_WEEK, Days, Unit, days_in
from scheduler.timing.errors import NotUnderstood, TimingError
from scheduler.timing.grammar.parts import Offset
from scheduler.timing.grammar.vocabulary import MONTH_NAMES, WEEKDAY_NAMES

SHORTEST_MONTH, LONGEST_MONTH = 28, 31
QUARTER_STARTS, QUARTER_ENDS = (1, 4, 7, 10), (3, 6, 9, 12)
CALENDAR_CYCLE = 28


def month_length(month: int) -> int:
    """Return the most days that it can have."""
    return 29 if month == 2 else 30 if month in (4, 6, 9, 11) else 31


def is_weekly(pattern: Days) -> bool:
    return pattern.unit is Unit.WEEKLY


def clamped(pattern: Days) -> list[Days]:
    """Let the 29th, 30th and 31st fall on the last day of a shorter month."""
    if pattern.unit is not Unit.MONTHLY or pattern.weekdays or pattern.positions:
        return [pattern]
    late = [day for day in pattern.monthdays if day > SHORTEST_MONTH]
    if not late or (pattern.months and 2 not in pattern.months and LONGEST_MONTH not in late):
        return [pattern]
    plain = {-1 if day == LONGEST_MONTH else day for day in pattern.monthdays if day not in (29, 30)}
    return [pattern._replace(monthdays=tuple(sorted(plain)))] * bool(plain) + [
        pattern._replace(monthdays=tuple(range(SHORTEST_MONTH, day + 1)), positions=(-1,))
        for day in late
        if day < LONGEST_MONTH
    ]


def in_quarters(pattern: Days) -> list[Days]:
    """Count from the start of a quarter's first month, or back from the end of its last."""
    counts = [*pattern.monthdays, *pattern.positions, *(weekday.nth for weekday in pattern.weekdays)]
    limit = 20 if pattern.positions else LONGEST_MONTH if pattern.monthdays else 4
    if pattern.unit is not Unit.MONTHLY or pattern.months or max(map(abs, counts)) > limit:
        raise NotUnderstood("I can't tell which day of the quarter that is. Say “the first Monday of every quarter”.")
    if pattern.monthdays and pattern.weekdays:
        return [pattern._replace(months=QUARTER_STARTS if pattern.monthdays[0] > 0 else QUARTER_ENDS)]
    return [
        pattern._replace(
            months=months,
            monthdays=tuple(day for day in pattern.monthdays if day * sign > 0),
            positions=tuple(position for position in pattern.positions if position * sign > 0),
            weekdays=tuple(weekday for weekday in pattern.weekdays if weekday.nth * sign >= 0),
        )
        for sign, months in ((1, QUARTER_STARTS), (-1, QUARTER_ENDS))
        if any(number * sign > 0 for number in counts)
    ]


def in_years(pattern: Days) -> Days:
    """Count "the 100th day" and "the first Monday" through the year, unless a month is named."""
    if pattern.months:
        return pattern if pattern.positions and len(pattern.months) > 1 else pattern._replace(unit=Unit.YEARLY)
    if pattern.monthdays in ((1,), (-1,)) and not pattern.weekdays:
        return Days(Unit.YEARLY, months=(1 if pattern.monthdays == (1,) else 12,), monthdays=pattern.monthdays)
    return pattern._replace(unit=Unit.YEARLY, monthdays=(), yeardays=pattern.monthdays)


def in_weeks(pattern: Days) -> Days:
    """Pick days within each week, as in "the last business day of the week"."""
    if pattern.positions:
        return pattern._replace(unit=Unit.WEEKLY)
    if pattern.weekdays or any(abs(day) > 7 for day in pattern.monthdays):
        raise NotUnderstood("I can't tell which day of the week that is. Name it, as in “every Friday”.")
    return Days(Unit.WEEKLY, weekdays=tuple(sorted(WHOLE_WEEK[day - (day > 0)] for day in pattern.monthdays)))


def rolled(pattern: Days, direction: int) -> list[Days]:
    """Return the nearest business day on or before (-1), or on or after (1), each day of the month."""
    days = [LONGEST_MONTH if day == -1 else day for day in pattern.monthdays]
    low, high = (3, LONGEST_MONTH) if direction < 0 else (1, SHORTEST_MONTH - 2)
    if not days or pattern.weekdays or not all(low <= day <= high for day in days):
        raise TimingError(
            "I can only move a day of the month to a business day in that same month. "
            "Say “the first business day” or “the last business day of the month”."
        )
    reaches = [range(1, day + 1) if direction < 0 else range(day, LONGEST_MONTH + 1) for day in days]
    return [
        pattern._replace(
            unit=Unit.MONTHLY if pattern.interval == 1 else pattern.unit,
            monthdays=() if len(reach) == LONGEST_MONTH else tuple(reach),
            weekdays=BUSINESS_DAYS,
            positions=(direction,),
        )
        for reach in reaches
    ]


def annually(days: Iterable[int]) -> list[Days]:
    """Return the same dates in every year."""
    dates = sorted({(day.month, day.day) for day in map(date.fromordinal, days)})
    by_month = {month: tuple(day for _, day in group) for month, group in groupby(dates, lambda pair: pair[0])}
    whole = tuple(month for month, found in by_month.items() if len(found) >= month_length(month) - (month == 2))
    partial = [
        Days(Unit.YEARLY, months=(month,), monthdays=by_month[month]) for month in by_month if month not in whole
    ]
    return partial + [Days(months=whole)] * bool(whole)


def other_months(pattern: Days, months: Iterable[int]) -> tuple[int, ...]:
    return tuple(sorted(set(pattern.months or ALL_MONTHS) - set(months)))


def matches_from(day: int, patterns: Iterable[Days]) -> Iterator[int]:
    patterns = [exact for pattern in patterns for exact in clamped(pattern)]
    first_year = date.fromordinal(day).year
    for year in range(first_year, first_year + CALENDAR_CYCLE + 1):
        yield from sorted({found for pattern in patterns for found in days_in(year, pattern) if found >= day})


def first_match(day: int, patterns: Iterable[Days]) -> int:
    if found := next(matches_from(day, patterns), None):
        return found
    raise TimingError("There is no such day in the calendar. Check the date.")


def shifted(day: int, offset: Offset) -> int:
    day = (date.fromordinal(day) + relativedelta(months=offset.months, days=offset.days)).toordinal()
    business_days = (later for later in count(day + 1) if date.fromordinal(later).weekday() < SATURDAY)
    return next(islice(business_days, offset.business_days - 1, None)) if offset.business_days else day


def day_text(day: int) -> str:
    """Write a day like "Mon 4 Jan 2027", whatever the locale."""
    when = date.fromordinal(day)
    return f"{WEEKDAY_NAMES[when.weekday()][:3]} {when.day} {MONTH_NAMES[when.month - 1][:3]} {when.year}".title()


def ordinal_text(number: int) -> str:
    ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"

"""Read stretches of the calendar: months, years, "next week"."""

from datetime import date

from dateutil.relativedelta import relativedelta

from scheduler.timing.errors import TimingError
from scheduler.timing.grammar.cursor import AND, THROUGH, Cursor, rule
from scheduler.timing.grammar.parts import Dates, Period
from scheduler.timing.grammar.sentence import at_boundary
from scheduler.timing.grammar.vocabulary import MONTH_NAMES, MONTHS, words
from scheduler.timing.grammar.weekdays import skip_abbreviation_dot
from scheduler.timing.timetable import FIRST_YEAR, LAST_YEAR

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_BEFORE_MONTHS = words("in during every until from of except excluding skip")
_AHEAD = {"this": 0, "the rest of the": 0, "the rest of this": 0, "the remainder of the": 0, "next": 1}


def month_period(first: date, months: int = 1) -> Period:
    return Period(first.toordinal(), (first + relativedelta(months=months)).toordinal() - 1)


@rule
def month(c: Cursor) -> int | None:
    word = c.word
    found = c.take_from(MONTHS)
    if found and word not in MONTH_NAMES:
        skip_abbreviation_dot(c)
    return found


@rule
def months(c: Cursor) -> tuple[int, ...] | None:
    groups = c.list_of(_month_range, f"{AND}|and in|or")
    return tuple(sorted({found for group in groups for found in group})) or None


@rule
def _month_range(c: Cursor) -> list[int] | None:
    if c.word == "q" and c.peek(1).word in ("1", "2", "3", "4"):
        c.at += 1
        last = 3 * (c.whole_number() or 0)
        return [last - 2, last - 1, last]
    if c.peek(1).word in ("month", "months") and (parity := c.take("odd|even")):
        c.at += 1
        return list(range(1 + (parity == "even"), 13, 2))
    between = c.take("between")
    first = month(c)
    if first is None or _day_follows(c):
        return None
    end = c.at
    final = month(c) if c.take("and" if between else THROUGH) else None
    if final is None or _day_follows(c):
        c.at = end
        return None if between else [first]
    return [(first + ahead - 1) % 12 + 1 for ahead in range((final - first) % 12 + 1)]


def _day_follows(c: Cursor) -> bool:
    return c.word.isdigit() and len(c.word) < 3 and c.peek(1).word not in ("am", "pm")


@rule
def year_number(c: Cursor) -> int | None:
    c.take(",|of")
    if not (c.word.isdigit() and len(c.word) == 4) or c.peek(1).word in ("hrs", "hours", "h", "am", "pm"):
        return None
    # After a date, "1500" and "2130" are times.
    return (
        c.whole_number()
        if FIRST_YEAR <= int(c.word) <= max(c.today.year + 60, 2099) or c.peek(1).word == "at"
        else None
    )


def checked_year(number: int) -> int:
    if not FIRST_YEAR <= number <= LAST_YEAR:
        raise TimingError(f"The year {number} is out of range. Give one from {FIRST_YEAR} to {LAST_YEAR}.")
    return number


def year(c: Cursor) -> Period | None:
    number = year_number(c)
    return month_period(date(checked_year(number), 1, 1), 12) if number else None


@rule
def period(c: Cursor) -> Period | None:
    if c.take("the week after next"):
        ahead, unit = 2, "week"
    elif lead := c.take("|".join(_AHEAD)):
        ahead, unit = _AHEAD[lead], c.take("week|month|quarter|year")
    else:
        return year(c) if c.peek(-1).word in ("in", "of", "during", "throughout", "until", "through") else None
    if unit == "week":
        monday = c.today.toordinal() - c.today.weekday() + 7 * ahead
        return Period(monday, monday + 6)
    if not unit:
        return None
    size = _MONTHS_IN[unit]
    first = date(c.today.year, (c.today.month - 1) // size * size + 1, 1)
    return month_period(first + relativedelta(months=size * ahead), size)


@rule
def stretch(c: Cursor) -> Dates | None:
    if within := period(c):
        return Dates(within=within)
    led = c.take("the month of|the months of") or c.peek(-1).word in _BEFORE_MONTHS
    named = months(c)
    if not named or not (led or at_boundary(c)):
        return None
    if whole_year := year(c):
        if named != tuple(range(named[0], named[-1] + 1)):
            return Dates(months=named, within=whole_year)
        return Dates(within=month_period(date.fromordinal(whole_year.first).replace(month=named[0]), len(named)))
    return Dates(months=named)

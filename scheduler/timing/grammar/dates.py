"""Read calendar dates, and the one rule that reads any way of naming days."""

import re
from calendar import isleap
from datetime import date, timedelta
from itertools import islice

from dateutil.relativedelta import relativedelta

from scheduler.timing.days import SATURDAY, Days, Unit, plain_weekdays
from scheduler.timing.errors import TimingError
from scheduler.timing.grammar.cursor import AND, THROUGH, Cursor, rule
from scheduler.timing.grammar.lengths import BUSINESS_DAY, EVERY, span
from scheduler.timing.grammar.ordinals import counted_days, edge, week_of_month
from scheduler.timing.grammar.parts import Dates, Offset, Period
from scheduler.timing.grammar.periods import checked_year, month, months, stretch, year_number
from scheduler.timing.grammar.sentence import at_boundary
from scheduler.timing.grammar.vocabulary import (
    ADVERBS,
    CALENDAR_WORDS,
    MONTH_NAMES,
    MONTHS,
    UNITS,
    WEEKDAY_NAMES,
    WEEKDAYS,
)
from scheduler.timing.grammar.weekdays import weekday, weekdays
from scheduler.timing.patterns import LONGEST_MONTH, day_text, first_match, matches_from, month_length, shifted

_NUMERIC = re.compile(r"([0-9]+)([-/.])([0-9]+)(?:\2([0-9]+))?")
DOTTED_DATE = re.compile(r"([0-2]?[1-9]|[123]0|31)\.(0[1-9]|1[0-2]|[1-9](?=\.))(?![0-9]|\.[0-9])")
_NEAR_DAYS = {
    "today|later today": 0,
    "tomorrow": 1,
    "day after tomorrow|the day after tomorrow|overmorrow|over tomorrow": 2,
    "yesterday": -1,
}
_FEASTS = {
    "christmas|christmas day": (12, 25),
    "boxing day": (12, 26),
    "new year's day|new years day|new year's|new years|new year": (1, 1),
    "halloween": (10, 31),
    "valentine's day|valentines day": (2, 14),
    "leap day": (2, 29),
}
_EVES = {"christmas eve": (12, 24), "new year's eve|new years eve|nye": (12, 31)}


@rule
def dates(c: Cursor) -> Dates | None:
    """Read days, with the words that lead up to them."""
    if c.take(EVERY):
        found = date_list(c, every=True)
        return found._replace(recurring=True) if found and not found.days else None
    lead = c.word
    if lead == "at" and c.peek(1).number is not None:
        return None
    if c.sees("over the|for the month of|for the rest of|for the remainder of") or (
        lead == "of" and (c.peek(1).word in MONTHS or (c.peek(-1).word in WEEKDAYS and c.peek(2).word == "week"))
    ):
        c.at += 1
    elif not c.sees("during the week|during the work week|during the working week"):
        c.take("on|at|in|during|throughout|from|all|on all")
        if lead == "on" and c.peek(1).word in WEEKDAYS:
            c.take("a")
    since = c.at
    found = date_list(c)
    if found and lead == "from":  # "From March" is a start, and only "from March to May" is a set of days.
        ranged = any(word in ("to", "through", "until", "-") for word in c.words[since : c.at])
        return found if ranged else None
    return found


@rule
def date_list(c: Cursor, every: bool = False) -> Dates | None:
    found = one_date(c, every)
    while found and not (found.within or found.months):
        end = c.at
        more = one_date(c, every) if c.take(f"{AND}|and on") else None
        # Only like joins like: in "Monday, 1st of the month" the comma may narrow rather than add.
        if not more or more.within or more.months or not (_is_dated(found) and _is_dated(more)):
            c.at = end
            break
        if c.words[end] == "," and found.days == more.days and found.days:
            continue
        found = Dates(found.patterns + more.patterns, found.days + more.days, recurring=found.recurring)
    return found


def _is_dated(found: Dates) -> bool:
    return all(pattern.months for pattern in found.patterns)


@rule
def one_date(c: Cursor, every: bool = False) -> Dates | None:
    if c.sees("the weekend|the weekends"):
        c.at += 1
    return (
        _date_range(c)
        or _counted_from_date(c)
        or _near_day(c)
        or _checked_date(c)
        or edge(c)
        or week_of_month(c)
        or counted_days(c, every)
        or weekdays(c)
        or stretch(c)
    )


@rule
def _near_day(c: Cursor) -> Dates | None:
    today = c.today.toordinal()
    since = c.at
    if length := span(c):  # "A week from Friday", "a week tomorrow"
        weeks = c.peek(-1).word in ("week", "weeks", "fortnight")
        counted = c.take("from") or (weeks and (c.take("on") or c.sees("today|tomorrow")))
        base = (_near_day(c) or _coming(c)) if counted and not length.seconds else None
        return Dates(days=(shifted(base.days[0], length),)) if base and len(base.days) == 1 else None
    if (not since or c.peek(-1).word in ("me", "us")) and c.take("later"):  # "Later at 11pm"
        if c.sees("at|@") or c.token.in_digits:
            return Dates(days=(today,))
        c.at = since
    for names, ahead in _NEAR_DAYS.items():
        if c.take(names):
            near = today + ahead + 7 * bool(c.take("week"))
            if (day := _weekday_after(c)) is not None and day != date.fromordinal(near).weekday():
                raise _other_weekday(c, since, near, day)
            return Dates(days=(near,))
    lead = c.take("this|next|this coming|coming|the coming|the next|upcoming|this upcoming")
    if not lead:
        return None
    if lead.endswith("next") and c.take(BUSINESS_DAY):
        return Dates(days=(today + (1 if c.today.weekday() < SATURDAY - 1 else 7 - c.today.weekday()),))
    if c.take("weekend"):
        saturday = today + SATURDAY - c.today.weekday() + 7 * (lead == "next" and c.today.weekday() >= SATURDAY)
        return Dates(within=Period(saturday, saturday + 1))
    if stated := _checked_date(c):
        return stated
    days = c.list_of(weekday)
    if not days:
        return None
    found = [today + ((day - c.today.weekday()) % 7 or 7 * (lead != "this")) for day in days]
    if lead == "next" and len(days) == 1 and days[0] > c.today.weekday():
        options = [day_text(found[0]), day_text(found[0] + 7)]
        raise c.ask(since, f"Which {WEEKDAY_NAMES[days[0]].title()} do you mean?", {text: text for text in options})
    return Dates(days=tuple(day + 7 * (lead == "next" and day - today + c.today.weekday() < 7) for day in found))


@rule
def _counted_from_date(c: Cursor) -> Dates | None:
    """Read wording such as "the Friday before Christmas", "2 days before 3 March" and "the Monday after next"."""
    since = c.at
    if any(word == "every" or word in ADVERBS for word in c.words[max(0, since - 3) : since]):
        return None  # "Every Friday before Christmas" gives an end.
    c.take("the")
    day = weekday(c) if c.word in WEEKDAYS else None
    gap = None if day is not None else Offset(days=1) if c.take("day") else span(c)
    sign = c.take_from({"before": -1, "after": 1})
    if not sign or (day is None and (not gap or gap.seconds or gap.business_days)):
        return None
    today = c.today.toordinal()
    if day is not None and sign > 0 and c.peek(1).word not in CALENDAR_WORDS and c.take("next"):
        coming = first_match(today + 1, [Days(Unit.WEEKLY, weekdays=plain_weekdays(day))])
        options = [day_text(coming + 7), day_text(coming + 14)]
        raise c.ask(since, f"Which {WEEKDAY_NAMES[day].title()} do you mean?", {text: text for text in options})
    base = _checked_date(c)
    if not base or len(base.days) > 1:
        return None
    found = base.days[0] if base.days else first_match(today, base.patterns)
    if gap:
        return Dates(days=(shifted(found, Offset(sign * gap.months, sign * gap.days)),))
    assert day is not None
    return Dates(days=(found + sign * ((day - date.fromordinal(found).weekday()) * sign % 7 or 7),))


def _coming(c: Cursor) -> Dates | None:
    day = weekday(c)
    return None if day is None else Dates(days=((c.today + timedelta((day - c.today.weekday()) % 7)).toordinal(),))


@rule
def _checked_date(c: Cursor) -> Dates | None:
    """Read a date, and the weekday that may come before it, which has to agree."""
    since = c.at
    day = weekday(c)
    comma = day is not None and c.take(",")
    found = _calendar_date(c)
    if day is None and found:
        day = _weekday_after(c)
    if day is None:
        return found
    if found is None:
        c.take("the")
        number = c.token.ordinal
        if comma or not number or not c.token.in_digits or c.peek(1).word in UNITS:
            return None
        c.at += 1
        if c.words[since - 1] == "every":  # "Every Friday the 13th"
            return Dates((Days(Unit.MONTHLY, monthdays=(number,), weekdays=plain_weekdays(day)),))
        found = Dates((Days(Unit.MONTHLY, monthdays=(min(number, 32),)),))
    today = c.today.toordinal()
    first = found.days[0] if found.days else first_match(today, found.patterns)
    # A start that is a few days past is more likely than one that is a year ahead.
    for candidate in [first] if found.days else [first, first_match(today - 31, found.patterns)]:
        if date.fromordinal(candidate).weekday() == day:
            return found if len(found.days) > 1 else Dates(days=(candidate,))
    raise _other_weekday(c, since, first, day)


def _other_weekday(c: Cursor, since: int, first: int, day: int) -> TimingError:
    meant = first + (day - date.fromordinal(first).weekday() + 3) % 7 - 3
    prompt = f"{day_text(first)[4:]} is not a {WEEKDAY_NAMES[day].title()}. Which day do you mean?"
    return c.ask(since, prompt, {text: text for text in (day_text(first), day_text(meant))})


@rule
def _weekday_after(c: Cursor) -> int | None:
    """Read the end of "3/15 (Mon)" and of "15 March, Monday at 9"."""
    opener = c.take("(|,")
    day = weekday(c) if c.word in WEEKDAYS else None
    timed = c.sees("at|@") or ":" in c.word or c.peek(1).word in ("am", "pm")
    return day if (c.take(")") if opener == "(" else timed) else None


@rule
def _calendar_date(c: Cursor) -> Dates | None:
    for names, (feast_month, feast_day) in (_EVES | _FEASTS).items():
        if c.take(names):
            return _dated((feast_month,), [feast_day], year_number(c))
    if numeric := _numeric_date(c):
        return numeric
    if first_month := month(c):
        c.take("the|-")
        days = c.list_of(_day_before_no_month)
        return _dated((first_month,), days, year_number(c)) if days else None
    c.take("the")
    days = c.list_of(_day_number, f"{AND}|and the")
    if not days:
        return None
    c.take(".")
    led = c.take("of|-")
    named = (months(c) if led == "of" else None) or _listed_months(c)
    if not named:
        return None
    if led == "-" and c.peek(1).word.isdigit() and len(c.peek(1).word) == 4:
        c.take("-")
    return _dated(named, days, year_number(c))


def _listed_months(c: Cursor) -> tuple[int, ...]:
    """Read the months of "10 January, April and July"."""
    first = month(c)
    end = c.at
    more = c.list_of(_month_without_day) if first and c.take(AND) else []
    if not more or (len(more) == 1 and c.words[end] == ","):  # "10 March, May has her review"
        c.at, more = end, []
    return tuple(sorted({first, *more})) if first else ()


@rule
def _month_without_day(c: Cursor) -> int | None:
    found = month(c)
    timed = ":" in c.word or c.peek(1).word in ("am", "pm")
    return found if timed or (at_boundary(c) and not c.sees("the|i")) else None


@rule
def _day_number(c: Cursor) -> int | None:
    if day := c.token.ordinal:
        c.at += 1
        return day
    day = c.whole_number() if len(c.word) < 3 or not c.token.in_digits else None
    return None if c.sees("am|pm|o'clock|times|h|x|occurrences") or c.word in UNITS else day


@rule
def _day_before_no_month(c: Cursor) -> int | None:
    listed = c.peek(-1).word in (",", "and", "/")
    day = _day_number(c)
    return None if listed and (c.word in MONTHS or not at_boundary(c)) else day


def _dated(named: tuple[int, ...], days: list[int], year: int | None) -> Dates:
    for number in named:
        for day in days:
            if not 1 <= day <= month_length(number) or (year and (number, day) == (2, 29) and not isleap(year)):
                raise TimingError(
                    f"{MONTH_NAMES[number - 1].title()} has no day {day}{f' in {year}' * bool(year)}. Check the date."
                )
    if year:
        return Dates(days=tuple(date(checked_year(year), number, day).toordinal() for number in named for day in days))
    return Dates((Days(Unit.YEARLY, months=named, monthdays=tuple(sorted(set(days)))),), recurring=len(named) > 2)


@rule
def _numeric_date(c: Cursor) -> Dates | None:
    since = c.at
    match = _NUMERIC.fullmatch(c.word)
    if not match or c.word in ("24/7", "1/2"):
        return None
    first, mark, second, third = int(match[1]), match[2], int(match[3]), match[4]
    c.at += 1
    if len(match[1]) == 4 and third:
        year, pairs = first, [(second, int(third))]
    else:
        dated = c.words[since - 1] == "on" or c.sees(". at|. to|. -") or (c.word == "." and ":" in c.peek(1).word)
        if mark == "." and not third and not (second <= 12 and dated):
            return None  # "9.10" is a time.
        if third and len(third) not in (2, 4):
            return None
        day_first = mark == "." and (c.take(".") or third)  # As German has it; "10.12" alone is also written in Asia.
        year = (int(third) + 2000 * (len(third) == 2)) if third else 0
        pairs = [(second, first)] if day_first else [(second, first), (first, second)]
    possible = list(dict.fromkeys(pair for pair in pairs if 1 <= pair[0] <= 12 and pair[1]))
    if not possible:
        raise TimingError(f"“{match[0]}” is not a date. Write one such as 2027-03-14 or 14 March.")
    if len(possible) > 1:
        options = [f"{day} {MONTH_NAMES[number - 1].title()} {year or ''}".strip() for number, day in possible]
        raise c.ask(since, f"“{match[0]}” can be read two ways. Which date is it?", {text: text for text in options})
    return _dated((possible[0][0],), [possible[0][1]], year or None)


@rule
def _day_this_month(c: Cursor) -> Dates | None:
    c.take("the")
    day = c.token.ordinal
    if not day or day > LONGEST_MONTH or not c.token.in_digits:
        return None
    c.at += 1
    return (
        None
        if c.sees("of")
        else Dates(days=(first_match(c.today.toordinal(), [Days(Unit.MONTHLY, monthdays=(day,))]),))
    )


@rule
def _date_range(c: Cursor) -> Dates | None:
    """Read wording such as "Dec 24 to Jan 2", "March 12-16", "between the 3rd and the 7th of May"."""
    joiner = "and" if c.take("between") else THROUGH
    opening = _checked_date(c)
    if opening and joiner == "and" and not c.sees("and"):  # "Between 1 and 14 February" was read as a list.
        listed = opening.days or tuple(islice(matches_from(c.today.toordinal(), opening.patterns), 2))
        if len(listed) == 2 and 0 < listed[1] - listed[0] < LONGEST_MONTH:
            return Dates(within=Period(*listed, is_range=True, annual=not opening.days))
    lone_day = None
    if opening is None:
        c.take("the")
        lone_day = _day_number(c)
    if lone_day and c.word == "until" and not (c.peek(-1).ordinal or c.peek(-2).word == "from"):
        return None  # "Daily 9 until 30 March"
    if not (opening or lone_day) or not c.take(joiner):
        return None
    closing = _checked_date(c)
    if closing is None and opening and opening.patterns and (day := _day_number(c)):
        closing = _dated(opening.patterns[0].months, [day], year_number(c))
    if closing is None and lone_day and not any(word.startswith("month") for word in c.words):
        closing = _day_this_month(c)
    if closing is None:
        return None
    c.take("inclusive")
    opens = opening.days[0] if opening and opening.days else None
    last = closing.days[0] if closing.days else first_match(opens or c.today.toordinal(), closing.patterns)
    if lone_day:
        end = date.fromordinal(last)
        end -= relativedelta(months=lone_day > end.day)
        opens = _dated((end.month,), [lone_day], end.year).days[0]
    elif opening and not opens:
        opens = first_match(last - 364, opening.patterns)
    if not opens or opens > last:
        raise TimingError("That range ends before it starts. Check the dates.")
    return Dates(within=Period(opens, last, is_range=True, annual=not (closing.days or (opening and opening.days))))

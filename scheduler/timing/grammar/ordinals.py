"""Read days counted within a month, quarter or year: "the 15th", "the last business day", "the first Monday"."""

from scheduler.timing.days import BUSINESS_DAYS, SATURDAY, SUNDAY, Days, Unit, Weekday, plain_weekdays
from scheduler.timing.errors import NotUnderstood, TimingError
from scheduler.timing.grammar.cursor import AND, THROUGH, Cursor, rule
from scheduler.timing.grammar.lengths import BUSINESS_DAY
from scheduler.timing.grammar.lengths import BUSINESS_DAYS as BUSINESS_DAYS_SAID
from scheduler.timing.grammar.parts import Dates
from scheduler.timing.grammar.periods import months, period, year
from scheduler.timing.grammar.sentence import at_boundary
from scheduler.timing.grammar.vocabulary import MONTHS, PLURAL_WEEKDAYS, UNITS, WEEKDAY_NAMES, WEEKDAYS
from scheduler.timing.grammar.weekdays import weekday
from scheduler.timing.patterns import (
    LONGEST_MONTH,
    SHORTEST_MONTH,
    in_quarters,
    in_weeks,
    in_years,
    ordinal_text,
    rolled,
)

_BUSINESS = f"{BUSINESS_DAY}|{BUSINESS_DAYS_SAID}"
_EDGES = {"start": 1, "beginning": 1, "middle": 15, "mid": 15, "end": -1}
_SCOPES = "week|month|mth|quarter|year|calendar month|calendar quarter|calendar year"
_MONTH_END = "month end|month - end|eom|end of month|the end of the month|the end of every month"
_EDGE_NAMES = {
    "month end|month - end|eom": "month",
    "quarter end|quarter - end|eoq": "quarter",
    "year end|year - end|eoy": "year",
}


@rule
def counted_days(c: Cursor, every: bool = False) -> Dates | None:
    since = c.at
    owner = c.take("month's|quarter's|year's") if every else ""  # "Every month's last day"
    groups = c.list_of(_group, f"{AND}|and on|, on")
    if not groups:
        return None
    patterns = [pattern for group in groups for pattern in group]
    counted_to = c.at
    scoped = Dates(_rescoped(patterns, owner.removesuffix("'s"))) if owner else _scope(c, patterns, recurring=True)
    if scoped:
        return _checked(scoped)
    if (
        c.peek(-1).ordinal
        and not c.peek(-1).in_digits
        and not (c.words[since - 1] in ("on", "every") and at_boundary(c))
    ):
        return None
    (first, *others), said = patterns, c.words[since:counted_to]
    single = not others and len(first.weekdays) == 1 and not first.monthdays
    interval = ""
    if single and (nth := first.weekdays[0].nth) > 1:
        interval = f"{nth} weeks on {WEEKDAY_NAMES[first.weekdays[0].day].title()}"
    elif said[1:] == ["weekend"] and (nth := first.weekdays[0].nth) > 1:
        interval = f"{nth} weeks on Saturday and Sunday"
    elif not others and first.positions in ((2,), (3,)) and not first.monthdays:
        interval = f"{first.positions[0]} business days"
    if every and interval and not month_follows(c):
        typed = c.typed(since, counted_to)
        options = {f"Every {interval}": interval, f"The {typed} of the month": f"{typed} of the month"}
        raise c.ask(since, f"“Every {typed}” has two meanings. Which is yours?", options)
    if said[0] == "last" and c.words[since - 1] not in ("on", "every", "monthly", ",") and not month_follows(c):
        return None  # "Last Friday" is in the past.
    several = bool(others) or len(first.monthdays) > 1
    return Dates(tuple(patterns), recurring=bool(first.weekdays) or several)


def month_follows(c: Cursor) -> bool:
    return any(c.peek(ahead).word in ("month", "months", "monthly", "quarterly") for ahead in range(5))


def _checked(dates: Dates) -> Dates:
    for pattern in dates.patterns:
        check_counts(pattern)
    return dates


def check_counts(pattern: Days) -> None:
    in_month = pattern.unit is Unit.MONTHLY or bool(pattern.months)
    if any(abs(day) > LONGEST_MONTH for day in pattern.monthdays):
        raise TimingError("A month has at most 31 days. Give a day from the 1st to the 31st, or “the last day”.")
    if any(abs(weekday.nth) > (5 if in_month else 52) for weekday in pattern.weekdays):
        raise TimingError("A month has at most five of each weekday. Give the first to the fifth, or the last.")
    if any(abs(day) > 366 for day in pattern.yeardays + pattern.positions):
        raise TimingError("A year has at most 366 days. Give a smaller number.")


@rule
def _scope(c: Cursor, patterns: list[Days], recurring: bool | None) -> Dates | None:
    """Read wording such as "of the month", "of every quarter", "in March", "of next month"."""
    lead = c.take("of|in")
    article = c.take("the|every|a|the month of")
    if (lead or article == "every") and (scope := c.take(_SCOPES)):
        return Dates(_rescoped(patterns, scope), recurring=article == "every" or recurring)
    if not article and (within := period(c)):
        scope = (
            "year" if within.last - within.first > 100 else "quarter" if within.last - within.first > 40 else "month"
        )
        return Dates(_rescoped(patterns, "week" if within.last - within.first < 7 else scope), within=within)
    if named := months(c):
        if within := year(c):
            return Dates(tuple(pattern._replace(months=named) for pattern in patterns), within=within)
        recurring = article == "every" or len(named) > 2
        return Dates(tuple(pattern._replace(months=named) for pattern in patterns), recurring=recurring)
    return None


def _rescoped(patterns: list[Days], scope: str) -> tuple[Days, ...]:
    if scope.endswith("quarter"):
        return tuple(found for pattern in patterns for found in in_quarters(pattern))
    if scope.endswith("year"):
        return tuple(map(in_years, patterns))
    return tuple(map(in_weeks, patterns) if scope == "week" else patterns)


@rule
def _group(c: Cursor) -> list[Days] | None:
    c.take("the")
    if numbered := _numbered(c):
        return numbered
    if relative := _relative_weekday(c, 1):
        return relative
    counts = _flat(c.list_of(_counts, f"{AND}|and on"))
    if not counts:
        return None
    if c.take(_BUSINESS):
        if len(counts) == 1 and abs(counts[0]) == 1 and (moved := _business_day_near(c)):
            return moved
        # In "the 15th and last business day", payroll means the 15th itself.
        dated = tuple(count for count in counts if count > 10 and -1 in counts)
        positions = tuple(count for count in counts if count not in dated)
        business = Days(Unit.MONTHLY, weekdays=BUSINESS_DAYS, positions=positions)
        return [Days(Unit.MONTHLY, monthdays=dated)] * bool(dated) + [business]
    if len(counts) == 1 and counts[0] > 0 and (relative := _relative_weekday(c, counts[0])):
        return relative
    if min(counts) > 0 and max(counts) < 4 and c.take("weekend|weekends"):
        saturdays = Days(Unit.MONTHLY, weekdays=tuple(Weekday(SATURDAY, nth) for nth in counts))
        return [saturdays, *(_among(7 * nth - 5, SUNDAY) for nth in counts)]
    if days := c.list_of(weekday):
        return [Days(Unit.MONTHLY, weekdays=tuple(sorted({Weekday(day, nth) for day in days for nth in counts})))]
    if not c.take("day|days|calendar day|date") and (
        (c.peek(-1).ordinal is None and not c.sees("of")) or (c.word in UNITS and c.word != "second")
    ):
        return None
    return [Days(Unit.MONTHLY, monthdays=counts)]


@rule
def _numbered(c: Cursor) -> list[Days] | None:
    """Read days without "st" or "th": "on day 12", "working day 3", "monthly on 1 and 15"."""
    led = c.peek(-1).word in ("on", ",")
    business = c.take(f"{_BUSINESS}|wd|bd")
    noun = business or c.take("day|days")
    if not noun and not (c.peek(-1).word == "on" and c.peek(-2).word in ("month", "months", "monthly")):
        return None
    counts = _flat(c.list_of(_numbered_days))
    if not counts or not (led or business in ("wd", "bd") or c.sees("of")):
        return None
    return [
        Days(Unit.MONTHLY, weekdays=BUSINESS_DAYS, positions=counts)
        if business
        else Days(Unit.MONTHLY, monthdays=counts)
    ]


def _among(first: int, day: int) -> Days:
    """Return the one such weekday among the seven dates from `first`."""
    return Days(Unit.MONTHLY, monthdays=tuple(range(first, first + 7)), weekdays=plain_weekdays(day))


@rule
def nth_of_them(c: Cursor) -> Dates | None:
    """Read the end of "every Monday except the first", which counts the weekdays that were named before."""
    days = {WEEKDAYS.get(word, PLURAL_WEEKDAYS.get(word)) for word in c.words[max(0, c.at - 10) : c.at]}
    counts = _flat(c.list_of(_counts))
    if not counts or max(counts) > 5 or c.peek(-1).in_digits or not (c.take("one|ones") or at_boundary(c)):
        return None
    c.take("of the month|of every month|in the month|every month")
    weekdays = tuple(sorted(Weekday(day, nth) for day in days if day is not None for nth in counts))
    return (
        Dates((Days(Unit.MONTHLY, weekdays=weekdays),))
        if weekdays and weekday(c) is None and not c.sees("day|days")
        else None
    )


def _flat(groups: list[tuple[int, ...]]) -> tuple[int, ...]:
    return tuple(sorted({count for group in groups for count in group}))


@rule
def _numbered_days(c: Cursor) -> tuple[int, ...] | None:
    day = c.whole_number()
    last = c.whole_number() if c.peek(1).number and c.take(THROUGH) else day
    if not day or not last or not day <= last <= 366 or c.sees("am|pm"):
        return None
    return tuple(range(day, last + 1))


@rule
def _counts(c: Cursor) -> tuple[int, ...] | None:
    c.take("the")
    if c.take("penultimate|next to last|next - to - last|last but one"):
        return (-2,)
    from_end = c.take("last|final|very last")
    first = -1 if from_end else c.token.ordinal
    if not first:
        return None
    c.at += not from_end
    if abs(first) == 1 and c.peek(1).word in ("days", "business", "working", "weekdays", "workdays"):
        several = min(c.whole_number() or 1, LONGEST_MONTH + 1)
        return tuple(first * count for count in range(1, several + 1))
    if c.take("last|- last|to last|to the last|- to - last|- to - the - last|from last|from the end"):
        return (-first,)
    end = c.at
    if first > 0 and c.take(THROUGH):
        c.take("the")
        if (last := c.token.ordinal) and first < last <= LONGEST_MONTH:
            c.at += 1
            return tuple(range(first, last + 1))
    c.at = end
    return (first,)


@rule
def _business_day_near(c: Cursor) -> list[Days] | None:
    relation = c.take("on or before|on or after|before|after|following")
    counts = _counts(c) if relation else None
    if not counts or len(counts) > 1:
        return None
    direction = -1 if relation.endswith("before") else 1
    day = counts[0] + direction * (not relation.startswith("on"))
    return rolled(Days(Unit.MONTHLY, monthdays=(day,)), direction)


@rule
def _relative_weekday(c: Cursor, nth: int) -> list[Days] | None:
    """Read wording such as "the first Tuesday after the first Monday", "the Friday before the 15th": a weekday among
    seven dates.
    """
    day = weekday(c)
    relation = c.take("after|following|that follows|on or after|before|preceding|on or before")
    if day is None or not relation:
        return None
    counts = (1,) if c.take("a") else _counts(c)
    if not counts or len(counts) > 1:
        return None
    sign = -1 if relation.endswith(("before", "preceding")) else 1
    count, anchor = counts[0], weekday(c)
    if anchor is None:
        first = count + sign * (not relation.startswith("on")) - 6 * (sign < 0)
    else:
        first = (7 * count - 6 if count > 0 else 7 * count) + sign * ((day - anchor) * sign % 7 or 7)
    first += 7 * sign * (nth - 1)
    if not (1 <= first <= SHORTEST_MONTH - 6 or -SHORTEST_MONTH <= first <= -7) or first * count < 0:
        raise TimingError(
            "That day can fall in a neighbouring month, which I can't follow. Name a fixed weekday or date."
        )
    return [_among(first, day)]


@rule
def week_of_month(c: Cursor) -> Dates | None:
    """Read wording such as "the first week of the month".

    People count a month's weeks in several ways, so most are questions.
    """
    since = c.at
    c.take("the")
    day = weekday(c)
    if day is not None and not c.take("in|of|during|on"):
        return None
    counts = _counts(c)
    full = c.take("full")
    scope_at = c.at + 1
    if not (counts and len(counts) == 1 and -1 <= counts[0] <= 4 and c.take("week") and c.sees("of|in")):
        return None
    if not _scope(c, [Days(Unit.MONTHLY, monthdays=(1,))], recurring=True):
        return None
    nth, end = counts[0], c.at
    if day is None and (day := weekday(c) if c.take("on|,") else None) is None:
        c.at = end
    if day is not None and abs(nth) == 1 and not full:
        last, c.at = c.at, scope_at
        found = _scope(c, [Days(Unit.MONTHLY, weekdays=(Weekday(day, nth),))], recurring=True)
        c.at = last
        return found
    if any(word in WEEKDAYS or word in PLURAL_WEEKDAYS or word == "except" for word in c.words[:since]):
        return None  # It narrows other days, and the answers would not.
    name = "last" if nth < 0 else ordinal_text(nth)
    seven = "last 7 days" if nth < 0 else f"{ordinal_text(7 * nth - 6)} to {ordinal_text(7 * nth)}"
    usual = [f"{name} Monday", f"{name} Friday", seven]
    options = usual if day is None else [f"{name} {WEEKDAY_NAMES[day].title()}"]
    scope = c.typed(scope_at, end)
    raise c.ask(since, "Which days of that week?", {f"The {days}": f"the {days} {scope}" for days in options})


@rule
def edge(c: Cursor) -> Dates | None:
    """Read wording such as "the end of the month", "the start of every quarter", "3 days before month end"."""
    since = c.at
    _business_days_before_the_end(c)
    early = _days_before(c) or 0
    c.take("the")
    for names, scope in _EDGE_NAMES.items():
        if c.take(names):
            return Dates(_rescoped([Days(Unit.MONTHLY, monthdays=(-1 - early,))], scope), recurring=None)
    day = c.take_from(_EDGES)
    if day is None and early and c.take("last day"):
        day = -1
    if day is None or (early and day != -1):
        return None
    patterns = [Days(Unit.MONTHLY, monthdays=(day - early,))]
    if day == 15 and c.take("month|- month"):
        return Dates(tuple(patterns), recurring=None)
    if c.word != "of" and c.word not in MONTHS:
        return None
    found = _scope(c, patterns, recurring=None)
    if found is None:
        return None
    if day == 15 and c.peek(-1).word in ("quarter", "year"):
        raise NotUnderstood(f"Which day is “{c.typed(since, c.at)}”? Name the date.")
    if found.patterns[0].weekdays == plain_weekdays(SUNDAY) and c.words[since - 1] not in ("until", "through", "to"):
        lead = "every " if found.recurring else ""
        within = c.typed(c.at - 2, c.at) if found.within else ""
        since -= c.words[since - 1] in ("at", "by")
        raise c.ask(
            since,
            "Which day ends your week?",
            {name: f"{lead}{name} {within}".strip() for name in ("Friday", "Sunday")},
        )
    return _checked(found)


@rule
def _business_days_before_the_end(c: Cursor) -> None:
    since = c.at
    days = c.whole_number()
    if days and days < 15 and c.take(_BUSINESS) and c.take("before") and c.take(_MONTH_END):
        options = [f"{ordinal_text(nth)}-to-last" if nth > 1 else "last" for nth in (days + 1, days)]
        replacements = {f"The {nth} business day": f"the {nth} business day of every month" for nth in options}
        raise c.ask(since, "People count that in two ways. Which day is it?", replacements)


@rule
def _days_before(c: Cursor) -> int | None:
    days = 1 if c.take("the|a") else c.whole_number()
    unit = c.take("day|days|week|weeks")
    return days * (7 if unit.startswith("week") else 1) if days and unit and c.take("before") else None

"""Say day patterns and exclusions in English."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from scheduler.timing.days import BUSINESS_DAYS, EVEN_WEEKS, ODD_WEEKS, WHOLE_WEEK, Days, Unit, Weekday, plain_weekdays
from scheduler.timing.grammar.vocabulary import MONTH_NAMES, WEEKDAY_NAMES
from scheduler.timing.patterns import (
    LONGEST_MONTH,
    QUARTER_ENDS,
    QUARTER_STARTS,
    SHORTEST_MONTH,
    clamped,
    day_text,
    month_length,
    ordinal_text,
)
from scheduler.timing.timetable import Exclusions

_UNIT_NAMES = {Unit.DAILY: "day", Unit.WEEKLY: "week", Unit.MONTHLY: "month", Unit.YEARLY: "year"}
_QUARTER_EDGES = {(QUARTER_STARTS, "first"), (QUARTER_STARTS, "1st"), (QUARTER_ENDS, "last")}
_FIRST_FEW = ("first", "second", "third", "fourth", "fifth")


def listed(texts: Iterable[str]) -> str:
    *others, last = texts
    return f"{', '.join(others)} and {last}" if others else last


def days_text(pattern: Days) -> str | None:
    if pattern.weeks:
        return _in_numbered_weeks(pattern)
    if pattern.week_start and pattern.unit is Unit.WEEKLY and (pattern.interval > 1 or pattern.positions):
        return None
    name = _UNIT_NAMES[pattern.unit]
    every = f"every {pattern.interval} {name}s" if pattern.interval > 1 else f"every {name}"
    months = f" in {_months(pattern.months)}" if pattern.months else ""
    if _is_weekly(pattern):
        if pattern.weekdays in ((), WHOLE_WEEK) and (pattern.interval == 1 or pattern.unit is Unit.DAILY):
            return f"{every if pattern.interval > 1 else 'every day'}{months}"
        if pattern.interval == 1:
            return f"every {_weekdays(pattern.weekdays)}{months}"
        if pattern.unit > Unit.WEEKLY:
            return (
                f"every {_weekdays(pattern.weekdays)}, {every}" if pattern.unit is Unit.MONTHLY and not months else None
            )
        return f"{every} on {_weekdays(pattern.weekdays).replace('weekday', 'weekdays')}{months}"
    counted = _counted(pattern)
    if counted is None or (pattern.unit < Unit.MONTHLY and pattern.interval > 1):
        return None
    if pattern.positions and pattern.unit < Unit.MONTHLY:
        weekly = pattern.unit is Unit.WEEKLY and not pattern.monthdays and not months
        return f"on {counted} of every week" if weekly else None
    if pattern.unit is Unit.YEARLY and not pattern.months:
        through_year = pattern.yeardays or (not pattern.monthdays and pattern.weekdays)
        return f"{every} on {counted}" if through_year else None
    if pattern.yeardays or (pattern.unit is Unit.YEARLY and pattern.positions and len(pattern.months) > 1):
        return None
    if pattern.months and (pattern.unit is Unit.YEARLY or pattern.interval == 1):
        return _in_months(pattern, counted, every if pattern.interval > 1 else "every year")
    return f"{every if pattern.interval > 1 else 'every month'} on {counted}{months and f',{months}'}"


def _in_numbered_weeks(pattern: Days) -> str | None:
    parity = {ODD_WEEKS: "odd", EVEN_WEEKS: "even"}.get(pattern.weeks)
    plain = Days(Unit.YEARLY, weekdays=plain_weekdays(*(day for day, _ in pattern.weekdays)), weeks=pattern.weeks)
    return (
        f"every {_weekdays(pattern.weekdays)} in {parity} weeks"
        if parity and pattern.weekdays and pattern == plain
        else None
    )


def _in_months(pattern: Days, counted: str, every: str) -> str | None:
    plain_dates = pattern.monthdays and not pattern.weekdays and not pattern.positions and min(pattern.monthdays) > 0
    if plain_dates and max(pattern.monthdays) > min(map(month_length, pattern.months)):
        return None
    if plain_dates and len(pattern.months) == 1:
        return f"{every} on {listed(map(str, pattern.monthdays))} {_months(pattern.months)}"
    quarterly = (pattern.months, counted.removeprefix("the ").split()[0]) in _QUARTER_EDGES
    if quarterly and pattern.interval == 1 and " and " not in counted and " on or " not in counted:
        return f"every quarter on {counted}"
    if len(pattern.months) > 6 and pattern.interval == 1:
        return f"every month on {counted}, in {_months(pattern.months)}"
    return f"{every} on {counted} of {_months(pattern.months)}"


def _is_weekly(pattern: Days) -> bool:
    counted = pattern.monthdays or pattern.yeardays or pattern.positions
    return not counted and not any(weekday.nth for weekday in pattern.weekdays)


def _counted(pattern: Days) -> str | None:
    """Name counted days, as in "the 1st and 15th", "the last business day" and "the second Tuesday"."""
    monthdays, weekdays, positions = pattern.monthdays, pattern.weekdays, pattern.positions
    if pattern.yeardays:
        return None if monthdays or weekdays or positions else f"the {_ordinals(pattern.yeardays)} day"
    if positions:
        return _positioned(pattern)
    if monthdays and weekdays:
        first = monthdays[0]
        if len(weekdays) > 1 or weekdays[0].nth or monthdays != tuple(range(first, first + 7)):
            return None
        return f"the first {_weekdays(weekdays)} on or after the {ordinal_text(first)}" if 0 < first <= 22 else None
    if monthdays:
        dated = pattern.months and min(monthdays) > 0 and (len(pattern.months) <= 6 or pattern.unit is Unit.YEARLY)
        monthly = pattern._replace(unit=Unit.MONTHLY)
        if not dated and clamped(monthly) != [monthly]:
            return None  # In words, the 31st would move to the end of a short month.
        return f"the {_ordinals(monthdays)}{' day' * (min(monthdays) < 0)}"
    if not all(weekday.nth for weekday in weekdays):
        return None
    by_day = {day: [weekday.nth for weekday in group] for day, group in groupby(weekdays, lambda weekday: weekday.day)}
    return " and ".join(
        f"the {_ordinals(nths, in_words=True)} {WEEKDAY_NAMES[day].title()}" for day, nths in by_day.items()
    )


def _positioned(pattern: Days) -> str | None:
    monthdays, positions = pattern.monthdays, pattern.positions
    if pattern.weekdays == BUSINESS_DAYS and not monthdays:
        unclear = -1 in positions and max(positions) > 10
        return None if unclear else f"the {_ordinals(positions, in_words=True)} business day"
    if not monthdays or pattern.unit is not Unit.MONTHLY or monthdays != tuple(range(monthdays[0], monthdays[-1] + 1)):
        return None
    first, last = monthdays[0], monthdays[-1]
    if pattern.weekdays == BUSINESS_DAYS and positions == (-1,) and first == 1 and last >= 3:
        return f"the last business day on or before the {ordinal_text(last)}"
    if (
        pattern.weekdays == BUSINESS_DAYS
        and positions == (1,)
        and last == LONGEST_MONTH
        and first <= SHORTEST_MONTH - 2
    ):
        return f"the first business day on or after the {ordinal_text(first)}"
    if not pattern.weekdays and positions == (-1,) and first == SHORTEST_MONTH and not 0 < len(pattern.months) <= 6:
        return f"the {ordinal_text(last)}"
    return None


def _ordinals(counts: Sequence[int], in_words: bool = False) -> str:
    def name(count: int) -> str:
        if count < 0:
            return (
                "last" if count == -1 else f"{_FIRST_FEW[-count - 1] if count >= -5 else ordinal_text(-count)}-to-last"
            )
        return _FIRST_FEW[count - 1] if in_words and count <= len(_FIRST_FEW) else ordinal_text(count)

    if len(counts) > 3 and counts[0] > 0 and counts[-1] <= LONGEST_MONTH and len(_runs(counts)) == 1:
        return f"{ordinal_text(counts[0])} to {ordinal_text(counts[-1])}"
    return listed(map(name, sorted(counts, key=lambda count: (count < 0, count))))


def _weekdays(weekdays: tuple[Weekday, ...]) -> str:
    if weekdays == BUSINESS_DAYS:
        return "weekday"
    return _named_runs([weekday.day for weekday in weekdays], WEEKDAY_NAMES)


def _months(months: Sequence[int]) -> str:
    return _named_runs([month - 1 for month in months], MONTH_NAMES)


def _named_runs(numbers: list[int], names: Sequence[str]) -> str:
    """Name runs such as "Monday to Thursday and Saturday", going round the end of the week or year."""
    runs = _runs(numbers)
    if len(runs) > 1 and runs[0][0] == 0 and runs[-1][-1] == len(names) - 1 and len(runs[0] + runs[-1]) > 3:
        runs = [*runs[1:-1], runs[-1] + runs[0]]
    spans = [
        [f"{names[run[0]].title()} to {names[run[-1]].title()}"]
        if len(run) > 3
        else [names[number].title() for number in run]
        for run in runs
    ]
    return listed(text for span in spans for text in span)


def _runs(numbers: Iterable[int]) -> list[list[int]]:
    pairs = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    return [[number for _, number in run] for _, run in pairs]


def exclusion_texts(exclusions: Exclusions) -> list[str] | None:
    patterns = [_excluded(pattern) for pattern in exclusions.patterns]
    if exclusions.moments or None in patterns:
        return None
    days = [" to ".join(map(day_text, dict.fromkeys((run[0], run[-1])))) for run in _runs(sorted(exclusions.days))]
    return [*filter(None, patterns), *days, *(f"{place} holidays" for place in exclusions.holidays)]


def _excluded(pattern: Days) -> str | None:
    months = pattern.months
    if pattern.interval > 1 or pattern.weeks or pattern.yeardays:
        return None
    if _is_weekly(pattern):
        named = [f"on {_weekdays(pattern.weekdays).replace('weekday', 'weekdays')}"] if pattern.weekdays else []
        return " ".join(named + ([f"in {_months(months)}"] if months else [])) or None
    counted = _counted(pattern)
    if counted is None or pattern.unit < Unit.MONTHLY or (pattern.unit is Unit.YEARLY and len(months) != 1):
        return None
    runs = _runs(pattern.monthdays)
    if len(months) == 1 and not (pattern.weekdays or pattern.positions) and len(runs) == 1 and runs[0][0] > 0:
        if runs[0][-1] > month_length(months[0]) - (months == (2,) and len(runs[0]) > 1):
            return None
        return " to ".join(f"{day} {_months(months)}" for day in dict.fromkeys((runs[0][0], runs[0][-1])))
    return f"{counted} of {_months(months) if months else 'the month'}"

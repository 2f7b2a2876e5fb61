"""Say a timetable in English that the grammar reads back the same, where English can say it."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from scheduler.timing.days import ALL_MONTHS, DAY, HOUR, MINUTE, Days, Unit
from scheduler.timing.explain_days import days_text, exclusion_texts, listed
from scheduler.timing.hours import clock_text
from scheduler.timing.patterns import day_text
from scheduler.timing.rule import Rule, seconds_of
from scheduler.timing.timetable import NO_EXCLUSIONS, Timetable, open_start
from scheduler.timing.zones import zone_label

MAX_LENGTH = 400
MOST_MONTHS = 9
SHORTEST_WINDOW = 5  # Fewer times than this read better as a list.


class Wording(NamedTuple):
    """This holds the words for each part of a timetable.

    `times` is empty unless every day has the same list of times.
    """

    days: str
    times: str = ""
    start: str = ""
    end: str = ""
    exceptions: str = ""

    def __str__(self) -> str:
        return ", ".join(filter(None, (f"{self.days} {self.times}".strip(), self.start, self.end, self.exceptions)))


def wording_of(timetable: Timetable) -> Wording | None:
    return _repeating(timetable) if timetable.rules else _singles(timetable)


def explain(timetable: Timetable) -> str | None:
    wording = wording_of(timetable)
    if wording is None or len(text := str(wording)) > MAX_LENGTH:
        return None
    return f"{text[0].upper()}{text[1:]} ({zone_label(timetable.zone)})"


def moment_text(timetable: Timetable, moment: float) -> str:
    return " ".join(_day_and_time(timetable, moment))


def _day_and_time(timetable: Timetable, moment: float) -> tuple[str, str]:
    local = timetable.local(moment)
    return day_text(local.toordinal()), f"at {clock_text(seconds_of(local) + local.microsecond / 1e6)}"


def length_text(seconds: float) -> str:
    size, name = next((pair for pair in ((HOUR, "hour"), (MINUTE, "minute")) if seconds % pair[0] == 0), (1, "second"))
    return f"{seconds / size:.10g} {name}{'s' * (seconds != size)}"


def _singles(timetable: Timetable) -> Wording | None:
    if timetable.exclusions != NO_EXCLUSIONS or any(timetable.local(moment).fold for moment in timetable.singles):
        return None
    if len(timetable.singles) == 1:
        day, time = _day_and_time(timetable, timetable.singles[0])
        return Wording(f"once on {day}", time)
    return Wording(" and ".join(f"on {moment_text(timetable, moment)}" for moment in timetable.singles))


def _repeating(timetable: Timetable) -> Wording | None:
    rules = timetable.rules
    until, *other_ends = {rule.until for rule in rules}
    exclusions = timetable.exclusions
    months, *other_months = {rule.days.months if rule.days.unit < Unit.YEARLY else () for rule in rules}
    if len(months) >= MOST_MONTHS and not other_months:  # "Except in August" is shorter than the rest of the year.
        missing = Days(months=tuple(month for month in ALL_MONTHS if month not in months))
        exclusions = exclusions._replace(patterns=(*exclusions.patterns, *[missing] * bool(missing.months)))
        rules = tuple(rule._replace(days=rule.days._replace(months=())) for rule in rules)
    body = Wording(_every(rules[0].step)) if len(rules) == 1 and rules[0].step else _clauses(rules)
    exceptions = exclusion_texts(exclusions)
    bounds = _bounds(timetable, until)
    if body is None or exceptions is None or bounds is None or other_ends or timetable.singles:
        return None
    if rules[0].step and any(pattern.unit is Unit.WEEKLY for pattern in timetable.exclusions.patterns):
        return None
    return Wording(body.days, body.times, *bounds, f"except {listed(exceptions)}" if exceptions else "")


def _bounds(timetable: Timetable, until: float) -> tuple[str, str] | None:
    start = end = ""
    elapsed = bool(timetable.rules[0].step)
    cycling = [rule for rule in timetable.rules if rule.days.interval > 1]
    if elapsed or cycling or timetable.start != open_start(timetable.zone):
        first = timetable.start if elapsed else timetable.after(-inf)
        if (
            first is None
            or timetable.local(first).fold
            or any(rule != rule.counted_from(timetable.local(first)) for rule in cycling)
        ):
            return None
        local = timetable.local(first)
        midnight = timetable._replace(start=-inf).after(first - seconds_of(local) - 1)
        start = (
            f"starting {moment_text(timetable, first) if elapsed or midnight != first else day_text(local.toordinal())}"
        )
    if until != inf:
        local = timetable.local(until)
        if local.fold:
            return None
        whole_day = seconds_of(local) == DAY - 1
        end = f"until {day_text(local.toordinal()) if whole_day else moment_text(timetable, until)}"
    return start, end


def _clauses(rules: Sequence[Rule]) -> Wording | None:
    if any(rule.step or (rule.tick and DAY % (rule.tick * rule.ticks)) for rule in rules):
        return None
    if len({(rule.days.unit, rule.days.interval) for rule in rules if rule.days.interval > 1}) > 1:
        return None
    times: dict[tuple[Days, bool], set[int]] = {}
    for rule in rules:
        times.setdefault((rule.days, bool(rule.tick and not rule.hours)), set()).update(rule.times(0))
    clauses = []
    for (pattern, all_day), seconds in times.items():
        days = days_text(pattern)
        said = [(True, text) for text in _all_day(sorted(seconds))] if all_day else _times(sorted(seconds))
        if days is None or not said:
            return None
        for stepped, text in said:
            if not stepped and len(times) == 1 == len(said):
                return Wording(days, text)
            clauses.append(
                text
                if stepped and days == "every day" and len(times) == 1 == len(said)
                else f"{days}{',' * stepped} {text}"
            )
    return Wording("; ".join(clauses))


def _all_day(times: list[int]) -> list[str]:
    """Describe hourly rules, which run through both passes of the fold."""
    minutes = [time // MINUTE for time in times if time < HOUR]
    if len(times) != 24 * len(minutes) or any(time % MINUTE for time in times):
        return []
    if len(minutes) > 1 and 60 % minutes[1 % len(minutes)] == 0 and minutes == list(range(0, 60, minutes[1])):
        return [f"{_every(minutes[1] * MINUTE)} on the clock"]
    return [f"every hour at {listed(f':{minute:02}' for minute in minutes)}"]


def _times(times: list[int]) -> list[tuple[bool, str]]:
    """Return the words for these times, each with whether it is an interval."""
    windows, loose = [], []
    while times:
        run = _even_run(times)
        if len(run) >= SHORTEST_WINDOW and run.step >= MINUTE:
            windows.append((True, f"{_every(run.step)} from {clock_text(run[0])} to {clock_text(run[-1])}"))
            times = times[len(run) :]
        else:
            loose.append(times[0])
            times = times[1:]
    return windows + ([(False, f"at {listed(map(clock_text, loose))}")] if loose else [])


def _even_run(times: list[int]) -> range:
    step = times[1] - times[0] if len(times) > 1 else 1
    length = next((at for at, time in enumerate(times) if time != times[0] + at * step), len(times))
    return range(times[0], times[length - 1] + 1, step)


def _every(seconds: int) -> str:
    return f"every {length_text(seconds).removeprefix('1 ')}"

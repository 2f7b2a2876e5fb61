"""Read and write iCalendar lines: the stored form of a recurrence, and a notation that people may type."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from math import inf
from typing import NamedTuple
from zoneinfo import ZoneInfo

from scheduler.timing.days import DAY, Days, Unit, Weekday
from scheduler.timing.errors import TimingError
from scheduler.timing.public_holidays import check_place
from scheduler.timing.rule import Rule, rules_at
from scheduler.timing.timetable import FIRST_YEAR, LAST_YEAR, NO_EXCLUSIONS, Exclusions, Timetable
from scheduler.timing.zones import named_zone

MAX_RULES = 100
MAX_PATTERNS = 16
MAX_LIST = 62
MAX_INTERVAL = 100_000
_VALUE = r"[^\s`]*[^\s`,.]"
LINE = re.compile(
    rf"(?:DTSTART|RRULE|RDATE|EXDATE|EXRULE|X-(?:EXCEPT|HOLIDAYS|DELAY))[;:]{_VALUE}|FREQ={_VALUE}", re.IGNORECASE
)
_STAMP = re.compile(r"\d{8}(T\d{6}Z?)?", re.ASCII)
_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_LIMITS = {
    "BYMONTH": (1, 12),
    "BYMONTHDAY": (-31, 31),
    "BYYEARDAY": (-366, 366),
    "BYWEEKNO": (-53, 53),
    "BYSETPOS": (-366, 366),
    "BYHOUR": (0, 23),
    "BYMINUTE": (0, 59),
    "BYSECOND": (0, 59),
    "INTERVAL": (1, MAX_INTERVAL),
    "COUNT": (1, MAX_INTERVAL),
}


class _Line(NamedTuple):
    name: str
    zone: ZoneInfo | None
    value: str


class _RuleLine(NamedTuple):
    rule: Rule
    until: str
    runs: int


def read(text: str, default_start: datetime | None = None) -> Timetable:
    """`default_start` stands in for a missing DTSTART, and gives the zone of a DTSTART that names none."""
    lines = [_line(word) for word in text.split()]
    start = _start(lines, default_start)
    zone = start.tzinfo
    assert isinstance(zone, ZoneInfo)
    begins = start.timestamp()
    rules: list[Rule] = []
    singles: set[float] = set()
    exclusions = NO_EXCLUSIONS
    for line in lines:
        if line.name == "RRULE":
            rules += _rules(_rule_line(line.value), start, zone)
        elif line.name == "RDATE":
            singles.update(_stamp(stamp, line.zone or zone, start).timestamp() for stamp in line.value.split(","))
        elif line.name == "X-DELAY":
            begins = _delayed(start, line.value)
        elif line.name != "DTSTART":
            exclusions = _excluding(exclusions, line, start, zone)
        if len(rules) > MAX_RULES:
            break
    if not rules:
        return Timetable.once(zone, begins, *singles)._replace(exclusions=exclusions)
    if begins != start.timestamp():
        rules = [rule._replace(phase=int(begins) % rule.step) if rule.step else rule for rule in rules]
    return checked(Timetable(zone, begins, tuple(rules), tuple(sorted(singles)), exclusions))


def checked(timetable: Timetable) -> Timetable:
    """Refuse what would be too slow to evaluate, or could not be read back."""
    rules, patterns = timetable.rules, timetable.exclusions.patterns
    if len(rules) + len(patterns) > MAX_PATTERNS and (
        len(rules) > MAX_RULES or len({rule.days for rule in rules}) + len(patterns) > MAX_PATTERNS
    ):
        raise TimingError("That timing has too many parts for one schedule. Split it into several schedules.")
    return timetable


def write(timetable: Timetable) -> str:
    zone, start, rules, singles, exclusions = timetable
    wall = timetable.local(start).replace(fold=0, microsecond=0)
    lines = [f"DTSTART;TZID={zone.key}:{wall:%Y%m%dT%H%M%S}"]
    if delay := round(start - wall.timestamp(), 6):  # DTSTART can say neither a fraction nor the fold's second pass.
        lines.append(f"X-DELAY:{delay:f}")
    lines += [f"RRULE:{_rule_text(rule)}" for rule in rules]
    lists = {
        "RDATE": [_utc(moment) for moment in (singles if rules else singles[1:])],
        "EXDATE": [_utc(moment) for moment in sorted(exclusions.moments)],
        "EXDATE;VALUE=DATE": [f"{date.fromordinal(day):%Y%m%d}" for day in sorted(exclusions.days)],
        "X-HOLIDAYS": list(exclusions.holidays),
    }
    lines += [f"{name}:{','.join(values)}" for name, values in lists.items() if values]
    lines += [f"X-EXCEPT:{_rule_text(Rule(pattern))}" for pattern in exclusions.patterns]
    return "\n".join(lines)


def _invalid(what: str, advice: str) -> TimingError:
    return TimingError(f"I can't use “{what[:60]}” in an RRULE: {advice}.")


@lru_cache(maxsize=256)
def _head(head: str) -> tuple[str, ZoneInfo | None]:
    name, *parameters = head.split(";")
    zone = None
    for parameter in parameters:
        key, _, value = parameter.partition("=")
        if key.upper() == "TZID" and not (zone := named_zone(value.strip('"'))):
            raise _invalid(parameter, "give an IANA zone, such as Europe/Berlin")
    return name.upper(), zone


@lru_cache(maxsize=4096)
def _line(word: str) -> _Line:
    if not LINE.fullmatch(word):
        raise _invalid(word, "a line starts with DTSTART, RRULE, RDATE or EXDATE")
    head, _, value = word.rpartition(":")
    return _Line(*_head(head or "RRULE"), value.upper())


def _start(lines: list[_Line], default: datetime | None) -> datetime:
    starts = [line for line in lines if line.name == "DTSTART"]
    if not starts and default and any(line.name == "RRULE" for line in lines):
        return default
    if len(starts) == 1:
        _, zone, value = starts[0]
        if value.endswith("Z"):
            return _stamp(value, ZoneInfo("UTC")).replace(tzinfo=ZoneInfo("UTC"))
        if zone:
            return _stamp(value, zone, default)
        if default and isinstance(default.tzinfo, ZoneInfo):
            return _stamp(value, default.tzinfo, default)
    raise TimingError("A recurrence needs one start with its zone, such as DTSTART;TZID=Europe/Berlin:20270104T083000.")


def _stamp(text: str, zone: ZoneInfo, time_from: datetime | None = None) -> datetime:
    try:
        stamp = datetime.fromisoformat(text if _STAMP.fullmatch(text) else "")
    except ValueError:
        raise _invalid(text, "write a real date and time, such as 20270104T083000") from None
    if not FIRST_YEAR <= stamp.year <= LAST_YEAR:
        raise _invalid(text, f"give a year from {FIRST_YEAR} to {LAST_YEAR}")
    return datetime.combine(stamp, (time_from if time_from and "T" not in text else stamp).time(), stamp.tzinfo or zone)


def _delayed(start: datetime, seconds: str) -> float:
    if not re.fullmatch(r"[0-9]{1,5}(\.[0-9]{1,6})?", seconds):
        raise _invalid(f"X-DELAY:{seconds}", "give a number of seconds")
    return (start.astimezone(UTC) + timedelta(seconds=float(seconds))).timestamp()


def _excluding(exclusions: Exclusions, line: _Line, start: datetime, zone: ZoneInfo) -> Exclusions:
    values = line.value.split(",")
    if line.name == "X-HOLIDAYS":
        return exclusions._replace(holidays=tuple(sorted({*exclusions.holidays, *map(check_place, set(values))})))
    if line.name == "X-EXCEPT":
        pattern = _rule_line(line.value).rule.days.counted_from(start)
        return exclusions._replace(patterns=(*exclusions.patterns, pattern))
    if line.name != "EXDATE":
        raise _invalid(line.name, "list what to leave out in an EXDATE line")
    return exclusions._replace(
        days=exclusions.days | {_stamp(value, zone).toordinal() for value in values if "T" not in value},
        moments=exclusions.moments | {_stamp(value, line.zone or zone).timestamp() for value in values if "T" in value},
    )


def _rules(line: _RuleLine, start: datetime, zone: ZoneInfo) -> list[Rule]:
    rule = line.rule.counted_from(start)
    rules = _one_time_each(rule) if rule.days.positions else [rule]
    if line.until:
        until = _stamp(line.until if "T" in line.until else f"{line.until}T235959", zone).timestamp()
        rules = [rule._replace(until=until) for rule in rules]
    if line.runs:
        return list(Timetable(zone, start.timestamp(), tuple(rules)).limited_to(line.runs, -inf).rules)
    return rules


def _one_time_each(rule: Rule) -> list[Rule]:
    """Give each rule one time, so that BYSETPOS counts days alone and not days times times."""
    times = rule.times()
    positions: dict[int, set[int]] = {}
    for position in rule.days.positions:
        day, time = divmod(position - (position > 0), len(times))
        positions.setdefault(times[time], set()).add(day + (position > 0))
    return [
        single
        for time, days in sorted(positions.items())
        for single in rules_at([time], rule.days._replace(positions=tuple(sorted(days))))
    ]


@lru_cache(maxsize=1024)
def _rule_line(text: str) -> _RuleLine:
    pairs = [part.partition("=")[::2] for part in text.split(";") if part]
    parts = dict(pairs)
    if unknown := sorted(parts.keys() - {*_LIMITS, "FREQ", "UNTIL", "WKST", "BYDAY"}):
        raise _invalid(unknown[0], "RFC 5545 has no such part, so leave it out")
    if len(parts) < len(pairs):
        raise _invalid(text, "give each part once")
    if parts.get("FREQ") not in Unit.__members__:
        raise _invalid(f"FREQ={parts.get('FREQ', '')}", f"choose one of {', '.join(Unit.__members__)}")
    unit = Unit[parts["FREQ"]]
    lists = {name: _numbers(name, parts[name]) if name in parts else () for name in _LIMITS}
    weekdays = tuple(sorted(set(map(_weekday, parts["BYDAY"].split(","))))) if "BYDAY" in parts else ()
    if unit < Unit.MONTHLY and any(weekday.nth for weekday in weekdays):
        raise _invalid(f"BYDAY={parts['BYDAY']}", "a numbered weekday needs FREQ=MONTHLY or FREQ=YEARLY")
    if (unit is Unit.MONTHLY or lists["BYMONTH"]) and any(abs(weekday.nth) > 5 for weekday in weekdays):
        raise _invalid(f"BYDAY={parts['BYDAY']}", "a month has at most five of each weekday")
    interval, count = max(lists["INTERVAL"], default=1), max(lists["COUNT"], default=0)
    days = Days(
        months=lists["BYMONTH"],
        monthdays=lists["BYMONTHDAY"],
        weekdays=weekdays,
        yeardays=lists["BYYEARDAY"],
        weeks=lists["BYWEEKNO"],
        positions=lists["BYSETPOS"],
    )
    rule = Rule(days, lists["BYHOUR"], lists["BYMINUTE"], lists["BYSECOND"])
    if len(rule.seconds) > 1:
        raise _invalid(f"BYSECOND={parts['BYSECOND']}", "runs are at least a minute apart, so give one value")
    if unit >= DAY:
        week_start = _weekday(parts.get("WKST", "MO")).day
        rule = rule._replace(days=days._replace(unit=unit, interval=interval, week_start=week_start))
    else:
        rule = rule._replace(tick=unit, ticks=interval)
        if days.positions or (not rule.step and (unit is Unit.SECONDLY or unit * interval > 7 * DAY)):
            raise _invalid(text, "say it with FREQ=DAILY, BYHOUR and BYMINUTE")
        if rule.step > Unit.YEARLY:
            raise _invalid(text, "say an interval of over a year in days")
    return _RuleLine(rule, parts.get("UNTIL", ""), count)


@lru_cache(maxsize=512)
def _numbers(name: str, text: str) -> tuple[int, ...]:
    low, high = _LIMITS[name]
    values = {int(value) if re.fullmatch(r"[+-]?[0-9]{1,6}", value) else high + 1 for value in text.split(",")}
    if not all(low <= value <= high and (value or not low) for value in values):
        raise _invalid(f"{name}={text}", f"give whole numbers from {low} to {high}{', but not 0' * (low < 0)}")
    if len(values) > (most := MAX_LIST if name.startswith("BY") else 1):
        raise _invalid(f"{name}={text}", f"give at most {most}")
    return tuple(sorted(values))


@lru_cache(maxsize=64)
def _weekday(text: str) -> Weekday:
    if text[-2:] not in _WEEKDAYS or not re.fullmatch(r"([+-]?([1-9]|[1-4][0-9]|5[0-2]))?", text[:-2]):
        raise _invalid(text, "write a weekday as MO, 2TU or -1FR")
    return Weekday(_WEEKDAYS.index(text[-2:]), int(text[:-2] or 0))


def _rule_text(rule: Rule) -> str:
    days = rule.days
    interval = rule.ticks if rule.tick else days.interval
    parts: dict[str, tuple[object, ...]] = {
        "FREQ": ((rule.tick or days.unit).name,),
        "INTERVAL": (interval,) * (interval > 1),
        "WKST": (_WEEKDAYS[days.week_start],) * bool(days.week_start),
        "BYMONTH": days.months,
        "BYWEEKNO": days.weeks,
        "BYYEARDAY": days.yeardays,
        "BYMONTHDAY": days.monthdays,
        "BYDAY": tuple(f"{nth or ''}{_WEEKDAYS[day]}" for day, nth in days.weekdays),
        "BYHOUR": rule.hours,
        "BYMINUTE": rule.minutes,
        "BYSECOND": rule.seconds,
        "BYSETPOS": days.positions,
        "UNTIL": () if rule.until == inf else (_utc(rule.until),),
    }
    return ";".join(f"{name}={','.join(map(str, values))}" for name, values in parts.items() if values)


def _utc(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y%m%dT%H%M%SZ}"

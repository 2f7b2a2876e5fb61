"""Turn Vixie cron lines into RRULEs."""

import re

from scheduler.timing.days import Days, Unit, plain_weekdays
from scheduler.timing.errors import TimingError
from scheduler.timing.grammar.vocabulary import MONTHS, WEEKDAYS
from scheduler.timing.rule import Rule

NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_TERM = re.compile(r"(?:[*?]|(\w{1,9})(?:-(\w{1,9}))?)(?:/([0-9]{1,4}))?", re.ASCII)
_WEEKDAYS = {name: day + 1 for name, day in WEEKDAYS.items()} | {"sun": 0, "sunday": 0}


def cron_rules(expression: str) -> tuple[Rule, ...]:
    fields = NICKNAMES.get(expression.lower(), expression).lower().split()
    if len(fields) != 5:
        raise TimingError(
            "A cron expression has five fields: minute, hour, day, month and weekday, as in “0 9 * * 1-5”."
        )
    minute, hour, day, month, weekday = fields
    minutes = _values(minute, "minute", 0, 59)
    hours = _values(hour, "hour", 0, 23)
    monthdays = _values(day, "day of the month", 1, 31)
    months = _values(month, "month", 1, 12, MONTHS)
    weekdays = plain_weekdays(*((number - 1) % 7 for number in _values(weekday, "weekday", 0, 7, _WEEKDAYS)))
    days = Days(
        months=months if len(months) < 12 else (),
        monthdays=monthdays if len(monthdays) < 31 else (),
        weekdays=weekdays if len(weekdays) < 7 else (),
    )
    # Where neither day field starts with a star, a match in either is enough.
    either = day[0] not in "*?" and weekday[0] not in "*?"
    patterns = dict.fromkeys([days._replace(weekdays=()), days._replace(monthdays=())] if either else [days])
    if hour == "*":
        return tuple(Rule(pattern, (), minutes, (0,), Unit.HOURLY) for pattern in patterns)
    return tuple(Rule(pattern, hours, minutes, (0,)) for pattern in patterns)


def _values(field: str, name: str, low: int, high: int, names: dict[str, int] | None = None) -> tuple[int, ...]:
    def number(text: str) -> int:
        return int(text) if text.isdigit() else (names or {}).get(text, -1)

    found: set[int] = set()
    for term in field.split(","):
        match = _TERM.fullmatch(term)
        first = last = step = -1
        if match:
            first, step = number(match[1]) if match[1] else low, int(match[3] or 1)
            last = number(match[2]) if match[2] else first if match[1] and not match[3] else high
            last = high if name == "weekday" and last == 0 < first else last  # "fri-sun"
        if not low <= first <= last <= high or step < 1:
            raise TimingError(
                f"“{term[:20]}” is not a valid cron {name}. Use {low} to {high}, a range, a list or a step."
            )
        found.update(range(first, last + 1, step))
    return tuple(sorted(found))

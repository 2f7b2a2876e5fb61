"""Turn a timing into a form's controls, and those back into words that the grammar reads."""

import calendar
from collections.abc import Mapping
from zoneinfo import ZoneInfo

from bot.chat import Field
from bot.commands.language.sentences import read_timing
from bot.commands.schedules import schedule_cards
from scheduler.base.errors import Refusal
from scheduler.base.moments import now
from scheduler.model.options import Options
from scheduler.timing import Recurrence, amend
from scheduler.timing.days import MINUTE, Days
from scheduler.timing.hours import clock_text

BLANK = {"repeat": "weekday", "time": "09:00", "days": "Monday", "day": "1st"}

_REPEATS = {
    "once": "Once",
    "day": "Every day",
    "weekday": "Every weekday",
    "week": "Every week",
    "month": "Every month",
    "words": "In my own words",
}
_WEEKDAYS = {name: name for name in calendar.day_name}
_SHORTEST_MONTH = 28
_ENDINGS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}
_MONTH_DAYS = {(day := f"{n}{_ENDINGS.get(n, 'th')}"): day for n in range(1, 32)} | {"last day": "Last day"}


def values_of(recurrence: Recurrence) -> dict[str, str]:
    """Return the controls that say a recurrence, or its words where they can't."""
    values = BLANK | {"repeat": "words", "when": schedule_cards.in_own_zone(recurrence)}
    if routine := recurrence.routine:
        days, seconds = routine
        if seconds % MINUTE == 0 and (controls := _controls_for(days)):
            values |= controls | {"time": clock_text(seconds)}
    return values


def amended(words: str, before: str, zone: ZoneInfo) -> str:
    """Return the whole timing that new words give the one that the form has so far."""
    try:
        recurrence = read_timing(Options(when=before), zone, now()).recurrence
    except Refusal:
        return words
    return amend(recurrence, words, now())


def _controls_for(days: Days) -> dict[str, str] | None:
    if days.interval > 1 or days.months or days.weeks or days.yeardays or any(each.nth for each in days.weekdays):
        return None
    if days.monthdays:
        day = max(days.monthdays)
        in_every_month = days.monthdays == (day,) and -1 <= day <= _SHORTEST_MONTH and not days.positions
        or_the_last = days.monthdays == tuple(range(_SHORTEST_MONTH, day + 1)) and days.positions == (-1,)
        if days.weekdays or not (in_every_month or or_the_last):
            return None
        return {"repeat": "month", "day": "last day" if day < 0 else list(_MONTH_DAYS)[day - 1]}
    if days.positions:
        return None
    names = [calendar.day_name[each.day] for each in days.weekdays] or list(_WEEKDAYS)
    if names == list(_WEEKDAYS):
        return {"repeat": "day"}
    return {"repeat": "weekday"} if names == list(_WEEKDAYS)[:5] else {"repeat": "week", "days": ",".join(names)}


def fields(values: Mapping[str, str]) -> list[Field]:
    def field(key: str, label: str, kind: str, **details: object) -> Field:
        return Field(key, label, kind, values.get(key, ""), live=True, **details)  # type: ignore[arg-type]

    time = field("time", "At", "time")
    hint = "Such as: every 2 hours on weekdays from 9 to 17. Or cron, an RRULE, or: on demand"
    details = {
        "once": [field("date", "On", "date"), time],
        "week": [field("days", "On", "choices", choices=_WEEKDAYS), time],
        "month": [field("day", "On the", "choice", choices=_MONTH_DAYS), time],
        "words": [field("when", "When", "line", hint=hint)],
    }
    return [field("repeat", "Repeat", "choice", choices=_REPEATS), *details.get(values.get("repeat", ""), [time])]


def words_for(values: Mapping[str, str]) -> str:
    if missing := [field.label for field in fields(values) if not field.value]:
        raise Refusal(f"The timing is not complete: fill in “{missing[0]}”.")
    at = f"at {values.get('time')}"
    return {
        "once": f"on {values.get('date')} {at}",
        "week": f"every {values.get('days', '').replace(',', ' and ')} {at}",
        "month": f"every month on the {values.get('day')} {at}",
        "words": values.get("when", ""),
    }.get(values["repeat"], f"every {values['repeat']} {at}")

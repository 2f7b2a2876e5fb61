"""A timing as a form's controls, and back to the words that the grammar reads."""

import calendar
import re
from collections.abc import Mapping

from bot.chat import Field
from bot.commands.schedules import schedule_cards
from scheduler.base.errors import Refusal
from scheduler.timing import Recurrence

KEYS = ("repeat", "days", "day", "date", "time", "when")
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
_ENDINGS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}
_MONTH_DAYS = {(day := f"{n}{_ENDINGS.get(n, 'th')}"): day for n in range(1, 32)} | {"last day": "Last day"}
_DAY = "|".join(_WEEKDAYS)
_SIMPLE = re.compile(
    rf"Every (?:(?P<repeat>day|weekday)|(?P<days>(?:(?:{_DAY})(?:, | and )?)+)|month on the (?P<day>\d+\w\w|last day))"
    r" at (?P<time>\d\d:\d\d)"
)


def values_of(recurrence: Recurrence) -> dict[str, str]:
    words = schedule_cards.in_own_zone(recurrence)
    values = BLANK | {"repeat": "words", "when": words}
    if simple := _SIMPLE.fullmatch(words):
        repeat = simple["repeat"] or ("week" if simple["days"] else "month")
        days = ",".join(re.findall(_DAY, simple["days"] or BLANK["days"]))
        values |= {"repeat": repeat, "time": simple["time"], "days": days, "day": simple["day"] or BLANK["day"]}
    return values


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

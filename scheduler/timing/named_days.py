"""Read the days and months that commands name: past ones to look at, and coming ones to wait for."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from scheduler.base.moments import now
from scheduler.timing.errors import Ambiguous, NotUnderstood, UnknownDay
from scheduler.timing.request import parse_request

_DAYS_IN = {"day": 1, "week": 7, "month": 30}
_LONGEST_DAY = 40
YEARS = range(1971, 2999)


def today(zone: ZoneInfo) -> date:
    return now().astimezone(zone).date()


def start_of(day: date, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, time(), zone)


def past_day(words: str, zone: ZoneInfo) -> date:
    """Return the latest day that the words fit, today included."""
    said, present = words.lower().removeprefix("on ").removeprefix("last ").strip(" ?."), today(zone)
    if length := re.fullmatch(r"(?:(\d{1,3})|an?)? ?(day|week|month)s?(?: ago)?", said):
        return present - timedelta(int(length[1] or 1) * _DAYS_IN[length[2]])
    said = {"this morning": "today", "night": "yesterday"}.get(said, said)
    if day := _whole_match(said, present):
        return day
    raise UnknownDay(f"I can't tell which day “{words[:80]}” is. Say yesterday, Monday, 4 Jan or 2027-01-04.")


def _whole_match(words: str, present: date) -> date | None:
    """Return the day that parsedatetime finds, if it needs every word for it and none is a guess."""
    # People disagree on whether 3/4 is in March or April.
    if len(words) > _LONGEST_DAY or re.search(r"\d[/.]\d|^\d\d?-\d", words):
        return None
    # Importing it takes longer than most commands do.
    import parsedatetime

    constants = parsedatetime.Constants("en_US", usePyICU=False)
    constants.DOWParseStyle, constants.CurrentDOWParseStyle, constants.YearParseStyle = -1, True, 0
    reader = parsedatetime.Calendar(constants, version=parsedatetime.VERSION_CONTEXT_STYLE)
    # A date without a year that is still to come means last year's.
    for text in (words, f"{words} {present.year - 1}"):
        with suppress(ValueError, OverflowError):
            for found, context, start, end, _ in reader.nlp(text, datetime.combine(present, time(12))) or ():
                day: date = found.date()
                is_day = context.accuracy & context.ACU_DAY and not context.hasTime
                is_meant = day <= present or (context.accuracy & context.ACU_YEAR and str(day.year) in words)
                is_date = text == words or context.accuracy & context.ACU_MONTH
                if (start, end) == (0, len(text)) and is_day and is_meant and is_date and day.year in YEARS:
                    return day
    return None


def month_in(words: str, zone: ZoneInfo) -> date:
    """Return the first day of the month that the words name. A month's name means the nearest month of that name."""
    said, first = words.lower().strip(), today(zone).replace(day=1)
    around = {step: (first + timedelta(15 + 30.4 * step)).replace(day=1) for step in range(-5, 7)}
    known = {"": around[0], "this month": around[0], "last month": around[-1], "next month": around[1]}
    nearby = {"yesterday": -1, "today": 0, "tomorrow": 1, "last week": -7, "this week": 0, "next week": 7}
    known |= {words: (today(zone) + timedelta(step)).replace(day=1) for words, step in nearby.items()}
    known |= {month.strftime(form).lower(): month for month in around.values() for form in ("%B", "%b")}
    with suppress(ValueError):
        if (month := known.get(said) or date.fromisoformat(f"{said}-01")).year in YEARS:
            return month
    raise UnknownDay(f"I can't tell which month “{words[:80]}” is. Say next month, March or 2027-03.")


def coming_day(words: str, zone: ZoneInfo) -> date:
    if (words := words.lower().removeprefix("for ")) in ("today", "tonight"):
        return today(zone)
    return end_in(f"until {words}", zone).astimezone(zone).date()


def end_in(words: str, zone: ZoneInfo) -> datetime:
    """Return the end of a stretch such as “until Monday” or “for 2 weeks”. A day with no time means its start."""
    if re.fullmatch(r"(?i)(?:for\s)?(?:the rest of )?today", words):
        return start_of(today(zone) + timedelta(1), zone)
    if re.fullmatch(r"(?i)(?:until|till) next week|(?:for )?(?:the rest of )?this week", words):
        return start_of(today(zone) + timedelta(7 - today(zone).weekday()), zone)
    if not (said := re.fullmatch(r"(?is)(until|till|for)\s+(.+)", words)):
        raise UnknownDay(f"I can't place “{words[:80]}”. Say until when, as in “until Monday” or “for 2 weeks”.")
    try:
        request = parse_request(f"in {said[2]}" if said[1].lower() == "for" else said[2], now=now(), zone=zone)
    except (NotUnderstood, Ambiguous):
        request = None
    if (
        not request
        or (said[1].lower() == "for" and not request.relative)
        or request.task
        or request.recurrence.repeats
        or not (end := request.recurrence.after(now()))
    ):
        raise UnknownDay(f"I can't tell when “{words[:80]}” is. Give one day, as in “until 15 Jan”.")
    day_start = start_of(end.date(), request.recurrence.zone)
    return day_start if request.lacks_time and day_start > now() else end

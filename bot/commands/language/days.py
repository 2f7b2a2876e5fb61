"""The days and months that verbs are told: past ones to look at, and coming ones to wait for."""

import calendar
import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from bot.commands.context import Unfit
from scheduler.base.moments import now
from scheduler.timing import Ambiguous, NotUnderstood, Request, parse_request

_UNITS = {"day": 1, "week": 7, "month": 30}
YEARS = range(1971, 2999)


def today(zone: ZoneInfo) -> date:
    return now().astimezone(zone).date()


def start_of(day: date, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, time(), zone)


def past_day(words: str, zone: ZoneInfo) -> date:
    """The latest day that fits, today included."""
    said, present = words.lower().removeprefix("on ").removeprefix("last ").strip(" ?."), today(zone)
    if said in ("today", "this morning", "yesterday", "night"):
        return present - timedelta(said in ("yesterday", "night"))
    if ago := re.fullmatch(r"(?:(\d{1,3})|an?)? ?(day|week|month)s?(?: ago)?", said):
        return present - timedelta(int(ago[1] or 1) * _UNITS[ago[2]])
    for weekday, name in enumerate(calendar.day_name):
        if said in (name.lower(), name[:3].lower()):
            return present - timedelta((present.weekday() - weekday) % 7)
    bare = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", said)
    for year in ("", present.year, present.year - 1):
        for form in ("%Y-%m-%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"):
            with suppress(ValueError):
                day = datetime.strptime(f"{bare} {year}".strip(), form).replace(tzinfo=zone).date()
                if day.year in YEARS and (not year or day <= present):
                    return day
    raise Unfit(f"I can't tell which day “{words[:80]}” is. Say yesterday, Monday, 4 Jan or 2027-01-04.")


def month_in(words: str, zone: ZoneInfo) -> date:
    """Its first day. A month's name means the nearest month of that name."""
    said, first = words.lower().strip(), today(zone).replace(day=1)
    around = {step: (first + timedelta(15 + 30.4 * step)).replace(day=1) for step in range(-5, 7)}
    known = {"": around[0], "this month": around[0], "last month": around[-1], "next month": around[1]}
    nearby = {"yesterday": -1, "today": 0, "tomorrow": 1, "last week": -7, "this week": 0, "next week": 7}
    known |= {words: (today(zone) + timedelta(step)).replace(day=1) for words, step in nearby.items()}
    known |= {month.strftime(form).lower(): month for month in around.values() for form in ("%B", "%b")}
    with suppress(ValueError):
        if (month := known.get(said) or date.fromisoformat(f"{said}-01")).year in YEARS:
            return month
    raise Unfit(f"I can't tell which month “{words[:80]}” is. Say next month, March or 2027-03.")


def coming_day(words: str, zone: ZoneInfo) -> date:
    if (words := words.lower().removeprefix("for ")) in ("today", "tonight"):
        return today(zone)
    return end_in(f"until {words}", zone).astimezone(zone).date()


def end_in(words: str, zone: ZoneInfo) -> datetime:
    """From “until Monday” or “for 2 weeks”. A day with no time means its start."""
    if re.fullmatch(r"(?i)(?:for\s)?(?:the rest of )?today", words):
        return start_of(today(zone) + timedelta(1), zone)
    if re.fullmatch(r"(?i)(?:until|till) next week|(?:for )?(?:the rest of )?this week", words):
        return start_of(today(zone) + timedelta(7 - today(zone).weekday()), zone)
    if not (said := re.fullmatch(r"(?is)(until|till|for)\s+(.+)", words)):
        raise Unfit(f"I can't place “{words[:80]}”. Say until when, as in “until Monday” or “for 2 weeks”.")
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
        raise Unfit(f"I can't tell when “{words[:80]}” is. Give one day, as in “until 15 Jan”.")
    day_start = start_of(end.date(), request.recurrence.zone)
    return day_start if has_no_time(request) and day_start > now() else end


def has_no_time(request: Request) -> bool:
    return any(each.startswith("09:00, as no time") for each in request.assumptions)

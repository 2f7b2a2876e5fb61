"""Read what is matched in the text as typed: cron, iCalendar lines, ISO instants and zone names."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from scheduler.timing.cron import NICKNAMES, cron_rules
from scheduler.timing.errors import TimingError
from scheduler.timing.grammar.cursor import Cursor, rule
from scheduler.timing.grammar.parts import Cron, ICalendar, Instant, InZone
from scheduler.timing.grammar.periods import checked_year
from scheduler.timing.grammar.tokens import OPAQUE
from scheduler.timing.grammar.vocabulary import words
from scheduler.timing.rfc5545 import LINE
from scheduler.timing.zones import find_zone, place_keys, zone_keys

_NUMERIC_FIELD = r"[0-9*?][0-9*?,/\-LW#]*+|L[W0-9-]*+"
_NAME = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|sun|mon|tue|wed|thu|fri|sat)"
_NAMED_FIELD = rf"(?:{_NAME}|[0-9*?])(?:{_NAME}|[0-9*?,/\-L#])*(?<!,)"
_CRON = re.compile(
    r"(?:cron(?:tab)?:?\s+)?(?P<quote>[`\"'“]?)(?:(?:CRON_)?TZ=(?P<zone>\S+)\s+)?"
    rf"(?P<fields>(?:(?:{_NUMERIC_FIELD})[^\S\n]+){{3}}{_NAMED_FIELD}[^\S\n]+{_NAMED_FIELD}"
    rf"(?:[^\S\n]+(?:[*?][0-9*/]*|(?<=[*?] ){_NAMED_FIELD}(?=\s*$|[`\"'”]))){{0,2}}|{'|'.join(NICKNAMES)}|@reboot)"
    r"(?(quote)[`\"'”]?)(?![\w*])",
    re.IGNORECASE,
)
_ICALENDAR = re.compile(rf"`{{0,3}}\s*((?:{LINE.pattern})(?:\s+(?:{LINE.pattern}))*)(?:\s*`+)?", re.IGNORECASE)
_ISO = re.compile(r"@at:\s?(\S*[^\s,;:.])|([0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:.+Z-]*[0-9Z])", re.IGNORECASE)
_ZONE_CODE = re.compile(
    r"(?:utc|gmt) ?[+−-] ?[0-9]{1,2}(?:[:.]?[0-9]{2})?|[+][0-9]{2}:?[0-9]{2}|[a-z]+(?:/[a-z][\w+-]*){1,2}",
    re.IGNORECASE,
)
_ZONE_SUFFIX = "time|time zone|timezone|standard time|daylight time|summer time|local time|tz"
_ALSO_WORDS = words("cat eat wet west art cot wat wit z")  # These are zones only in capitals.
_ALSO_NOUNS = words("gst ict art cat cot west mountain")  # "At 10 GST filing"
_CLINICAL_NOUNS = words("session appointment appt exercises scan")  # "At 10 CT scan", "at 6 PT session"
_NOT_PLACES = words("wake christmas easter center reunion midway general factory north south east west")
_REGIONS = ("africa/", "america/", "asia/", "australia/", "europe/", "pacific/", "atlantic/")


@rule
def notation(c: Cursor) -> Cron | ICalendar | Instant | None:
    if not (c.token.in_digits or c.word in (OPAQUE, "*", "@", "cron", "crontab", "cron_tz", "tz")):
        return None
    if match := c.take_raw(_ICALENDAR):
        return ICalendar(match[1])
    if match := c.take_raw(_ISO):
        return Instant(_instant(match[1] or match[2]))
    beside_timing = c.word == "@" and c.at > 0  # "Daily @midnight"
    match = None if beside_timing else c.take_raw(_CRON)
    if not match or (c.words[0] != c.text[match.start() :].split()[0] and not re.search(r"[*?@`]|cron", match[0])):
        return None  # Five plain numbers in the middle of a text are just numbers.
    if match["fields"].lower() == "@reboot":
        raise TimingError("duly does not run jobs at start-up. Give a time, such as “@daily”.")
    return Cron(cron_rules(match["fields"]), find_zone(match["zone"]) if match["zone"] else None)


def _instant(text: str) -> datetime:
    try:
        instant = datetime.fromisoformat(text.upper())
    except ValueError:
        raise TimingError(f"“{text[:40]}” is not a date and time. Write one such as 2027-10-01T09:00.") from None
    checked_year(instant.year)
    return instant if "T" in text.upper() else instant.replace(hour=9)


@rule
def in_zone(c: Cursor, after_timing: bool) -> InZone | None:
    labelled = c.take("timezone|time zone|tz|zone|in timezone|in time zone|all times|all times are|times are")
    c.take(":|=|in" if labelled else "in|in the|by" if after_timing and c.peek(2).word == "time" else "in|in the")
    since = c.at
    if c.peek(1).word[0] in "/+-" or c.peek(1).word == "and" or c.word.startswith("+"):  # "+" is spelled "and".
        code = c.take_raw(_ZONE_CODE)
        if code and (zone_keys(code[0].lower()) or code[0].lower().startswith((*_REGIONS, "utc", "gmt"))):
            c.take(_ZONE_SUFFIX)
            try:
                return InZone(find_zone(code[0]))
            except TimingError as unknown:
                return InZone(unknown)
        c.at = since
    for size in (3, 2, 1):
        c.at = since + size
        if c.at >= len(c.tokens) or any(token.is_punctuation for token in c.tokens[since : c.at]):
            continue
        typed = c.typed(since, c.at)
        name, end = typed.lower(), c.at
        suffixed = bool(c.take(_ZONE_SUFFIX) or labelled)
        if keys := zone_keys(name):
            doubts = (name in _ALSO_WORDS) + (not after_timing)
            if not suffixed and doubts > typed.isupper():
                continue
            if name.startswith("+") and name[1] != "0" and not suffixed:  # "At 7pm +1" may bring a guest.
                return InZone(c.ask(since, f"Is “{name}” a time zone?", {f"UTC{name}": f"UTC{name}"}))
            noun = after_timing and (name in _ALSO_NOUNS or c.word in _CLINICAL_NOUNS)
            return InZone(_chosen(c, keys, since, end), explicit=suffixed or not noun or keys == (c.zone_key,))
        keys = place_keys(name) if (suffixed or after_timing) and name not in _NOT_PLACES else ()
        if len(keys) == 1 or (keys and suffixed):
            return InZone(_chosen(c, keys, since, end), explicit=suffixed)
    return None


def _chosen(c: Cursor, keys: tuple[str, ...], since: int, end: int) -> ZoneInfo | TimingError:
    if len(keys) > 1:
        prompt = f"“{c.typed(since, end)}” can mean several time zones. Pick one, or name a city."
        return c.ask(since, prompt, {key: key for key in keys[:8]})
    return ZoneInfo(keys[0])

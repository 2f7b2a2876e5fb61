"""Turn the parts of a timing into a timetable, by way of the kind of timing that it is."""

import re

from scheduler.timing import rfc5545
from scheduler.timing.days import Unit
from scheduler.timing.errors import NotUnderstood, TimingError
from scheduler.timing.grammar import parts
from scheduler.timing.grammar.vocabulary import HABITS
from scheduler.timing.hours import clock_text
from scheduler.timing.meaning.clauses import Clause, Terms, sort_out
from scheduler.timing.meaning.one_off import moments_of
from scheduler.timing.meaning.repeating import anchored, repeating
from scheduler.timing.meaning.setting import Setting
from scheduler.timing.meaning.times import DEFAULT_TIME
from scheduler.timing.rule import wall_time
from scheduler.timing.timetable import Timetable, open_start

MAX_SINGLES = 100
_COUNT = re.compile(r";COUNT=([0-9]{1,6})\b", re.IGNORECASE)


def compose(setting: Setting) -> Timetable:
    terms = sort_out(setting.items, setting.text_of)
    limited = terms.start or terms.end or terms.lasting or (terms.count or 1) != 1
    limited = limited or any(clause.exceptions for clause in terms.clauses)
    if terms.notation:
        if any(clause.has_days or clause.has_times for clause in terms.clauses) or (
            limited and not isinstance(terms.notation, parts.Cron)
        ):
            raise NotUnderstood("That mixes a notation with other timing. Say it all in one or the other.")
        if isinstance(terms.notation, parts.ICalendar):
            return _icalendar(terms.notation.lines, setting)
        if isinstance(terms.notation, parts.Instant):
            at = terms.notation.at
            setting.needs_zone = at.tzinfo is None
            return Timetable.once(setting.zone, at.replace(tzinfo=at.tzinfo or setting.zone).timestamp())
    if any(setting.c.words[item.first] in HABITS for item in setting.items) and not terms.notation:
        _make_habitual(terms, bool(limited))
    # "Pause on Friday at 5" is an order, and not every day but Friday.
    if terms.notation or _repeats(terms, bool(limited) and not isinstance(setting.items[0].part, parts.Except)):
        return rfc5545.checked(repeating(terms, setting))
    if limited or not any(clause.has_days or clause.has_times for clause in terms.clauses):
        raise NotUnderstood(
            "That has a start, an end or an exception, but no repeat. Say how often, such as “every day”."
        )
    moments = [moment for clause in terms.clauses for moment in moments_of(clause, setting)]
    if len(terms.clauses) > 1 and all(_names_weekdays(each) and not each.dates.within for each in terms.clauses):
        raise _once_or_weekly(setting, moments[0])
    if len(moments) > MAX_SINGLES:
        raise TimingError(f"That is over {MAX_SINGLES} single times. Say it as a repeat, such as “every Monday”.")
    return Timetable.once(setting.zone, *moments)


def _once_or_weekly(setting: Setting, first: float) -> TimingError:
    """Handle "Mon at 9 and Thu at 3", which is how people write both a plan for this week and a routine."""
    item = setting.item_of(parts.Dates)
    day = setting.text_of(item)
    readings = {
        "Every week": f"every {re.sub('(?i)^on ', '', day)}",
        "Only once": f"on {setting.local(first):%Y-%m-%d}",
    }
    return setting.ask(item, "Is that once, or every week?", readings)


def _make_habitual(terms: Terms, limited: bool) -> None:
    """Make a timing repeat, as in "always on the 25th" and "always at 9"."""
    for clause in terms.clauses:
        if clause.dates.patterns:
            clause.dates = clause.dates._replace(recurring=True)
        elif not (clause.has_days or clause.repeats or terms.frequency or limited) and len(terms.clauses) == 1:
            clause.cadence = parts.Cadence(Unit.DAILY)


def _repeats(terms: Terms, limited: bool) -> bool:
    if terms.frequency:
        return True
    if limited:  # "Monday at 9 until June" repeats, though it has no "every".
        for clause in terms.clauses:
            if _names_weekdays(clause) or (clause.dates.patterns and clause.dates.recurring is None):
                clause.dates = clause.dates._replace(recurring=True)
            elif clause.clocks and not clause.has_days and not (terms.start and not terms.end) and not terms.count:
                clause.cadence = parts.Cadence(Unit.DAILY)
    for clause in terms.clauses:
        if clause.day_parts and len(clause.day_parts.names) > 1 and not clause.has_days:  # "Morning and evening"
            clause.cadence = parts.Cadence(Unit.DAILY)
    repeats = [clause.repeats for clause in terms.clauses]
    if any(repeats) and not all(repeats):
        raise NotUnderstood("That mixes a single time with a repeat. Make a schedule for each.")
    return any(repeats)


def _names_weekdays(clause: Clause) -> bool:
    return any(pattern.unit is Unit.WEEKLY for pattern in clause.dates.patterns)


def _icalendar(lines: str, setting: Setting) -> Timetable:
    said = lines.upper()
    if "DTSTART" in said:
        start_line = said[said.index("DTSTART") :].split()[0]
        setting.needs_zone = "TZID=" not in start_line and not start_line.endswith("Z")
        return rfc5545.read(lines, wall_time(setting.today, DEFAULT_TIME, setting.zone))
    return _without_start(lines, setting)


def _without_start(lines: str, setting: Setting) -> Timetable:
    """Give a bare RRULE the defaults of words: it runs at 09:00 unless it says otherwise, and counts from its first
    match.
    """
    now = setting.now.timestamp()
    counted = _COUNT.search(lines)
    timetable = rfc5545.read(_COUNT.sub("", lines), wall_time(setting.today, DEFAULT_TIME, setting.zone))
    rule = timetable.rules[0]
    if rule.step:
        setting.relative = True
        start = setting.later(now, parts.Offset(seconds=rule.step))
        return rfc5545.read(lines, setting.local(start))
    if not rule.tick and "BYHOUR" not in lines.upper():
        setting.assume(f"{clock_text(rule.times()[0])}, as no time was given", "default_time")
    if any(rule.ticks > 1 for rule in timetable.rules):
        timetable = rfc5545.read(_COUNT.sub("", lines), wall_time(setting.today, 0, setting.zone))
    else:
        timetable = anchored(timetable._replace(start=open_start(setting.zone)), None, setting)
    return timetable.limited_to(int(counted[1]), now) if counted else timetable

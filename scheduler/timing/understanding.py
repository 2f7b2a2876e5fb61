"""Split a request into its timing and its task, and refuse a timing that cannot be kept."""

import re
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from scheduler.timing.errors import Ambiguous, NotUnderstood, TimingError, TooMuch
from scheduler.timing.explain import length_text, moment_text
from scheduler.timing.grammar import parts
from scheduler.timing.grammar.cursor import Cursor
from scheduler.timing.grammar.phrases import find_phrases
from scheduler.timing.grammar.tokens import tokenise
from scheduler.timing.meaning.compose import compose
from scheduler.timing.meaning.setting import Setting
from scheduler.timing.placement.choice import choose
from scheduler.timing.placement.context import Passage
from scheduler.timing.placement.doubts import check_no_alternative, check_no_habit
from scheduler.timing.placement.gaps import check_no_gap_is_filled
from scheduler.timing.placement.seams import check_seams
from scheduler.timing.placement.strays import check_nothing_strays
from scheduler.timing.placement.task import DIVIDER, task_without
from scheduler.timing.placement.trimming import separated
from scheduler.timing.recurrence import Recurrence
from scheduler.timing.request import Request
from scheduler.timing.timetable import LAST_YEAR, Timetable

MAX_REHEARSED = 600  # Readings are tried in advance only where the text is this short.
# Rules tried in one text, and in each rehearsal. A table of numbers would otherwise stall the bot.
EFFORT, REHEARSAL_EFFORT = 24_000, 4_000
# A timing that is set off by the divider, or by quotes or emphasis at the very start.
_MARKED_TIMING = re.compile(
    rf"(?P<divided>.{{1,1000}}?){DIVIDER.rstrip()}(?!\S)|[\"“'`*_](?P<wrapped>\w[^\"”'`*_]{{1,200}})[\"”'`*_]",
    re.DOTALL,
)


def understand(text: str, now: datetime, zone: ZoneInfo, min_gap: timedelta) -> Request:
    try:
        return _parse(text, now, zone, min_gap, EFFORT)
    except Ambiguous as unclear:
        if len(text) > MAX_REHEARSED:
            raise
        # Offer only what can be chosen: "biweekly on Monday" cannot be twice a week.
        refusals = {reading: _refusal(reading.text, now, zone, min_gap) for reading in unclear.readings}
        unclear.readings = tuple(reading for reading, refusal in refusals.items() if refusal is None)
        if not unclear.readings:
            raise next(refusal for refusal in refusals.values() if refusal) from None
        raise


def _refusal(text: str, now: datetime, zone: ZoneInfo, min_gap: timedelta, questions: int = 2) -> TimingError | None:
    """Say why the text leads nowhere, whatever the answers to the next few questions."""
    try:
        _parse(text, now, zone, min_gap, REHEARSAL_EFFORT)
    except Ambiguous as unclear:
        refusal = None
        for reading in unclear.readings if questions else ():
            if not (refusal := _refusal(reading.text, now, zone, min_gap, questions - 1)):
                break
        return refusal
    except TimingError as error:
        return None if isinstance(error, TooMuch) else error
    return None


def _parse(text: str, now: datetime, zone: ZoneInfo, min_gap: timedelta, effort: int) -> Request:
    today = now.astimezone(zone).date()
    timing, task = _split(text, today, zone, effort)
    named = _named_zone(timing)
    if named and now.astimezone(named).date() != today:  # "Tomorrow" is the named zone's.
        timing, task = _split(text, now.astimezone(named).date(), named, effort)
    zone = named or zone
    items = [item for passage in timing for item in _joined_items(passage)]
    setting = Setting(timing[0].c, items, now.astimezone(zone), zone)
    timetable = compose(setting)
    _check(timetable, now.timestamp(), min_gap.total_seconds())
    needs_zone = setting.needs_zone and not named
    return Request(task, Recurrence(timetable), tuple(setting.assumptions), setting.relative, needs_zone)


def _split(text: str, today: date, zone: ZoneInfo, effort: int) -> tuple[list[Passage], str]:
    if marked := _MARKED_TIMING.match(text):
        start, end = marked.span("divided" if marked["divided"] else "wrapped")
        c = Cursor(text, tokenise(" " * start + text[start:end]), today, zone.key, effort)
        whole = [Passage(c, phrase) for phrase in find_phrases(c)]
        if len(whole) == 1 and whole[0].first == 0 and all(token.is_punctuation for token in c.tokens[whole[0].last :]):
            if marked["divided"]:
                return whole, text[marked.end() :].strip()
            return _split(f" {text[start:end]} {text[marked.end() :]}", today, zone, effort)
    c = Cursor(text, tokenise(text), today, zone.key, effort)
    passages = [passage for phrase in find_phrases(c) for passage in separated(Passage(c, phrase))]
    timing = choose(passages)
    if not any(passage.has(parts.Problem) for passage in timing):
        check_no_alternative(timing, passages)
        check_nothing_strays(timing, passages)
        check_no_habit(timing)
        check_seams(timing)
        check_no_gap_is_filled(timing, passages)
    return timing, task_without(timing)


def _joined_items(passage: Passage) -> list[parts.Item]:
    first, *rest = passage.items
    return [first._replace(joint="and" if passage.before.word in ("and", "also", "plus", "again") else ""), *rest]


def _named_zone(timing: list[Passage]) -> ZoneInfo | None:
    found = [item.part for passage in timing for item in passage.items]
    zones = {part.zone for part in found if isinstance(part, parts.InZone | parts.Cron) and part.zone}
    if len(zones) > 1:
        raise NotUnderstood("That names two time zones, and a schedule has one. Keep one, or make two schedules.")
    zone = next(iter(zones), None)
    if isinstance(zone, TimingError):
        raise zone
    return zone


def _check(timetable: Timetable, now: float, min_gap: float) -> None:
    if timetable.local(timetable.start).year > LAST_YEAR:
        raise TimingError(f"That is too far ahead. Give a time before the year {LAST_YEAR + 1}.")
    if timetable.after(now) is None:
        if not timetable.rules:
            passed = moment_text(timetable, timetable.singles[-1])
            raise TimingError(f"{passed} has passed. Give a time in the future.")
        if max(rule.until for rule in timetable.rules) <= now:
            raise TimingError("That ended in the past. Give a later end, or none.")
        raise TimingError("That would never run: no day fits all of it. Check the dates and the exceptions.")
    if timetable.gap_floor() < min_gap and (gap := timetable.shortest_gap()) is not None and gap < min_gap:
        raise TimingError(
            f"Those runs would be {length_text(gap)} apart, and they must be at least {length_text(min_gap)} apart. "
            f"Try “every {length_text(min_gap)}”."
        )

"""Assume an hour, a day or a single run only where the task holds nothing that could have said otherwise."""

from scheduler.timing.days import Unit
from scheduler.timing.grammar import parts
from scheduler.timing.grammar.cursor import Cursor
from scheduler.timing.grammar.sentence import COPULAS, DETERMINERS
from scheduler.timing.grammar.tokens import END
from scheduler.timing.grammar.vocabulary import ADVERBS, UNITS, words
from scheduler.timing.placement.context import Passage, Slot
from scheduler.timing.placement.doubts import once_or_always, placement_question
from scheduler.timing.placement.shapes import shapes_missed
from scheduler.timing.placement.strays import unplaced
from scheduler.timing.placement.task import left_over

_ALTERNATING = words("alternate alternating odd even")
_REPEATERS = ADVERBS | {"annual": "year", "nightly": "day"}
_AND_SO_ON = "again and again|and so on|every time|every shift|per day|throughout the week"


def check_no_gap_is_filled(timing: list[Passage], passages: list[Passage]) -> None:
    """`passages` are all that the grammar read; those outside `timing` were judged to be the task's."""
    whole = Passage.of(timing)
    c = whole.c
    for other in passages:
        if other in timing:
            continue
        if _may_give_hour(final := Passage(c, other.items[-1:]), timing):
            raise placement_question(final, timing)
        if _may_give_day(other, whole) or _may_limit(other, whole):
            raise placement_question(other, timing)
    left = left_over(timing)
    judged = {at for other in passages if other.has(parts.Times) for at in range(other.first, other.last)}
    for shape in shapes_missed(whole):
        for at in (at for at in left if at not in judged):
            c.at = at
            if shape(c, whole):
                raise unplaced(c, max(0, at - 1), at + 2)
    if whole.may_be_habit and "once" not in c.words:
        for at in left:
            c.at = at
            if _says_how_often(c, whole):
                raise once_or_always(timing)


def _may_give_hour(other: Passage, timing: list[Passage]) -> bool:
    whole = Passage.of(timing)
    if whole.is_timed:
        return False
    final = other.items[-1].part
    if isinstance(final, parts.DayParts):  # "Call Bob evening time"
        return Slot.TIME not in whole.slots and other.after.word == "time" and not other.is_governed
    bounded = isinstance(final, parts.Bounds) and any(point and point.clock for point in final)
    named = other.before.word in DETERMINERS and whole.c.words[other.first - 2] != "at"  # "The 10am"
    if not (isinstance(final, parts.Times) or bounded) or named or other.before.word in COPULAS:
        return False
    if other.clocks and whole.has(parts.DayParts) and not whole.times_of(other):
        return False
    touches = any(other.last == passage.first or other.first == passage.last for passage in timing)
    return touches or (other.closes and not bounded and not other.is_dependent and not other.looks)


def _may_give_day(other: Passage, whole: Passage) -> bool:
    """Recognise wording such as "at 10 call Bob next week" and "on the 10th file the return Jan Apr Jul Oct"."""
    if not whole.may_be_habit or other.is_dependent or other.looks or other.follows_participle:
        return False
    if other.repeats and other.before.word == "all":
        return True
    found = other.items[0].part
    if not isinstance(found, parts.Dates) or other.is_governed:
        return False
    if not other.closes:
        return whole.slots == Slot.TIME and other.after.word in ("time", "after")
    if found.months and other.is_bare:
        return len(found.months) > 2  # Fewer may be people: "meet Jan and May".
    return bool(found.months or found.within)


def _may_limit(other: Passage, whole: Passage) -> bool:
    """Recognise wording such as "every Monday send the report fortnightly" and "… from the 20th onwards"."""
    if not whole.repeats or other.is_governed or other.is_dependent or other.looks or other.follows_participle:
        return False
    if other.c.words[other.last - 1] in ("only", "onwards", "onward") and other.last - other.first > 1:
        return other.closes
    rarer = other.lead.removeprefix("bi") in ADVERBS.keys() - {"hourly", "daily"}
    rarer = rarer or not _ALTERNATING.isdisjoint(other.c.words[other.first : other.last])
    return rarer and other.after.word == END


def _says_how_often(c: Cursor, whole: Passage) -> bool:
    """Tell whether it has the timing come round again, as "the monthly report" does "on the 1st"."""
    if c.word not in _REPEATERS:
        one_by_one = c.word in UNITS and c.peek(1).word in ("after", "by") and c.peek(2).word == c.word
        return one_by_one or c.sees(_AND_SO_ON)
    unit, _ = UNITS[_REPEATERS[c.word]]
    named = [pattern.unit for part, *_ in whole.items if isinstance(part, parts.Dates) for pattern in part.patterns]
    return unit in (named or [Unit.DAILY])

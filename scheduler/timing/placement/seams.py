"""Where a timing touches its task, ask about outermost words that the task could own and the timing can do without."""

from collections.abc import Iterator
from itertools import takewhile

from scheduler.timing.days import MINUTE
from scheduler.timing.grammar import parts
from scheduler.timing.grammar.phrases import phrase_at
from scheduler.timing.grammar.sentence import COMPARISONS, PRONOUNS, at_boundary, is_plural
from scheduler.timing.grammar.vocabulary import DAY_PARTS, MONTHS, UNITS, WEEKDAYS, words
from scheduler.timing.placement.context import Passage, Slot
from scheduler.timing.placement.doubts import edge_question, placement_question
from scheduler.timing.placement.strays import unplaced
from scheduler.timing.placement.trimming import DUE_TO

_QUOTING = words("read reading study memorize memorise recite verse psalm preach mix dilute ratio scale")
_RELATIVES = words("who which that who's")
_WORKING = words("do does doing works working cover covers covering")  # "Sam covers Tuesdays"
_DATED = Slot.DAY | Slot.REPEAT | Slot.STEP
_AMOUNTS = (parts.Lasting, parts.Count, parts.Offset, parts.Windows, parts.Bounds)
_REACH = 7  # A task is taken to lend a timing fewer tokens than this.


def check_seams(timing: list[Passage]) -> None:
    for passage in timing:
        others = [other for other in timing if other is not passage]
        if not (passage.opens or passage.before.is_punctuation) or passage.is_counted:
            _check_start(passage, others)
        if not passage.closes:
            _check_end(passage, others)


def _check_start(passage: Passage, others: list[Passage]) -> None:
    c, items = passage.c, passage.items
    edge = Passage(c, items[:1])
    rest = [*others, Passage(c, items[1:])] if items[1:] else others
    if rest and _is_reference(edge):
        raise placement_question(edge, rest)
    opening = takewhile(lambda word: word != ",", c.words[edge.first : edge.last])
    if "every" in opening or (edge.has(parts.Times) and not edge.is_bare):
        return
    for tail in _tails(passage):
        doubtful = _grew_from_task if tail.first < edge.last else _may_end_task
        if doubtful(edge, tail):
            raise edge_question(c.typed(passage.first, tail.first), [passage, *others], [tail, *others])


def _tails(passage: Passage) -> Iterator[Passage]:
    """Return the timings that remain when its first few words are left out."""
    c = passage.c
    # Past an hour or an "and", the timing has clearly begun.
    begun = (item.first for item in passage.items[1:] if item.joint == "and" or isinstance(item.part, parts.Times))
    for at in range(passage.first + 1, min(next(begun, passage.last - 1), passage.first + _REACH) + 1):
        if c.words[at - 1] == "and" and not c.tokens[at - 2].in_digits:
            return
        items = [item for item in phrase_at(c, at) if item.last <= passage.last]
        if items and items[-1].last == passage.last and (tail := Passage(c, items)).slots:
            yield tail


def _is_reference(edge: Passage) -> bool:
    """Recognise wording such as "mark pages 10-15" and "read John 3:16"."""
    if not edge.is_bare or edge.before.word in PRONOUNS:
        return False
    said = edge.c.words[edge.first : edge.last]
    if edge.has(parts.Windows):
        return all(word.isdigit() and len(word) < 3 and word[0] != "0" for word in said[::2]) and len(said) == 3
    if len(said) > 1 or ":" not in edge.lead or not edge.clocks or edge.lead.startswith("0"):
        return False
    return bool(edge.clocks[0].seconds % (5 * MINUTE)) or not _QUOTING.isdisjoint(edge.sentence_so_far[-3:])


def _is_held(edge: Passage) -> bool:
    """Tell whether the word before needs it: "billed monthly", "scores below 5", "summarize the weekend"."""
    weekend = edge.c.words[edge.first : edge.first + 2] == ["the", "weekend"]
    worked = edge.is_bare and edge.before.word in _WORKING
    return weekend or worked or edge.is_governed or edge.follows_participle or edge.before.word in COMPARISONS | DUE_TO


def _is_claimed(edge: Passage) -> bool:
    """Tell whether it is held, or ends a clause that picks things out: "staff who work weekends"."""
    return _is_held(edge) or (edge.is_dependent and not _RELATIVES.isdisjoint(edge.sentence_so_far))


def _grew_from_task(edge: Passage, tail: Passage) -> bool:
    """Tell whether the first part may span the seam: "scores below 5, 15 March", "who came first Friday 10am"."""
    if not tail.slots & _DATED or tail.before.word in ("-", "to", "/"):
        return False
    if tail.before.word == ",":
        lone_number = tail.first == edge.first + 2 and edge.c.tokens[edge.first].number is not None
        afresh = tail.lead == "every" or (edge.is_counted and is_plural(edge.lead))
        return lone_number or afresh or _is_claimed(edge) or edge.is_dependent or edge.has(parts.Bounds)
    if edge.has(*_AMOUNTS):
        afresh = not tail.is_bare or (tail.repeats and not edge.has(parts.Offset))
        return afresh and (_is_claimed(edge) or edge.looks or edge.has(parts.Lasting))
    return edge.is_bare and not edge.clocks and _is_claimed(edge)


def _may_end_task(edge: Passage, tail: Passage) -> bool:
    """Tell whether the first part may be the task's: "users who failed 3 times | on Friday"."""
    if edge.has(parts.Times, parts.PastHour):
        return False
    paused = tail.before.word == ","
    clause = [tail.items[0], *takewhile(lambda item: not item.joint, tail.items[1:])]
    if not Passage(tail.c, clause).slots & _DATED:
        return _may_end_task_before_hour(edge, paused)
    if edge.has(*_AMOUNTS):
        return _is_claimed(edge) or edge.is_dependent or edge.looks or (edge.is_bare and edge.has(parts.Lasting))
    if edge.is_adverb:
        return _is_held(edge) or (paused and tail.repeats and not tail.has(parts.Dates))
    if edge.looks and edge.has(parts.Dates) and (paused or not edge.slots):  # "Show revenue on weekdays, hourly"
        return True
    days_twice = Slot.DAY in edge.slots & tail.slots
    if (
        _is_claimed(edge)
        or (edge.is_dependent and days_twice)
        or (paused and edge.is_bare and (tail.repeats or not tail.is_bare))
    ):
        return True
    # A part of the day or a bare month is not said before its date, nor are days narrowed by "every day".
    month = edge.is_bare and not edge.slots and edge.lead not in ("this", "next")
    return month or edge.has(parts.DayParts) or (edge.repeats and (tail.is_daily or (edge.looks and days_twice)))


def _may_end_task_before_hour(edge: Passage, paused: bool) -> bool:
    """Tell the same of the words before a bare hour, which wants its days, so that it takes more to part them."""
    if edge.has(*_AMOUNTS):
        delay = edge.has(parts.Offset) and not paused  # "Check if it is paid in 14 days at 9"
        return _is_claimed(edge) or (not delay and (edge.looks or (edge.is_bare and edge.has(parts.Lasting))))
    noun = edge.c.words[edge.last - 1].removesuffix("s") in DAY_PARTS and edge.last - edge.first < 3
    if noun and edge.has(parts.DayParts) and Slot.DAY not in edge.slots:
        owned = edge.is_counted or _is_claimed(edge) or (not edge.follows_plural and (edge.looks or not edge.repeats))
        return owned and edge.lead not in ("at", "in")
    return _is_claimed(edge) and (paused or (edge.repeats and not edge.is_daily))


def _check_end(passage: Passage, others: list[Passage]) -> None:
    c, items = passage.c, passage.items
    edge = Passage(c, items[-1:])
    if _grew_into_task(edge, passage):
        raise unplaced(c, edge.last - 2, edge.last + 1)
    rest = [*others, Passage(c, items[:-1])] if items[1:] else others
    if rest and _may_open_task(edge, Passage.of(rest)):
        raise placement_question(edge, rest)


def _grew_into_task(edge: Passage, passage: Passage) -> bool:
    """Tell whether the last part may span the seam: "at 10:30, 20 | pushups", "every 2 hours 15 min | standup"."""
    c = edge.c
    said = c.words[edge.first : edge.last]
    c.at = edge.last
    counts_nights = c.peek(-1).number and is_plural(c.word) and c.word[:-1] in DAY_PARTS
    if at_boundary(c) and not (counts_nights or said[-1] in MONTHS):
        return False
    if edge.has(parts.Step):
        units = [word for word in said if word in UNITS]
        return len(units) > 1 and "and" not in said and ("," in said or is_plural(units[0]) > is_plural(units[-1]))
    if len(edge.clocks) == 2 and said[-2] == ",":
        return ":" not in said[-1] and "." not in said[-1]
    if passage.has(parts.Step) and edge.has(parts.Bounds, parts.Dates) and len(said) > 4:
        return said[1].isdigit() and said[2] == "to" and said[3].isdigit()  # "From 9 to 5 March | invoices"
    if edge.lead == "every" and c.peek(-1).ordinal and c.peek(-2).word in WEEKDAYS:  # "Every Friday 1st | floor"
        return True
    return said[-2:] in ([",", "weekend"], [",", "weekday"], ["tomorrow", "week"])


def _may_open_task(edge: Passage, rest: Passage) -> bool:
    """Recognise wording such as "every 2 hours | SAT practice" and "every Friday, | weekend rota check"."""
    c = edge.c
    if edge.lead in MONTHS and edge.last - edge.first == 1:  # "On 10 March, May has her review"
        return True
    if not (edge.is_bare and edge.describes_noun and rest.slots) or edge.items[0].joint == "and" or edge.says_every:
        return False
    if edge.has(parts.Count, parts.Lasting):
        return edge.has(parts.Lasting) or (edge.lead.isdigit() and edge.before.word != ",")
    if edge.has(parts.Times, parts.Windows):
        return rest.has(type(edge.items[0].part)) and edge.last - edge.first == 1
    if not edge.has(parts.Dates, parts.DayParts, parts.Cadence, parts.Step, parts.Frequency):
        return False
    if edge.before.word == "," or c.tokens[edge.last - 1].ordinal:
        return not (edge.has(parts.Dates) and edge.last - edge.first > 2)
    if edge.has(parts.DayParts):  # "Friday night" is one thing, and "tomorrow nights" is not.
        return edge.repeats and not (rest.repeats or rest.could_repeat)
    if not rest.slots & _DATED or not (edge.slots or rest.repeats):  # "At 5pm Monday", "5 January next year"
        return False
    narrows = is_plural(edge.lead) or edge.last - edge.first > 2 or (edge.could_repeat and rest.has(parts.Cadence))
    return not (edge.has(parts.Dates) and narrows and edge.lead not in ("weekday", "weekend"))

"""Part a phrase from the task's own words where the two touch: "every Monday at 7 | Weekly report"."""

from scheduler.timing.grammar import parts
from scheduler.timing.grammar.sentence import VERBS, VERBS_OR_NOUNS
from scheduler.timing.grammar.vocabulary import MONTHS, words
from scheduler.timing.placement.context import Passage, Slot

_ALSO_ADJECTIVES = words("only local ongoing exactly 24/7") | {"all day"}
_LEAD_ON = words("to that about if whether")  # "Remind me … to stretch": the timing ran up to here.
_MOST_PARTS = 3  # A task is taken to end or begin with no more than these.
DUE_TO = words("expiring closing ending shipping departing leaving arriving renewing maturing")
_BREAKS = frozenset({":", "\n", "."})


def separated(passage: Passage) -> list[Passage]:
    """Return the passage, cut wherever one side belongs to the task."""
    c, items = passage.c, passage.items
    for cut in range(1, min(len(items), _MOST_PARTS + 1)):
        head, tail = Passage(c, items[:cut]), Passage(c, items[cut:])
        if _head_is_task(head, tail):
            return [head, *separated(tail)]
    if not passage.closes or passage.has(parts.InZone):
        for cut in range(max(1, len(items) - _MOST_PARTS), len(items)):
            head, tail = Passage(c, items[:cut]), Passage(c, items[cut:])
            if _tail_is_task(head, tail):
                return [head, tail]
    return [passage]


def _head_is_task(head: Passage, tail: Passage) -> bool:
    opening = Passage(tail.c, tail.items[:1])
    if head.typed.lower() in MONTHS and head.before.word in VERBS | VERBS_OR_NOUNS | {"with"}:
        return True  # "Call May tomorrow"
    if not head.opens and _is_whole(tail) and _is_left_over(head, tail):
        return True
    if not (opening.repeats or opening.items[0].joint == ",") or tail.items[0].joint == "and":
        return False
    if head.repeats and not head.is_governed and (not head.is_bare or Slot.TIME in head.slots):
        return False
    joined = next((at for at, item in enumerate(tail.items) if item.joint == "and"), len(tail.items))
    tail = Passage(tail.c, tail.items[:joined])
    if head.opens or (opening.has(parts.DayParts) and opening.is_bare):
        return False
    if head.has(parts.Times) and tail.has(parts.DayParts) and not tail.has(parts.Times):  # "At 11 every night"
        return head.is_governed or head.follows_participle
    if head.is_governed or head.slots & tail.slots & (Slot.TIME | Slot.DAY):
        return bool(tail.slots)
    if not opening.repeats or head.before.is_punctuation:
        return False
    if head.has(parts.Bounds):
        return head.follows_plural or head.follows_participle or head.lead not in ("starting", "beginning", "until")
    if head.has(parts.Windows):
        return Slot.STEP not in tail.slots and not head.has(parts.PastHour)
    if head.has(parts.Dates) and not head.repeats:
        return tail.is_daily or (head.is_bare and not tail.has(parts.Cadence))
    if head.has(parts.Count):
        return "next" not in head.typed.lower()
    return isinstance(head.items[0].part, parts.Lasting | parts.Offset | parts.InZone) or _is_today(head)


def _is_whole(tail: Passage) -> bool:
    """Tell whether it is a timing by itself: "tomorrow at 9", "at 6 every morning", "in 20 minutes"."""
    kinds = [type(item.part) for item in tail.items if not item.joint]
    if len(kinds) != len(tail.items) or not tail.closes:
        return False
    if kinds == [parts.Times, parts.DayParts]:
        return tail.repeats and bool(tail.times_of(tail))
    if kinds in ([parts.Times, parts.Cadence], [parts.Times, parts.Dates]):
        return tail.repeats and not tail.is_bare
    return kinds == [parts.Dates, parts.Times] or (kinds == [parts.Offset] and Slot.TIME in tail.slots)


def _is_left_over(head: Passage, tail: Passage) -> bool:
    """Tell whether the words before a whole timing end the task: "read John 3:16", "list certs expiring in 30 days"."""
    if head.has(parts.Problem, parts.Cadence, parts.Step) or head.before.is_punctuation:
        return False
    if head.before.word in DUE_TO or head.lead in DUE_TO:
        return True
    if tail.could_repeat and (head.has(parts.Offset) or "next" in head.typed.lower().split()[-2:]):
        return False  # "In 2 weeks on Friday at 4" may well be one timing.
    if head.is_governed or (len(head.items) == 1 and head.has(parts.Times, parts.Windows)):
        return True
    return head.looks and not head.repeats and (tail.repeats or head.has(parts.Offset, parts.Lasting))


def _tail_is_task(head: Passage, tail: Passage) -> bool:
    part = tail.items[0].part
    if isinstance(part, parts.InZone):
        ended = tail.closes or tail.precedes_task or tail.after.word in _LEAD_ON
        return not (part.explicit or len(tail.items) > 1 or ended)
    if tail.closes or (tail.after.word in _LEAD_ON and tail.c.words[tail.last + 1] != "-"):
        return False
    timed = bool(head.slots & (Slot.TIME | Slot.STEP))
    complete = timed and bool(head.slots & (Slot.DAY | Slot.REPEAT | Slot.STEP))
    broken = not _BREAKS.isdisjoint(head.c.words[head.last : tail.first])
    if complete and broken and tail.has(parts.Dates, parts.Times, parts.Cadence, parts.Offset, parts.DayParts):
        return Slot.STEP not in head.slots or tail.is_bare
    if Slot.DAY | Slot.TIME in tail.slots and Slot.DAY in head.slots and head.repeats:
        return False  # "Mon-Thu 8am, Fri 7am site briefing"
    if isinstance(part, parts.Lasting):
        return len(tail.items) == 1 and bool(part.length.seconds) and Slot.STEP not in head.slots
    if tail.typed.lower() == "only" and isinstance(head.items[-1].part, parts.Times):
        return True
    if tail.precedes_task and not _is_title(tail):
        return False
    if isinstance(part, parts.Filler):
        return part.word in _ALSO_ADJECTIVES and len(tail.items) == 1
    if tail.items[0].joint == "and" or not (tail.is_bare or (tail.describes_noun and Slot.DAY in head.slots)):
        return False
    previous = Passage(head.c, head.items[-1:])
    if tail.is_daily and previous.has(parts.Windows) and not (tail.items[0].joint or _is_title(tail)):
        return False  # "From 10 to 11 daily" is how a window is said to repeat.
    match part:
        case parts.DayParts():
            return timed and not previous.has(parts.Dates) and (tail.describes_noun or not tail.moves_hour_of(head))
        case parts.Times():
            new_days = previous.has(parts.Dates) and (previous.is_bare or bool(previous.items[0].joint))
            return timed and tail.is_bare and not (new_days or previous.has(parts.DayParts))
        case parts.Dates():
            narrows = (tail.repeats and Slot.DAY not in head.slots) or bool(part.within and part.within.is_range)
            return complete and not narrows and (Slot.DAY in head.slots or head.is_daily or not tail.slots)
        case parts.Cadence() | parts.Step() | parts.Frequency() | parts.Problem() | parts.Windows():
            return complete and not (isinstance(part, parts.Windows) and Slot.STEP in head.slots)
    return False


def _is_title(passage: Passage) -> bool:
    """Tell whether it has a capital in mid-sentence, as in "at 9 Weekly review of the backlog"."""
    return passage.has(parts.Cadence, parts.DayParts) and passage.typed.istitle()


def _is_today(passage: Passage) -> bool:
    return any(isinstance(part, parts.DayParts) and part.today for part, *_ in passage.items)

"""Pick the main phrase, and judge each of the others: more timing, the task's, or a question."""

from enum import Enum, auto

from scheduler.timing.days import HOUR, Unit
from scheduler.timing.errors import NotUnderstood, TimingError, question
from scheduler.timing.grammar import parts
from scheduler.timing.grammar.sentence import DETERMINERS, VERBS, VERBS_OR_NOUNS
from scheduler.timing.grammar.vocabulary import UNITS, words
from scheduler.timing.patterns import is_weekly
from scheduler.timing.placement.context import LIMIT_WORDS, Passage, Slot
from scheduler.timing.placement.doubts import placement_question
from scheduler.timing.placement.task import divided

_LIMITS = (parts.Bounds, parts.Lasting, parts.Count, parts.Except, parts.InZone, parts.Roll, parts.Filler)
_DAWN = 5 * HOUR
_EVENTS = words("events meetings bookings appointments shifts")
_SHOWN_OVER_TIME = _EVENTS | words(
    "forecast forecasts weather calendar agenda schedule plan plans menu outlook data stats "
    "metrics rota roster deadlines tasks idle inactive open stale quiet silent down pending waiting"
)
_HAPPENS = words("opens closes starts begins ends leaves arrives departs lands expires")  # "The shop closes at 6"
_REMINDERS = words("reminder reminders alarm alert nudge ping")
_COUNTED_DOWN = words("left remaining countdown valid open time long wait")
_BEFORE_THINGS = VERBS | VERBS_OR_NOUNS | DETERMINERS | words("top bottom best worst first last")  # "The top 3 reps"


class Verdict(Enum):
    TIMING = auto()
    TASK = auto()
    ASK = auto()


def choose(passages: list[Passage]) -> list[Passage]:
    """Return the passages that make up the timing, the main one first."""
    candidates = [passage for passage in passages if passage.slots or passage.has(parts.Problem, parts.Dates)]
    main = max(candidates, key=_strength, default=None)
    if main is None:
        raise NotUnderstood("I found no timing. Say when, such as “every weekday at 9” or “tomorrow at 3pm”.")
    adjective = main.describes_noun and len(main.items) == 1 and not main.has(parts.Problem)
    if not main.opens and (main.is_governed or adjective) and (main.is_bare or not main.repeats):
        if main.closes and len(candidates) == 1 and main.before.word not in DETERMINERS:  # "Rent due on the 1st at 9"
            text = main.c.text
            prompt = f"“{main.typed[:60]}” reads as part of the task. Run it then, or say when."
            raise question(prompt, text, 0, len(text), {"Run it then": divided([main])})
        raise NotUnderstood(
            f"“{main.typed[:60]}” reads as part of the task. Put the timing first, such as “tomorrow at 9 …”."
        )
    chosen = [main]
    for other in passages:
        if other is not main:
            timing = Passage.of(chosen)
            verdict = _judge(other, timing)
            if verdict is Verdict.ASK:
                raise placement_question(other, chosen)
            if verdict is Verdict.TIMING:
                chosen.append(other)
    return chosen


def _strength(passage: Passage) -> float:
    slots = passage.slots
    if passage.has(parts.Problem) and passage.lead not in LIMIT_WORDS:
        slots |= Slot.DAY | (Slot.REPEAT if passage.lead == "every" else Slot.NONE)
    said = 2 * (Slot.TIME in slots) + 2 * (Slot.DAY in slots) + 4 * (Slot.STEP in slots)
    if Slot.REPEAT in slots:
        said += 3 if passage.is_adverb or Slot.DAY in slots else 4
    adjective = passage.describes_noun and len(passage.items) == 1
    if len(passage.items) == 1 and passage.is_adverb and not (passage.opens or passage.closes):
        said -= 2  # In "check nightly backup logs", a word that can be a verb hides the adjective.
    placed = 4 * (passage.opens and not adjective) + passage.closes
    return said + placed - 2 * passage.is_dependent - 6 * (passage.is_governed or passage.is_denied) - 2 * adjective


def _judge(other: Passage, timing: Passage) -> Verdict:
    first = other.items[0].part
    if other.repeats and other.before.word in ("except", "excluding", "skip", "skipping"):
        raise NotUnderstood(
            f"I can't leave out “{other.typed[:60]}”. Say when to run instead, or list the dates to skip."
        )
    if isinstance(first, parts.InZone) and not first.explicit:
        return Verdict.TASK if other.typed.islower() and other.first != timing.last else Verdict.ASK
    if other.last == timing.first and timing.lacks_hour and other.slots == Slot.TIME and timing.times_of(other):
        return Verdict.ASK  # "Check that it was logged at 6 every morning"
    if other.is_governed or (other.describes_noun and not other.starts_text and not other.has(parts.Except)):
        daily = other.lead in ("daily", "nightly") and timing.slots == Slot.TIME
        close = other.first == timing.last or other.after.word in _REMINDERS  # "A monthly reminder for the 1st"
        may_repeat = other.is_adverb and close and not timing.repeats and timing.could_repeat
        moves = other.first == timing.last and other.moves_hour_of(timing)
        return Verdict.ASK if daily or may_repeat or moves else Verdict.TASK
    if other.is_denied and not other.is_bare and (timing.repeats or Slot.DAY not in timing.slots):
        return Verdict.ASK
    if isinstance(first, _LIMITS) and not other.slots & (Slot.REPEAT | Slot.STEP):
        return _judge_limit(other, timing)
    if isinstance(first, parts.Problem):
        if other.is_adverb and not timing.repeats and timing.could_repeat:  # "Biweekly sync on Monday"
            return Verdict.ASK
        wanted = other.lead in LIMIT_WORDS or other.lead in ("at", "every") or other.stands_apart
        complete = other.lead not in LIMIT_WORDS and _is_complete(timing) and not other.stands_apart
        loose = not wanted and (other.is_dependent or not other.closes or _is_complete(timing))
        return Verdict.TASK if complete or loose else Verdict.TIMING
    if other.slots == Slot.TIME and other.has(parts.Times) and timing.lacks_hour:
        return _judge_hour(other, timing)
    if other.clashes_with(timing):
        return _judge_rival(other, timing)
    return _judge_complement(other, timing)


def _is_complete(timing: Passage) -> bool:
    return Slot.STEP in timing.slots or (Slot.TIME in timing.slots and timing.slots != Slot.TIME)


def _judge_hour(other: Passage, timing: Passage) -> Verdict:
    """Judge an hour that stands apart, as in "every evening remind me to lock up at 8"."""
    times = timing.times_of(other)
    if not times or other.is_dependent or other.follows_participle:
        return Verdict.TASK
    event = "about" in other.sentence_so_far or other.looks
    return Verdict.ASK if event or min(times) < _DAWN or not other.closes else Verdict.TIMING


def _judge_rival(other: Passage, timing: Passage) -> Verdict:
    joined = other.before.word in ("and", "also", "then", "plus", "again", ";") and not other.is_dependent
    if other.repeats and other.closes and other.has(parts.Times) and timing.lacks_hour:
        return Verdict.ASK  # The only stated time is never dropped in favour of an assumed one.
    if other.stands_apart and (timing.is_dependent or timing.is_counted):
        return Verdict.ASK  # "List staff who work weekends, tomorrow"
    if other.is_bare and not (other.stands_apart and other.repeats):
        return Verdict.TASK
    if joined and other.closes:
        return Verdict.TIMING
    if joined and other.slots & (Slot.TIME | Slot.STEP):
        raise TimingError("That is two timings with a task each. Make a schedule for each, one at a time.")
    if other.repeats and other.closes and not other.is_dependent and (other.says_every or other.stands_apart):
        return Verdict.ASK
    return Verdict.TASK


def _judge_complement(other: Passage, timing: Passage) -> Verdict:
    if other.has(parts.Windows, parts.PastHour) and Slot.STEP not in timing.slots | other.slots:
        return Verdict.TASK if Slot.TIME in timing.slots else Verdict.ASK
    if other.stands_apart or other.starts_text:
        if not (other.describes_noun and _is_complete(timing)):
            return Verdict.TIMING
        # "Weekly report on Friday at 4" is a title, but may also say how often.
        return Verdict.ASK if other.repeats and not timing.repeats and timing.could_repeat else Verdict.TASK
    if other.has(parts.DayParts) and timing.has(parts.Times):
        return Verdict.TASK if timing.repeats and (other.looks or other.is_dependent) else Verdict.ASK
    first = other.items[0].part
    if isinstance(first, parts.Dates) and not first.recurring and (timing.repeats or not other.slots):
        return _judge_date(other, first, timing)
    if other.repeats and not timing.repeats and Slot.DAY in timing.slots and not timing.could_repeat:
        return Verdict.TASK if other.is_dependent else Verdict.ASK
    event = "about" in other.sentence_so_far and not timing.repeats and Slot.TIME in other.slots
    event = event or other.before.word in _HAPPENS
    if other.is_dependent or other.follows_participle or event or (other.before.word in _EVENTS and other.looks):
        return Verdict.TASK if "that" in other.sentence_so_far and Slot.TIME in other.slots else Verdict.ASK
    if _is_complete(timing) and not other.closes and not other.opens and other.after.word not in ("and", "to", "in"):
        return Verdict.ASK
    # "Remind me at 8pm to pack for the trip tomorrow" may well mean tonight.
    if Slot.DAY in other.slots and not other.repeats and not timing.repeats and timing.first < other.first:
        return Verdict.ASK
    return Verdict.TIMING


def _judge_date(other: Passage, dates: parts.Dates, timing: Passage) -> Verdict:
    """Judge a single day or a stretch of the calendar that stands away from the timing."""
    units = {part.unit for part, *_ in timing.items if isinstance(part, parts.Cadence)}
    fits = [Unit.WEEKLY if is_weekly(pattern) else pattern.unit for pattern in dates.patterns[:1]]
    if units.intersection(fits) or (Unit.YEARLY in units and dates.months):
        return Verdict.ASK if other.is_dependent or other.is_bare else Verdict.TIMING
    if other.is_dependent or other.follows_participle or not (other.closes or other.last == timing.first):
        return Verdict.TASK
    stretch = (dates.months and not (other.is_bare and len(dates.months) == 1)) or (
        dates.within and dates.within.is_range
    )
    if timing.repeats and stretch:
        return Verdict.TIMING if other.is_reminder else Verdict.ASK
    if Slot.STEP in timing.slots and Slot.DAY not in timing.slots:
        return Verdict.TIMING if other.is_reminder else Verdict.TASK if other.looks else Verdict.ASK
    # In "plan next week" it is the verb's object, and in "send the report next week" it is not.
    adverbial = other.last == timing.first or not (other.follows_plural or other.before.word in _BEFORE_THINGS)
    bounded = dates.within and (other.is_reminder or (adverbial and not other.looks)) and Slot.DAY not in timing.slots
    return Verdict.ASK if bounded else Verdict.TASK


def _judge_limit(other: Passage, timing: Passage) -> Verdict:
    part = other.items[0].part
    if isinstance(part, parts.InZone):
        if not other.closes:
            return Verdict.ASK if other.first == timing.last + 1 and other.after.word != "zone" else Verdict.TASK
        named = other.lead != "in" and len(other.typed) > 2
        return Verdict.TIMING if other.stands_apart or named else Verdict.ASK
    if not (timing.repeats or (timing.has(parts.Dates) and isinstance(part, parts.Except | parts.Roll))):
        return Verdict.TASK
    if other.stands_apart or (other.opens and not other.describes_noun):
        return Verdict.TIMING
    doubtful = other.is_dependent or not (other.closes or other.last == timing.first)
    match part:
        case parts.Filler(word):
            return (
                Verdict.TIMING
                if not doubtful and word.startswith(("until", "forever", "indef", "my time"))
                else Verdict.TASK
            )
        case parts.Bounds():
            return _judge_bounds(other, part, timing, doubtful)
        case parts.Lasting(length, from_now):
            if other.before.word in _SHOWN_OVER_TIME or other.follows_participle or doubtful or other.looks:
                return Verdict.TASK
            steps = [part.seconds for part, *_ in timing.items if isinstance(part, parts.Step)]
            if length.seconds and length.seconds <= min(steps, default=length.seconds):
                return Verdict.TASK
            return Verdict.TIMING if from_now or (other.is_reminder and not length.seconds) else Verdict.ASK
        case parts.Count():
            things = other.before.word in _BEFORE_THINGS and not other.typed.lower().endswith(("times", "x"))
            if doubtful or other.follows_participle or things:
                return Verdict.TASK
            return Verdict.ASK if other.is_bare and other.typed[0].isdigit() else Verdict.TIMING
        case parts.Except() if other.lead in ("no", "not", "but", "without", "save", "expect", "ignore", "pause"):
            return Verdict.TASK if doubtful else Verdict.TIMING if other.lead in ("but", "not") else Verdict.ASK
    return Verdict.ASK if doubtful else Verdict.TIMING


def _judge_bounds(other: Passage, bounds: parts.Bounds, timing: Passage, doubtful: bool) -> Verdict:
    dated = any(point and (point.dates or point.offset) for point in bounds)
    if not dated and Slot.STEP not in timing.slots:
        return Verdict.TASK
    if other.follows_participle or other.before.word in UNITS or other.before.word in _COUNTED_DOWN:
        return Verdict.TASK
    if other.lead in ("until", "through"):
        return Verdict.ASK if doubtful or other.looks or other.before.word in _SHOWN_OVER_TIME else Verdict.TIMING
    if other.lead in ("starting", "beginning", "commencing", "effective"):
        return Verdict.ASK if doubtful or (other.follows_plural and other.looks) else Verdict.TIMING
    if not dated and not other.is_dependent and (other.closes or other.after.word in ("and", "then")):
        return Verdict.ASK  # "Every 2 hours check the oven from 8"
    if doubtful or other.follows_plural or other.looks or not (other.is_reminder or bounds.end):
        onward = other.lead == "from" and other.c.words[other.first + 1] in ("next", "tomorrow", "now")
        return Verdict.ASK if onward else Verdict.TASK
    return Verdict.ASK

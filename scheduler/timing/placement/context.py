"""Tell what a phrase says, and what the words around it say about it."""

from dataclasses import dataclass
from enum import Flag, auto
from functools import cached_property
from itertools import takewhile

from scheduler.timing.days import Unit
from scheduler.timing.errors import TimingError
from scheduler.timing.grammar import parts
from scheduler.timing.grammar.cursor import Cursor
from scheduler.timing.grammar.parts import Item, Part
from scheduler.timing.grammar.sentence import (
    COMPARISONS,
    COPULAS,
    DETERMINERS,
    PRONOUNS,
    VERBS,
    at_boundary,
    is_plural,
    starts_task,
)
from scheduler.timing.grammar.tokens import OPAQUE, Token
from scheduler.timing.grammar.vocabulary import ADVERBS, DAY_PARTS, SENTENCE_ENDS, words
from scheduler.timing.hours import alone, in_day_part

LIMIT_WORDS = words(
    "until through starting beginning commencing ending except excepting excluding skip skipping not but unless apart"
)
_INTRODUCERS = (
    LIMIT_WORDS | {"always"} | words("every at @ on in from between during for after before once twice around only")
)
_GOVERNING = words("for about of since than due scheduled planned per regarding re with vs versus by from last past")
_DEPENDENT = words("that if whether when what which who where why how while because unless what's who's")
_DENIABLE = (parts.Dates, parts.DayParts, parts.Windows)
_CLAUSE_STARTS = words(", ; ( - but and")
_DENIAL_REACH = 4  # Further into a clause it is about things: "list all tickets with no reply".
_DENIALS = words("no not never don't dont doesn't shouldn't needn't won't skip avoid nothing")
_LOOKING_VERBS = words("list show summarize summarise find flag count compare")
_GREETINGS = words("please pls hey hi hello ok okay schedule can could you kindly duly also")


class Slot(Flag):
    """A slot is something that a timing has to say, and says once."""

    NONE = 0
    TIME = auto()
    DAY = auto()
    REPEAT = auto()
    STEP = auto()
    WINDOW = auto()


def slots_of(part: Part) -> Slot:
    match part:
        case parts.Times():
            return Slot.TIME
        case parts.DayParts(_, recurring, today):
            return Slot.TIME | (Slot.REPEAT if recurring else Slot.DAY if today else Slot.NONE)
        case parts.Dates(patterns, days, _, within, recurring):
            named = Slot.DAY if patterns or days or (within and within.is_range) else Slot.NONE
            return named | (Slot.REPEAT if recurring else Slot.NONE)
        case parts.Cadence() | parts.Frequency():
            return Slot.REPEAT
        case parts.Step():
            return Slot.STEP
        case parts.Windows() | parts.PastHour():
            return Slot.WINDOW
        case parts.Offset(seconds=seconds):
            return Slot.DAY | (Slot.TIME if seconds else Slot.NONE)
        case parts.Instant():
            return Slot.DAY | Slot.TIME
        case parts.Cron() | parts.ICalendar():
            return Slot.DAY | Slot.TIME | Slot.REPEAT
    return Slot.NONE


@dataclass
class Passage:
    """A passage is a phrase in its sentence."""

    c: Cursor
    items: list[Item]

    def __post_init__(self) -> None:
        self.first, self.last = self.items[0].first, self.items[-1].last
        self.slots = Slot.NONE
        for item in self.items:
            self.slots |= slots_of(item.part)

    @classmethod
    def of(cls, passages: list["Passage"]) -> "Passage":
        """Join several as one, to ask what they say together."""
        return cls(passages[0].c, [item for passage in passages for item in passage.items])

    def has(self, *kinds: type) -> bool:
        return any(isinstance(item.part, kinds) for item in self.items)

    def times_of(self, other: "Passage") -> list[float]:
        """Return the other's times in this one's first part of the day; none if they cannot lie there."""
        names = [part.names[0] for part, *_ in self.items if isinstance(part, parts.DayParts)]
        try:
            return [in_day_part(clock, name) for name in names[:1] for clock in other.clocks]
        except TimingError:
            return []

    def moves_hour_of(self, other: "Passage") -> bool:
        """Tell whether its part of the day changes what a bare hour means: "at 11 | night"."""
        pairs = zip(other.clocks, self.times_of(other), strict=False)
        return any(not clock.settled and seconds != alone(clock) for clock, seconds in pairs)

    def clashes_with(self, timing: "Passage") -> bool:
        """Tell whether it says something that the timing has said already."""
        mine, theirs = self.slots, timing.slots
        bare_hour = not timing.has(parts.DayParts) and any(not clock.settled for clock in timing.clocks)
        if timing.lacks_hour if self.has(parts.Times) else self.has(parts.DayParts) and bare_hour:
            mine &= ~Slot.TIME
        if (mine | theirs) & Slot.STEP and (mine | theirs) & Slot.TIME:
            return not (self.has(parts.DayParts) and not self.is_bare)
        nightly = self.lead == "nightly" and not self.closes
        if (self.has(parts.Cadence, parts.Frequency) or nightly) and Slot.REPEAT in theirs:
            return True
        if self.has(parts.Offset) and (timing.repeats or theirs != Slot.TIME):
            return True
        return bool(mine & theirs & ~Slot.REPEAT)

    @property
    def is_timed(self) -> bool:
        """Tell whether its time of day is stated, rather than assumed."""
        return self.has(parts.Times, parts.Step, parts.Cron, parts.ICalendar, parts.Instant) or (
            self.has(parts.Offset) and Slot.TIME in self.slots
        )

    @property
    def lacks_hour(self) -> bool:
        """Tell whether its only time is a part of the day."""
        return self.has(parts.DayParts) and not self.has(parts.Times, parts.Step)

    @property
    def clocks(self) -> list[parts.Clock]:
        return [clock for part, *_ in self.items if isinstance(part, parts.Times) for clock in part.clocks]

    @property
    def typed(self) -> str:
        return self.c.typed(self.first, self.last)

    @property
    def lead(self) -> str:
        return self.c.words[self.first]

    @property
    def before(self) -> Token:
        return self.c.tokens[self.first - 1]

    @property
    def after(self) -> Token:
        return self.c.tokens[self.last]

    @property
    def repeats(self) -> bool:
        return bool(self.slots & (Slot.REPEAT | Slot.STEP))

    @property
    def is_daily(self) -> bool:
        return any(
            (isinstance(part, parts.Cadence) and part.unit is Unit.DAILY)
            or (isinstance(part, parts.DayParts) and part.recurring)
            for part, *_ in self.items
        )

    @property
    def could_repeat(self) -> bool:
        """It names days that come round again, as "Monday" does and "tomorrow" does not."""
        return any(isinstance(part, parts.Dates) and part.patterns for part, *_ in self.items)

    @property
    def may_be_habit(self) -> bool:
        """It runs once only because nothing says "every": "on Monday", "at 9"."""
        return not self.repeats and (self.could_repeat or self.slots == Slot.TIME)

    @property
    def is_adverb(self) -> bool:
        """It opens with a word such as "weekly", which is an adjective too."""
        return self.lead.removeprefix("bi") in ADVERBS or self.lead in ("bi", "nightly")

    @property
    def is_bare(self) -> bool:
        """Without "at", "on", "every" or the like, it could be a noun or an adjective."""
        return self.lead not in _INTRODUCERS

    @property
    def starts_text(self) -> bool:
        return all(token.is_punctuation or token.word in _GREETINGS for token in self.c.tokens[: self.first])

    @property
    def opens(self) -> bool:
        """It comes first, or straight after "remind me"."""
        earlier = [word for word in self.c.words[: min(self.first, 12)] if word not in _GREETINGS and word != ","]
        addressed = 1 < len(earlier) < 4 and (earlier[-1] in PRONOUNS | {OPAQUE, "team"}) and earlier[-1] != "it"
        return self.starts_text or addressed

    @property
    def closes(self) -> bool:
        """Tell whether nothing follows in its clause."""
        return self.after.is_punctuation or self.after.word in ("please", "pls", "thanks")

    @property
    def stands_apart(self) -> bool:
        return self.closes and (self.before.is_punctuation or self.before.word == "and") and self.before.word != ":"

    @property
    def precedes_task(self) -> bool:
        self.c.at = self.last
        return starts_task(self.c)

    @property
    def describes_noun(self) -> bool:
        """Tell whether it describes a noun: "10am standup", "weekly report", "at 3 sites", "on the 3rd floor"."""
        final = self.items[-1].part
        unfinished = self.c.tokens[self.last - 1].ordinal or (
            isinstance(final, parts.Times) and self.c.tokens[self.last - 1].number is not None
        )
        self.c.at = self.last
        return bool(self.is_bare or unfinished) and not at_boundary(self.c)

    @property
    def is_governed(self) -> bool:
        """The word before makes it the task's: "the 10am", "due Friday", "is at 9:30"."""
        word = self.before.word
        if self.is_bare:
            possessive = word.endswith("'s")
            named = word in ("black", "cyber", "good", "happy", "to")
            measured = self.is_measured and (is_plural(self.lead) or self.lead in DAY_PARTS)
            return possessive or named or measured or word in _GOVERNING | COPULAS | DETERMINERS - {"her"}
        return word in COPULAS | {"due", "scheduled", "planned"} or (self.lead == "every" and word in ("for", "of"))

    @property
    def is_counted(self) -> bool:
        """Tell whether a number stands right before it, as in "7 nights" and "7+ nights", but also "ward 7 nights"."""
        return self.is_bare and self._count_at is not None

    @property
    def is_measured(self) -> bool:
        """The number before it can only be its count: "more than 7 nights", "staying 2 nights"."""
        if self._count_at is None:
            return False
        lead = self.c.words[self._count_at - 1]
        return lead in COMPARISONS | _GOVERNING or lead.endswith(("ing", "ed"))

    @property
    def _count_at(self) -> int | None:
        at = self.first - 1 - (self.before.word == "and" and self.c.typed(self.first - 1, self.first) == "+")
        return at if self.c.tokens[at].number is not None else None

    @cached_property
    def sentence_so_far(self) -> list[str]:
        end = next((at for at in reversed(range(self.first)) if self.c.words[at] in SENTENCE_ENDS), -1)
        return self.c.words[end + 1 : self.first]

    @property
    def is_dependent(self) -> bool:
        """It may belong to a clause of the task, as in "check whether the shop opens at 9"."""
        return not self.before.is_punctuation and not _DEPENDENT.isdisjoint(self.sentence_so_far)

    @property
    def is_denied(self) -> bool:
        """It names days or hours in a clause that says no, as in "no need to send it on weekends"."""
        if self.is_dependent or not all(isinstance(item.part, _DENIABLE) for item in self.items):
            return False
        clause = list(takewhile(lambda word: word not in _CLAUSE_STARTS, reversed(self.sentence_so_far)))[::-1]
        return not _DENIALS.isdisjoint(clause[:_DENIAL_REACH]) and "forget" not in clause and not self.says_every

    @property
    def says_every(self) -> bool:
        return "every" in self.c.words[self.first : self.last]

    @property
    def follows_participle(self) -> bool:
        return self.before.word.endswith("ed") and self.before.word not in ("bed", "feed", "shed", "speed")

    @property
    def follows_plural(self) -> bool:
        return is_plural(self.before.word)

    @property
    def is_reminder(self) -> bool:
        return not {"remind", "reminder", "nudge", "ping", "nag"}.isdisjoint(self.c.words[:30])

    @property
    def looks(self) -> bool:
        """Tell whether the task is to look something up, which dates then usually narrow."""
        said = self.sentence_so_far
        reports = "report" in said and not VERBS.intersection(said) - _GREETINGS  # "Send the report" looks up nothing.
        return not self.is_reminder and (reports or not _LOOKING_VERBS.isdisjoint(said))

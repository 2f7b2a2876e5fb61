"""Know what an hour, a date or a bound looks like, even when it is written in a way that the grammar cannot read."""

import re
from collections.abc import Callable, Iterator

from scheduler.timing.days import Unit
from scheduler.timing.grammar import parts
from scheduler.timing.grammar.cursor import Cursor
from scheduler.timing.grammar.dates import DOTTED_DATE
from scheduler.timing.grammar.sentence import COMPARISONS, COPULAS, DETERMINERS, VERBS, VERBS_OR_NOUNS, at_boundary
from scheduler.timing.grammar.tokens import END
from scheduler.timing.grammar.vocabulary import CALENDAR_WORDS, DAY_PARTS, UNITS, words
from scheduler.timing.placement.context import Passage, Slot
from scheduler.timing.placement.strays import FOREIGN_WORDS

_CLOCK = re.compile(r"(?:[01]?[0-9]|2[0-4])[:.,;'hu]?[0-5][05](?![0-9]|[.,/-][0-9])")
_PACKED_DATE = re.compile(r"20[0-9]{2}[01][0-9][0-3][0-9]")
_BEFORE_HOURS = frozenset(DAY_PARTS) | words(
    "at @ by about around approx circa near towards early late time meeting standup lunch dinner appointment"
)
_HOUR_WORDS = words("h ore las godz saat pukul jam um kl klo")  # "At", or "hour", in other languages
_BEFORE_NUMBERS = words(
    "version release deploy v to chapter section top invoice order ticket po number no pay transfer room flight"
)
# Things that go by a small number.
_NUMBERED = words(
    "aisle line ward bed table floor level gate door bay dock unit site zone area field plot barn pen tank pump "
    "oven machine server node rack lane route bus van truck class grade year group team shift sprint phase stage "
    "step part page lesson module item issue tier priority sev court studio lab building block store branch station "
    "batch and of"
)
_MEETING = words("call phone ring text email ping meet see visit pick collect wake")
_MONEY = words("pay transfer rent salary fee budget save deposit invoice bill loan emi")
_WEEK_LABELS = words("week wk kw cw")

Shape = Callable[[Cursor, Passage], bool]


def shapes_missed(whole: Passage) -> Iterator[Shape]:
    """Return a test for each thing that the timing leaves open, to try on the word at the cursor."""
    if not whole.is_timed:
        yield _is_like_hour
    elif any(not clock.settled for clock in whole.clocks):
        yield _is_like_half_of_day
    if whole.may_be_habit:
        yield _is_like_week
    if whole.repeats:
        yield _is_like_bound
    if whole.slots == Slot.TIME:
        yield _is_like_date
    if Slot.DAY not in whole.slots and any(
        isinstance(part, parts.Cadence) and part.unit >= Unit.MONTHLY for part, *_ in whole.items
    ):
        yield _is_like_day_of_month


def _is_whole_up_to(c: Cursor, most: int) -> bool:
    return c.word.isdigit() and c.token.number is not None and 0 < c.token.number <= most


def _stands_alone(c: Cursor) -> bool:
    """Tell whether the number here counts nothing: no noun follows it."""
    c.at += 1
    alone = at_boundary(c) and not (c.token.start == c.peek(-1).end and c.peek(1).in_digits)
    c.at -= 1
    return alone


def _follows_opening(c: Cursor, whole: Passage) -> bool:
    """Tell whether just one word, and no verb, parts it from a timing that comes first: "tomorrow ore 15 call Anna"."""
    return whole.starts_text and c.at == whole.last + 1 and c.peek(-1).word not in VERBS | VERBS_OR_NOUNS


def _is_amount(c: Cursor) -> bool:
    """Tell whether plain digits are a sum or a year, as in "pay rent 1200", rather than a clock without its colon."""
    round_clock = len(c.word) == 4 and c.word[2:] in ("00", "15", "30", "45") and c.word != "2030"
    return not round_clock or not _MONEY.isdisjoint(c.words[: c.at])


def _is_like_hour(c: Cursor, whole: Passage) -> bool:
    before = c.peek(-2) if c.peek(-1).word in (".", ":") and not c.peek(-2).in_digits else c.peek(-1)
    if c.token.number and not c.token.in_digits:
        return c.token.number <= 12 and c.peek(1).word in ("fifteen", "thirty", "forty-five")
    if c.word == "half":
        return before.word in ("first", "second", "1st", "2nd") and c.peek(1).word != "of" and _stands_alone(c)
    if not c.token.in_digits or before.word in _BEFORE_NUMBERS:
        return False
    if before.word == "the":
        return c.peek(-2).word == "at" and _is_whole_up_to(c, 24) and (_stands_alone(c) or c.peek(1).word == "of")
    if any(near.word in COPULAS for near in (before, c.peek(-2))) or before.word in DETERMINERS:
        return False
    if clock := _CLOCK.match(c.text, c.token.start):
        rest = c.text[clock.end() :]
        beside = not rest.strip(" .!") or c.tokens[whole.first].start == clock.end() + 1 or _follows_opening(c, whole)
        beside = beside or before.word in _BEFORE_HOURS | _HOUR_WORDS
        if beside and not (clock[0].isdigit() and _is_amount(c)):
            return True
    if not _is_whole_up_to(c, 24):
        return False
    foreign = c.peek(1).start == c.token.end and c.peek(1).word.isalpha() and not c.peek(1).word.isascii()  # "9点"
    led = before.word in _BEFORE_HOURS or _follows_opening(c, whole)
    return foreign or before.word in _HOUR_WORDS or ((led or _is_loose_hour(c, whole)) and _stands_alone(c))


def _is_loose_hour(c: Cursor, whole: Passage) -> bool:
    """Tell whether a small number that ends the task may label nothing: "call Bob 3 tomorrow"."""
    before = c.peek(-1)
    if not _is_whole_up_to(c, 12) or not (c.at + 1 == whole.first or c.peek(1).word == END):
        return False
    if before.is_punctuation or before.in_digits or before.word in _NUMBERED | COMPARISONS:
        return False
    return not whole.repeats or not _MEETING.isdisjoint(c.words[max(0, c.at - 4) : c.at])


def _is_like_half_of_day(c: Cursor, _: Passage) -> bool:
    """Recognise wording such as "at 7 call Mum pm"."""
    if c.peek(-1).in_digits:
        return False
    return (
        c.typed(c.at, c.at + 1) in ("am", "pm") and c.peek(1).word == END and c.peek(-1).word not in DETERMINERS | {"i"}
    )


def _is_like_bound(c: Cursor, _: Passage) -> bool:
    """Recognise wording such as "from 15.02", "until the 20", "next 5 days" and "5 days only"."""
    if c.word in ("next", "coming") and c.peek(-1).word not in DETERMINERS | {"for", "in", "of", "over", "within"}:
        return c.peek(1).number is not None and c.peek(2).word in CALENDAR_WORDS | {"business", "working"}
    if c.word in UNITS and c.peek(-1).word != "a":
        counted = c.peek(-1).number or c.peek(-1).ordinal
        return bool(counted) and "only" in (c.peek(-2).word, c.peek(1).word) and END in (c.peek(1).word, c.peek(2).word)
    article = c.peek(-1).word == "the"
    if c.peek(-1 - article).word not in ("from", "until", "starting"):
        return False
    return bool(DOTTED_DATE.match(c.text, c.token.start) or (article and _is_whole_up_to(c, 31))) and _stands_alone(c)


def _is_like_week(c: Cursor, _: Passage) -> bool:
    """Recognise wording such as "in week 12", "KW 12" and "coming week"."""
    if c.word == "coming":
        return c.peek(1).word in UNITS and c.peek(-1).word not in DETERMINERS
    numbered = c.word in _WEEK_LABELS and c.peek(1).word.isdigit()
    return numbered and (c.at == 0 or c.peek(-1).word == "in") and c.peek(2).word in {*CALENDAR_WORDS, "at", END}


def _is_like_date(c: Cursor, whole: Passage) -> bool:
    before = c.peek(-1).word
    if c.word == "ago":
        return c.at + 1 == whole.first or c.peek(-3).word not in ("from", "of", "than", "to", "with")
    if DOTTED_DATE.match(c.text, c.token.start):
        return before not in _BEFORE_NUMBERS and (_stands_alone(c) or c.at in (0, whole.first - 1))
    if _PACKED_DATE.fullmatch(c.word) or (c.word in FOREIGN_WORDS and len(c.word) > 4):
        return before not in _BEFORE_NUMBERS and (before == "on" or not c.typed(c.at, c.at + 1).istitle())
    if c.word == "day":
        return before in ("next", "following") and _stands_alone(c)
    dated = before == "on" or (before == "the" and c.peek(-2).word == "on")
    suffixed = c.peek(1).word in ("st", "nd", "rd", "th", "-") or c.typed(c.at + 1, c.at + 2).istitle()
    return dated and _is_whole_up_to(c, 31) and (suffixed or _stands_alone(c))


def _is_like_day_of_month(c: Cursor, whole: Passage) -> bool:
    """Recognise wording such as "salary 25 every month" and "pay rent each month the 5"."""
    led = c.peek(-1).word in ("the", "on", "day", "date")
    return _is_whole_up_to(c, 31) and (led or c.at + 1 == whole.first) and _stands_alone(c)

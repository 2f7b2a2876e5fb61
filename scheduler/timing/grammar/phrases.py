"""Find every phrase in a text: every unbroken row of parts, with the words that join them."""

from collections.abc import Callable

from scheduler.timing.errors import TimingError, TooMuch
from scheduler.timing.grammar import clocks, lengths, limits, vague
from scheduler.timing.grammar.cursor import Cursor
from scheduler.timing.grammar.dates import dates
from scheduler.timing.grammar.notations import in_zone, notation
from scheduler.timing.grammar.parts import Filler, Item, Part, Problem, Times
from scheduler.timing.grammar.sentence import is_particle
from scheduler.timing.grammar.tokens import END
from scheduler.timing.grammar.vocabulary import CALENDAR_WORDS, HABITS, words
from scheduler.timing.grammar.weekdays import weekdays

Phrase = list[Item]

# Where two rules match, the one that reads further wins; on a tie, the earlier one here.
_RULES: tuple[Callable[[Cursor], Part | None], ...] = (
    notation,
    vague.how_often,
    lengths.cadence,
    lengths.frequency,
    lengths.offset,
    limits.from_until,
    dates,
    clocks.day_parts,
    clocks.windows,
    clocks.times,
    clocks.past_hour,
    clocks.open_window,
    vague.time_of_day,
    vague.how_soon,
    limits.count,
    limits.lasting,
    limits.bounds,
    limits.exceptions,
    limits.roll,
)
_SELF_EVIDENT: tuple[Callable[[Cursor], Part | None], ...] = (notation, weekdays)
_AND = "and|and also|plus|as well as|also|and then|then|and again|;"
_PAUSE = ",|(|)|[|]|-|:|.|\n|/|·"
_ASIDES = "only|but|but only|and only|just|once|" + "|".join(HABITS)
_SET_FOR = words("reminder alarm schedule me")
_FILLERS = (
    "sharp|on the dot|exactly|precisely|or so|only|forever|indefinitely|until further notice|until further order|"
    "from now on|going forward|"
    "until cancelled|until canceled|until i say stop|until i cancel|with no end date|no end date|ongoing|24/7|"
    "around the clock|round the clock|all day|all day long|all year|all year round|year round|year - round|"
    "without fail|my time|local time|our time|local|my timezone|my time zone|in my timezone|in my time zone|"
    "my local time|including weekends|weekends included|weekends too|even on weekends|including holidays|"
    "even on holidays|thereafter|after that|of the month"
)
# The rules are tried only within a few words of something that speaks of time.
_MAX_LEAD = 4
_ANCHORS = CALENDAR_WORDS | words(
    "every once twice thrice last penultimate end start beginning middle mid eod cob eob eom eoq eoy lunch lunchtime "
    "holiday holidays hols christmas new nye halloween boxing leap valentine's valentines yesterday overmorrow now "
    "biweekly bimonthly biannually biyearly bidaily bihourly semimonthly semiweekly semiannually occasionally "
    "regularly periodically frequently sometimes often time clock work half cron crontab cron_tz tz * @ q "
    "immediately wd bd m mo tu th mwf tth sometime anytime point shortly soon later bit while moment "
    "midmorning midafternoon rest remainder couple few several"
)


def find_phrases(c: Cursor) -> list[Phrase]:
    phrases = []
    while c.word != END:
        start = c.at
        if phrase := phrase_at(c, start):
            phrases.append(phrase)
        c.at = phrase[-1].last if phrase else start + 1
    return phrases


def phrase_at(c: Cursor, start: int) -> Phrase:
    c.at = start
    phrase = [] if _inside_word(c, start) or is_particle(c) else _phrase(c)
    while phrase and _inside_word(c, phrase[-1].last):  # "Second-level" holds no "second".
        phrase.pop()
    return phrase


def _inside_word(c: Cursor, at: int) -> bool:
    """Tell whether a cut before token `at` would split a word such as "p95" or "daily-standup"."""

    def joined(left: int) -> bool:
        return 0 <= left < len(c.tokens) - 2 and c.tokens[left].end == c.tokens[left + 1].start

    def is_link(middle: int) -> bool:
        typed = c.text[c.tokens[middle].start : c.tokens[middle].end]
        return typed in ("-", "/") and joined(middle - 1) and joined(middle) and not c.tokens[middle + 1].is_punctuation

    if not joined(at - 1):
        return False
    return is_link(at) or is_link(at - 1) or (c.words[at][0].isalnum() and c.words[at - 1][-1].isalnum())


def _phrase(c: Cursor) -> Phrase:
    phrase: Phrase = []
    joint = ""
    while True:
        first = c.at
        part = _part(c, phrase)
        if part is None and _aside(c):
            part = _part(c, phrase)
            if not phrase and c.words[first] in ("just", "but"):
                return []
        if part is None:
            return phrase
        phrase.append(Item(part, first, c.at, joint))
        joint = _joint(c)


def _aside(c: Cursor) -> str:
    """Read words that may lead up to a part: "only on Mondays", "a reminder for 5pm", "early next week"."""
    if c.peek(1).word in ("next", "this") and c.peek(2).word in ("week", "month") and c.sees("early|late|later"):
        return c.take(c.word)
    return c.take(_ASIDES) or c.take("for|by" if c.peek(-1).word in _SET_FOR else "" if c.at else "by")


def _joint(c: Cursor) -> str:
    joint = ""
    while not (c.word == ":" and c.peek(1).word.isdigit() and c.token.end == c.peek(1).start):
        if c.take(_AND):
            joint = "and"
        elif c.take(_PAUSE):
            joint = joint or ","
        else:
            break
    return joint


def _part(c: Cursor, phrase: Phrase) -> Part | None:
    if c.effort < 0:
        raise TooMuch
    start = c.at
    rules = list(_RULES if phrase or _near_anchor(c) else _SELF_EVIDENT)
    rules.append(lambda c: in_zone(c, after_timing=bool(phrase)))
    if phrase:
        rules.append(lambda c: Filler(word) if (word := c.take(_FILLERS)) else None)
        if not any(isinstance(item.part, Times) for item in phrase[-1:]) and c.peek(-1).word not in ("\n", "."):
            rules.append(clocks.bare_hour)
    best: Part | None = None
    reach = start
    for read in rules:
        c.at = start
        try:
            part = read(c)
        except TimingError as error:
            part = Problem(error)
        if part is not None and c.at > reach:
            best, reach = part, c.at
    c.at = reach
    return best


def _near_anchor(c: Cursor) -> bool:
    return any(
        token.word in _ANCHORS or token.in_digits or token.number is not None or token.ordinal is not None
        for token in c.tokens[c.at : c.at + _MAX_LEAD + 1]
    )

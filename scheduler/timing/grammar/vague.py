"""Ask questions about words that fix no time: "a few times a day", "every 2-3 days", "lunchtime"."""

from collections.abc import Iterable

from scheduler.timing.errors import Ambiguous
from scheduler.timing.grammar.clocks import AT
from scheduler.timing.grammar.cursor import Cursor, rule
from scheduler.timing.grammar.sentence import VERBS
from scheduler.timing.grammar.vocabulary import ADVERBS, CALENDAR_WORDS, UNITS

_TIMES = {
    "end of day|end of the day|the end of the day|the end of day|end of business|close of business|close of play|"
    "eod|cob|eob|after work": ("17:00", "18:00"),
    "lunch|lunchtime|lunch time": ("12:00", "13:00"),
    "after lunch": ("13:00", "14:00"),
    "first thing|start of day|the start of the day|start of business": ("08:00", "09:00"),
    "before work": ("07:00", "08:00"),
    "early morning|early in the morning": ("06:00", "07:00"),
    "mid morning|mid - morning|midmorning|late morning": ("10:00", "11:00"),
    "early afternoon": ("13:00", "14:00"),
    "mid afternoon|mid - afternoon|midafternoon|late afternoon": ("15:00", "16:00", "17:00"),
    "early evening": ("17:00", "18:00"),
    "late evening|late at night": ("22:00", "23:00"),
    "sometime|some time|anytime|any time|at some point": ("09:00", "14:00", "18:00"),
}
_NOW_AND_THEN = (
    "every so often|every now and then|every now and again|every once in a while|once in a while|now and then|"
    "from time to time|occasionally|regularly|periodically|frequently|sometimes|often"
)
_SOON = "in a bit|in a while|in a little while|in a moment|shortly|soon|later|later on|later today"
_FEW = "a few|few|several|multiple|many|a number of"
_COUPLE = "a couple of|a couple|couple of|couple"


@rule
def time_of_day(c: Cursor) -> None:
    since = c.at
    if c.sees("some|any") and c.peek(-1).word in VERBS:  # "Take some time"
        return
    led = c.take(AT) if c.peek(1).word != "some" else ""
    for names, options in _TIMES.items():
        if (name := c.take(names)) and (led or name != "lunch"):
            raise _pick(c, since, f"What time is “{name}” for you?", (f"at {time}" for time in options))


@rule
def how_often(c: Cursor) -> None:
    since = c.at
    prompt = "How often is that? Pick one, or name an interval."
    if c.take(_NOW_AND_THEN):
        raise _pick(c, since, prompt, ("every hour", "every day", "every week"))
    every = c.take("every|once every")
    amounts = (2, 3) if c.take(_COUPLE) else (1, 2) if c.take("once or twice") else _amounts(c)
    if every and (lengths := _lengths(c, amounts)):
        raise _pick(c, since, prompt, (f"every {length}" for length in lengths))
    if amounts and (c.peek(-1).word == "twice" or c.take("times|x")):
        per = c.word if c.take("a|an|per|every|/") else ADVERBS.get(c.word, "")
        if per in UNITS:
            c.at += 1
            counts = ({1: "once", 2: "twice"}.get(amount, f"{amount} times") for amount in amounts)
            raise _pick(c, since, prompt, (f"{count} per {per}" for count in counts))


@rule
def how_soon(c: Cursor) -> None:
    since = c.at
    prompt = "How soon is that? Pick one, or name a time."
    if c.take("in") and (lengths := _lengths(c, _amounts(c))):
        raise _pick(c, since, prompt, (f"in {length}" for length in lengths))
    c.at = since
    leads = not since or c.peek(-1).word in ("me", "us")  # Elsewhere it is the task's: "say see you soon".
    if leads and c.take(_SOON) and not (c.sees(f"{AT}|this|next|in") or c.word in CALENDAR_WORDS or c.token.in_digits):
        raise _pick(c, since, prompt, ("in 30 minutes", "in 2 hours", "in 4 hours"))


def _amounts(c: Cursor) -> tuple[int, ...]:
    """Return what "a few" or "2-3" may come to."""
    if c.take(_FEW):
        return (5, 10, 15) if c.word in ("minutes", "mins") else (2, 3, 4) if c.word == "times" else (2, 3, 5)
    since = c.at
    low = c.whole_number()
    high = c.whole_number() if low and c.take("-|to|or") else None
    if low and high and low < high:
        return low, high
    c.at = since
    return ()


def _lengths(c: Cursor, amounts: tuple[int, ...]) -> list[str]:
    if not amounts:
        c.take("a|an")
    unit = c.word
    if unit not in UNITS:
        return []
    c.at += 1
    c.take("or so")
    if amounts:
        return [f"{amount} {unit}" for amount in amounts]
    return [f"1 {unit}", f"2 {unit}s"] if c.take("or two|or 2") else []


def _pick(c: Cursor, since: int, prompt: str, options: Iterable[str]) -> Ambiguous:
    return c.ask(since, prompt, {option.capitalize(): option for option in options})

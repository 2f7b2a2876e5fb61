"""Choose the stretches of a long brief that the grammar reads: both ends, and each sentence that may be timing."""

import re

from scheduler.timing.errors import TooMuch
from scheduler.timing.grammar.vocabulary import CALENDAR_WORDS, HABITS, PLURAL_WEEKDAYS, SENTENCE_ENDS, WEEKDAYS, words

HEAD, TAIL = 170, 80
MAX_TOKENS = 600

_REACH = 16  # How far a sentence is followed, each way.
_LEADS = HABITS | words(
    "every each only except excluding skip skipping not don't never unless until till through starting beginning stop"
)
_LED = CALENDAR_WORDS | words("holiday times runs christmas")
_DATE = re.compile(r"[0-9]+(?:[/:-]|st|nd|rd|th)")
_SUFFICIENT = frozenset(PLURAL_WEEKDAYS) | words("weekdays weekends workdays holidays timezone utc noon midnight")


def worth_reading(said: list[str]) -> list[tuple[int, int]]:
    """Return ranges of `said`, in order and apart."""
    size = len(said)
    if size <= HEAD + TAIL:
        return [(0, size)]
    stretches = [(0, HEAD)]
    middle = (_sentence(said, at) for at in range(HEAD - _REACH, size - TAIL + _REACH) if _is_cue(said, at))
    for first, last in sorted([*middle, (size - TAIL, size)]):
        if first <= stretches[-1][1]:
            stretches[-1] = stretches[-1][0], max(last, stretches[-1][1])
        else:
            stretches.append((first, last))
    if sum(last - first for first, last in stretches) > MAX_TOKENS:
        raise TooMuch
    return stretches


def _is_cue(said: list[str], at: int) -> bool:
    word = said[at]
    if word in _LEADS:
        return any(near in _LED or _DATE.match(near) for near in said[at + 1 : at + 6])
    if word in WEEKDAYS:
        return said[at + 1] in ("-", "–", "to", "through", "only")
    if word == "all":
        return said[at + 1] == "times"
    if word == "at":
        return ":" in said[at + 1] or said[at + 2] in ("am", "pm")
    return word in _SUFFICIENT or (word == "time" and said[at + 1] in SENTENCE_ENDS | {")"})


def _sentence(said: list[str], at: int) -> tuple[int, int]:
    """Return the sentence with the marks on both sides, which show that it stands apart."""
    first = next((n for n in range(at, at - _REACH, -1) if said[n] in SENTENCE_ENDS), at - _REACH)
    last = next((n for n in range(at, at + _REACH) if said[n] in SENTENCE_ENDS), at + _REACH)
    return first, last + 1

"""These are the ways in which a request fails to become a recurrence."""

from collections.abc import Mapping
from typing import NamedTuple

from scheduler.base.errors import Refusal, Unfit

MAX_LABEL = 60


class TimingError(Refusal):
    """The timing is impossible, past, too frequent or too long."""


class NotUnderstood(TimingError):
    """The grammar found no timing, or could not place a word. Other words for the same thing may work."""


class UnknownDay(TimingError, Unfit):
    """The words are not the day or the month that a command expected."""


class TooMuch(TimingError):
    """The text has too many numbers and dates to search."""

    def __init__(self) -> None:
        super().__init__("That has too many numbers and dates to search. Give the timing, then “::”, then the task.")


class Reading(NamedTuple):
    """A reading is one thing that the person may have meant, with the whole request rewritten to say it."""

    label: str
    text: str


class Ambiguous(TimingError):
    """The words have several meanings, and only the person knows which."""

    def __init__(self, question: str, readings: tuple[Reading, ...] = ()) -> None:
        super().__init__(question)
        self.readings = readings


def question(prompt: str, text: str, start: int, end: int, replacements: Mapping[str, str]) -> Ambiguous:
    """Ask about `text[start:end]`. Each label's reading has other words in that place."""
    readings = (
        Reading(label if len(label) <= MAX_LABEL else f"{label[: MAX_LABEL - 1]}…", text[:start] + words + text[end:])
        for label, words in replacements.items()
    )
    return Ambiguous(prompt, tuple(readings))

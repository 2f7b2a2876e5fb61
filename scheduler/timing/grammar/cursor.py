"""A cursor is a place in the tokens, with the few moves that every rule is made of."""

import re
from collections.abc import Callable, Mapping
from datetime import date
from functools import cache, wraps
from typing import Concatenate, ParamSpec, TypeVar

from scheduler.timing.errors import Ambiguous, TimingError, question
from scheduler.timing.grammar.tokens import END, Token

T = TypeVar("T")
P = ParamSpec("P")

AND = ", and|and also|and|,|/"
THROUGH = "to|through|through to|until|up to|-"


class Cursor:
    def __init__(self, text: str, tokens: list[Token], today: date, zone_key: str, effort: int) -> None:
        self.text = text
        self.tokens = tokens
        self.words = [token.word for token in tokens]
        self.today = today
        self.zone_key = zone_key
        self.at = 0
        self.effort = effort  # How many more rules may be tried.

    @property
    def word(self) -> str:
        return self.words[self.at]

    @property
    def token(self) -> Token:
        return self.tokens[self.at]

    def peek(self, ahead: int) -> Token:
        """Return a token near by. Beyond either end of the text it is END."""
        at = self.at + ahead
        return self.tokens[at if 0 <= at < len(self.tokens) else -1]

    def typed(self, first: int, last: int) -> str:
        """Return tokens `first` up to `last`, as the person wrote them."""
        return self.text[self.tokens[first].start : self.tokens[last - 1].end]

    def take(self, choices: str) -> str:
        """Move past the longest of "these|several words", and return it; "" if none is here."""
        for choice in _by_first_word(choices).get(self.words[self.at], ()):
            if self.words[self.at : self.at + len(choice)] == choice:
                self.at += len(choice)
                return " ".join(choice)
        return ""

    def sees(self, choices: str) -> bool:
        at = self.at
        found, self.at = self.take(choices), at
        return bool(found)

    def take_from(self, meanings: Mapping[str, T]) -> T | None:
        meaning = meanings.get(self.word)
        self.at += meaning is not None
        return meaning

    def take_raw(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Match the text itself, for notations that tokens would cut up. It must end where a token does."""
        match = pattern.match(self.text, self.token.start)
        if not match:
            return None
        last = next((at for at in range(self.at, len(self.tokens)) if self.tokens[at].end >= match.end()), self.at)
        if self.tokens[last].end != match.end():
            return None
        self.at = last + 1
        return match

    def whole_number(self) -> int | None:
        number = self.token.number
        if number is None or "." in self.word:
            return None
        self.at += 1
        return int(number)

    def list_of(self, read: Callable[["Cursor"], T | None], joiners: str = AND) -> list[T]:
        """Read as many as there are, leaving a joiner that leads to something else."""
        found: list[T] = []
        end = self.at
        while (item := read(self)) is not None:
            found.append(item)
            end = self.at
            if not self.take(joiners):
                break
        self.at = end
        return found

    def up_to(self, end: int, read: Callable[["Cursor"], T | None]) -> T | None:
        """Return what `read` makes of exactly the tokens from here to `end`, as if the text stopped there."""
        since, token = self.at, self.tokens[end]
        self.tokens[end], self.words[end] = token._replace(word=END), END
        try:
            found = tentatively(self, read)
        finally:
            self.tokens[end], self.words[end] = token, token.word
        if found is None or self.at != end:
            self.at = since
            return None
        return found

    def ask(self, since: int, prompt: str, replacements: Mapping[str, str]) -> Ambiguous:
        """Make a question about the tokens from `since` to here, with words to put in their place for each label."""
        return question(prompt, self.text, self.tokens[since].start, self.peek(-1).end, replacements)


def rule(read: Callable[Concatenate[Cursor, P], T | None]) -> Callable[Concatenate[Cursor, P], T | None]:
    """Put the cursor back where it was if the rule returns None."""

    @wraps(read)
    def attempt(cursor: Cursor, /, *args: P.args, **kwargs: P.kwargs) -> T | None:
        at = cursor.at
        cursor.effort -= 1
        found = read(cursor, *args, **kwargs)
        if found is None:
            cursor.at = at
        return found

    return attempt


def tentatively(
    cursor: Cursor, read: Callable[Concatenate[Cursor, P], T], *args: P.args, **kwargs: P.kwargs
) -> T | None:
    """Read where nothing has announced a timing, so that "order 4471" is no time at all, rather than a bad one."""
    at = cursor.at
    try:
        return read(cursor, *args, **kwargs)
    except TimingError:
        cursor.at = at
        return None


@cache
def _by_first_word(choices: str) -> dict[str, list[list[str]]]:
    index: dict[str, list[list[str]]] = {}
    for choice in sorted((choice.split(" ") for choice in choices.split("|")), key=len, reverse=True):
        index.setdefault(choice[0], []).append(choice)
    return index

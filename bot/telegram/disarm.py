"""Keep text inert. Telegram makes any `@name` ping and any `/command` tappable, unless it is code or a link."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from bot.markup import Block, Span, plain_text

ANSWER_MARK = "\N{INVISIBLE SEPARATOR}"
"""This ends the bot's answers, so that a reply to one is known for what it is. No other text may hold it."""

_LIVE = re.compile(r"(?<!\w)@[A-Za-z0-9_]+|(?<![\w/<>])/[A-Za-z0-9_]++(?![\w/<>])(?:@[A-Za-z0-9_]+)?")
# Telegram deletes these, which could join an @ to a name.
_DELETED = re.compile(f"[\r\u030a\u0333\u033f\u202a-\u202e{ANSWER_MARK}]")
_SEPARATOR = re.compile("[\u2028\u2029]")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Telegram refuses a whole message over a link to a host without a dot, and has no mailto links.
_LINKABLE = re.compile(r"https?://[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:[/?#]\S*)?", re.IGNORECASE)
_PERSON = re.compile(r"telegram:(?:\d+|@\w+)")


def disarm(block: Block) -> Block:
    """Leave only links that Telegram takes and mentions of its own people, and make code of any other live word."""
    block = replace(block, spans=tuple(_supported(block.spans)))
    if block.kind == "code":
        return block
    # Matched on the whole text, since a word can straddle spans.
    live = {position for word in _LIVE.finditer(block.text) for position in range(*word.span())}
    return replace(block, spans=tuple(_coded(block.spans, live))) if live else block


def _supported(spans: Iterable[Span]) -> Iterator[Span]:
    for span in spans:
        if span.link and not _LINKABLE.fullmatch(span.link):
            span = Span(plain_text([Block((span,))]), span.styles)
        mention = span.mention if span.mention and _PERSON.fullmatch(span.mention) else None
        if text := sendable(span.text):
            yield Span(text, span.styles, span.link and sendable(span.link), mention)


def sendable(text: str) -> str:
    return _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", _SEPARATOR.sub("\n", _DELETED.sub("", text)))


def _coded(spans: Iterable[Span], live: set[int]) -> Iterator[Span]:
    start = 0
    for span in spans:
        if span.link or span.mention or "code" in span.styles:
            yield span
        else:
            for is_live, characters in groupby(enumerate(span.text, start), lambda pair: pair[0] in live):
                text = "".join(character for _, character in characters)
                yield Span(text, frozenset({"code"}) if is_live else span.styles)
        start += len(span.text)

"""These are the parts of a formatted text. Text in them is never markup: a renderer shows it as it is."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from scheduler.network.addresses import LINKABLE, is_link

Style = Literal["bold", "italic", "strike", "code"]

_URL = re.compile(r"""https?://(?:[^\s<>()|"`]|\([^\s<>()]*\))+(?<![.,;:!?'’”\]])""")
_ADDRESS = re.compile(f"({LINKABLE.pattern})")
_QUOTED = re.compile(f"`{_ADDRESS.pattern}`")


@dataclass(frozen=True)
class Span:
    text: str
    styles: frozenset[Style] = frozenset()
    link: str | None = None
    """It is always http, https or mailto."""
    mention: str | None = None
    """This is an address to ping or link. Only `typed` sets it, so only a person's own words can ping."""


@dataclass(frozen=True)
class Block:
    """This is a paragraph, a quote or preformatted text. Blocks stand a blank line apart."""

    spans: tuple[Span, ...]
    kind: Literal["text", "quote", "code"] = "text"

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


NEWLINE = Span("\n")


def join(pieces: Iterable[Iterable[Span]], separator: Span) -> tuple[Span, ...]:
    return tuple(span for piece in pieces for span in (separator, *piece))[1:]


def linked(text: str, styles: frozenset[Style] = frozenset()) -> Iterator[Span]:
    """Return the spans for plain text, in which each web address is a link."""
    position = 0
    for url in _URL.finditer(text):
        if url.start() > position:
            yield Span(text[position : url.start()], styles)
        yield Span(url[0], styles, link=url[0] if is_link(url[0]) else None)
        position = url.end()
    if position < len(text):
        yield Span(text[position:], styles)


def paragraph(text: str, *styles: Style) -> Block:
    """Make a paragraph of plain text. An address in backticks is code, and any other is a link."""
    spans: list[Span] = []
    for index, piece in enumerate(_QUOTED.split(text)):
        spans += [Span(piece, frozenset({"code"}))] if index % 2 else linked(piece, frozenset(styles))
    return Block(tuple(spans))


def unlinked(text: str, *styles: Style) -> Iterator[Span]:
    """Return the spans for a model's unchecked words. Each address is code, since Telegram links one in plain text."""
    for index, piece in enumerate(_ADDRESS.split(text)):
        if piece:
            yield Span(piece, frozenset({"code"} if index % 2 else styles))


def code(text: str) -> Block:
    return Block((Span(text),), "code")


def typed(text: str, mentions: Mapping[str, str]) -> Block:
    """Make a block of a person's own words, with the mentions that they typed (label to address)."""
    if not mentions:
        return Block(tuple(linked(text)))
    labels = "|".join(re.escape(label) for label in sorted(mentions, key=len, reverse=True))
    spans: list[Span] = []
    for index, piece in enumerate(re.split(rf"(?<![\w/])({labels})(?!\w)", text)):
        spans += [Span(piece, mention=mentions[piece])] if index % 2 else linked(piece)
    return Block(tuple(spans))


def plain_text(blocks: Iterable[Block]) -> str:
    """Return the text without formatting. A link's address follows its label."""
    return "\n\n".join("".join(_plain_pieces(block)) for block in blocks)


def _plain_pieces(block: Block) -> Iterator[str]:
    for link, spans in groupby(block.spans, lambda span: span.link):
        text = "".join(span.text for span in spans)
        yield text if link is None or link.removeprefix("mailto:") == text else f"{text} ({link})"

"""Split blocks into messages: between blocks where possible, else between lines, words, and at last graphemes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeVar

import regex

from bot.markup.blocks import Block, Span

T = TypeVar("T")
Cost = tuple[int, int, int]
"""A cost is a length, marks and blocks."""

_GAP = len("\n\n")
_NOTHING: Cost = (0, 0, 0)
# On its own, \X takes quadratic time over a row of flags.
_GRAPHEME = regex.compile(r"\p{Regional_Indicator}{2}(?=\p{Regional_Indicator})|\X")
_BOUNDARIES = [regex.compile(r"\S+\s*|\s+"), _GRAPHEME, regex.compile(r"(?s).")]
_STRETCHES_A_BLOCK = 8


@dataclass(frozen=True)
class Budget:
    """This says what one message may hold."""

    length: int
    """It is counted in UTF-16 units, with a blank line between blocks."""
    marks: int
    """Each style, link and mention of a span counts one, and so does each quote or code block."""
    blocks: int
    block_length: int


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def paginate(blocks: Iterable[Block], budget: Budget) -> list[list[Block]]:
    """Return the blocks of each message. None of them is blank, as no platform takes that."""
    page_room = (budget.length + _GAP, budget.marks, budget.blocks)
    room = (min(budget.length, budget.block_length), budget.marks - 1, 1)
    pages: list[list[Block]] = []
    used = _NOTHING
    for block in blocks:
        # A block that must be cut anyway starts on the current page, so that no heading is left alone.
        taken = (max(0, used[0] + room[0] - budget.length), used[1], 0)
        for piece in _pieces(block, room, taken):
            if not piece.text.strip():
                continue
            cost = _block_cost(piece)
            used = _sum(used, cost)
            if not pages or not _fits(used, page_room):
                pages.append([])
                used = cost
            pages[-1].append(piece)
    return pages


def _pieces(block: Block, room: Cost, taken: Cost) -> Iterator[Block]:
    if _fits(_cost(block.spans), room):
        yield block
        return
    stretches = (stretch for line in _lines(block.spans) for stretch in _stretches(line, room))
    for group in _pack(stretches, _cost, room, taken):
        *spans, last = chain.from_iterable(group)
        spans.append(replace(last, text=last.text.removesuffix("\n")))
        yield replace(block, spans=tuple(_merged(spans)))


def _lines(spans: Iterable[Span]) -> Iterator[list[Span]]:
    line: list[Span] = []
    for span in spans:
        for text in span.text.splitlines(keepends=True):
            line.append(replace(span, text=text))
            if text.endswith("\n"):
                yield line
                line = []
    if line:
        yield line


def _stretches(line: list[Span], room: Cost) -> Iterator[list[Span]]:
    if _fits(_cost(line), room):
        yield line
        return
    # Small stretches fill a page well, and single words would each be charged for the span's marks.
    size = (room[0] // _STRETCHES_A_BLOCK, 0, 0)
    for span in line:
        stays_whole = (span.link or span.mention) and utf16_length(span.text) <= room[0]
        atoms = [span.text] if stays_whole else _atoms(span.text, room[0])
        for stretch in _pack(atoms, lambda atom: (utf16_length(atom), 0, 0), size):
            yield [replace(span, text="".join(stretch))]


def _atoms(text: str, length: int, level: int = 0) -> Iterator[str]:
    """Split into words, a word that is too long into graphemes, and a grapheme that is too long into code points."""
    for piece in _BOUNDARIES[level].findall(text):
        if utf16_length(piece) <= length:
            yield piece
        else:
            yield from _atoms(piece, length, level + 1)


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in spans:
        if merged and not span.mention and replace(merged[-1], text=span.text) == span:
            merged[-1] = replace(span, text=merged[-1].text + span.text)
        elif span.text:
            merged.append(span)
    return merged


def _pack(items: Iterable[T], cost_of: Callable[[T], Cost], room: Cost, used: Cost = _NOTHING) -> Iterator[list[T]]:
    group: list[T] = []
    for item in items:
        cost = cost_of(item)
        used = _sum(used, cost)
        if not _fits(used, room):
            if group:
                yield group
            group, used = [], cost
        group.append(item)
    if group:
        yield group


def _sum(one: Cost, other: Cost) -> Cost:
    return one[0] + other[0], one[1] + other[1], one[2] + other[2]


def _fits(cost: Cost, room: Cost) -> bool:
    return cost[0] <= room[0] and cost[1] <= room[1] and cost[2] <= room[2]


def _cost(spans: Sequence[Span]) -> Cost:
    marks = sum(len(span.styles) + bool(span.link) + bool(span.mention) for span in spans)
    return sum(utf16_length(span.text) for span in spans), marks, 0


def _block_cost(block: Block) -> Cost:
    length, marks, _ = _cost(block.spans)
    return length + _GAP, marks + (block.kind != "text"), 1

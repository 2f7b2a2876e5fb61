"""Lay out Markdown tables for a narrow screen."""

from collections.abc import Sequence
from dataclasses import replace

from rich.cells import cell_len, set_cell_size

from bot.markup.blocks import NEWLINE, Block, Span, code, join

WIDEST_GRID = 72

Row = Sequence[Sequence[Span]]


def table(rows: Sequence[Row]) -> Block:
    """A grid if it is narrow, else a line a row."""
    texts = [["".join(span.text for span in cell) for cell in row] for row in rows]
    widths = [0] * max(map(len, texts))
    for row in texts:
        widths[: len(row)] = map(max, widths, map(cell_len, row))
    has_links = any(span.link for row in rows for cell in row for span in cell)
    if has_links or sum(widths) + 3 * len(widths) > WIDEST_GRID:
        # Links are dead in preformatted text, and a wide grid wraps into noise.
        heading = [[replace(span, styles=span.styles | {"bold"}) for span in cell] for cell in rows[0]]
        return Block(join((join(row, Span(" | ")) for row in (heading, *rows[1:])), NEWLINE))
    lines = [" | ".join(map(set_cell_size, row, widths)).rstrip() for row in texts]
    return code("\n".join([lines[0], "-+-".join("-" * width for width in widths), *lines[1:]]))

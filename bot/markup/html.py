"""Render blocks as HTML in which nothing runs or loads."""

from collections.abc import Iterable
from html import escape

from bot.markup.blocks import Block, Span

_STYLES = {"bold": "strong", "italic": "em", "strike": "s", "code": "code"}
_KINDS = {"text": "p", "quote": "blockquote", "code": "pre"}


def to_html(blocks: Iterable[Block]) -> str:
    return "\n".join(_block(block) for block in blocks)


def _block(block: Block) -> str:
    inner, tag = "".join(map(_span, block.spans)), _KINDS[block.kind]
    if block.kind != "code":
        inner = inner.replace("\n", "<br>").replace("    ", "&emsp;")
    return f"<{tag}>{inner}</{tag}>"


def _span(span: Span) -> str:
    text = escape(span.text)
    for style in sorted(span.styles):
        text = f"<{_STYLES[style]}>{text}</{_STYLES[style]}>"
    return f'<a href="{escape(span.link)}" rel="noreferrer nofollow">{text}</a>' if span.link else text

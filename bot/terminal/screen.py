"""Print cards on a terminal."""

import os
import re
import sys
from collections.abc import Sequence

from rich.style import Style

from bot.markup import Block, Span, plain_text

# An escape sequence in a result could rewrite the screen or fill the clipboard.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_STYLES = {"bold": "bold", "italic": "italic", "strike": "strike", "code": "cyan"}


def harmless(text: str) -> str:
    return _CONTROLS.sub("", text)


def show(blocks: Sequence[Block]) -> None:
    styled = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    print("\n\n".join("".join(_shown(span, styled) for span in block.spans) for block in blocks))


def _shown(span: Span, styled: bool) -> str:
    text = harmless(plain_text([Block((span,))]))
    # Span by span: Rich's own layout takes seconds over a long list, and nothing here needs it.
    return (
        Style.parse(" ".join(_STYLES[style] for style in span.styles)).render(text) if styled and span.styles else text
    )

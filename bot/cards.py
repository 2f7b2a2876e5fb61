"""A card is a message with text and buttons, for no platform in particular."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from bot.markup import Block, paragraph


@dataclass(frozen=True)
class Button:
    label: str
    action: str
    """It comes back with the press, has at most 64 ASCII characters, and is never trusted."""
    style: Literal["plain", "primary", "danger"] = "plain"


@dataclass(frozen=True)
class Card:
    blocks: Sequence[Block]
    buttons: Sequence[Button] = ()
    """They go under the last message, if the card needs several."""
    inline: bool = False
    """However long, none of it goes in a file: it is to be read before a press, or updated later."""
    files: Mapping[str, str] = field(default_factory=dict)
    """This holds the text of each attached file, by name."""


def text_card(text: str, *buttons: Button, title: str | None = None) -> Card:
    if title is None:
        return Card([paragraph(text)], buttons)
    return Card([Block((*paragraph(title, "bold").spans, *paragraph(f"\n{text}").spans))], buttons)

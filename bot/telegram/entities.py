"""Translate between blocks and Telegram's formatted text, whose entities are placed in UTF-16 units."""

from collections.abc import Iterable, Iterator
from typing import NotRequired, TypedDict

from telegram import MessageEntity

from bot.markup import Block, Span, Style
from bot.markup.pages import utf16_length
from scheduler.model.address import Address

_STYLES: dict[Style, str] = {"bold": "bold", "italic": "italic", "strike": "strikethrough"}
_KINDS = {"quote": "blockquote", "code": "pre"}


class Entity(TypedDict):
    type: str
    offset: int
    length: int
    url: NotRequired[str]


def encode(blocks: Iterable[Block]) -> tuple[str, list[Entity]]:
    """The blocks must have been disarmed."""
    texts: list[str] = []
    entities: list[Entity] = []
    offset = 0
    for block in blocks:
        texts.append(block.text)
        if block.kind in _KINDS:
            entities.append(Entity(type=_KINDS[block.kind], offset=offset, length=utf16_length(block.text)))
        for span in block.spans:
            if block.kind != "code":
                entities += _marks(span, offset)
            offset += utf16_length(span.text)
        offset += len("\n\n")
    return "\n\n".join(texts), entities


def _marks(span: Span, offset: int) -> Iterator[Entity]:
    length = utf16_length(span.text)
    person = span.mention and Address(span.mention).local
    # An @name needs no entity: Telegram finds it.
    if url := span.link or (person and person.isdigit() and f"tg://user?id={person}"):
        yield Entity(type="text_link", offset=offset, length=length, url=url)
    elif "code" in span.styles:
        # Code can be combined with nothing else.
        yield Entity(type="code", offset=offset, length=length)
        return
    for style, name in _STYLES.items():
        if style in span.styles:
            yield Entity(type=name, offset=offset, length=length)


def spell_out(text: str, entities: Iterable[MessageEntity]) -> str:
    """Return the text with the address of each link after its label."""
    units = bytearray(text.encode("utf-16-le"))
    for entity in sorted(entities, key=lambda entity: entity.offset, reverse=True):
        start, end = 2 * entity.offset, 2 * (entity.offset + entity.length)
        if entity.url and entity.url.startswith("http") and units[start:end].decode("utf-16-le") != entity.url:
            units[end:end] = f" ({entity.url})".encode("utf-16-le")
    return units.decode("utf-16-le")

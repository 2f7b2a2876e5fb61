"""Cut a card to the size of Slack's messages. A part keeps the card's own blocks, so it can be cut again."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

from bot.cards import Button, Card
from bot.markup import Block, Span, code, paragraph, plain_text
from bot.markup.pages import Budget, paginate
from scheduler.model.platform import Part

MOST_MESSAGES = 8

# Slack has an undocumented cap on all the text in a message's blocks, near 11,000 characters.
_FULL = Budget(length=8000, marks=300, blocks=40, block_length=2900)
_SMALL = Budget(length=2900, marks=100, blocks=15, block_length=2900)
_CONTINUED = paragraph("This is the start. The whole text is in the file in this thread.", "italic")

Form = Literal["rich", "plain", "file"]


@dataclass(frozen=True)
class Page:
    blocks: Sequence[Block]
    buttons: Sequence[Button] = ()
    form: Form = "rich"
    name: str | None = None
    """This names an attached file. A file without a name holds the card's own text."""

    def to_part(self) -> Part:
        blocks = [
            {"kind": block.kind, "spans": [{**vars(span), "styles": sorted(span.styles)} for span in block.spans]}
            for block in self.blocks
        ]
        return {
            "form": self.form,
            "name": self.name,
            "blocks": blocks,
            "buttons": [asdict(button) for button in self.buttons],
        }

    @classmethod
    def from_part(cls, part: Part) -> "Page":
        blocks = [
            Block(
                tuple(Span(**{**span, "styles": frozenset(span["styles"])}) for span in block["spans"]), block["kind"]
            )
            for block in part["blocks"]
        ]
        return cls(blocks, [Button(**button) for button in part["buttons"]], part["form"], part["name"])


def pages_of(card: Card | Page, budget: Budget = _FULL, form: Form = "rich") -> list[Page]:
    *earlier, last = paginate(card.blocks, budget) or [[paragraph("(no text)", "italic")]]
    return [*(Page(blocks, (), form) for blocks in earlier), Page(last, card.buttons, form)]


def delivery_of(card: Card) -> list[Page]:
    pages = pages_of(card)
    if len(pages) <= MOST_MESSAGES or card.inline:
        return [*pages, *files_of(card)]
    return [Page([*pages[0].blocks, _CONTINUED], card.buttons), Page(card.blocks, form="file"), *files_of(card)]


def files_of(card: Card) -> list[Page]:
    return [Page([code(text)], form="file", name=name) for name, text in card.files.items()]


def simplified(page: Page) -> list[Page]:
    """A file becomes messages, a large message small ones, and a small one plain text."""
    match page.form:
        case "file":
            return [
                Page([paragraph("Slack refused the file, so the rest follows here.", "italic")]),
                *pages_of(page)[0 if page.name else 1 :],
            ]
        case "rich" if len(smaller := pages_of(page, _SMALL)) > 1:
            return smaller
        case "rich":
            return pages_of(replace(page, blocks=[Block((Span(plain_text(page.blocks)),))]), _SMALL, "plain")
        case _:
            return []

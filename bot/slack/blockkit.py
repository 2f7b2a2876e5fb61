"""Draw pages as Block Kit. Slack parses nothing in a `rich_text` element, so only a span's `mention` can ping."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bot.cards import Button, Card
from bot.markup import Block, Span, plain_text
from bot.slack.addresses import PREFIX, id_of, is_channel, is_person
from bot.slack.api import Json
from bot.slack.escapes import BROADCASTS, escape
from bot.slack.parts import Page, pages_of

NO_PREVIEWS = {"unfurl_links": False, "unfurl_media": False}

_CONTAINERS = {"text": "rich_text_section", "quote": "rich_text_quote", "code": "rich_text_preformatted"}
_NOTIFICATION_LENGTH = 300
_EMOJI = re.compile(r"(?<!\S):([a-z][a-z0-9_-]{1,60}|[+-]1|100):(?![\w:])")
_LABEL_LENGTH = 75
_BUTTONS_PER_BLOCK = 25


def message(page: Page) -> Json:
    text, actions = plain_text(page.blocks), _actions(page.buttons)
    if page.form == "plain":
        # A message with blocks does not show its text.
        blocks = [{"type": "section", "text": label(text, len(text))}, *actions] if actions else []
        return {"text": escape(text), "blocks": blocks}
    notification = escape(_shortened(text.strip(), _NOTIFICATION_LENGTH))
    return {"text": notification, "blocks": [*map(_rich_text, page.blocks), *actions]}


def view_blocks(page: Page, ids: str) -> list[Json]:
    """Draw a card for a view, which holds several. `ids` begins the id of each button."""
    return [*map(_rich_text, page.blocks), *_actions(page.buttons, ids)]


def label(text: str, length: int) -> Json:
    return {"type": "plain_text", "text": _shortened(text, length), "emoji": False}


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def _rich_text(block: Block) -> Json:
    elements = [element for span in block.spans for element in _elements(span, is_code=block.kind == "code")]
    return {"type": "rich_text", "elements": [{"type": _CONTAINERS[block.kind], "elements": elements}]}


def _elements(span: Span, *, is_code: bool) -> list[Json]:
    if mention := _mention(span.mention or ""):
        return [mention]
    # Slack passes a typed emoji on as its code, and shows one only for an element of its own.
    pieces = [span.text] if is_code or span.link or "code" in span.styles else _EMOJI.split(span.text)
    return [
        {"type": "emoji", "name": piece} if index % 2 else _words(replace(span, text=piece))
        for index, piece in enumerate(pieces)
        if piece
    ]


def _words(span: Span) -> Json:
    kind = {"type": "link", "url": span.link} if span.link else {"type": "text"}
    style = {"style": dict.fromkeys(sorted(span.styles), True)} if span.styles else {}
    return {**kind, "text": span.text, **style}


def _mention(address: str) -> Json | None:
    target = id_of(address)
    if is_person(address):
        return {"type": "user", "user_id": target}
    if is_channel(address):
        return {"type": "channel", "channel_id": target}
    if address.startswith(f"{PREFIX}S"):
        return {"type": "usergroup", "usergroup_id": target}
    if target in BROADCASTS:
        return {"type": "broadcast", "range": target.removeprefix("!")}
    return None


def _actions(buttons: Sequence[Button], ids: str = "button") -> list[Json]:
    elements = [_button(button, f"{ids}-{index}") for index, button in enumerate(buttons)]
    starts = range(0, len(elements), _BUTTONS_PER_BLOCK)
    return [{"type": "actions", "elements": elements[start : start + _BUTTONS_PER_BLOCK]} for start in starts]


def _button(button: Button, action_id: str) -> Json:
    style = {} if button.style == "plain" else {"style": button.style}
    text = label(button.label, _LABEL_LENGTH)
    return {"type": "button", "action_id": action_id, "value": button.action, "text": text, **style}


_MOST_HOME_BLOCKS = 100


def home_view(cards: Sequence[Card], page: int, answer: Page | None) -> Json:
    """Draw App Home. The answer to a press there is shown at its top, where the person is looking."""
    blocks = [*view_blocks(answer, "answer"), {"type": "divider"}] if answer else []
    for number, card in enumerate(cards):
        blocks += view_blocks(Page(pages_of(card)[0].blocks, card.buttons), f"card-{number}")
    return {"type": "home", "private_metadata": str(page), "blocks": blocks[:_MOST_HOME_BLOCKS]}

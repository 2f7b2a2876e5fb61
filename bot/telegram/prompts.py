"""Ask for text in a message that carries its own state, which Telegram hands back with the reply."""

from dataclasses import dataclass
from urllib.parse import parse_qs, urlencode, urlsplit

from telegram import Message, MessageEntity, User

from bot.chat import Prompt
from bot.markup import Block, Span, code, paragraph
from bot.telegram.addresses import address_of
from bot.telegram.disarm import ANSWER_MARK
from bot.telegram.parts import Post, as_answer, text_posts

NOTHING = "-"
"""This stands for an empty answer, which Telegram cannot send."""


@dataclass(frozen=True)
class Asked:
    action: str
    optional: bool
    card: int
    """A button of this message led to the prompt."""

    def link(self, bot_link: str) -> str:
        return f"{bot_link}?{urlencode({'action': self.action, 'optional': int(self.optional), 'card': self.card})}"

    @classmethod
    def by(cls, message: Message) -> "Asked | None":
        """Return what one of the bot's messages asks for, if it is a prompt."""
        # A result can hold any link, but never the mark.
        for entity, label in message.parse_entities([MessageEntity.TEXT_LINK]).items():
            if label == ANSWER_MARK and entity.url:
                match parse_qs(urlsplit(entity.url).query):
                    case {"action": [action], "optional": [optional], "card": [card]}:
                        return cls(action, optional == "1", int(card))
        return None


def prompt_posts(prompt: Prompt, link: str, *, mention: User | None) -> list[Post]:
    """The last post is the one to reply to. In a group, a mention opens the reply box for that person alone."""
    blocks = [paragraph(prompt.title, "bold"), paragraph(prompt.question), code(prompt.initial)]
    request = "to this message with your answer" + (f", or with {NOTHING} for none." if prompt.optional else ".")
    if mention:
        blocks.append(Block((Span(mention.first_name, mention=address_of(mention.id)), Span(f", reply {request}"))))
    else:
        blocks.append(paragraph(f"Reply {request}"))
    *posts, last = text_posts(blocks)
    return [*posts, as_answer(last, link)]

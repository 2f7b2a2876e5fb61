"""Translate between duly's addresses and Telegram's ids."""

import re
from dataclasses import dataclass

from telegram import MaybeInaccessibleMessage, Message

from scheduler.model.platform import Gone

_ADDRESS = re.compile(r"telegram:(-?[1-9]\d{0,17})(?:/([1-9]\d{0,9}))?", re.ASCII)
_GENERAL_TOPIC = 1


@dataclass(frozen=True)
class Target:
    """A target is a chat, or a topic in one. A person's id is also that of their private chat."""

    chat: int
    topic: int | None = None

    @classmethod
    def parse(cls, address: str) -> "Target":
        if not (match := _ADDRESS.fullmatch(address)):
            raise Gone(f"{address} is not a Telegram chat. Name one by its id, as in telegram:-1001234567890.")
        # Links call the General topic 1, but the API only takes it as no topic.
        topic = int(match[2] or _GENERAL_TOPIC)
        return cls(int(match[1]), None if topic == _GENERAL_TOPIC else topic)

    @classmethod
    def of(cls, message: MaybeInaccessibleMessage) -> "Target":
        # A plain reply has a thread id too, which cannot be posted to.
        if isinstance(message, Message) and message.is_topic_message:
            return cls(message.chat.id, message.message_thread_id)
        return cls(message.chat.id)

    @property
    def address(self) -> str:
        return address_of(self.chat) if self.topic is None else f"{address_of(self.chat)}/{self.topic}"

    def id_of(self, message: int) -> str:
        """A number alone would name another message once the group has moved."""
        return f"{self.chat}:{message}"

    @property
    def is_private(self) -> bool:
        return self.chat > 0


def address_of(name: int | str) -> str:
    """Return the address for the id of a chat or a person, or for a person's `@name`."""
    return f"telegram:{name}"

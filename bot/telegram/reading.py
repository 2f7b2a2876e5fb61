"""Work out what a person's message says to the bot."""

import re
from dataclasses import dataclass

from telegram import Message, MessageEntity, User

from bot.chat import Attachment, Spoken, Typed
from bot.telegram.addresses import Target, address_of
from bot.telegram.disarm import ANSWER_MARK
from bot.telegram.entities import spell_out
from bot.telegram.prompts import NOTHING, Asked


@dataclass(frozen=True)
class Invitation:
    code: str


@dataclass(frozen=True)
class PromptAnswer:
    asked: Asked
    text: str


@dataclass(frozen=True)
class Heard:
    typed: Typed
    spoken: Spoken
    is_for_us: bool
    """Otherwise that depends on what it replies to."""


Meaning = Typed | Invitation | PromptAnswer | Heard


def read(message: Message, me: User, attachment: Attachment | None) -> Meaning | None:
    """Return None if the message is not meant for this bot."""
    if not (message.text or attachment) or message.is_automatic_forward:
        return None
    # Another bot can have its replies passed on, and the two would answer each other for ever.
    if message.from_user and message.from_user.is_bot and not message.sender_chat:
        return None
    text = spell_out(message.text or message.caption or "", message.entities or message.caption_entities).replace(
        ANSWER_MARK, ""
    )
    is_private = Target.of(message).is_private
    quoted = message.reply_to_message
    own = quoted if quoted and quoted.from_user == me else None
    command = _command(message)
    name, _, addressee = command.lower().partition("@")
    rest = text.removeprefix(command).strip()
    if addressee and addressee != (me.username or "").lower():
        return None
    if name == "/schedule":
        return Typed(rest, _mentions(message, me), attachment)
    if name == "/start" and rest and is_private:
        return Invitation(rest)
    if name in ("/start", "/help"):
        return Typed("help")
    if message.text and own and (asked := Asked.by(own)):
        return PromptAnswer(asked, "" if asked.optional and text == NOTHING else text)
    if command:
        return Typed("help") if is_private or addressee else None
    text, mentions_bot = re.subn(rf"(?i)(?<!\w)@{me.username}\b[:,]?", "", text)
    is_for_us = is_private or bool(mentions_bot) or bool(own and ANSWER_MARK in (own.text or own.caption or ""))
    if not (is_for_us or own):
        return None
    target = Target.of(message)
    parent = target.id_of(own.message_id) if own else None
    answer_under = target.id_of(message.message_id) if own or not is_private else None
    # In a group, a reply to one of the bot's own answers is as good as a mention.
    spoken = Spoken(parent, answer_under, bool(mentions_bot) or (is_for_us and not is_private))
    return Heard(Typed(text.strip(), _mentions(message, me), attachment), spoken, is_for_us)


def _command(message: Message) -> str:
    commands = _marked(message, MessageEntity.BOT_COMMAND)
    return next((text for entity, text in commands.items() if entity.offset == 0), "")


def _mentions(message: Message, me: User) -> dict[str, str]:
    found = _marked(message, MessageEntity.MENTION, MessageEntity.TEXT_MENTION)
    return {
        label: address_of(entity.user.id if entity.user else label)
        for entity, label in found.items()
        if label.lower() != me.name.lower()
    }


def _marked(message: Message, *kinds: str) -> dict[MessageEntity, str]:
    return message.parse_entities([*kinds]) or message.parse_caption_entities([*kinds])

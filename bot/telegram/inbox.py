"""Take each update to the desk, once."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from weakref import WeakValueDictionary

from telegram import CallbackQuery, ChatMember, ChatMemberUpdated, Message, Update, User
from telegram.constants import CallbackQueryLimit

from bot import chat
from bot.cards import text_card
from bot.chat import Attachment, Desk, Origin, Reply
from bot.markup import plain_text
from bot.markup.pages import utf16_length
from bot.telegram.addresses import Target, address_of
from bot.telegram.answers import Answers, Asker
from bot.telegram.api import Api
from bot.telegram.reading import Heard, Invitation, Meaning, PromptAnswer, read
from scheduler.model.platform import PlatformError
from storage.database import LostLeadership

log = logging.getLogger(__name__)

Answer = chat.Answer | None

LONGEST_WAIT = timedelta(minutes=10)

_MAY_NOT_POST = (ChatMember.LEFT, ChatMember.BANNED, ChatMember.RESTRICTED)
"""Someone who is restricted keeps that status when they leave."""

_NEEDS_A_PERSON = text_card(
    "A schedule needs a person as its owner, and I can't see who sent this. "
    "Write to me under your own name, in a group or in private."
)
_TOO_OLD = text_card("I was offline when you sent this, so I haven't acted on it. Send it again if you still want it.")
_FAILED = text_card("Something went wrong on my side. Try again, and tell an admin if it keeps happening.")


class Inbox:
    def __init__(self, api: Api, answers: Answers, desk: Desk, press_seconds: float) -> None:
        self._api = api
        self._answers = answers
        self._desk = desk
        self._press_seconds = press_seconds
        self._turns: WeakValueDictionary[tuple[int, User | None], asyncio.Lock] = WeakValueDictionary()

    async def handle(self, update: Update, arrived_at: float) -> None:
        is_lost = False
        try:
            await self._route(update, await self._api.me(), datetime.fromtimestamp(arrived_at, UTC))
        except* LostLeadership:
            # Before Python 3.11.4, an error that is raised here would be wrapped in a group.
            is_lost = True
        except* PlatformError as faults:
            log.warning("An answer may be lost. %s", faults.exceptions[0], extra={"event": "telegram.answer_failed"})
        except* Exception:
            log.exception("A Telegram update could not be handled.", extra={"event": "telegram.update_failed"})
        if is_lost:
            raise LostLeadership

    async def _route(self, update: Update, me: User, arrived_at: datetime) -> None:
        event = f"telegram:{me.id}:{update.update_id}"
        match update.callback_query or update.chat_member or update.message or update.channel_post:
            case CallbackQuery(data=str(action), message=card) as query if card:
                asker = Asker(query.from_user, Target.of(card), card.message_id)
                await self._press(event, query.id, asker, partial(self._pressed, asker.origin, action, arrived_at))
            case ChatMemberUpdated(new_chat_member=member) if member.status in _MAY_NOT_POST:
                await self._once(event, partial(self._desk.review, address_of(member.user.id)))
            case Message(left_chat_member=User() as user) if user.id != me.id:
                await self._once(event, partial(self._desk.review, address_of(user.id)))
            case Message(migrate_to_chat_id=int(new), chat_id=old):
                await self._once(event, partial(self._desk.moved, address_of(old), address_of(new)))
            case Message() as message if meaning := read(message, me, self._attachment(message)):
                # One person's messages in a chat are taken in order, and hold up nobody else's.
                async with self._turns.setdefault((message.chat_id, message.from_user), asyncio.Lock()):
                    await self._message(event, message, meaning)

    def _attachment(self, message: Message) -> Attachment | None:
        file = message.document
        return Attachment(file.file_size or 0, partial(self._api.download, file.file_id)) if file else None

    async def _once(self, event: str, act: Callable[[], Awaitable[Answer]]) -> Answer:
        """Return the desk's answer, or None if the event has been acted on before."""
        # An event that was begun and never finished was cut off by a crash. It gets one more try, and no third.
        finished = f"{event}:finished"
        if not (await self._desk.is_new(event) or await self._desk.is_new(finished)):
            return None
        try:
            answer = await act()
        except LostLeadership:
            raise
        except Exception:
            log.exception("A request from Telegram failed.", extra={"event": "telegram.request_failed"})
            answer = Reply(_FAILED)
        # Noted before the answer goes out: to lose an answer is better than to act twice.
        await self._desk.is_new(finished)
        return answer

    async def _message(self, event: str, message: Message, meaning: Meaning) -> None:
        target = Target.of(message)
        if isinstance(meaning, Heard) and not (
            meaning.is_for_us or await self._desk.follows(target.address, meaning.spoken.parent or "")
        ):
            return
        if message.sender_chat or not message.from_user:
            if await self._desk.is_new(event):
                await self._answers.tell(target, _NEEDS_A_PERSON, reply_to=message.message_id)
            return
        asker = Asker(message.from_user, target, message.message_id)
        if answer := await self._once(event, partial(self._bring, asker.origin, meaning, message.date)):
            card = meaning.asked.card if isinstance(meaning, PromptAnswer) else None
            await self._answers.show(asker, answer, card=card)

    async def _bring(self, origin: Origin, meaning: Meaning, written_at: datetime) -> Answer:
        if isinstance(meaning, Invitation):
            # It is often opened before duly is first started, so its age does not count.
            return await self._desk.join(origin, meaning.code)
        if datetime.now(UTC) - written_at > LONGEST_WAIT:
            return Reply(_TOO_OLD)
        if isinstance(meaning, PromptAnswer):
            return await self._desk.press(origin, meaning.asked.action, meaning.text)
        if isinstance(meaning, Heard):
            return await self._desk.hear(origin, meaning.typed, meaning.spoken)
        return await self._desk.say(origin, meaning)

    async def _pressed(self, origin: Origin, action: str, at: datetime) -> Answer:
        return Reply(_TOO_OLD) if datetime.now(UTC) - at > LONGEST_WAIT else await self._desk.press(origin, action)

    async def _press(self, event: str, query: str, asker: Asker, act: Callable[[], Awaitable[Answer]]) -> None:
        async with asyncio.TaskGroup() as tasks:
            pressing = tasks.create_task(self._once(event, act))
            # The button spins until the press is acknowledged, and an alert can only go with that.
            await asyncio.wait([pressing], timeout=self._press_seconds)
            alert = _alert_for(pressing.result()) if pressing.done() else None
            acknowledged = await self._acknowledge(query, alert)
        if (answer := pressing.result()) and not (alert and acknowledged):
            await self._answers.show(asker, answer, card=asker.message)

    async def _acknowledge(self, query: str, alert: str | None) -> bool:
        try:
            return await self._api.call(lambda bot: bot.answer_callback_query(query, alert, show_alert=bool(alert)))
        except PlatformError:
            return False


def _alert_for(answer: Answer) -> str | None:
    if not isinstance(answer, Reply) or answer.replaces or answer.card.buttons or answer.card.files:
        return None
    blocks = answer.card.blocks
    text = plain_text(blocks)
    has_link = any(span.link for block in blocks for span in block.spans)
    return None if has_link or utf16_length(text) > CallbackQueryLimit.ANSWER_CALLBACK_QUERY_TEXT_LENGTH else text

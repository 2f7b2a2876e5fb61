"""Everything that people type or press arrives here, and is authorised each time."""

import logging
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from sqlalchemy.exc import OperationalError

from bot.cards import Card, text_card
from bot.chat import Answer, Origin, Reply, Spoken, Typed
from bot.commands import messages, registry
from bot.commands.context import Asker, NoSuchSchedule
from bot.commands.double_presses import DoublePresses
from bot.commands.drafts import editor, previews
from bot.commands.people import home, invitations
from bot.commands.rate_limit import Rate
from bot.commands.verb_lookup import as_verb
from scheduler.base.errors import Refusal, Unfit
from scheduler.base.loops import retry_on_db_error
from scheduler.base.moments import now
from scheduler.core import access
from scheduler.core.installation import Installation
from scheduler.core.tenure import Tenure
from scheduler.delivery import faults
from scheduler.people.membership import review
from scheduler.schedules import conversations
from scheduler.timing import NotUnderstood
from storage.access import people
from storage.database import LostLeadership, cause_of
from storage.messaging import events, inbox

log = logging.getLogger(__name__)

T = TypeVar("T")

_NOTHING = Typed("")
_LONGEST_SLIP = 3
"""A message of at most this many words that begins with a verb is a mistyped command, and nothing for an agent."""


class Dispatcher:
    """This is the `Desk` that adapters are given."""

    def __init__(self, duly: Installation, tenure: Tenure | None = None) -> None:
        self._duly, self.tenure = duly, tenure or Tenure()
        self._rate = Rate(duly.config.limits.commands_per_minute, "commands")
        self._presses = DoublePresses()

    async def say(self, origin: Origin, typed: Typed) -> Answer:
        return _afresh(await _answered(self._say(origin, typed)))

    async def follows(self, address: str, parent: str) -> bool:
        return await retry_on_db_error(lambda: self._duly.db.read(conversations.thread_of, address, parent)) is not None

    async def hear(self, origin: Origin, typed: Typed, spoken: Spoken) -> Reply | None:
        # A form can't be opened in answer to a message.
        answer = await _answered(self._hear(replace(origin, has_forms=False), typed, spoken))
        return _afresh(answer) if isinstance(answer, Reply) else None

    async def press(self, origin: Origin, action: str, text: str | None = None) -> Answer:
        return await _answered(self._press(origin, action, text))

    async def refresh(self, origin: Origin, action: str, values: Mapping[str, str]) -> Answer:
        async def form() -> Answer:
            return await editor.refreshed(await self._asker(origin), action.partition(":")[2], values)

        return await _answered(form())

    async def home(self, origin: Origin, page: int) -> list[Card]:
        async def cards() -> list[Card]:
            return await home.home(await self._asker(origin), page)

        answer = await _answered(cards())
        drawn = [answer.card] if isinstance(answer, Reply) else answer
        self._presses.shown(origin.account, drawn)
        return drawn

    async def join(self, origin: Origin, code: str) -> Reply:
        return await _answered(self._duly.write(invitations.join, origin, code))

    async def review(self, account: str) -> None:
        if person := await self._duly.db.read(people.with_account, account):
            await review(self._duly, person.id)

    async def moved(self, old: str, new: str) -> None:
        await retry_on_db_error(lambda: self._duly.write(faults.readdress, old, new))

    async def is_new(self, event: str) -> bool:
        return await retry_on_db_error(lambda: self._duly.db.write(events.is_new, event, now()))

    async def store_events(self, source: str, bodies: Mapping[int, str]) -> None:
        await retry_on_db_error(lambda: self._duly.db.write(inbox.add, source, bodies))

    async def stored_events(self, source: str) -> list[str]:
        return await retry_on_db_error(lambda: self._duly.db.read(inbox.waiting, source))

    async def remove_event(self, source: str, number: int) -> None:
        await retry_on_db_error(lambda: self._duly.db.write(inbox.remove, source, number))

    async def _asker(self, origin: Origin, typed: Typed = _NOTHING) -> Asker:
        actor = await access.admit(self._duly, origin.account, origin.name, origin.handle)
        return Asker(self._duly, actor, origin.address, typed.mentions, origin.has_forms, typed.attachment)

    def _count(self, origin: Origin) -> None:
        """Count a command before anything else, so that a flood costs no call to the platform."""
        if origin.account != access.OPERATOR.account:
            self._rate.count(origin.account)

    async def _say(self, origin: Origin, typed: Typed) -> Answer:
        self._count(origin)
        asker, text = await self._asker(origin, typed), typed.text.strip()
        if not text and origin.has_forms:
            return await editor.new(asker)
        try:
            return await as_verb(asker, text) or await previews.propose(asker, previews.draft_for(asker, text))
        except Unfit as unfit:
            # Text is a verb only where the rest fits: "run the smoke tests every night" is a request.
            with suppress(NotUnderstood):
                return await previews.preview(asker, previews.draft_for(asker, text))
            raise unfit from None

    async def _hear(self, origin: Origin, typed: Typed, spoken: Spoken) -> Answer | None:
        text, is_addressed = typed.text.strip(), spoken.mentions_bot or origin.address == origin.account
        thread = (
            await self._duly.db.read(conversations.thread_of, origin.address, spoken.parent) if spoken.parent else None
        )
        in_thread = thread is not None and not spoken.mentions_bot
        if in_thread and messages.needs_no_answer(text, bool(typed.mentions)):
            return None
        self._count(origin)
        try:
            asker = await self._asker(origin, typed)
        except access.NotLetIn:
            if is_addressed:
                raise
            return None
        if typed.attachment and not text:
            raise Refusal("The only file that I read is an export. To make its schedules, send it with `import`.")
        try:
            on_this = await messages.verb_on_this(asker, text, thread) if thread else None
            if (on_this or not in_thread) and (answer := await as_verb(asker, on_this or text)):
                return answer
        except Unfit:
            if len(text.split()) <= _LONGEST_SLIP and not messages.has_timing(asker, text):
                raise
        return await messages.hear(asker, text, spoken, thread)

    async def _press(self, origin: Origin, action: str, text: str | None) -> Answer:
        self._count(origin)
        name, _, subject = action.partition(":")
        if name == invitations.LINK:
            return await self._duly.write(invitations.link, self._duly.config, origin, subject)
        asker = await self._asker(origin)
        try:
            return await self._presses.once(origin.account, action, text, lambda: registry.press(asker, action, text))
        except NoSuchSchedule:
            raise Refusal(f"That schedule is not yours, or was removed. To see yours: {asker.how_to('list')}") from None


def _afresh(answer: T) -> T:
    """What was typed has no card to replace."""
    return replace(answer, replaces=False) if isinstance(answer, Reply) else answer


async def _answered(answer: Awaitable[T]) -> T | Reply:
    try:
        return await answer
    except Refusal as refusal:
        return Reply(text_card(str(refusal)))
    except LostLeadership:
        raise
    except OperationalError as error:
        log.error("The database failed: %s.", cause_of(error))
        return Reply(text_card("I can't use my database just now, so nothing was changed. Try again in a moment."))
    except Exception:
        log.exception("A command met an unexpected fault.")
        return Reply(text_card("I met an unexpected fault. Try again, or ask the operator to look in duly's log."))

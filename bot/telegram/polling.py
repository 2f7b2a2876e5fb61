"""Poll for updates, and let Telegram forget each one only once it is safe.

The SDK's own updater confirms an update before its handler has run, so a crash would lose it. Nor can an update stay
unconfirmed while it is handled: the server then gives only that one to a bot that keeps asking.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NoReturn, TypeVar

from telegram import Bot, Update, User

from bot.chat import Presence
from bot.telegram.api import Api
from bot.telegram.faults import Contested
from scheduler.core.tenure import Tenure
from scheduler.model.platform import Broken, PlatformError, Rejected, TryLater

log = logging.getLogger(__name__)

T = TypeVar("T")

_KINDS = (Update.MESSAGE, Update.CHANNEL_POST, Update.CALLBACK_QUERY, Update.CHAT_MEMBER)
_MENU = (("schedule", "Make a schedule, or manage yours"), ("help", "What I can do"))
_POLL_SECONDS = 25
_LONGEST_PAUSE_SECONDS = 30


class Poller:
    def __init__(self, api: Api, presence: Presence, retry_seconds: float) -> None:
        self._api, self._presence = api, presence
        self._retry_seconds = retry_seconds
        self._conflicts: set[str] = set()

    async def connect(self) -> User:
        me = await self._persist(self._api.me)
        await self._persist(self._set_menu)
        log.info("Connected to Telegram as @%s.", me.username, extra={"event": "telegram.connected"})
        return me

    async def run(self, take: Callable[[Sequence[Update]], Awaitable[None]], tenure: Tenure) -> NoReturn:
        """Updates are confirmed once `take` has returned."""
        offset = None
        while True:
            updates: Sequence[Update] = ()
            # A poll would end that of the next leader.
            async with tenure.while_sure():
                updates = await self._persist(partial(self._fetch, offset))
            if not tenure.is_sure:
                self._presence.down()
            await take(updates)
            # No offset is kept beyond one poll: after a quiet week, ids start again at random.
            offset = updates[-1].update_id + 1 if updates else None

    async def _set_menu(self) -> None:
        with suppress(Rejected):
            await self._api.call(lambda bot: bot.set_my_commands(_MENU))

    async def _fetch(self, offset: int | None) -> tuple[Update, ...]:
        return await self._api.call(
            partial(Bot.get_updates, offset=offset, timeout=_POLL_SECONDS, allowed_updates=_KINDS), waits=_POLL_SECONDS
        )

    async def _persist(self, attempt: Callable[[], Awaitable[T]]) -> T:
        pause, in_outage = self._retry_seconds, False
        while True:
            try:
                result = await attempt()
            except Broken:
                raise
            except Contested as conflict:
                # Two pollers win in turns, so this would be said again after every success.
                if str(conflict) not in self._conflicts:
                    self._conflicts.add(str(conflict))
                    log.warning("%s", conflict, extra={"event": "telegram.conflict"})
            except PlatformError as fault:
                if not in_outage:
                    in_outage = True
                    log.warning("%s I'll keep trying.", fault, extra={"event": "telegram.unreachable"})
                if isinstance(fault, TryLater) and fault.seconds:
                    pause = fault.seconds
            else:
                if in_outage:
                    log.info("Telegram is answering again.", extra={"event": "telegram.reachable"})
                self._presence.up()
                return result
            self._presence.down()
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

"""Handle or store each update before Telegram is told to forget it."""

import asyncio
import json
import logging
import time
from collections import Counter
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from typing import Any

from telegram import Update

from bot.chat import Desk
from storage.database import LostLeadership

log = logging.getLogger(__name__)

MOST_FROM_ONE_SENDER = 200

Handler = Callable[[Update, float], Coroutine[Any, Any, None]]
"""It is also given the time at which the update arrived. If it raises, the update is left for the next leader."""


class Backlog:
    def __init__(self, desk: Desk, source: str, handle: Handler, store_after_seconds: float) -> None:
        self._desk, self._source, self._handle = desk, source, handle
        self._store_after_seconds = store_after_seconds
        self._in_hand: dict[int, asyncio.Task[None]] = {}
        self._by_sender = Counter[int | None]()
        self._tasks: set[asyncio.Task[None]] = set()

    async def resume(self) -> None:
        """Take up what an earlier leader stored."""
        for stored in map(json.loads, await self._desk.stored_events(self._source)):
            update = Update.de_json(stored["update"])
            self._start(self._remove_after(self._begin(update, stored["at"]), update.update_id))

    async def take(self, updates: Sequence[Update]) -> None:
        """Once this returns, a crash loses none of them."""
        at = time.time()
        # One that was stored just before a crash comes from Telegram as well.
        new = (update for update in updates if update.update_id not in self._in_hand)
        begun = {update: self._begin(update, at) for update in new if not self._is_flood(update)}
        if begun:
            await asyncio.wait(begun.values(), timeout=self._store_after_seconds)
        if slow := {update: task for update, task in begun.items() if not task.done() or task.exception()}:
            bodies = {update.update_id: json.dumps({"at": at, "update": update.to_dict()}) for update in slow}
            await self._desk.store_events(self._source, bodies)
            for update, task in slow.items():
                self._start(self._remove_after(task, update.update_id))

    async def aclose(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _is_flood(self, update: Update) -> bool:
        if is_flood := self._by_sender[sender := _sender(update)] >= MOST_FROM_ONE_SENDER:
            log.warning("An update from %s is dropped: too many wait.", sender, extra={"event": "telegram.flood"})
        return is_flood

    def _begin(self, update: Update, at: float) -> asyncio.Task[None]:
        def ended(_: object) -> None:
            del self._in_hand[update.update_id]
            self._by_sender -= Counter([_sender(update)])

        self._by_sender[_sender(update)] += 1
        task = self._in_hand[update.update_id] = self._start(self._handle(update, at))
        task.add_done_callback(ended)
        return task

    async def _remove_after(self, handling: asyncio.Task[None], number: int) -> None:
        with suppress(LostLeadership):
            await handling
            await self._desk.remove_event(self._source, number)

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task


def _sender(update: Update) -> int | None:
    return update.effective_sender.id if update.effective_sender else None

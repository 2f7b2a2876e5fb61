"""Send what is in the outbox, in order within a chat, and to each chat apart from the others."""

import asyncio
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial

from scheduler.base.loops import KeyedQueue
from scheduler.base.moments import now
from scheduler.core.installation import Installation
from scheduler.core.tenure import Tenure
from scheduler.delivery import grouping
from scheduler.delivery.sending import LONGEST_WAIT, send_next_part
from scheduler.model.address import Address
from storage.messaging import deliveries

REST = 20
"""While messages are going out, the rest after a look is this many times as long as the look."""
LONGEST_REST = 1.0
NEAR = 10


class Outbox:
    def __init__(
        self,
        duly: Installation,
        platforms: Collection[str],
        schedule_id: str | None = None,
        tenure: Tenure | None = None,
    ) -> None:
        """Rows for other platforms wait. With a `schedule_id`, so do chats that have nothing of that schedule."""
        self._duly = replace(duly, db=duly.db.reserved())
        self._platforms, self._schedule_id, self._tenure = platforms, schedule_id, tenure or Tenure()
        self._urgent: Collection[str] = ()
        """Something urgent waits for these addresses. What is ahead of it there is urgent too."""
        self._routine_waits: dict[str, asyncio.Timeout] = {}
        self.queues = KeyedQueue[str](duly.wakeups)

    async def look(self) -> bool:
        """Start sending what is due. Return True if a retry is near, since nothing else would wake this loop for it."""
        began, soon = time.monotonic(), await self._due_within(NEAR)
        self._urgent = await self._duly.db.read(deliveries.urgent_addresses) if soon else ()
        for address in self._routine_waits.keys() & self._urgent:
            self._routine_waits.pop(address).reschedule(0)
        for address in (address for address, seconds in soon if seconds <= 0):
            self.queues.open(address, self._send_next)
        if self.queues:
            # Each message that is sent asks for another look, and a look reads the whole backlog.
            await asyncio.sleep(min((time.monotonic() - began) * REST, LONGEST_REST))
        return bool(soon)

    async def is_idle(self, patience: float) -> bool:
        """Return whether nothing is being sent, or is due to be tried within `patience` seconds."""
        return not self.queues and not await self._due_within(patience)

    async def _due_within(self, seconds: float) -> list[tuple[str, float]]:
        heads = await self._duly.db.read(deliveries.heads, self._schedule_id)
        ours = ((address, _seconds_until(at)) for address, at in heads if Address(address).platform in self._platforms)
        return [(address, wait) for address, wait in ours if wait <= seconds]

    async def _send_next(self, address: str) -> bool:
        duly = self._duly
        heads = await duly.db.read(deliveries.heads_at, address)
        if not (head := next((head for head in heads if _seconds_until(head.not_before) <= 0), None)):
            return False
        if grouping.can_be_grouped(head) and await duly.db.read(grouping.is_burst, head):
            await duly.write(grouping.gather, head)
        else:
            await send_next_part(duly, head, self._tenure, partial(self._wait_turn, address, urgent=head.urgent))
        return True

    async def _wait_turn(self, address: str, *, urgent: bool) -> bool:
        """Wait for the platform's pace, and return whether the turn was an urgent one."""
        wait_turn = partial(self._duly.platform(address).wait_turn, Address(address).chat)
        if not (urgent or address in self._urgent):
            # A look cuts this wait short when something urgent arrives for the address.
            with suppress(TimeoutError):
                async with asyncio.timeout(None) as self._routine_waits[address]:
                    try:
                        await wait_turn()
                    finally:
                        self._routine_waits.pop(address, None)
                return False
        await wait_turn(urgent=True)
        return True


def _seconds_until(not_before: datetime) -> float:
    """A moment that is further off than any wait was set while the clock was ahead, so it counts as past."""
    seconds = (not_before - now()).total_seconds()
    return 0 if seconds > LONGEST_WAIT else seconds

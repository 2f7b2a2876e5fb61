"""A desk that records what reaches it, and answers as a test tells it to."""

import asyncio
from collections import defaultdict

from bot.cards import Button, text_card
from bot.chat import Reply
from scheduler.core.tenure import Tenure

PREVIEW = Reply(text_card("Every day", Button("Confirm", "confirm:1", "primary"), Button("Edit", "edit:1")))


class RecordingDesk:
    def __init__(self):
        self.answer = PREVIEW
        self.said, self.pressed, self.joined, self.reviewed, self.moves = [], [], [], [], []
        self.gates = defaultdict(_open_gate)
        """By text or action. A call waits while its gate is clear."""
        self._events = set()
        self.tenure, self.stored = Tenure(), {}

    @property
    def texts(self):
        return [typed.text for _, typed in self.said]

    async def say(self, origin, typed):
        self.said.append((origin, typed))
        return await self._answer(typed.text)

    async def follows(self, address, parent):
        return False

    async def hear(self, origin, typed, spoken):
        return await self.say(origin, typed)

    async def press(self, origin, action, text=None):
        self.pressed.append((origin, action, text))
        return await self._answer(action)

    async def join(self, origin, code):
        self.joined.append((origin, code))
        return await self._answer(code)

    async def review(self, account):
        self.reviewed.append(account)

    async def moved(self, old, new):
        self.moves.append((old, new))

    async def is_new(self, event):
        known = event in self._events
        self._events.add(event)
        return not known

    async def store_events(self, source, bodies):
        self.stored |= bodies

    async def stored_events(self, source):
        return list(self.stored.values())

    async def remove_event(self, source, number):
        del self.stored[number]

    async def _answer(self, request):
        await self.gates[request].wait()
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer


def _open_gate():
    gate = asyncio.Event()
    gate.set()
    return gate

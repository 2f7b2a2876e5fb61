"""Make a double press of a button in chat count once."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from typing import NamedTuple
from weakref import WeakValueDictionary

from bot.cards import Card
from bot.chat import Answer, Reply
from scheduler.base.errors import Conflict
from scheduler.base.moments import now
from scheduler.core import access

REPEAT_SECONDS = 10
"""For this long, another press of the same button is taken as a repeat of the first."""
READING_SECONDS = 1
"""For this long, the buttons of a card that a press has just brought up do nothing."""


class _Answered(NamedTuple):
    press: tuple[str, str | None]
    new_actions: frozenset[str]
    at: datetime

    def brought_up(self, action: str) -> bool:
        # Open sends its card through the outbox, so any button may be one of that card's.
        return action in self.new_actions or self.press[0].startswith("open:")


class DoublePresses:
    """The second press hits either the same button, or one that the first has put under the pointer."""

    def __init__(self) -> None:
        self._last: dict[str, _Answered] = {}
        self._turns: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    async def once(self, account: str, action: str, text: str | None, act: Callable[[], Awaitable[Answer]]) -> Answer:
        if account == access.OPERATOR.account:
            # In the terminal a button is chosen by typing, which may come from a pipe.
            return await act()
        async with self._turns.setdefault((account, action), asyncio.Lock()):
            if last := self._last.get(account):
                age = abs((now() - last.at).total_seconds())
                if last.press == (action, text) and age < REPEAT_SECONDS:
                    raise Conflict("You pressed that twice. It counted once.")
                if last.brought_up(action) and age < READING_SECONDS:
                    raise Conflict(
                        "That looked like a double press, so only the first counted. "
                        "If you meant the second too, press it again."
                    )
            answer = await act()
            # A prompt or a form has done nothing yet, and may be dismissed and opened again.
            if isinstance(answer, Reply):
                self._last[account] = _Answered((action, text), frozenset(), now())
                self.shown(account, [answer.card])
            return answer

    def shown(self, account: str, cards: Sequence[Card]) -> None:
        """Note cards that were drawn for this person since their last press."""
        if last := self._last.get(account):
            actions = {button.action for card in cards for button in card.buttons}
            self._last[account] = last._replace(new_actions=last.new_actions | actions)

"""A verb whose work grows with the installation answers at once, and sends its result when it has one."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any

from bot.cards import text_card
from bot.chat import Reply
from bot.commands.asker import Asker
from bot.markup import plain_text
from scheduler.bell import insist
from scheduler.delivery.notices import Note

log = logging.getLogger(__name__)

PATIENCE = 0.04
"""Seconds. What is done by then is the answer itself."""

_FAILED = text_card("It met a fault, and may be partly done. Repeat it, or ask the operator to look in duly's log.")
_under_way: set[asyncio.Task[None]] = set()
"""The event loop keeps no hold on a task."""


async def now_or_later(asker: Asker, title: str, work: Coroutine[Any, Any, Reply]) -> Reply:
    """The operator waits, as their process may end with its answer."""
    if asker.actor.is_operator:
        return await work
    working = asyncio.create_task(work)
    if (await asyncio.wait([working], timeout=PATIENCE))[0]:
        return working.result()
    _under_way.add(telling := asyncio.create_task(_tell(asker, title, working)))
    telling.add_done_callback(_under_way.discard)
    return Reply(text_card("I'm on it, and will send you a direct message when it is done.", title=title), private=True)


async def _tell(asker: Asker, title: str, working: asyncio.Task[Reply]) -> None:
    try:
        card = (await working).card
    except Exception:
        log.exception("%s met an unexpected fault.", title)
        card = _FAILED
    note = Note(title=title, text=plain_text(card.blocks), files=dict(card.files))
    await insist(lambda: asker.duly.transact(lambda tx: tx.send(note, [asker.actor.account])))

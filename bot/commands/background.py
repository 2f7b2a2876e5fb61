"""A verb whose work grows with the installation answers at once, and sends its result when it has one."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from bot.cards import text_card
from bot.chat import Reply
from bot.commands.context import Asker
from bot.markup import plain_text
from scheduler.base.loops import retry_on_db_error
from scheduler.base.moments import now
from scheduler.core.transaction import Transaction
from scheduler.model.notices import Note
from storage.database import LostLeadership
from storage.messaging import deliveries

log = logging.getLogger(__name__)

PATIENCE = 0.03
"""Seconds. What is done by then is the answer itself."""

_CUT_OFF = "duly stopped while it was doing this, so it may be partly done. If no result follows, type it again."
_FAILED = text_card("It met a fault, and may be partly done. Repeat it, or ask the operator to look in duly's log.")
_under_way: set[asyncio.Task[None]] = set()
"""The event loop keeps no hold on a task."""


async def now_or_later(asker: Asker, command: str, work: Callable[[], Awaitable[Reply]]) -> Reply:
    """The operator waits, as their process may end with its answer."""
    if asker.actor.is_operator:
        return await work()
    if_cut_off = Note(title=command, text=_CUT_OFF).to_json()
    held_id = await asker.duly.db.write(deliveries.park, asker.actor.account, if_cut_off, now())
    working = asyncio.ensure_future(work())
    if (await asyncio.wait([working], timeout=PATIENCE))[0]:
        await retry_on_db_error(lambda: asker.duly.db.write(deliveries.drop_parked, held_id))
        return working.result()
    _under_way.add(telling := asyncio.create_task(_tell(asker, command, working, held_id)))
    telling.add_done_callback(_under_way.discard)
    on_it = "I'm on it, and will send you a direct message when it is done."
    return Reply(text_card(on_it, title=command), private=True)


async def _tell(asker: Asker, command: str, working: Awaitable[Reply], held_id: int) -> None:
    try:
        card = (await working).card
    except LostLeadership:
        # The next leader sends the note that was held.
        return
    except Exception:
        log.exception("%r met an unexpected fault.", command)
        card = _FAILED

    def send(tx: Transaction) -> None:
        deliveries.drop_parked(tx.db, held_id)
        tx.send(Note(title=command, text=plain_text(card.blocks), files=dict(card.files)), [asker.actor.account])

    with suppress(LostLeadership):
        await retry_on_db_error(lambda: asker.duly.write(send))

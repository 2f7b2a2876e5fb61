"""Go on with long work after its command has been answered, and send the result even across a restart."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from scheduler.base.loops import retry_on_db_error
from scheduler.base.moments import now
from scheduler.core.requester import Requester
from scheduler.core.transaction import Transaction
from scheduler.model.notices import Note
from storage.database import LostLeadership
from storage.messaging import deliveries

log = logging.getLogger(__name__)

T = TypeVar("T")

_CUT_OFF = "duly stopped while it was doing this, so it may be partly done. If no result follows, type it again."
_FAILED = "It met a fault, and may be partly done. Repeat it, or ask the operator to look in duly's log."
_under_way: set[asyncio.Task[None]] = set()
"""The event loop keeps only a weak reference to a task."""


async def result_within(
    seconds: float, requester: Requester, title: str, work: Callable[[], Awaitable[T]], as_note: Callable[[T], Note]
) -> T | None:
    """Return the work's result if it comes in time. Otherwise return None, and send it as a direct message."""
    duly, account = requester.duly, requester.actor.account
    parked_id = await duly.db.write(deliveries.park, account, Note(title=title, text=_CUT_OFF).to_json(), now())
    working = asyncio.ensure_future(work())
    if (await asyncio.wait([working], timeout=seconds))[0]:
        await retry_on_db_error(lambda: duly.db.write(deliveries.drop_parked, parked_id))
        return working.result()

    def send(tx: Transaction, note: Note) -> None:
        deliveries.drop_parked(tx.db, parked_id)
        tx.send(note, [account])

    async def tell() -> None:
        try:
            note = as_note(await working)
        except LostLeadership:
            # The next leader sends the parked note.
            return
        except Exception:
            log.exception("%r met an unexpected fault.", title)
            note = Note(title=title, text=_FAILED)
        with suppress(LostLeadership):
            await retry_on_db_error(lambda: duly.write(send, note))

    _under_way.add(telling := asyncio.create_task(tell()))
    telling.add_done_callback(_under_way.discard)
    return None

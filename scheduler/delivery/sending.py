"""Move one delivery on by one part."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta
from typing import Any

from scheduler.bell import insist
from scheduler.delivery import faults, updating
from scheduler.delivery.notices import Notice, Spare
from scheduler.installation import Installation
from scheduler.moments import now
from scheduler.platform import (
    Broken,
    Envelope,
    Gone,
    Moved,
    Part,
    Platform,
    PlatformError,
    Rejected,
    TryLater,
    Uncertain,
    chat_of,
    under,
)
from scheduler.transaction import Transaction
from storage import deliveries, messages
from storage.tables import Delivery, DeliveryState

log = logging.getLogger(__name__)

LONGEST_BACKOFF = 300
GIVE_UP_AFTER = timedelta(hours=24)

UNCERTAIN = "The connection broke while it was being sent, more than once, so it may not have arrived."


async def send_next_part(duly: Installation, platform: Platform, delivery: Delivery) -> None:
    try:
        parts = delivery.parts or await asyncio.to_thread(_rendered, platform, delivery, duly.settings.site)
    except Exception:
        log.exception("Delivery %s can't be rendered.", delivery.id)
        await duly.transact(_save, delivery, state="failed", error="It could not be formatted for this chat.")
        return
    # Where a resend is harmless, only faults of the chat count against a part, and not duly's own crashes.
    if (min(delivery.doubts, delivery.retries) if platform.resends > 1 else delivery.doubts) > platform.resends:
        await duly.transact(_pass_part, delivery, None, UNCERTAIN)
        return
    index = len(delivery.message_ids)
    shown_id, shown_part = updating.shown(delivery)
    if shown_id and shown_part == parts[index]:
        await duly.transact(_pass_part, delivery, shown_id, parts=parts)
        return
    chat, _, reply_to = delivery.address.partition("#")
    # A malformed address is explained by the send.
    with suppress(Gone):
        await platform.wait_turn(chat)
    since = delivery.trying_since or now()
    # Marked first: whoever finds it like this knows that it may have landed. An update is safe to repeat.
    marks = {
        "state": "sending",
        "parts": parts,
        "doubts": 0 if shown_id else delivery.doubts + 1,
        "trying_since": since,
    }
    if not (marked := await duly.db.write(deliveries.advance, delivery, **marks)):
        return
    tag = f"{marked.created_at:%Y%m%d%H%M%S%f}-{marked.id}-{index}"
    # A card's later parts do not go under its first, where its buttons would be out of sight.
    first_id = None if marked.subject else next(filter(None, marked.message_ids), None)
    envelope = Envelope(chat, parts[index], tag, first_id, reply_to or None, marked.created_at)
    try:
        if message_id := shown_id:
            await platform.update(envelope, message_id)
        else:
            message_id = await (platform.resend(envelope, since) if delivery.doubts else platform.send(envelope))
    except PlatformError as error:
        log.warning("Sending to %s: %s", marked.address, error)
        simpler = await asyncio.to_thread(platform.simplify, parts[index]) if isinstance(error, Rejected) else []
        await duly.transact(_after_error, marked, error, simpler)
    else:
        await insist(lambda: duly.transact(_pass_part, marked, message_id))


def _rendered(platform: Platform, delivery: Delivery, site: str | None) -> list[Part]:
    parts = platform.render(Notice.from_json(delivery.notice | {"run_id": delivery.run_id, "site": site}))
    spare = len(delivery.shown or ()) - len(parts)
    return parts + platform.render(Spare(schedule_id="", schedule_name="")) * spare if spare > 0 else parts


def _after_error(tx: Transaction, delivery: Delivery, error: PlatformError, simpler: list[Part]) -> None:
    doubts = delivery.doubts if isinstance(error, Uncertain) else max(0, delivery.doubts - 1)
    unsent: dict[str, Any] = {"state": "sending" if doubts else "pending", "doubts": doubts}
    match error:
        case Moved():
            _save(tx, delivery, **unsent)
            faults.readdress(tx, error.old, error.new)
        case Gone():
            _save(tx, delivery, state="failed", error=str(error), gone=True)
        case Rejected() if updating.shown(delivery)[0]:
            # The message was deleted or can't be edited, so the rest of the card is posted anew.
            _save(tx, delivery, shown=None, **unsent)
        case Rejected() if simpler:
            parts, index = delivery.parts or [], len(delivery.message_ids)
            _save(tx, delivery, parts=[*parts[:index], *simpler, *parts[index + 1 :]], **unsent)
        case Rejected():
            _pass_part(tx, delivery, None, str(error))
        case TryLater() if tx.now - (delivery.trying_since or tx.now) > GIVE_UP_AFTER:
            _save(tx, delivery, state="failed", error=f"It was given up after a day of trying. {error}")
        case _:
            if isinstance(error, Broken) and str(error) != delivery.held_up_by:
                faults.note_hold_up(tx, delivery, str(error))
            asked = error.seconds if isinstance(error, TryLater) else 60 if isinstance(error, Broken) else None
            wait = timedelta(seconds=min(2**delivery.retries, LONGEST_BACKOFF) if asked is None else asked)
            _save(tx, delivery, not_before=tx.now + wait, retries=delivery.retries + 1, held_up_by=str(error), **unsent)


def _pass_part(
    tx: Transaction,
    delivery: Delivery,
    message_id: str | None,
    error: str | None = None,
    parts: list[Part] | None = None,
) -> None:
    """Put the current part behind us, sent or given up, so that it holds up nothing else."""
    message_ids, error = [*delivery.message_ids, message_id], delivery.error or error
    state: DeliveryState = "pending"
    parts = parts or delivery.parts or []
    # A card's buttons come last, and must not go out if some of what they approve did not.
    if len(message_ids) == len(parts) or (error and delivery.subject):
        state = "sent" if error is None else "uncertain" if error == UNCERTAIN else "failed"
    fresh: dict[str, Any] = {"doubts": 0, "retries": 0, "trying_since": None, "held_up_by": None}
    saved = _save(tx, delivery, state=state, parts=parts, message_ids=message_ids, error=error, **fresh)
    # Replies to a plain message, such as a call for stand-up notes, are for the team and not for an agent.
    if saved and message_id and delivery.run_id and delivery.notice.get("form") != "typed":
        messages.note(tx.db, under(chat_of(delivery.address), message_id), delivery.id)


def _save(tx: Transaction, delivery: Delivery, /, *, gone: bool = False, **values: Any) -> bool:
    saved = deliveries.advance(tx.db, delivery, **values)
    if saved and saved.state not in deliveries.UNSENT:
        faults.note_end(tx, saved, gone=gone)
        if saved.outdated:
            updating.start_over(tx, saved)
    return saved is not None

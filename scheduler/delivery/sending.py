"""Move one delivery on by one part."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy.exc import OperationalError

from scheduler.base.loops import retry_on_db_error
from scheduler.base.moments import now
from scheduler.core import card_updates, visibility
from scheduler.core.installation import Installation
from scheduler.core.tenure import Tenure
from scheduler.core.transaction import Transaction
from scheduler.delivery import faults, grouping
from scheduler.model.address import Address
from scheduler.model.notices import Spare
from scheduler.model.platform import (
    Broken,
    Envelope,
    Gone,
    Moved,
    Part,
    Passing,
    Platform,
    PlatformError,
    Rejected,
    Uncertain,
)
from storage.messaging import deliveries, messages
from storage.tables import Delivery, DeliveryState

log = logging.getLogger(__name__)

LONGEST_BACKOFF = 300
LONGEST_WAIT = 3600
"""No retry waits more than this many seconds, whatever a platform asks for."""
GIVE_UP_AFTER = timedelta(hours=24)
FEWEST_RETRIES = 20
"""A delivery is tried at least this often, since a day also passes when the clock jumps or while duly is down."""
CRASHES_AT_ONCE = 3
"""After this many attempts that ended with no record, the next ones back off too."""


async def send_next_part(
    duly: Installation, delivery: Delivery, tenure: Tenure, wait_turn: Callable[[], Awaitable[bool]]
) -> None:
    """`wait_turn` returns whether the part has become urgent."""
    platform = duly.platform(delivery.address)
    if not (parts := delivery.parts or await _render(duly, platform, delivery)):
        await duly.write(_save, delivery, state="failed", error="It could not be formatted for this chat.")
        return
    index = len(delivery.message_ids)
    shown_id, shown_part = card_updates.shown(delivery)
    if shown_id and shown_part == parts[index]:
        await duly.write(_pass_part, delivery, shown_id, parts=parts)
        return
    urgent = False
    # A malformed address is explained by the send.
    with suppress(Gone):
        urgent = await wait_turn()
    # Marked first: whoever finds it like this knows that it may have landed. An update is safe to repeat.
    marks = {
        "state": "sending",
        "parts": parts,
        "doubts": 0 if shown_id else delivery.doubts + 1,
        "trying_since": delivery.trying_since or now(),
    }
    if delivery.doubts - delivery.retries >= CRASHES_AT_ONCE:
        marks["not_before"] = now() + _backoff(delivery.doubts)
    marked = outcome = None
    async with tenure.while_sure():
        if marked := await duly.db.write(deliveries.advance, delivery, **marks):
            outcome = await _attempt(platform, marked, shown_id, in_doubt=delivery.doubts > 0, urgent=urgent)
    if marked is None or outcome is None:
        return
    if isinstance(outcome, PlatformError):
        log.warning("Sending to %s: %s", marked.address, outcome)
        simpler = await _simplified(platform, parts[index]) if isinstance(outcome, Rejected) else []
        await retry_on_db_error(lambda: duly.write(_after_error, marked, outcome, simpler))
    else:
        await retry_on_db_error(lambda: duly.write(_pass_part, marked, outcome))


async def _attempt(
    platform: Platform, delivery: Delivery, shown_id: str | None, *, in_doubt: bool, urgent: bool
) -> str | PlatformError:
    """Make one attempt, and return the id of the message or what went wrong."""
    chat, reply_to = Address(delivery.address).chat, Address(delivery.address).message_id
    index = len(delivery.message_ids)
    tag = f"{delivery.created_at:%Y%m%d%H%M%S%f}-{delivery.id}-{index}"
    # A card's later parts do not go under its first, where its buttons would be out of sight.
    first_id = None if delivery.subject else next(filter(None, delivery.message_ids), None)
    part = (delivery.parts or [])[index]
    envelope = Envelope(chat, part, tag, first_id, reply_to or None, delivery.created_at, urgent)
    try:
        if shown_id:
            await platform.update(envelope, shown_id)
            return shown_id
        if in_doubt:
            return await platform.resend(envelope, delivery.trying_since or now())
        return await platform.send(envelope)
    except PlatformError as error:
        return error
    except Exception:
        # Trying the same again would hold up its chat for good.
        log.exception("Delivery %s met an unexpected fault.", delivery.id)
        return Rejected("I met an unexpected fault while sending it. Ask the operator to look in duly's log.")


async def _render(duly: Installation, platform: Platform, delivery: Delivery) -> list[Part]:
    """Return the parts of a delivery, or none if it can't be rendered."""
    with _formatting():
        members = await duly.db.read(deliveries.in_group, delivery.id) if delivery.group_id else ()
        notice = await visibility.shown_notice(duly, grouping.notice_for(delivery, members), delivery.address)
        parts = await asyncio.to_thread(platform.render, replace(notice, site=duly.settings.site))
        spare = len(delivery.shown or ()) - len(parts)
        return parts + platform.render(Spare(schedule_id="", schedule_name="")) * spare if spare > 0 else parts
    return []


async def _simplified(platform: Platform, part: Part) -> list[Part]:
    with _formatting():
        return await asyncio.to_thread(platform.simplify, part)
    return []


@contextmanager
def _formatting() -> Iterator[None]:
    """A fault in one message must not hold up its chat. One of the database passes, so that is tried again."""
    try:
        yield
    except OperationalError:
        raise
    except Exception:
        log.exception("A message can't be formatted.")


def _backoff(failures: int) -> timedelta:
    return timedelta(seconds=min(2**failures, LONGEST_BACKOFF))


def _after_error(tx: Transaction, delivery: Delivery, error: PlatformError, simpler: list[Part]) -> None:
    doubts = delivery.doubts if isinstance(error, Uncertain) else max(0, delivery.doubts - 1)
    unsent: dict[str, Any] = {"state": "sending" if doubts else "pending", "doubts": doubts}
    match error:
        case Moved():
            _save(tx, delivery, **unsent)
            faults.readdress(tx, error.old, error.new)
        case Gone():
            _save(tx, delivery, state="failed", error=str(error), gone=True)
        case Rejected() if card_updates.shown(delivery)[0]:
            # The message was deleted or can't be edited, so the rest of the card is posted anew.
            _save(tx, delivery, shown=None, **unsent)
        case Rejected() if simpler:
            parts, index = delivery.parts or [], len(delivery.message_ids)
            _save(tx, delivery, parts=[*parts[:index], *simpler, *parts[index + 1 :]], **unsent)
        case Rejected():
            _pass_part(tx, delivery, None, str(error))
        case Passing() if _is_hopeless(delivery, tx.now):
            doubt = ", and may not have arrived" if doubts else ""
            given_up = f"It was given up after a day of trying{doubt}. {error}"
            _save(tx, delivery, state="uncertain" if doubts else "failed", error=given_up)
        case _:
            if isinstance(error, Broken) and str(error) != delivery.held_up_by:
                faults.note_hold_up(tx, delivery, str(error))
            asked = error.seconds if isinstance(error, Passing) else 60 if isinstance(error, Broken) else None
            wait = timedelta(seconds=min(asked, LONGEST_WAIT)) if asked else _backoff(delivery.retries)
            unsent |= {"not_before": tx.now + wait, "retries": delivery.retries + 1, "held_up_by": str(error)}
            _save(tx, delivery, **unsent)


def _is_hopeless(delivery: Delivery, now: datetime) -> bool:
    return delivery.retries >= FEWEST_RETRIES and now - (delivery.trying_since or now) > GIVE_UP_AFTER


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
        state = "sent" if error is None else "failed"
    fresh: dict[str, Any] = {"doubts": 0, "retries": 0, "trying_since": None, "held_up_by": None}
    fresh["not_before"] = deliveries.AT_ONCE
    saved = _save(tx, delivery, state=state, parts=parts, message_ids=message_ids, error=error, **fresh)
    # Replies to a plain message, such as a call for stand-up notes, are for the team and not for an agent.
    is_report = delivery.run_id and not delivery.group_id and delivery.notice.get("form") != "typed"
    if saved and message_id and is_report:
        messages.note(tx.db, Address(delivery.address).under(message_id), delivery.id)


def _save(tx: Transaction, delivery: Delivery, /, *, gone: bool = False, **values: Any) -> bool:
    saved = deliveries.advance(tx.db, delivery, **values)
    if saved and saved.state not in deliveries.UNSENT:
        for ended in (saved, *grouping.end_with(tx, saved)):
            faults.note_end(tx, ended, gone=gone)
        if saved.outdated:
            card_updates.start_over(tx, saved)
    return saved is not None

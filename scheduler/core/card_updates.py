"""Have the messages of a card that was sent show what has happened since."""

from typing import Any

from scheduler.core.transaction import Transaction
from scheduler.model.notices import Notice
from scheduler.model.platform import Part
from storage.messaging import deliveries
from storage.tables import Delivery


def update_copies(tx: Transaction, notice: Notice) -> None:
    """Update every card about the notice's subject."""
    for copy in deliveries.about(tx.db, notice.subject or ""):
        copy.notice = notice.to_json()
        delivery = tx.db.get_one(Delivery, copy.group_id, with_for_update=True) if copy.group_id else copy
        if delivery.state in deliveries.UNSENT and delivery.parts:
            delivery.outdated = True
        elif delivery.state != "failed":
            start_over(tx, delivery)


def start_over(tx: Transaction, delivery: Delivery) -> None:
    sent = list(zip(delivery.message_ids, delivery.parts or (), strict=False))
    standing = [*sent, *(delivery.shown or [])[len(sent) :]]
    fresh: dict[str, Any] = {"parts": None, "message_ids": [], "error": None, "doubts": 0, "outdated": False}
    deliveries.advance(tx.db, delivery, state="pending", shown=standing, not_before=deliveries.AT_ONCE, **fresh)


def shown(delivery: Delivery) -> tuple[str | None, Part | None]:
    """Return the message that stands where the current part goes, and what it shows."""
    for message_id, part in (delivery.shown or [])[len(delivery.message_ids) :]:
        return message_id, part
    return None, None

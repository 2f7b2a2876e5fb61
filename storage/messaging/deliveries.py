"""These are the queries on the outbox."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import bindparam, delete, func, insert, literal, select, union_all, update
from sqlalchemy.orm import Session

from storage.tables import Delivery

UNSENT = ("pending", "sending")
AT_ONCE = datetime(1970, 1, 1, tzinfo=UTC)
"""The present would hold a delivery up if the clock were then set back."""

_IS_UNSENT = Delivery.state.in_(UNSENT)
# Built once, as every message passes through them.
_OLDEST = select(func.min(Delivery.id)).where(_IS_UNSENT)
_OLDEST_URGENT = _OLDEST.where(Delivery.urgent)
_HEADS = select(Delivery.address, Delivery.not_before).where(
    Delivery.id.in_(union_all(_OLDEST.group_by(Delivery.address), _OLDEST_URGENT.group_by(Delivery.address)))
)
_IS_THERE = Delivery.address == bindparam("address")
_HEADS_AT = (
    select(Delivery)
    .where(Delivery.id.in_(union_all(_OLDEST.where(_IS_THERE), _OLDEST_URGENT.where(_IS_THERE))))
    .order_by(Delivery.id)
)
_URGENT_ADDRESSES = select(Delivery.address).where(_IS_UNSENT, Delivery.urgent).distinct()


def add_all(db: Session, rows: Sequence[dict[str, Any]], now: datetime) -> None:
    if rows:
        db.connection().execute(insert(Delivery).values(created_at=now, not_before=AT_ONCE), rows)


def park(db: Session, address: str, notice: dict[str, Any], now: datetime) -> int:
    """Add a delivery that goes out only if the leader stops before it is dropped."""
    held = insert(Delivery).values(state="held", address=address, notice=notice, created_at=now, not_before=AT_ONCE)
    return db.execute(held.returning(Delivery.id)).scalar_one()


def drop_parked(db: Session, delivery_id: int) -> None:
    db.execute(delete(Delivery).where(Delivery.id == delivery_id, Delivery.state == "held"))


def release_parked(db: Session) -> None:
    db.execute(update(Delivery).where(Delivery.state == "held").values(state="pending"))


def heads(db: Session, schedule_id: str | None = None) -> Sequence[tuple[str, datetime]]:
    """Return the address of each delivery that `heads_at` would give, and when it may be tried."""
    theirs = select(Delivery.address).where(_IS_UNSENT, Delivery.schedule_id == schedule_id) if schedule_id else None
    return db.connection().execute(_HEADS if theirs is None else _HEADS.where(Delivery.address.in_(theirs))).all()


def heads_at(db: Session, address: str) -> Sequence[Delivery]:
    """Return the oldest unsent delivery, and the oldest urgent one, which may pass it while it waits for a retry."""
    return db.scalars(_HEADS_AT, {"address": address}).all()


def urgent_addresses(db: Session) -> set[str]:
    return set(db.connection().scalars(_URGENT_ADDRESSES))


def urgent_at(db: Session, address: str, limit: int) -> Sequence[Delivery]:
    """Return the oldest urgent deliveries that are unsent."""
    waiting = select(Delivery).where(_IS_UNSENT, Delivery.address == address, Delivery.urgent)
    return db.scalars(waiting.order_by(Delivery.id).limit(limit)).all()


def last_sent(db: Session, address: str, limit: int) -> Sequence[Delivery]:
    sent = select(Delivery).where(Delivery.state == "sent", Delivery.address == address)
    return db.scalars(sent.order_by(Delivery.id.desc()).limit(limit)).all()


def in_group(db: Session, group_id: int) -> Sequence[Delivery]:
    return db.scalars(select(Delivery).where(Delivery.group_id == group_id).order_by(Delivery.id)).all()


def advance(db: Session, delivery: Delivery, /, **values: Any) -> Delivery | None:
    """The delivery with these values, or None if it was changed after `delivery` was read."""
    as_read = update(Delivery).where(Delivery.id == delivery.id, Delivery.version == delivery.version)
    return db.scalar(as_read.values(version=Delivery.version + 1, **values).returning(Delivery))


def about(db: Session, subject: str) -> Sequence[Delivery]:
    """Return the latest copies of a card.

    A finding may have had hundreds of reminders, which are not worth updating.
    """
    copies = select(Delivery).where(Delivery.subject == subject).order_by(Delivery.id.desc())
    return db.scalars(copies.limit(250 if subject.startswith("approvals:") else 20).with_for_update()).all()


def readdress(db: Session, old: str, new: str) -> None:
    """Move what is unsent to a chat's new address, along with the answers under its messages."""
    is_there = (Delivery.address == old) | Delivery.address.startswith(f"{old}#", autoescape=True)
    moved = literal(new) + func.substr(Delivery.address, len(old) + 1)
    db.execute(update(Delivery).where(_IS_UNSENT, is_there).values(address=moved))

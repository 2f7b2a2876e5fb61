"""Record who leads, and whether they are still alive."""

from datetime import datetime

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from storage.tables import Leadership


def take(db: Session, now: datetime) -> int:
    """Begin a new epoch, and return it."""
    begin = update(Leadership).values(epoch=Leadership.epoch + 1, seen_at=now).returning(Leadership.epoch)
    return db.execute(begin).scalar_one()


def beat(db: Session, now: datetime | None) -> None:
    db.execute(update(Leadership).values(seen_at=now))


def last_beat(db: Session) -> datetime | None:
    return db.scalar(select(Leadership.seen_at))

"""Remember what requests with an idempotency key have made."""

from datetime import datetime, timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from storage.tables import Receipt

KEPT = timedelta(days=3)


def get(db: Session, key: str, since: datetime) -> Receipt | None:
    return db.scalar(select(Receipt).where(Receipt.key == key, Receipt.at >= since))


def add(db: Session, key: str, fingerprint: str, made: str, now: datetime) -> None:
    db.execute(delete(Receipt).where(Receipt.at < now - KEPT))
    db.merge(Receipt(key=key, fingerprint=fingerprint, made=made, at=now))

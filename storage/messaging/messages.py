"""Record which delivery a message in a chat belongs to."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from storage.tables import Delivery, SentMessage


def note(db: Session, address: str, delivery_id: int) -> None:
    db.merge(SentMessage(id=address, delivery_id=delivery_id))


def delivery_at(db: Session, address: str) -> Delivery | None:
    return db.scalar(select(Delivery).join(SentMessage).where(SentMessage.id == address))

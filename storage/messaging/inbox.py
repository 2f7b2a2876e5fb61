"""Keep the events that their platform has been told to forget, until they are handled."""

from collections.abc import Mapping

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from storage.tables import InboxEvent


def add(db: Session, source: str, bodies: Mapping[int, str]) -> None:
    for number, body in bodies.items():
        db.merge(InboxEvent(source=source, number=number, body=body))


def waiting(db: Session, source: str) -> list[str]:
    return list(db.scalars(select(InboxEvent.body).where(InboxEvent.source == source).order_by(InboxEvent.number)))


def remove(db: Session, source: str, number: int) -> None:
    db.execute(delete(InboxEvent).where(InboxEvent.source == source, InboxEvent.number == number))

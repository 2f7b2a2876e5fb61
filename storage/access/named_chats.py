"""Store the Telegram chats and topics that have been given a name."""

from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from storage.tables import NamedChat


def called(db: Session, name: str) -> NamedChat | None:
    return db.get(NamedChat, name)


def at(db: Session, address: str) -> NamedChat | None:
    return db.scalar(select(NamedChat).where(NamedChat.address == address))


def all_open(db: Session) -> Sequence[NamedChat]:
    return db.scalars(select(NamedChat).where(NamedChat.is_open).order_by(NamedChat.name)).all()


def forget(db: Session, address: str) -> None:
    db.execute(delete(NamedChat).where(NamedChat.address == address))

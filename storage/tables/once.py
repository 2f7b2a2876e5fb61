"""What keeps a thing from happening twice."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from storage.tables.base import Serial, Table


class Leadership(Table):
    """One row. Each new leader raises the epoch, which ends the say of the one before."""

    __tablename__ = "leadership"

    id: Mapped[int] = mapped_column(primary_key=True)
    epoch: Mapped[int]
    seen_at: Mapped[datetime | None]


class SeenEvent(Table):
    __tablename__ = "seen_events"

    id: Mapped[str] = mapped_column(primary_key=True)
    seen_at: Mapped[datetime] = mapped_column(index=True)


class InboxEvent(Table):
    """An event that its platform has been told to forget, and that has not been handled yet."""

    __tablename__ = "inbox_events"

    source: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(Serial, primary_key=True, autoincrement=False)
    body: Mapped[str]


class Receipt(Table):
    """What a request with an idempotency key made, so that a repeat makes nothing."""

    __tablename__ = "receipts"

    key: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str]
    made: Mapped[str]
    at: Mapped[datetime] = mapped_column(index=True)

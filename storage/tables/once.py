"""These tables keep things from happening twice."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from storage.tables.base import Serial, Table


class Leadership(Table):
    """This table has one row. Each new leader raises the epoch, which ends the say of the one before."""

    __tablename__ = "leadership"

    id: Mapped[int] = mapped_column(primary_key=True)
    epoch: Mapped[int]
    seen_at: Mapped[datetime | None]
    clock_reached: Mapped[datetime | None]
    """This is the latest time that a leader's clock has shown, by which a clock that was set back is noticed."""
    clock_leaps: Mapped[list[Any] | None]
    """These are the recent spans that it passed over, through an outage or a jump, as pairs of Unix times."""


class Outage(Table):
    """This is a chat connection or a loop of the leader that has stopped working. Other processes learn of it here."""

    __tablename__ = "outages"

    kind: Mapped[Literal["chat", "loop"]] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    epoch: Mapped[int]
    """This is the epoch of the leader that wrote it. The row says nothing of a later one."""


class AdminWarning(Table):
    """This is a cause of failure that the admins have heard of, and the schedule through which they did."""

    __tablename__ = "admin_warnings"

    cause: Mapped[str] = mapped_column(primary_key=True)
    schedule_id: Mapped[str] = mapped_column(ForeignKey("schedules.id", ondelete="CASCADE"))
    told_at: Mapped[datetime]


class SeenEvent(Table):
    __tablename__ = "seen_events"

    id: Mapped[str] = mapped_column(primary_key=True)
    seen_at: Mapped[datetime] = mapped_column(index=True)


class InboxEvent(Table):
    """This is an event that its platform has been told to forget, and that has not been handled yet."""

    __tablename__ = "inbox_events"

    source: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(Serial, primary_key=True, autoincrement=False)
    body: Mapped[str]


class Receipt(Table):
    """This records what a request with an idempotency key made, so that a repeat makes nothing."""

    __tablename__ = "receipts"

    key: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str]
    made: Mapped[str]
    at: Mapped[datetime] = mapped_column(index=True)

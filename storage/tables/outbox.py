"""These tables hold what is to be sent, and what was."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from storage.tables.base import Serial, Table, partial_index, time_of_last_update

DeliveryState = Literal["held", "pending", "sending", "sent", "uncertain", "failed"]


class Delivery(Table):
    """This is a row of the outbox: one notice for one address."""

    __tablename__ = "deliveries"
    __table_args__ = (
        Index("ix_deliveries_queue", "state", "address", "id", "urgent"),
        partial_index("ix_deliveries_updated", "updated_at", where="updated_at IS NOT NULL"),
        partial_index("ix_deliveries_group", "group_id", where="group_id IS NOT NULL"),
    )

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    schedule_id: Mapped[str | None] = mapped_column(ForeignKey("schedules.id", ondelete="CASCADE"), index=True)
    run_id: Mapped[int | None] = mapped_column(Serial, ForeignKey("runs.id", ondelete="CASCADE"), index=True)
    """Set on a run's result, and not on notices about it."""
    subject: Mapped[str | None] = mapped_column(index=True)
    """Set on a card that is kept up to date."""
    address: Mapped[str]
    notice: Mapped[dict[str, Any]]
    created_at: Mapped[datetime]
    updated_at: Mapped[datetime | None] = time_of_last_update()
    urgent: Mapped[bool] = mapped_column(default=False)
    """It goes ahead of routine posts in other chats."""
    group_id: Mapped[int | None] = mapped_column(Serial, ForeignKey("deliveries.id", ondelete="SET NULL"))
    """Set on deliveries that share one card. It names the first of them, which is sent for them all."""

    state: Mapped[DeliveryState] = mapped_column(default="pending")
    version: Mapped[int] = mapped_column(default=0)
    parts: Mapped[list[Any] | None]
    message_ids: Mapped[list[Any]] = mapped_column(default=list)
    """There is one for each part that is behind us, and null for a part that was given up."""
    shown: Mapped[list[Any] | None]
    """While a card is being updated, this holds the id and the part of each message as it stands."""
    outdated: Mapped[bool] = mapped_column(default=False)
    """The notice changed while it was being sent."""
    doubts: Mapped[int] = mapped_column(default=0)
    """This counts the attempts at the current part that may have landed."""
    retries: Mapped[int] = mapped_column(default=0)
    trying_since: Mapped[datetime | None]
    not_before: Mapped[datetime]
    held_up_by: Mapped[str | None]
    error: Mapped[str | None]


class SentMessage(Table):
    """This is a message that holds a run's result, so that a reply to it finds that run."""

    __tablename__ = "sent_messages"

    id: Mapped[str] = mapped_column(primary_key=True)
    delivery_id: Mapped[int] = mapped_column(Serial, ForeignKey("deliveries.id", ondelete="CASCADE"), index=True)

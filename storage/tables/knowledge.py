"""These tables hold what outlasts a run: findings, memory and spending."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import BigInteger, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from storage.tables.base import NEVER_REUSES_IDS, Serial, Table, partial_index

Severity = Literal["info", "warning", "critical"]
DocumentKind = Literal["correction", "reflection", "digest", "dream", "document"]


class SeenEntry(Table):
    """This is an entry of a feed that a run was shown. It counts as seen only if that run succeeded."""

    __tablename__ = "seen_entries"

    key: Mapped[str] = mapped_column(primary_key=True)
    run_id: Mapped[int] = mapped_column(Serial, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True, index=True)


class Finding(Table):
    """This is one problem, from when it is found until it is resolved."""

    __tablename__ = "findings"
    __table_args__ = (
        Index("ix_findings_of", "schedule_id", "key", "id"),
        partial_index("one_open_per_key", "schedule_id", "key", where="resolved_at IS NULL", unique=True),
        partial_index("ix_findings_open", "id", where="resolved_at IS NULL"),
        NEVER_REUSES_IDS,
    )

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    schedule_id: Mapped[str] = mapped_column(ForeignKey("schedules.id", ondelete="CASCADE"))
    run_id: Mapped[int] = mapped_column(Serial, ForeignKey("runs.id", ondelete="CASCADE"), index=True)
    """The latest run that saw it."""
    key: Mapped[str]
    title: Mapped[str]
    detail: Mapped[str]
    severity: Mapped[Severity]
    opened_at: Mapped[datetime]
    resolved_at: Mapped[datetime | None]

    told_severity: Mapped[Severity | None]
    """This is the worst that people have heard. With none, it is new."""
    told_at: Mapped[datetime | None]
    critical_since: Mapped[datetime | None]
    """This is when people heard that it is critical. It is cleared once that has been escalated."""
    acknowledged_by: Mapped[str | None]
    snoozed_until: Mapped[datetime | None]
    steady_seconds: Mapped[float | None]
    """Set if it flaps: how long it must stay away to count as resolved."""
    clear_since: Mapped[datetime | None]
    note_due: Mapped[bool] = mapped_column(default=False)
    attend_at: Mapped[datetime | None] = mapped_column(index=True)
    """This is when something about it next falls due."""


class Document(Table):
    """This is a piece of memory. It belongs to one owner and one agent, and no other sees it."""

    __tablename__ = "documents"
    __table_args__ = (Index("ix_documents_of", "owner_id", "agent", "subject"), NEVER_REUSES_IDS)

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    owner_id: Mapped[int] = mapped_column(ForeignKey("people.id"))
    agent: Mapped[str]
    subject: Mapped[str]
    kind: Mapped[DocumentKind]
    title: Mapped[str]
    summary: Mapped[str]
    text: Mapped[str]
    through_run_id: Mapped[int] = mapped_column(Serial, default=0)
    """For a digest or a dream, this is the last run that it covers."""
    created_at: Mapped[datetime]


class Spending(Table):
    """This is a running total for one day or month."""

    __tablename__ = "spending"

    period: Mapped[str] = mapped_column(primary_key=True)
    """It reads like `2027-01` or `2027-01-04`."""
    scope: Mapped[str] = mapped_column(primary_key=True)
    """`all`, `person:7`, `schedule:k3v9qd`, or `model:7:<name>` for one person's use of a model."""
    tokens: Mapped[int] = mapped_column(BigInteger, default=0)
    dollars: Mapped[float] = mapped_column(default=0)
    guessed_dollars: Mapped[float] = mapped_column(default=0, server_default="0")
    """This is the part of `dollars` that was counted at a guessed price."""
    warned: Mapped[list[Any]] = mapped_column(default=list)
    """This records who has heard what of which cap."""


class Allowance(Table):
    """This is a budget that an admin has set in chat. It wins over the same line of `config.toml`."""

    __tablename__ = "allowances"

    scope: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    most: Mapped[float]

"""These tables hold schedules, and who may use them."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from storage.tables.base import Table, partial_index
from storage.tables.people import Person

ScheduleStatus = Literal["active", "paused", "completed", "removed", "unlisted"]
"""A rehearsal's copy and a conversation are unlisted: they only give runs an owner, a plan and a budget."""
Level = Literal["view", "run", "edit"]
PauseKind = Literal["alone", "together", "together by admin", "owner left", "fault"]
"""People pause one schedule alone, or many together. duly pauses one by itself for the last two reasons."""

LEARNS_NOTHING_AFTER = 5
TROUBLED = (
    "failure_causes IS NOT NULL OR delivery_faults IS NOT NULL OR watchdog_at IS NOT NULL "
    f"OR learned_nothing >= {LEARNS_NOTHING_AFTER} OR pause_kind IN ('owner left', 'fault')"
)


class Schedule(Table):
    __tablename__ = "schedules"
    __table_args__ = (
        Index("ix_schedules_due", "status", "next_run_at", "id"),
        Index("ix_schedules_of", "owner_id", "status", "id"),
        partial_index("ix_schedules_resuming", "resume_at", where="resume_at IS NOT NULL"),
        partial_index("ix_schedules_troubled", "owner_id", where=TROUBLED),
        partial_index("one_schedule_per_trigger", "trigger_hash", where="trigger_hash IS NOT NULL", unique=True),
        partial_index("one_conversation", "conversation", "owner_id", where="conversation IS NOT NULL", unique=True),
        partial_index(
            "one_name_per_owner", "owner_id", "name_key", where="status NOT IN ('removed', 'unlisted')", unique=True
        ),
        # Stored in the order of their ids, a batch of claims changes far fewer pages.
        {"sqlite_with_rowid": False},
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    owner_id: Mapped[int] = mapped_column(ForeignKey("people.id"))
    owned_since: Mapped[datetime | None]
    """Set by a handover. What earlier runs read and did not deliver is not the new owner's to see."""
    name: Mapped[str]
    name_key: Mapped[str] = mapped_column(index=True)
    name_is_chosen: Mapped[bool | None]
    """A person gave it this name. Any other name was made from its words, and is as private as they are."""
    created_at: Mapped[datetime]
    revision: Mapped[int] = mapped_column(default=1)
    """It is raised by each edit or change of status, so that a claim made from an older reading changes nothing."""

    mandate: Mapped[int] = mapped_column(default=1)
    """It is raised when its owner takes back what it was allowed to do. A run from before then can no longer write."""
    grants: Mapped[list[Any] | None]
    """These are the tools that need no approval until it is edited."""
    stands_for: Mapped[str | None]
    """A rehearsal runs on a copy of its schedule, so that nothing of it is remembered."""
    conversation: Mapped[str | None]
    """This is the address of the thread or the direct messages in which its owner talks to an agent."""
    trigger_hash: Mapped[str | None]

    # Both are text that the scheduler reads row by row: one that is unreadable then fails alone.
    plan: Mapped[str]
    recurrence: Mapped[str | None]

    zone: Mapped[str]
    status: Mapped[ScheduleStatus] = mapped_column(default="active")
    pause_kind: Mapped[PauseKind | None]
    pause_reason: Mapped[str | None]
    resume_at: Mapped[datetime | None]
    pause_ended_at: Mapped[datetime | None]
    """This is the `resume_at` that the clock last acted on. If the clock was wrong, the pause goes on."""
    next_run_at: Mapped[datetime | None]
    """While it is paused, this is the first occurrence that was passed over."""

    run_count: Mapped[int] = mapped_column(default=0)
    covered_until: Mapped[datetime | None]
    """This is where the period of the next clock-started run begins."""
    succeeded_at: Mapped[datetime | None]
    gate_output: Mapped[str | None] = mapped_column(deferred=True)
    """This is what the gate showed when the agent last did its job."""
    gate_open: Mapped[bool] = mapped_column(default=False)
    """The agent has woken since without finishing its job, so the next run wakes it whatever the gate shows."""
    remembers_private: Mapped[bool] = mapped_column(default=False)
    """One of its runs held private data, so what later runs remember of it is private too."""
    last_seen: Mapped[str | None]
    """This is a hash of what its agent last read."""
    learned_nothing: Mapped[int] = mapped_column(default=0)
    """The runs in a row that read just the same."""
    watchdog_at: Mapped[datetime | None]
    """This is when the watchdog last closed one of its runs."""
    failed_checks: Mapped[int] = mapped_column(default=0)
    failures: Mapped[int] = mapped_column(default=0)
    failure_causes: Mapped[dict[str, Any] | None]
    """This holds each cause that the owner has heard of since the last success, and its reason."""
    delivery_faults: Mapped[dict[str, Any] | None]
    """For each destination whose last delivery failed, this holds the `reason` and whether it is `gone`."""

    owner: Mapped[Person] = relationship(lazy="raise")

    @property
    def real_id(self) -> str:
        """Return the id whose history, memory and budget its runs draw on.

        That is its own, unless it is a rehearsal's copy.
        """
        return self.stands_for or self.id

    def belongs_to(self, person_id: int, *, as_of: datetime) -> bool:
        return self.owner_id == person_id and as_of >= (self.owned_since or as_of)


class Share(Table):
    __tablename__ = "shares"

    schedule_id: Mapped[str] = mapped_column(ForeignKey("schedules.id", ondelete="CASCADE"), primary_key=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), primary_key=True, index=True)
    level: Mapped[Level]

    person: Mapped[Person] = relationship(lazy="selectin")

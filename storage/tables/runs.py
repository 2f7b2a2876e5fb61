"""These tables hold runs, their steps, and what they wait for."""

from datetime import datetime
from typing import Any, Literal, TypedDict

from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from storage.tables.base import NEVER_REUSES_IDS, Serial, Table, partial_index, time_of_last_update
from storage.tables.people import Person

RunStatus = Literal[
    "queued", "running", "waiting", "ready", "interrupted", "ok", "quiet", "attention", "blocked", "error",
    "skipped", "expired", "cancelled",
]  # fmt: skip
Cause = Literal["clock", "person", "trigger", "rehearsal", "follow-up"]
StepState = Literal["started", "waiting", "queued", "shown", "done", "failed", "blocked", "unknown"]
ApprovalState = Literal[
    "pending", "approved", "executing", "done", "failed", "unknown", "denied", "expired", "cancelled", "answered",
]  # fmt: skip


class Run(Table):
    __tablename__ = "runs"
    __table_args__ = (
        # With these two, a filtered history reads no run that it does not show.
        Index("ix_runs_history", "schedule_id", "id", "status", "due_at"),
        Index("ix_runs_status", "status"),
        Index("ix_runs_window", "status", "due_at"),
        partial_index(
            "ix_runs_unfinished", "schedule_id", "status", where="status IN ('queued', 'running', 'ready', 'waiting')"
        ),
        partial_index("one_run_per_occurrence", "schedule_id", "due_at", where="cause = 'clock'", unique=True),
        partial_index(
            "one_running_one_queued", "schedule_id", "status", where="status IN ('queued', 'running')", unique=True
        ),
        NEVER_REUSES_IDS,
    )

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    schedule_id: Mapped[str] = mapped_column(ForeignKey("schedules.id", ondelete="CASCADE"))
    cause: Mapped[Cause]
    actor_id: Mapped[int] = mapped_column(ForeignKey("people.id"))
    status: Mapped[RunStatus]
    attempt: Mapped[int] = mapped_column(default=0)
    """It is raised at each start. Only the current attempt can record anything."""
    cut_offs: Mapped[int] = mapped_column(default=0)

    due_at: Mapped[datetime]
    ready_at: Mapped[datetime]
    """This says since when it could have started."""
    started_at: Mapped[datetime | None]
    deadline_at: Mapped[datetime | None]
    lease_until: Mapped[datetime | None]
    """While a worker has the run, that worker counts as dead at this time unless it renews it."""
    finished_at: Mapped[datetime | None]
    seconds_spent: Mapped[float] = mapped_column(default=0)
    """This is the running time of earlier attempts."""
    occurrences: Mapped[int] = mapped_column(default=1)
    """One skipped row can stand for many."""
    late: Mapped[bool] = mapped_column(default=False)

    plan: Mapped[str | None]
    """This is the schedule's plan when the run started."""
    mandate: Mapped[int | None]
    holds: Mapped[bool | None]
    """While it waits, later runs do not start."""
    number: Mapped[int | None]
    since: Mapped[datetime | None]
    instructions: Mapped[str | None]
    context: Mapped[str | None]
    """This is data for the agent that gives no orders and names no address: a trigger's body, or the report asked
    about.
    """

    thread_id: Mapped[int | None] = mapped_column(Serial)
    """The first run of the conversation that this one is a turn of. Only runs that woke an agent have one."""
    thread_name: Mapped[str | None]
    reserved: Mapped[dict[str, Any] | None]
    """These are the dollars and tokens that it may still spend, which no other run can count on."""

    text: Mapped[str | None]
    data: Mapped[dict[str, Any] | None]
    files: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
    """This holds the text of each file that came with its report, by name."""
    error: Mapped[str | None]


class StepDetail(TypedDict, total=False):
    """A step has only the keys that concern its kind."""

    # A model's turn has these.
    response: dict[str, Any]
    thinking: str | None
    input_tokens: int
    output_tokens: int
    cost: float | None
    cost_is_guess: bool
    fallback_because: str | None

    # A call has these.
    arguments: dict[str, Any]
    note: str | None
    source: str
    effect: Literal["read", "write", "destructive"]
    private: bool
    own: bool
    """The result is a server's own data, and not something that it fetched from elsewhere."""
    asks: bool
    """The call was rehearsed, and would have needed approval."""
    whole: str
    """All of a result that was cut is kept here until the run ends."""
    continues: str
    """This is the key of the step whose cut result this one reads on."""

    # A gate has its output, and a coding agent's changes have the other two, by repository.
    output: str
    patches: dict[str, str]
    faults: dict[str, str]


class ApprovalDetail(TypedDict, total=False):
    """The card and the executor need this to know about a call. For a question it is empty."""

    source: str
    effect: Literal["read", "write", "destructive"]
    schema: dict[str, Any]
    note: str | None
    agents: list[str]
    caution: str | None
    grantable: bool


class Step(Table):
    """This is a model's turn or a tool call. A run that starts again replays its steps instead of repeating them."""

    __tablename__ = "steps"
    __table_args__ = (Index("one_step_per_key", "run_id", "key", unique=True),)

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    run_id: Mapped[int] = mapped_column(Serial, ForeignKey("runs.id", ondelete="CASCADE"))
    key: Mapped[str]
    kind: Mapped[Literal["model", "tool"]]
    name: Mapped[str]
    state: Mapped[StepState]
    started_at: Mapped[datetime]
    finished_at: Mapped[datetime | None]
    detail: Mapped[StepDetail] = mapped_column(JSON(none_as_null=True))
    result: Mapped[str | None]

    @property
    def is_write(self) -> bool:
        return self.detail.get("effect", "read") != "read"


class Approval(Table):
    """This is a call that waits for a person's decision, or a question that waits for their answer."""

    __tablename__ = "approvals"
    __table_args__ = (
        Index("ix_approvals_open", "state", "expires_at"),
        Index("ix_approvals_of", "schedule_id", "state"),
        NEVER_REUSES_IDS,
    )

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    schedule_id: Mapped[str] = mapped_column(ForeignKey("schedules.id", ondelete="CASCADE"))
    run_id: Mapped[int] = mapped_column(Serial, ForeignKey("runs.id", ondelete="CASCADE"), index=True)
    step_key: Mapped[str]
    card: Mapped[int | None] = mapped_column(Serial, index=True)
    """This is the id of the first approval on its card.

    Until it has one, nobody has seen it, and nobody can decide it.
    """

    kind: Mapped[Literal["call", "question"]]
    tool: Mapped[str]
    arguments: Mapped[dict[str, Any]]
    detail: Mapped[ApprovalDetail] = mapped_column(JSON(none_as_null=True))

    state: Mapped[ApprovalState] = mapped_column(default="pending")
    updated_at: Mapped[datetime | None] = time_of_last_update()
    expires_at: Mapped[datetime | None]
    reminded: Mapped[bool] = mapped_column(default=False)
    decided_by: Mapped[int | None] = mapped_column(ForeignKey("people.id"))
    edited: Mapped[dict[str, Any] | None]
    """These are the arguments that the person approved instead."""
    result: Mapped[str | None]
    """This is the tool's result, the reason for a denial, or the answer."""
    told: Mapped[bool] = mapped_column(default=False)
    """The model has heard how it ended."""

    decider: Mapped[Person | None] = relationship(lazy="selectin")

"""What the API answers with."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Generic, Literal, TypeVar

from fastapi import Header, Path, Query
from pydantic import BaseModel, Field, PlainValidator

from storage.tables import ApprovalState, Cause, DeliveryState, RunStatus, ScheduleStatus, Severity, StepState

T = TypeVar("T")

Instant = Annotated[str, Field(json_schema_extra={"format": "date-time"})]
Limit = Annotated[int, Query(ge=1, le=200)]
Cursor = Annotated[str, Query(pattern=r"^[0-9a-z]{0,17}$", description="The `next` of the page before.")]
Key = Annotated[
    str | None, Header(alias="Idempotency-Key", max_length=255, description="A repeat with it makes nothing more.")
]
Name = Annotated[str, Path(alias="id", pattern=r"^[^\x00]{1,200}$", description="A schedule's id or name.")]
Number = Annotated[int, Path(alias="id", ge=1, le=10**15)]


def _moment(given: object) -> datetime:
    instant = datetime.fromisoformat(str(given).upper())
    if instant.tzinfo is None or not 1970 < instant.year < 3000:
        raise ValueError("give a time between 1971 and 2999, with its offset")
    return instant


Moment = Annotated[datetime, PlainValidator(_moment, json_schema_input_type=datetime)]


class Reading(BaseModel):
    label: str
    text: str = Field(description="The request again, with this meaning.")


class Refused(BaseModel):
    error: str
    readings: list[Reading] = Field([], description="For an ambiguous timing.")


class Page(BaseModel, Generic[T]):
    items: list[T]
    next: str | None = Field(description="Give it as `cursor` for the next page.")


def page(records: Sequence[dict[str, Any]], limit: int) -> dict[str, Any]:
    """`records` has one more than `limit` if there is a further page."""
    more = len(records) > limit
    return {"items": records[:limit], "next": str(records[limit - 1]["id"]) if more else None}


class Schedule(BaseModel):
    id: str
    name: str
    status: ScheduleStatus
    pause_reason: str | None
    owner: str
    timing: str
    zone: str
    rrule: str | None
    next_run_at: Instant | None
    warning: str | None
    has_trigger: bool
    job: str | None = None
    text: str | None = None
    mode: str | None = None
    writes: str | None = None
    grants: list[str] = []
    destinations: list[str] = []


class WholeSchedule(Schedule):
    options: dict[str, Any]
    notes: list[str] = Field([], description="What a preview would have said: assumptions, and who else can read it.")


class Delivery(BaseModel):
    to: str
    status: DeliveryState
    message_ids: list[str | None]
    error: str | None


class Run(BaseModel):
    id: int
    schedule_id: str
    schedule: str
    status: RunStatus
    cause: Cause
    due_at: Instant
    started_at: Instant | None
    finished_at: Instant | None
    late: bool
    occurrences: int
    thread: str | None
    text: str | None
    data: dict[str, Any] | None
    error: str | None
    deliveries: list[Delivery]


class Step(BaseModel):
    key: str
    kind: Literal["model", "tool"]
    name: str
    state: StepState
    started_at: Instant
    seconds: float | None
    note: str | None
    thinking: str | None
    arguments: dict[str, Any] | None
    result: str | None
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    cost_is_guess: bool | None
    fallback_because: str | None


class Trace(Run):
    brief: str | None
    context: str | None
    files: dict[str, str]
    steps: list[Step]


class Approval(BaseModel):
    id: int
    kind: Literal["call", "question"]
    schedule_id: str
    run_id: int
    status: ApprovalState
    tool: str
    arguments: dict[str, Any]
    destructive: bool
    grantable: bool
    note: str | None
    caution: str | None
    edited: bool
    decided_by: str | None
    result: str | None
    expires_at: Instant | None


class Finding(BaseModel):
    id: int
    schedule_id: str
    schedule: str
    key: str
    title: str
    detail: str
    severity: Severity
    acknowledged_by: str | None
    snoozed_until: Instant | None
    opened_at: Instant


class Amount(BaseModel):
    name: str
    tokens: int
    dollars: float


class Usage(BaseModel):
    period: str
    tokens: int
    dollars: float
    schedules: list[Amount]
    people: list[Amount]
    models: list[Amount]


class Said(BaseModel):
    text: str

"""Runs as JSON."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from bot.commands.results import Record
from bot.commands.schedules.records import timestamp
from storage.tables import Cause, Delivery, DeliveryState, Run, RunStatus, Schedule

Instant = Annotated[str, Field(json_schema_extra={"format": "date-time"})]


class DeliveryRecord(Record):
    to: str
    status: DeliveryState
    message_ids: list[str | None]
    error: str | None


class RunRecord(Record):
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
    deliveries: list[DeliveryRecord]

    @staticmethod
    def of(run: Run, schedule: Schedule, deliveries: Sequence[Delivery]) -> "RunRecord":
        return RunRecord(
            id=run.id,
            schedule_id=run.schedule_id,
            schedule=schedule.name,
            status=run.status,
            cause=run.cause,
            due_at=timestamp(run.due_at, schedule.zone),
            started_at=timestamp(run.started_at, schedule.zone),
            finished_at=timestamp(run.finished_at, schedule.zone),
            late=run.late,
            occurrences=run.occurrences,
            thread=run.thread_name,
            text=run.text,
            data=run.data,
            error=run.error,
            deliveries=[
                DeliveryRecord(to=sent.address, status=sent.state, message_ids=sent.message_ids, error=sent.error)
                for sent in deliveries
            ],
        )

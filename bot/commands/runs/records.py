"""Give runs and the days of a calendar as JSON."""

import datetime as dt
from collections.abc import Sequence
from typing import Any

from bot.commands.results import Record
from bot.commands.runs.calendar import Day
from bot.commands.schedules.records import Instant, timestamp
from storage.tables import Cause, Delivery, DeliveryState, Run, RunStatus, Schedule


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


class PlannedRecord(Record):
    schedule_id: str
    name: str
    first_at: Instant
    times: int


class DayRecord(Record):
    date: str
    runs: dict[str, int]
    planned: list[PlannedRecord]

    @staticmethod
    def of(day: dt.date, entry: Day, zone: str) -> "DayRecord":
        planned = [
            PlannedRecord(
                schedule_id=each.schedule.id,
                name=each.schedule.name,
                first_at=timestamp(each.first_at, zone),
                times=each.times,
            )
            for each in entry.planned
        ]
        return DayRecord(date=day.isoformat(), runs=entry.past, planned=planned)

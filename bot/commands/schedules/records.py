"""Give out a schedule as JSON."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from pydantic import ConfigDict, Field

from bot.commands import results
from bot.commands.runs.calendar import Month, Planned
from bot.commands.schedules import schedule_cards
from bot.commands.schedules.plan_text import shown_options, shown_text
from scheduler.approvals import cards
from scheduler.base.errors import Refusal
from scheduler.lifecycle import lifecycle
from scheduler.timing import Request
from storage.tables import Approval, Delivery, Run, Schedule, ScheduleStatus

Instant = Annotated[str, Field(json_schema_extra={"format": "date-time"})]


class ScheduleRecord(results.Record):
    model_config = ConfigDict(title="Schedule")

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
    mode: str | None = None
    writes: str | None = None
    grants: list[str] = Field([])
    job: str | None = None
    text: str | None = None
    destinations: list[str] = Field([])

    @classmethod
    def of(cls, schedule: Schedule) -> Self:
        return cls(**_fields(schedule))


class WholeScheduleRecord(ScheduleRecord):
    """This adds every option, by the names that an edit takes."""

    model_config = ConfigDict(title="WholeSchedule")

    options: dict[str, Any]
    notes: list[str] = Field([], description="What a preview would have said: assumptions, and who else can read it.")

    @classmethod
    def of(cls, schedule: Schedule, notes: Sequence[str] = ()) -> Self:
        options = {}
        with suppress(Refusal):
            options = shown_options(lifecycle.read(schedule)[0])
        return cls(**_fields(schedule), options=options, notes=list(notes))


def timestamp(instant: datetime | None, zone: str) -> str | None:
    return instant.astimezone(ZoneInfo(zone)).isoformat(timespec="microseconds") if instant else None


def _fields(schedule: Schedule) -> dict[str, Any]:
    record: dict[str, Any] = {
        "id": schedule.id,
        "name": schedule.name,
        "status": schedule.status,
        "pause_reason": schedule.pause_reason if schedule.status == "paused" else None,
        "owner": schedule.owner.name,
        "timing": schedule_cards.timing_of(schedule),
        "zone": schedule.zone,
        "rrule": schedule.recurrence,
        "next_run_at": timestamp(schedule_cards.next_run_at(schedule), schedule.zone),
        "warning": schedule_cards.warning(schedule),
        "has_trigger": schedule.trigger_hash is not None,
    }
    with suppress(Refusal):
        plan, _ = lifecycle.read(schedule)
        record |= {"mode": plan.mode, "writes": plan.writes, "grants": schedule.grants or []}
        record |= {"job": plan.job, "text": shown_text(plan), "destinations": list(plan.destinations) or ["thread"]}
    return record


# SHIM: all from here to the end of the file.
Record = dict[str, Any]
schedule_record = _fields


def whole_record(schedule: Schedule) -> Record:
    return WholeScheduleRecord.of(schedule).model_dump()


def run_record(run: Run, schedule: Schedule, deliveries: Sequence[Delivery]) -> Record:
    return {
        "id": run.id,
        "schedule_id": run.schedule_id,
        "schedule": schedule.name,
        "status": run.status,
        "cause": run.cause,
        "due_at": timestamp(run.due_at, schedule.zone),
        "started_at": timestamp(run.started_at, schedule.zone),
        "finished_at": timestamp(run.finished_at, schedule.zone),
        "late": run.late,
        "occurrences": run.occurrences,
        "thread": run.thread_name,
        "text": run.text,
        "data": run.data,
        "error": run.error,
        "deliveries": [
            {"to": sent.address, "status": sent.state, "message_ids": sent.message_ids, "error": sent.error}
            for sent in deliveries
        ],
    }


def approval_record(approval: Approval, schedule: Schedule) -> Record:
    about = {"kind": approval.kind, "schedule_id": schedule.id, "run_id": approval.run_id, "status": approval.state}
    item = {key: value for key, value in cards.item_of(approval).items() if key != "state"}
    return item | about | {"result": approval.result, "expires_at": timestamp(approval.expires_at, schedule.zone)}


def month_records(month: Month) -> list[Record]:
    def planned(each: Planned) -> Record:
        first_at = timestamp(each.first_at, month.zone.key)
        return {"schedule_id": each.schedule.id, "name": each.schedule.name, "first_at": first_at, "times": each.times}

    return [
        {"date": day.isoformat(), "runs": dict(entry.past), "planned": list(map(planned, entry.planned))}
        for day, entry in month.days.items()
    ]


def timing_record(request: Request, after: datetime) -> Record:
    recurrence = request.recurrence
    upcoming = [
        timestamp(at, recurrence.zone.key) for at in schedule_cards.upcoming(recurrence, recurrence.after(after), 5)
    ]
    return {
        "timing": recurrence.describe(),
        "zone": recurrence.zone.key,
        "rrule": recurrence.to_text(),
        "next_run_at": next(iter(upcoming), None),
        "next": upcoming,
        "assumptions": request.assumptions,
        "task": request.task,
    }

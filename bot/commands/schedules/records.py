"""Give out a schedule as JSON."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from pydantic import ConfigDict, Field

from bot.commands import results
from bot.commands.schedules import schedule_cards
from scheduler.base.errors import Refusal
from scheduler.lifecycle import lifecycle
from scheduler.schedules.plan_text import shown_options, shown_text
from storage.tables import Schedule, ScheduleStatus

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

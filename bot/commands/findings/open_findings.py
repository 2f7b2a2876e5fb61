"""Findings: list them, acknowledge one, snooze one."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy.orm import Session

from bot.cards import Card, text_card
from bot.commands.context import Asker, as_id
from bot.commands.idempotency import REPEAT_WITHIN
from bot.commands.schedules import records
from bot.commands.schedules.records import Record
from scheduler.base.errors import Conflict, Unknown
from scheduler.base.moments import now, spelled
from scheduler.core import access
from scheduler.core.transaction import Transaction
from scheduler.findings import reminders
from scheduler.lifecycle import lifecycle
from storage.access import people
from storage.execution import findings
from storage.scheduling import schedules
from storage.tables import Finding, Schedule

_NOT_YOURS = "That is not yours to answer: only the people whom it alerts can. Ask one of them."


async def open_findings(asker: Asker, after: int = 0, limit: int | None = None) -> list[Record]:
    """Their own only, unless they are the operator: a title can say what only its owner could read."""
    actor = asker.actor
    return [
        {
            "id": finding.id,
            "schedule_id": schedule.id,
            "schedule": schedule.name,
            **{key: getattr(finding, key) for key in ("key", "title", "detail", "severity", "acknowledged_by")},
            "snoozed_until": records.timestamp(finding.snoozed_until, schedule.zone),
            "opened_at": records.timestamp(finding.opened_at, schedule.zone),
        }
        for finding, schedule in await asker.duly.db.read(
            findings.all_open, None if actor.is_operator else actor.id, after, limit
        )
    ]


def findings_card(found: Sequence[Record]) -> Card:
    lines = (
        f"{each['id']} · {each['schedule']} · {each['severity']}: {each['title']}"
        + (f" · acknowledged by {each['acknowledged_by']}" if each["acknowledged_by"] else "")
        for each in found
    )
    return text_card("\n".join(lines) or "No finding is open.")


async def answer(asker: Asker, finding_id: str, *, snooze: bool) -> str:
    duly, actor = asker.duly, asker.actor
    if (schedule := await duly.db.read(_schedule_of, as_id(finding_id))) is None:
        raise Unknown(_NOT_YOURS)
    plan, _ = lifecycle.read(schedule)
    is_named = actor.id == schedule.owner_id or actor.is_among(plan.escalate_to)
    is_named = is_named or await duly.db.read(people.stand_in, schedule.owner_id, now()) == actor.id
    if not is_named and not any([await access.is_in(duly, actor, address) for address in plan.destinations]):
        raise Unknown(_NOT_YOURS)

    def record(tx: Transaction) -> None:
        finding = tx.db.get_one(Finding, as_id(finding_id))
        if finding.resolved_at:
            raise Conflict("That is no longer open.")
        if _has_just_had(finding, actor.name, tx.now, snooze=snooze):
            return
        if finding.acknowledged_by:
            raise Conflict(f"{finding.acknowledged_by} has already acknowledged that.")
        (reminders.snooze if snooze else reminders.acknowledge)(tx, finding, schedule, actor.name)
        tx.audit(actor.id, "snoozed" if snooze else "acknowledged", schedule.id, detail=f"finding {finding.id}")

    await duly.write(record)
    if snooze:
        return f"Snoozed. I'll say it again in {spelled(reminders.SNOOZE)} if it is still open."
    return "Acknowledged. You'll hear again only if it gets worse or is resolved."


def _has_just_had(finding: Finding, by: str, at: datetime, *, snooze: bool) -> bool:
    """Whether this answer repeats the one that stands."""
    if snooze:
        return finding.snoozed_until is not None and at + reminders.SNOOZE - finding.snoozed_until < REPEAT_WITHIN
    return finding.acknowledged_by == by


def _schedule_of(db: Session, finding_id: int) -> Schedule | None:
    finding = findings.get(db, finding_id)
    return schedules.get(db, finding.schedule_id) if finding else None

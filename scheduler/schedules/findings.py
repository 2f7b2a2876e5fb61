"""Decide who may see and answer a finding, and record the answers."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from sqlalchemy.orm import Session

from scheduler.base.errors import Conflict, Unknown
from scheduler.base.moments import now
from scheduler.core import access
from scheduler.core.idempotency import REPEAT_WITHIN
from scheduler.core.requester import Requester
from scheduler.core.transaction import Transaction
from scheduler.findings import reminders
from scheduler.lifecycle import lifecycle
from scheduler.model.notices import Alert, Group
from storage.access import people
from storage.execution import findings
from storage.messaging import deliveries
from storage.scheduling import schedules
from storage.tables import Finding, Schedule

Response = Literal["acknowledged", "snoozed"]

_NOT_YOURS = "That is not yours to answer: only the people whom it alerts can. Ask one of them."


async def still_open(requester: Requester, after: int, limit: int | None) -> Sequence[tuple[Finding, Schedule]]:
    """Only the operator sees other people's findings, since a title can say what only its owner could read."""
    actor = requester.actor
    return await requester.duly.db.read(findings.all_open, None if actor.is_operator else actor.id, after, limit)


async def respond(requester: Requester, finding_id: int, response: Response) -> None:
    schedule = await requester.duly.db.read(_schedule_of, finding_id)
    if not (schedule and await _is_alerted(requester, schedule)):
        raise Unknown(_NOT_YOURS)

    def if_unanswered(tx: Transaction) -> None:
        finding = tx.db.get_one(Finding, finding_id)
        if finding.resolved_at:
            raise Conflict("That is no longer open.")
        if _is_repeat(finding, response, requester.actor.name, tx.now):
            return
        if finding.acknowledged_by:
            raise Conflict(f"{finding.acknowledged_by} has already acknowledged that.")
        _record(tx, requester, finding, response)

    await requester.duly.write(if_unanswered)


async def group_on(requester: Requester, card: int) -> Group:
    """Return the alerts that share a card. Whoever is in its chat was alerted, and may see and answer them."""
    members = await requester.duly.db.read(deliveries.in_group, card)
    if not (members and await access.is_in(requester.duly, requester.actor, members[0].address)):
        raise Unknown(_NOT_YOURS)
    return Group(card=members[0].id, items=[member.notice for member in members])


async def respond_to_all(requester: Requester, card: int, response: Response) -> int:
    """Answer each finding on a shared card that still needs an answer, and return how many did."""
    ids = dict.fromkeys(alert.finding for alert in (await group_on(requester, card)).of_kind(Alert))

    def those_unanswered(tx: Transaction) -> int:
        found = (findings.get(tx.db, each) for each in ids)
        unanswered = [each for each in found if each and not (each.resolved_at or each.acknowledged_by)]
        for finding in unanswered:
            _record(tx, requester, finding, response)
        return len(unanswered)

    if not (number := await requester.duly.write(those_unanswered)):
        raise Conflict("Each of these is already acknowledged or resolved.")
    return number


def _record(tx: Transaction, requester: Requester, finding: Finding, response: Response) -> None:
    change = reminders.snooze if response == "snoozed" else reminders.acknowledge
    change(tx, finding, tx.db.get_one(Schedule, finding.schedule_id), requester.actor.name)
    tx.audit(requester.actor.id, response, finding.schedule_id, detail=f"finding {finding.id}")


async def _is_alerted(requester: Requester, schedule: Schedule) -> bool:
    duly, actor, (plan, _) = requester.duly, requester.actor, lifecycle.read(schedule)
    return (
        actor.id == schedule.owner_id
        or actor.is_among(plan.escalate_to)
        or await duly.db.read(people.stand_in, schedule.owner_id, now()) == actor.id
        or any([await access.is_in(duly, actor, address) for address in plan.destinations])
    )


def _is_repeat(finding: Finding, response: Response, by: str, at: datetime) -> bool:
    if response == "snoozed":
        return finding.snoozed_until is not None and at + reminders.SNOOZE - finding.snoozed_until < REPEAT_WITHIN
    return finding.acknowledged_by == by


def _schedule_of(db: Session, finding_id: int) -> Schedule | None:
    finding = findings.get(db, finding_id)
    return schedules.get(db, finding.schedule_id) if finding else None

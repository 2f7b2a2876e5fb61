"""Keep every copy of a card, and the run behind it, in step with its approvals."""

from collections.abc import Iterable, Sequence
from zoneinfo import ZoneInfo

from sqlalchemy.orm import Session

from scheduler.base.moments import day_and_time, now
from scheduler.config.platforms import takes_presses
from scheduler.core.card_updates import update_copies
from scheduler.core.transaction import Transaction
from scheduler.model.notices import Asking, Item
from scheduler.model.options import TEAM
from scheduler.model.plan import Plan
from storage.execution import approvals, runs
from storage.scheduling import schedules
from storage.tables import Approval, Run, Schedule

_RESULT_SHOWN = 500


def notice_of(db: Session, card: int) -> Asking:
    on_it = approvals.on_card(db, card)
    schedule = schedules.get(db, on_it[0].schedule_id)
    return Asking(
        schedule_id=schedule.id,
        schedule_name=schedule.name,
        card=card,
        questions=on_it[0].kind == "question",
        owner=schedule.owner.name,
        expires=day_and_time(on_it[0].expires_at or now(), ZoneInfo(schedule.zone)),
        items=list(map(item_of, on_it)),
    )


def item_of(approval: Approval) -> Item:
    result = approval.result
    return Item(
        id=approval.id,
        tool=approval.tool,
        arguments=approval.arguments if approval.edited is None else approval.edited,
        state=approval.state,
        destructive=approval.detail.get("effect") == "destructive",
        grantable=approval.detail.get("grantable", False),
        note=approval.detail.get("note"),
        caution=approval.detail.get("caution"),
        edited=approval.edited is not None,
        decided_by=approval.decider.name if approval.decider else None,
        result=f"{result[:_RESULT_SHOWN]}…" if result and len(result) > _RESULT_SHOWN else result,
    )


def audience(tx: Transaction, approval: Approval) -> list[str]:
    """Return the addresses to which an approval's card goes."""
    plan = Plan.of(tx.db.get_one(Run, approval.run_id))
    schedule = tx.db.get_one(Schedule, approval.schedule_id)
    if schedule.conversation:
        return list(plan.destinations)
    named = [account for account in plan.approvers if account != TEAM]
    named += filter(takes_presses, plan.destinations if TEAM in plan.approvers else ())
    if approval.kind == "call" and named:
        return tx.with_stand_ins(named, schedule)
    return tx.keepers(schedule)


def after_change(tx: Transaction, changed: Iterable[Approval]) -> None:
    cards = {approval.card: approval.run_id for approval in changed if approval.card}
    for card, run_id in cards.items():
        update_copies(tx, notice_of(tx.db, card))
        if not any(approval.state in approvals.UNSETTLED for approval in approvals.of_run(tx.db, run_id)):
            runs.wake(tx.db, run_id, tx.now)


def cancel(tx: Transaction, affected: Sequence[Approval], reason: str) -> None:
    """Cancel those that have not begun. One that is already executing can't be called back."""
    waiting = [approval for approval in affected if approval.state in ("pending", "approved")]
    after_change(tx, [each for each in waiting if approvals.move(tx.db, each.id, each.state, "cancelled", reason)])

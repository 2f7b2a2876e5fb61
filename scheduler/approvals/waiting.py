"""Park a run that must wait for a person, and expire what nobody decides in time."""

from datetime import timedelta
from itertools import groupby

from scheduler.approvals import cards
from scheduler.core.transaction import Transaction
from scheduler.model import deadline
from scheduler.model.notices import Expiring
from scheduler.model.plan import Plan
from storage.execution import approvals
from storage.tables import Run

VALID_FOR = timedelta(hours=72)
REMIND_BEFORE = timedelta(hours=24)
MOST_ON_A_CARD = {"call": 30, "question": 5}


class MustWait(Exception):
    """The run can't go on until a person has acted."""


def park(tx: Transaction, run: Run, plan: Plan) -> None:
    """Post the cards for the run's new calls and questions. The run takes up no worker while it waits."""
    unsettled = [approval for approval in approvals.of_run(tx.db, run.id) if approval.state in approvals.UNSETTLED]
    deadline.set_aside(run, "waiting" if unsettled else "ready", tx.now)
    run.holds, run.ready_at = plan.hold, tx.now
    for kind, most in MOST_ON_A_CARD.items():
        unseen = [approval for approval in unsettled if approval.kind == kind and approval.card is None]
        for new in (unseen[start : start + most] for start in range(0, len(unseen), most)):
            for approval in new:
                approval.card, approval.expires_at = new[0].id, tx.now + VALID_FOR
            tx.send(cards.notice_of(tx.db, new[0].id), cards.audience(tx, new[0]))


def remind_and_expire(tx: Transaction) -> None:
    running_out = approvals.running_out(tx.db, tx.now, tx.now + REMIND_BEFORE)
    for card, on_it in groupby(sorted(running_out, key=lambda each: each.card or 0), lambda each: each.card or 0):
        first, *_ = affected = list(on_it)
        if first.expires_at and first.expires_at <= tx.now:
            cards.after_change(tx, [each for each in affected if approvals.move(tx.db, each.id, "pending", "expired")])
            continue
        for approval in affected:
            approval.reminded = True
        about = cards.notice_of(tx.db, card)
        notice = Expiring(
            schedule_id=about.schedule_id, schedule_name=about.schedule_name, card=card, expires=about.expires
        )
        tx.send(notice, cards.audience(tx, first))


def after_cut_off(tx: Transaction) -> None:
    """Mark the writes that a stop cut off as unknown, so that they are never repeated."""
    executing = approvals.in_state(tx.db, "executing")
    cards.after_change(tx, [each for each in executing if approvals.move(tx.db, each.id, "executing", "unknown")])

"""Record what a person decided. Whether they may decide was checked before."""

import json
from collections.abc import Sequence

from scheduler.approvals import cards
from scheduler.core.transaction import Transaction
from scheduler.model.tool import Arguments
from storage.execution import approvals
from storage.tables import Approval, ApprovalState, Schedule


def decide(
    tx: Transaction,
    proposed: Sequence[Approval],
    state: ApprovalState,
    by: int,
    *,
    words: str | None = None,
    edited: Arguments | None = None,
    always: bool = False,
) -> list[Approval]:
    """Those of them that were still open, and so are now settled this way. `words` is a reason or an answer."""
    values = {"state": state, "decided_by": by, "result": words, "edited": edited}
    won = [approval for approval in proposed if approvals.decide(tx.db, approval.id, tx.now, **values)]
    for approval in won:
        arguments = json.dumps(approval.arguments if edited is None else edited, ensure_ascii=False)
        action = "edited and approved" if edited is not None else state
        tx.audit(
            by, action, approval.schedule_id, detail=f"{approval.tool} {arguments}" + (f": {words}" if words else "")
        )
        if always:
            schedule = tx.db.get_one(Schedule, approval.schedule_id)
            schedule.grants = sorted({*(schedule.grants or ()), approval.tool})
            tx.audit(by, "always allowed", schedule.id, detail=approval.tool)
    cards.after_change(tx, won)
    return won

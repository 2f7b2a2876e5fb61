"""Pause or resume many schedules at once."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache, partial
from typing import Literal

from sqlalchemy.orm import Session

from scheduler.base.errors import Refusal
from scheduler.base.moments import counted
from scheduler.core.requester import Requester
from scheduler.core.transaction import Transaction
from scheduler.lifecycle import lifecycle
from scheduler.model.notices import Note
from scheduler.model.plan import Plan
from storage.access import people
from storage.execution import history
from storage.scheduling import pauses, schedules
from storage.tables import AuditAction, PauseKind

_BATCH = 2000


@dataclass(frozen=True)
class Selection:
    """This selects the schedules of one owner that use an agent or a model. None stands for any."""

    owner: int | None
    agent: str | None = None
    model: str | None = None


async def pause(requester: Requester, which: Selection) -> int:
    actor = requester.actor
    kind: PauseKind = "together by admin" if actor.admin and which.owner != actor.id else "together"
    reason = f"Paused together with others by {'' if kind == 'together' else 'an admin, '}{actor.name}."

    def pause_these(tx: Transaction, ids: Sequence[str]) -> int:
        busy = schedules.with_ids(tx.db, {run.schedule_id for run in history.unfinished(tx.db, ids)}, "active")
        for schedule in busy:
            lifecycle.take_back(tx, schedule, "The schedule was paused.")
            lifecycle.pause(tx, schedule, reason, kind=kind)
        return len(busy) + pauses.pause(tx.db, ids, kind, reason)

    return await _for_all(requester, "paused", which, partial(pauses.to_pause, kind=kind), pause_these, _BATCH)


async def resume(requester: Requester, which: Selection) -> int:
    """Resume only those that `pause` paused, since each of the others has a reason of its own."""

    def resume_these(tx: Transaction, ids: Sequence[str]) -> int:
        number = pauses.resume_simple(tx.db, ids, tx.now)
        for schedule in schedules.with_ids(tx.db, ids, "paused"):
            # One that can't be read stays paused.
            with suppress(Refusal):
                number += lifecycle.end_group_pause(tx, schedule).status != "paused"
        return number

    kinds: list[PauseKind] = ["together", "together by admin"] if requester.actor.admin else ["together"]
    return await _for_all(
        requester, "resumed", which, partial(pauses.to_resume, kinds=kinds), resume_these, _BATCH // 10
    )


async def _for_all(
    requester: Requester,
    done: Literal["paused", "resumed"],
    which: Selection,
    candidates: Callable[[Session, int | None], Sequence[tuple[str, str, int]]],
    change: Callable[[Transaction, Sequence[str]], int],
    batch: int,
) -> int:
    duly, agent, model = requester.duly, which.agent, which.model
    if which.owner != requester.actor.id:
        requester.must_be_admin("pause or resume someone else's schedules")

    @cache
    def fits(stored: str) -> bool:
        try:
            plan = Plan.from_text(stored)
            uses = plan.model or duly.config.agent(plan.agent).model or duly.settings.model
        except (ValueError, Refusal):
            return False
        return plan.uses_model and agent in (None, plan.agent) and model in (None, uses, (uses or "").partition(":")[2])

    def chosen(db: Session) -> list[tuple[int, str]]:
        ours = candidates(db, which.owner)
        return sorted((owner, key) for key, stored, owner in ours if not (agent or model) or fits(stored))

    owned = await duly.db.read(chosen)
    numbers, first_ids = Counter(owner for owner, _ in owned), dict(reversed(owned))
    action: AuditAction = "paused at once" if done == "paused" else "resumed at once"
    detail = ", ".join(f"{key} {value}" for key, value in asdict(which).items() if value) or None

    def change_batch(tx: Transaction, these: Sequence[tuple[int, str]]) -> int:
        """Each batch has its own audit entry and notices, since duly may stop before the next."""
        number = change(tx, [key for _, key in these])
        tx.audit(requester.actor.id, action, number=number, detail=detail)
        for owner in (owner for owner, key in these if key == first_ids[owner] and owner != requester.actor.id):
            theirs = counted(numbers[owner], "schedule")
            text = f"{requester.actor.name} has {done} {theirs} of yours, together with others."
            tx.send(Note(title="Your schedules", text=text), people.accounts(tx.db, owner))
        return number

    return sum([await duly.write(change_batch, owned[start : start + batch]) for start in range(0, len(owned), batch)])

"""Pause or resume many schedules at once."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache

from sqlalchemy import ColumnElement, false, true
from sqlalchemy.orm import Session

from bot.commands.context import Asker
from scheduler.base.errors import Refusal
from scheduler.base.moments import counted
from scheduler.core.transaction import Transaction
from scheduler.lifecycle import lifecycle
from scheduler.model.notices import Note
from scheduler.model.plan import Plan
from storage.access import people
from storage.execution import history
from storage.scheduling import schedules
from storage.tables import PauseKind, Schedule, ScheduleStatus

_BATCH = 2000
_IS_HELD = Schedule.pause_kind.in_(lifecycle.HOLDING)
_BY_OWNER = Schedule.pause_kind == "together"
_BY_ADMIN = Schedule.pause_kind == "together by admin"

Which = Mapping[ScheduleStatus, ColumnElement[bool]]


async def pause(asker: Asker, owner_id: int | None, *, agent: str | None = None, model: str | None = None) -> int:
    actor = asker.actor
    is_for_others = actor.admin and owner_id != actor.id
    reason = f"{lifecycle.BY_ADMIN_FOR_ALL if is_for_others else f'{lifecycle.WITH_OTHERS} by'} {actor.name}."
    kind: PauseKind = "together by admin" if is_for_others else "together"
    paused = lifecycle.paused(kind, reason)
    # A pause that would end by its date, or by its owner's `resume all`, must not end meanwhile.
    could_end = Schedule.resume_at.is_not(None) & ~_IS_HELD
    could_end |= _BY_OWNER if is_for_others else false()

    def pause_these(tx: Transaction, ids: Sequence[str]) -> int:
        busy = schedules.with_ids(tx.db, {run.schedule_id for run in history.unfinished(tx.db, ids)}, "active")
        for schedule in busy:
            lifecycle.take_back(tx, schedule, "The schedule was paused.")
            lifecycle.pause(tx, schedule, reason, kind=kind)
        held = schedules.revise_all(tx.db, ids, "paused", could_end, **paused)
        return len(busy) + held + schedules.revise_all(tx.db, ids, "active", **paused)

    which: Which = {"active": true(), "paused": could_end}
    return await _for_all(asker, "paused", which, pause_these, _BATCH, owner_id, agent, model)


async def resume(asker: Asker, owner_id: int | None, *, agent: str | None = None, model: str | None = None) -> int:
    """Only those that `pause` paused: each of the others has a reason of its own."""

    def resume_these(tx: Transaction, ids: Sequence[str]) -> int:
        has_no_date = Schedule.resume_at.is_(None)
        schedules.revise_all(tx.db, ids, "removed", has_no_date, **lifecycle.NOT_PAUSED)
        missed_none = has_no_date & (Schedule.next_run_at > tx.now)
        number = schedules.revise_all(tx.db, ids, "paused", missed_none, status="active", **lifecycle.NOT_PAUSED)
        for schedule in schedules.with_ids(tx.db, ids, "paused"):
            # One that can't be read stays paused.
            with suppress(Refusal):
                number += lifecycle.end_hold(tx, schedule).status != "paused"
        return number

    theirs_to_end = _BY_OWNER | _BY_ADMIN if asker.actor.admin else _BY_OWNER
    which: Which = {"paused": theirs_to_end, "removed": theirs_to_end}
    return await _for_all(asker, "resumed", which, resume_these, _BATCH // 10, owner_id, agent, model)


async def _for_all(
    asker: Asker,
    done: str,
    which: Which,
    change: Callable[[Transaction, Sequence[str]], int],
    batch: int,
    owner_id: int | None,
    agent: str | None,
    model: str | None,
) -> int:
    duly = asker.duly

    @cache
    def fits(stored: str) -> bool:
        try:
            plan = Plan.from_text(stored)
            uses = plan.model or duly.config.agent(plan.agent).model or duly.settings.model
        except (ValueError, Refusal):
            return False
        return plan.uses_model and agent in (None, plan.agent) and model in (None, uses, (uses or "").partition(":")[2])

    def chosen(db: Session) -> list[tuple[int, str]]:
        """Each owner and id, by owner."""
        ours = (each for status, only in which.items() for each in schedules.plans(db, status, owner_id, only))
        return sorted((owner, key) for key, stored, owner in ours if not (agent or model) or fits(stored))

    owned = await duly.db.read(chosen)
    numbers, first_ids = Counter(owner for owner, _ in owned), dict(reversed(owned))
    filters = {"owner": owner_id, "agent": agent, "model": model}
    detail = ", ".join(f"{key} {value}" for key, value in filters.items() if value) or None

    def change_batch(tx: Transaction, these: Sequence[tuple[int, str]]) -> int:
        """With its record and its notices, since duly may stop before the next."""
        number = change(tx, [key for _, key in these])
        tx.audit(asker.actor.id, f"{done} {number:,} at once", detail=detail)
        for owner in (owner for owner, key in these if key == first_ids[owner] and owner != asker.actor.id):
            theirs = counted(numbers[owner], "schedule")
            text = f"{asker.actor.name} has {done} {theirs} of yours, together with others."
            tx.send(Note(title="Your schedules", text=text), people.accounts(tx.db, owner))
        return number

    return sum([await duly.write(change_batch, owned[start : start + batch]) for start in range(0, len(owned), batch)])

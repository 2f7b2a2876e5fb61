"""Run a schedule or change its state. The caller has checked the right to it, with `scheduler.core.rights`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from scheduler.base.errors import Conflict, NotAllowed, Refusal
from scheduler.base.masking import secrets_in
from scheduler.base.moments import counted, day_and_time, now
from scheduler.core import access, visibility
from scheduler.core.idempotency import Stamp, no_stamp
from scheduler.core.requester import Requester
from scheduler.core.transaction import Transaction
from scheduler.lifecycle import lifecycle
from scheduler.lifecycle.lifecycle import Blueprint
from scheduler.model.notices import Note
from scheduler.model.outcome import Fault, Outcome
from scheduler.runs.settle import settle
from scheduler.schedules import destinations
from storage.access import people
from storage.execution import history
from storage.scheduling import schedules
from storage.tables import AuditAction, Run, Schedule, ScheduleStatus

_TOLD_AS: dict[AuditAction, str] = {
    "edited": "edited it",
    "paused": "paused it",
    "resumed": "resumed it",
    "removed": "removed it",
    "restored": "restored it",
    "skipped a run": "skipped a run",
    "revoked its grants": "revoked its grants",
}


async def run(
    requester: Requester, schedule: Schedule, instructions: str | None = None, stamp: Stamp = no_stamp
) -> Run:
    if instructions and schedule.owner_id != requester.actor.id:
        raise NotAllowed(f"Only its owner, {schedule.owner.name}, can add instructions. Run it without them.")
    if instructions and not lifecycle.read(schedule)[0].has_brief:
        raise Refusal(f"{schedule.name} has no agent to give instructions to. Run it without them.")
    await _check_owner(requester, schedule)

    def start(tx: Transaction) -> Run:
        tx.audit(requester.actor.id, "ran", schedule.id, detail=instructions)
        started = lifecycle.run_now(tx, schedule, requester.actor.id, instructions)
        stamp(tx, str(started.id))
        return started

    return await requester.duly.write(start)


async def rehearse(requester: Requester, blueprint: Blueprint, like: Schedule | None = None) -> Run:
    """Start a run that reads for real, writes nothing, and reports to the requester alone."""
    actor, plan = requester.actor, blueprint.plan
    if plan.job == "command" or plan.gate_command:
        raise Refusal("A command can't be rehearsed, since nothing could keep it from changing things. Run it instead.")
    if like and like.owner_id != actor.id and not actor.is_operator:
        raise NotAllowed(
            f"Only its owner, {like.owner.name}, can rehearse it, as it reads with their rights. Ask them."
        )
    blueprint = replace(blueprint, plan=plan.but(destinations=await destinations.to_asker(requester)))
    return await requester.duly.write(
        lifecycle.rehearse, like.owner_id if like else actor.id, blueprint, actor.id, like
    )


async def rehearse_saved(requester: Requester, schedule: Schedule) -> Run:
    return await rehearse(requester, Blueprint(schedule.name, *lifecycle.read(schedule)), schedule)


async def pause(requester: Requester, schedule: Schedule, until: datetime | None = None) -> Schedule:
    def by_hand(tx: Transaction, current: Schedule) -> Schedule:
        _check_may_end_pause(requester, current)
        lifecycle.take_back(tx, current, "The schedule was paused.")
        return lifecycle.pause(tx, current, reason, until)

    def is_paused_so(_: Transaction, current: Schedule) -> bool:
        return (current.status, current.pause_kind, current.resume_at) == ("paused", "alone", until)

    end = f" until {day_and_time(until, ZoneInfo(schedule.zone))}" if until else ""
    reason = f"Paused by {requester.actor.name}{end}."
    if until:
        if until <= now():
            raise Refusal("That time has passed. Give one in the future, or none.")
        await _check_owner(requester, schedule)
    return await _change(requester, schedule, "paused", schedules.GOING_ON, by_hand, is_paused_so)


async def resume(requester: Requester, schedule: Schedule) -> Schedule:
    def by_hand(tx: Transaction, current: Schedule) -> Schedule:
        _check_may_end_pause(requester, current)
        return lifecycle.resume(tx, current)

    await _check_owner(requester, schedule)
    return await _change(requester, schedule, "resumed", ("paused",), by_hand)


async def skip(requester: Requester, schedule: Schedule, due_at: datetime | None = None) -> Schedule:
    """Skip the next run. If the person was shown it as `due_at`, no other is skipped in its place."""
    if schedule.status != "active" and not due_at:
        raise Conflict(f"{schedule.name} is {schedule.status}, so it has no next run to skip. Resume or edit it first.")
    due_at = due_at or schedule.next_run_at

    def is_skipped(tx: Transaction, current: Schedule) -> bool:
        return any(run.due_at == due_at for run in history.skipped_ahead(tx.db, current.id, tx.now))

    def if_still_next(tx: Transaction, current: Schedule) -> Schedule:
        if current.status != "active" or current.next_run_at != due_at:
            raise Conflict(f"That run of {schedule.name} is no longer its next. Look at the schedule again.")
        return lifecycle.skip(tx, current, f"{requester.actor.name} skipped it.")

    return await _change(requester, schedule, "skipped a run", schedules.GOING_ON, if_still_next, is_skipped)


async def cancel(requester: Requester, schedule: Schedule) -> list[int]:
    """End its runs that are under way or waiting, and return their numbers."""

    def end_them(tx: Transaction) -> list[int]:
        if not (unfinished := history.unfinished(tx.db, [schedule.id])):
            raise Conflict(f"{schedule.name} is not running. To stop its later runs, use skip, pause or remove.")
        outcome = Outcome("cancelled", fault=Fault("cancelled", f"{requester.actor.name} cancelled it."))
        for each in unfinished:
            settle(tx, each, schedules.get(tx.db, schedule.id), outcome)
        tx.audit(requester.actor.id, "cancelled a run", schedule.id)
        return [each.id for each in unfinished]

    return await requester.duly.write(end_them)


def create(
    tx: Transaction, requester: Requester, owner_id: int, blueprints: Sequence[Blueprint], after: datetime
) -> list[Schedule]:
    check_room(tx, requester, owner_id, len(blueprints))
    return lifecycle.create(tx, owner_id, blueprints, after=after, by=requester.actor.id)


def check_room(tx: Transaction, requester: Requester, owner_id: int, more: int) -> None:
    most = requester.duly.config.limits.schedules_per_person
    if not requester.actor.is_operator and schedules.count_of(tx.db, owner_id) + more > most:
        raise Conflict(
            f"One person can have {counted(most, 'schedule')}. Remove some, or ask the operator to allow more."
        )


async def restore(requester: Requester, schedule: Schedule) -> Schedule:
    await _check_owner(requester, schedule)

    def if_there_is_room(tx: Transaction, current: Schedule) -> Schedule:
        check_room(tx, requester, current.owner_id, 1)
        return lifecycle.restore(tx, current)

    return await _change(requester, schedule, "restored", ("removed",), if_there_is_room)


async def remove(requester: Requester, schedule: Schedule) -> Schedule:
    return await _change(requester, schedule, "removed", schedules.LISTED, lifecycle.remove)


async def revoke(requester: Requester, schedule: Schedule) -> Schedule:
    return await _change(requester, schedule, "revoked its grants", schedules.LISTED, lifecycle.revoke)


async def name_for_copy(requester: Requester, schedule: Schedule, wanted: str) -> str:
    """Return a free name for their copy of a schedule, or refuse if they may not copy it."""
    if visibility.is_withheld(schedule):
        raise NotAllowed(f"You can't read where {schedule.name} goes, so you can't copy it. Ask its owner.")
    if schedule.owner_id != requester.actor.id and secrets_in(lifecycle.read(schedule)[0].with_secrets):
        raise NotAllowed(f"{schedule.name} holds a password or key, so only its owner can copy it. Ask them.")
    return await requester.duly.write_quietly(lifecycle.free_name, requester.actor.id, wanted)


async def _change(
    requester: Requester,
    schedule: Schedule,
    action: AuditAction,
    starts_from: tuple[ScheduleStatus, ...],
    change: Callable[[Transaction, Schedule], Schedule],
    is_done: Callable[[Transaction, Schedule], bool] = lambda *_: False,
) -> Schedule:
    """Make a change and record it. If it was made already, as by a first press of a button, nothing happens."""

    def if_needed(tx: Transaction) -> Schedule:
        current = schedules.get(tx.db, schedule.id)
        if is_done(tx, current):
            return current
        if current.status in starts_from:
            tx.audit(requester.actor.id, action, current.id)
            tell_owner(tx, requester, changed := change(tx, current), action)
            return changed
        if current.status == "completed":
            raise Conflict(f"{schedule.name} is completed: it has no more runs. Edit its timing to give it some.")
        return current

    return await requester.shown(await requester.duly.write(if_needed))


def tell_owner(tx: Transaction, requester: Requester, schedule: Schedule, action: AuditAction, text: str = "") -> None:
    """Tell the owner what someone else did to their schedule, as they rely on it while they are not looking."""
    if requester.actor.id != schedule.owner_id and not requester.has_shell and not schedule.owner.left_at:
        buttons = (
            {"Undo": f"restore:{schedule.id}"} if schedule.status == "removed" else {"Show": f"show:{schedule.id}"}
        )
        note = Note(
            schedule_id=schedule.id,
            title=schedule.name,
            text=f"{requester.actor.name} {_TOLD_AS[action]}.\n{text}".strip(),
            buttons=buttons,
        )
        tx.send(note, people.accounts(tx.db, schedule.owner_id))


def _check_may_end_pause(requester: Requester, schedule: Schedule) -> None:
    if schedule.pause_kind == "together by admin":
        requester.must_be_admin(f"end the pause that an admin has put on {schedule.name} and others")


async def _check_owner(requester: Requester, schedule: Schedule) -> None:
    if schedule.owner_id != requester.actor.id:
        try:
            await access.as_of_now(requester.duly, schedule.owner_id)
        except access.NotLetIn:
            raise Conflict(
                f"{schedule.name} can't run: its owner, {schedule.owner.name}, has left. An admin can transfer it."
            ) from None

"""The verbs that change a schedule. Each is given one that `Asker.find` found, which is the check of rights."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from bot.commands.context import Asker
from bot.commands.drafts import destinations
from bot.commands.drafts.options import Options
from bot.commands.drafts.validation import recompose
from bot.commands.idempotency import Stamp, no_stamp
from scheduler.base.errors import Conflict, NotAllowed, Refusal
from scheduler.base.moments import counted, day_and_time, now
from scheduler.core import access, visibility
from scheduler.core.transaction import Transaction
from scheduler.lifecycle import lifecycle
from scheduler.lifecycle.lifecycle import Blueprint
from scheduler.model.notices import Note
from scheduler.model.outcome import Fault, Outcome
from scheduler.runs.settle import settle
from storage.access import people
from storage.execution import history
from storage.scheduling import schedules
from storage.tables import Run, Schedule, ScheduleStatus


async def run(asker: Asker, schedule: Schedule, instructions: str | None = None, stamp: Stamp = no_stamp) -> Run:
    if instructions and schedule.owner_id != asker.actor.id:
        raise NotAllowed(f"Only its owner, {schedule.owner.name}, can add instructions. Run it without them.")
    if instructions and not lifecycle.read(schedule)[0].has_brief:
        raise Refusal(f"{schedule.name} has no agent to give instructions to. Run it without them.")
    await _check_owner(asker, schedule)

    def start(tx: Transaction) -> Run:
        tx.audit(asker.actor.id, "ran", schedule.id, detail=instructions)
        started = lifecycle.run_now(tx, schedule, asker.actor.id, instructions)
        stamp(tx, str(started.id))
        return started

    return await asker.duly.write(start)


async def rehearse(asker: Asker, blueprint: Blueprint, like: Schedule | None = None) -> Run:
    """Real reads, no writes, and the result to the asker alone."""
    actor, plan = asker.actor, blueprint.plan
    if plan.job == "command" or plan.gate_command:
        raise Refusal("A command can't be rehearsed, since nothing could keep it from changing things. Run it instead.")
    if like and like.owner_id != actor.id and not actor.is_operator:
        raise NotAllowed(
            f"Only its owner, {like.owner.name}, can rehearse it, as it reads with their rights. Ask them."
        )
    blueprint = replace(blueprint, plan=plan.but(destinations=await destinations.to_asker(asker)))
    return await asker.duly.write(lifecycle.rehearse, like.owner_id if like else actor.id, blueprint, actor.id, like)


async def rehearse_saved(asker: Asker, schedule: Schedule) -> Run:
    return await rehearse(asker, Blueprint(schedule.name, *lifecycle.read(schedule)), schedule)


async def pause(asker: Asker, schedule: Schedule, until: datetime | None = None) -> Schedule:
    def by_hand(tx: Transaction, current: Schedule) -> Schedule:
        lifecycle.take_back(tx, current, "The schedule was paused.")
        return lifecycle.pause(tx, current, reason, until)

    def is_paused_so(_: Transaction, current: Schedule) -> bool:
        return (current.status, current.pause_reason, current.resume_at) == ("paused", reason, until)

    end = f" until {day_and_time(until, ZoneInfo(schedule.zone))}" if until else ""
    reason = f"Paused by {asker.actor.name}{end}."
    if until:
        await _check_owner(asker, schedule)
    return await _change(asker, schedule, "paused", ("active", "paused"), by_hand, is_paused_so)


async def resume(asker: Asker, schedule: Schedule) -> Schedule:
    await _check_owner(asker, schedule)
    return await _change(asker, schedule, "resumed", ("paused",), lifecycle.resume)


async def skip(asker: Asker, schedule: Schedule, due_at: datetime | None = None) -> Schedule:
    """`due_at` is the run that the person was shown as the next. No other is skipped in its place."""
    if schedule.status != "active" and not due_at:
        raise Conflict(f"{schedule.name} is {schedule.status}, so it has no next run to skip. Resume or edit it first.")
    due_at = due_at or schedule.next_run_at

    def is_skipped(tx: Transaction, current: Schedule) -> bool:
        return any(run.due_at == due_at for run in history.skipped_ahead(tx.db, current.id, tx.now))

    def if_still_next(tx: Transaction, current: Schedule) -> Schedule:
        if current.status != "active" or current.next_run_at != due_at:
            raise Conflict(f"That run of {schedule.name} is no longer its next. Look at the schedule again.")
        return lifecycle.skip(tx, current, f"{asker.actor.name} skipped it.")

    return await _change(asker, schedule, "skipped a run", ("active", "paused"), if_still_next, is_skipped)


async def cancel(asker: Asker, schedule: Schedule) -> list[int]:
    """End its runs that are under way or waiting, and return their numbers."""

    def end_them(tx: Transaction) -> list[int]:
        if not (unfinished := history.unfinished(tx.db, [schedule.id])):
            raise Conflict(f"{schedule.name} is not running. To stop its later runs, use skip, pause or remove.")
        outcome = Outcome("cancelled", fault=Fault("cancelled", f"{asker.actor.name} cancelled it."))
        for each in unfinished:
            settle(tx, each, schedules.get(tx.db, schedule.id), outcome)
        tx.audit(asker.actor.id, "cancelled a run", schedule.id)
        return [each.id for each in unfinished]

    return await asker.duly.write(end_them)


def create(
    tx: Transaction, asker: Asker, owner_id: int, blueprints: Sequence[Blueprint], after: datetime
) -> list[Schedule]:
    check_room(tx, asker, owner_id, len(blueprints))
    return lifecycle.create(tx, owner_id, blueprints, after=after, by=asker.actor.id)


def check_room(tx: Transaction, asker: Asker, owner_id: int, more: int) -> None:
    most = asker.duly.config.limits.schedules_per_person
    if not asker.actor.is_operator and schedules.count_of(tx.db, owner_id) + more > most:
        raise Conflict(
            f"One person can have {counted(most, 'schedule')}. Remove some, or ask the operator to allow more."
        )


async def restore(asker: Asker, schedule: Schedule) -> Schedule:
    await _check_owner(asker, schedule)

    def if_there_is_room(tx: Transaction, current: Schedule) -> Schedule:
        check_room(tx, asker, current.owner_id, 1)
        return lifecycle.restore(tx, current)

    return await _change(asker, schedule, "restored", ("removed",), if_there_is_room)


async def remove(asker: Asker, schedule: Schedule) -> Schedule:
    return await _change(asker, schedule, "removed", ("active", "paused", "completed"), lifecycle.remove)


async def revoke(asker: Asker, schedule: Schedule) -> Schedule:
    return await _change(asker, schedule, "revoked its grants", ("active", "paused", "completed"), lifecycle.revoke)


async def edit(
    asker: Asker, schedule: Schedule, options: Options, stamp: Stamp = no_stamp, at: datetime | None = None
) -> tuple[Schedule, list[str]]:
    proposal = await recompose(asker, schedule, options, at or now())
    schedule = visibility.whole(schedule)

    def save(tx: Transaction) -> Schedule:
        tx.audit(asker.actor.id, "edited", schedule.id, detail=options.model_dump_json(exclude_unset=True))
        stamp(tx, schedule.id)
        _tell_owner(tx, asker, schedule, "edited", "\n".join(proposal.changes))
        if schedule.status == "completed" and proposal.blueprint.recurrence.after(tx.now):
            check_room(tx, asker, schedule.owner_id, 1)
        return lifecycle.edit(tx, schedule, proposal.blueprint)

    return await asker.shown(await asker.duly.write(save)), proposal.notes


async def _change(
    asker: Asker,
    schedule: Schedule,
    action: str,
    starts_from: tuple[ScheduleStatus, ...],
    change: Callable[[Transaction, Schedule], Schedule],
    is_done: Callable[[Transaction, Schedule], bool] = lambda *_: False,
) -> Schedule:
    """Resuming an active schedule, like a second press of any button, changes nothing."""

    def if_needed(tx: Transaction) -> Schedule:
        current = schedules.get(tx.db, schedule.id)
        if is_done(tx, current):
            return current
        if current.status in starts_from:
            is_held = current.status == "paused" and current.pause_kind == "together by admin"
            if is_held and action in ("paused", "resumed"):
                asker.must_be_admin(f"end the pause that an admin has put on {schedule.name} and others")
            tx.audit(asker.actor.id, action, current.id)
            _tell_owner(tx, asker, current, action)
            return change(tx, current)
        if current.status == "completed":
            raise Conflict(f"{schedule.name} is completed: it has no more runs. Edit its timing to give it some.")
        return current

    return await asker.shown(await asker.duly.write(if_needed))


def _tell_owner(tx: Transaction, asker: Asker, schedule: Schedule, action: str, text: str = "") -> None:
    """They rely on it while they are not looking."""
    if asker.actor.id != schedule.owner_id and not asker.has_shell and not schedule.owner.left_at:
        buttons = {"Undo": f"restore:{schedule.id}"} if action == "removed" else {"Show": f"show:{schedule.id}"}
        note = Note(
            schedule_id=schedule.id,
            title=schedule.name,
            text=f"{asker.actor.name} {action if ' ' in action else action + ' it'}.\n{text}".strip(),
            buttons=buttons,
        )
        tx.send(note, people.accounts(tx.db, schedule.owner_id))


async def _check_owner(asker: Asker, schedule: Schedule) -> None:
    if schedule.owner_id != asker.actor.id:
        try:
            await access.as_of_now(asker.duly, schedule.owner_id)
        except access.NotLetIn:
            raise Conflict(
                f"{schedule.name} can't run: its owner, {schedule.owner.name}, has left. An admin can transfer it."
            ) from None

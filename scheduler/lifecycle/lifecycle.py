"""Create, edit, pause, resume and remove a schedule. Each function is part of one transaction."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy.orm import Session

from scheduler import memory
from scheduler.approvals import cards
from scheduler.base.errors import Conflict, Refusal
from scheduler.base.moments import counted, day_and_time
from scheduler.core.transaction import Transaction
from scheduler.findings import cards as findings
from scheduler.lifecycle import audience, missed
from scheduler.model.notices import Paused
from scheduler.model.plan import Plan
from scheduler.timing import Recurrence, TimingError
from storage.access import people
from storage.execution import approvals, documents, history, runs
from storage.scheduling import claims, schedules, shares
from storage.scheduling.pauses import GROUP_KINDS, NOT_PAUSED
from storage.tables import PauseKind, Run, Schedule, ScheduleStatus


class Busy(Conflict):
    """One run can wait behind another, and no more."""


@dataclass(frozen=True)
class Blueprint:
    """This is a schedule that has been checked, and is ready to be saved."""

    name: str
    plan: Plan
    recurrence: Recurrence
    name_is_chosen: bool = False
    """A chosen name that is taken is refused; a made-up one gets a number."""
    paused: bool = False
    paused_until: datetime | None = None
    skipped: Sequence[datetime] = ()
    """These coming runs had been skipped when it was exported."""


def create(
    tx: Transaction, owner_id: int, blueprints: Sequence[Blueprint], *, after: datetime, by: int
) -> list[Schedule]:
    """Save new schedules. Each first runs at its first occurrence `after` the moment when its timing was read."""
    owner = people.get(tx.db, owner_id)
    names = _Names(tx, owner_id, like=blueprints[0].name if len(blueprints) == 1 else None)
    made, skips = [], []
    for schedule_id, blueprint in zip(schedules.unused_ids(tx.db, len(blueprints)), blueprints, strict=True):
        passed = max(blueprint.skipped, default=after)
        values = names.take(blueprint.name, blueprint.name_is_chosen) | _timing(blueprint.recurrence, passed)
        values["name_is_chosen"] = blueprint.name_is_chosen
        if until := blueprint.paused_until:
            values |= _paused("alone", _until(until, blueprint.recurrence.zone)) | {"resume_at": until}
        elif blueprint.paused:
            values |= _paused("alone", "It was added paused.")
        made.append(Schedule(id=schedule_id, owner=owner, created_at=tx.now, plan=blueprint.plan.to_text(), **values))
        skips += [(made[-1], due_at) for due_at in blueprint.skipped]
    tx.db.add_all(made)
    tx.db.flush()
    for schedule, due_at in skips:
        _add_skipped(tx, schedule, due_at, 1, "It was skipped before the schedule was imported.")
    if made:
        tx.audit(by, "created", *(schedule.id for schedule in made))
    return made


def edit(tx: Transaction, schedule: Schedule, blueprint: Blueprint) -> Schedule:
    values: dict[str, Any] = {"plan": blueprint.plan.to_text(), "name": blueprint.name}
    if schedules.name_key(blueprint.name) != schedule.name_key:
        values |= _Names(tx, schedule.owner_id, blueprint.name).take(blueprint.name, is_chosen=True)
        values["name_is_chosen"] = True
    if blueprint.recurrence.to_text() != schedule.recurrence:
        if (first := schedules.get(tx.db, schedule.id).next_run_at) and first <= tx.now:
            _count_as_skipped(
                tx, schedule, read(schedule)[1], first, tx.now, "before the schedule's timing was changed"
            )
        values |= _timing(blueprint.recurrence, _carry_skips(tx, schedule, blueprint.recurrence))
        if schedule.status == "paused":
            del values["status"]
    if blueprint.plan.mandate != read(schedule)[0].mandate:
        take_back(tx, schedule, "The schedule was edited.")
    values |= {"grants": None, "gate_output": None, "failed_checks": 0, "learned_nothing": 0}
    before, plan = read(schedule)[0], blueprint.plan
    if not plan.alerts or (plan.job, plan.text) != (before.job, before.text):
        findings.drop_all(tx, schedule, "Closed: the schedule no longer watches this")
    if plan.agent != before.agent:
        documents.hand_over_corrections(tx.db, schedule.owner_id, memory.own_subject(schedule), agent=plan.agent)
    faults = schedule.delivery_faults or {}
    values["delivery_faults"] = {at: fault for at, fault in faults.items() if at in blueprint.plan.destinations} or None
    return _revise(tx, schedule, **values)


def first_run_after_edit(db: Session, schedule: Schedule, recurrence: Recurrence, now: datetime) -> datetime | None:
    """Return the next run as `edit` would leave it, past any skipped runs and the end of a timed pause."""
    passed = [now, *_moved(history.skipped_ahead(db, schedule.id, now), recurrence, now)]
    if schedule.status == "paused":
        if not (end := end_of_pause(schedule)):
            return None
        passed.append(end - timedelta(seconds=1))
    return recurrence.after(max(passed))


def _paused(kind: PauseKind, reason: str) -> dict[str, Any]:
    """Return the columns of a paused schedule. Code reads the kind, and people read the reason."""
    return {"status": "paused", "pause_kind": kind, "pause_reason": reason}


def pause(
    tx: Transaction, schedule: Schedule, reason: str, until: datetime | None = None, kind: PauseKind = "alone"
) -> Schedule:
    runs.cancel(tx.db, schedule.id, ["queued"], "The schedule was paused.", tx.now)
    return _revise(tx, schedule, resume_at=until, pause_ended_at=None, **_paused(kind, reason))


def pause_and_tell(tx: Transaction, schedule: Schedule, reason: str, admins_cause: str | None = None) -> None:
    """Pause a schedule that nobody asked to pause. With a cause that only the operator can mend, admins hear too."""
    if schedule.status == "active":
        pause(tx, schedule, reason, kind="fault")
        notice = Paused(schedule_id=schedule.id, schedule_name=schedule.name, reason=reason)
        audience.tell(tx, schedule, notice, admins_cause)


def resume(tx: Transaction, schedule: Schedule, **naming: Any) -> Schedule:
    """End a pause. What fell due meanwhile is counted as skipped, and not run."""
    _, recurrence = read(schedule)
    values: dict[str, Any] = {"next_run_at": schedule.next_run_at, "failures": 0, **NOT_PAUSED}
    # What fell due from the end of a timed pause on is run, however late this is.
    paused_through = min(tx.now, schedule.resume_at - timedelta(seconds=1)) if schedule.resume_at else tx.now
    if schedule.next_run_at and schedule.next_run_at <= paused_through:
        when = f"while the schedule was {schedule.status}"
        _count_as_skipped(tx, schedule, recurrence, schedule.next_run_at, paused_through, when)
        values["next_run_at"] = recurrence.after(paused_through)
    status = _status(recurrence, values["next_run_at"])
    return _revise(tx, schedule, status=status, resume_at=None, delivery_faults=None, **values, **naming)


def is_paused_with_others(schedule: Schedule) -> bool:
    """Return whether it is in a group pause, which outlasts any timed pause of its own."""
    return schedule.pause_kind in GROUP_KINDS


def end_of_pause(schedule: Schedule) -> datetime | None:
    """Return when a paused schedule will go on by itself, if it will."""
    return schedule.resume_at if schedule.status == "paused" and not is_paused_with_others(schedule) else None


def end_group_pause(tx: Transaction, schedule: Schedule) -> Schedule:
    if schedule.resume_at and schedule.resume_at > tx.now:
        return _revise(
            tx, schedule, pause_kind="alone", pause_reason=_until(schedule.resume_at, ZoneInfo(schedule.zone))
        )
    return resume(tx, _revise(tx, schedule, resume_at=None) if schedule.resume_at else schedule)


def end_timed_pauses(tx: Transaction) -> None:
    for schedule in schedules.to_resume(tx.db, tx.now):
        try:
            schedule.pause_ended_at = schedule.resume_at
            if is_paused_with_others(schedule):
                _revise(tx, schedule, resume_at=None)
            elif schedule.status == "removed":
                _revise(tx, schedule, resume_at=None, **NOT_PAUSED)
            else:
                resume(tx, schedule)
        except Refusal:
            pause(tx, schedule, UNREADABLE, kind="fault")


def wind_back(tx: Transaction, schedule: Schedule, next_run_at: datetime | None) -> None:
    """Undo what a clock that was ahead did too soon: completing a schedule, or ending its pause."""
    values: dict[str, Any] = {"next_run_at": min(filter(None, [next_run_at, schedule.next_run_at]), default=None)}
    is_going_on = schedule.status == "active" or (schedule.status == "completed" and next_run_at)
    if is_going_on:
        values["status"] = "active"
    if (end := schedule.pause_ended_at) and end > tx.now:
        values |= {"resume_at": end, "pause_ended_at": None}
        values |= _paused("alone", _until(end, ZoneInfo(schedule.zone))) if is_going_on else {}
    if any(getattr(schedule, column) != value for column, value in values.items()):
        _revise(tx, schedule, **values)


def free_name(tx: Transaction, owner_id: int, wanted: str) -> str:
    return str(_Names(tx, owner_id, wanted).take(wanted, is_chosen=False)["name"])


def skip(tx: Transaction, schedule: Schedule, reason: str) -> Schedule:
    """Pass over the next occurrence. The period of the one after it covers both."""
    if (due_at := schedule.next_run_at) is None:
        raise Refusal(f"{schedule.name} runs only on demand, so there is nothing to skip.")
    if due_at not in claims.taken_slots(tx.db, [schedule.id], due_at)[schedule.id]:
        _add_skipped(tx, schedule, due_at, 1, reason)
    return _revise(tx, schedule, **_timing(read(schedule)[1], max(due_at, tx.now)))


def change_owner(tx: Transaction, schedule: Schedule, owner_id: int, plan: Plan | None = None) -> Schedule:
    """Change the owner. With a `plan`, that is another person, who gets nothing that only the last could read."""
    values = _Names(tx, owner_id, schedule.name).take(schedule.name, is_chosen=False)
    if plan:
        stop_runs(tx, schedule, "The schedule was handed over.")
        documents.hand_over_corrections(tx.db, schedule.owner_id, memory.own_subject(schedule), owner_id=owner_id)
        values |= dict.fromkeys(("grants", "trigger_hash", "gate_output", "failure_causes", "delivery_faults"))
        shares.end_all(tx.db, schedule.id)
        values |= {"plan": plan.to_text(), "owned_since": tx.now, "failures": 0}
    shares.set_level(tx.db, schedule.id, owner_id, None)
    return _revise(tx, schedule, owner_id=owner_id, **values)


def restore(tx: Transaction, schedule: Schedule) -> Schedule:
    """Undo a removal. One that was paused stays so."""
    naming = _Names(tx, schedule.owner_id, schedule.name).take(schedule.name, is_chosen=False)
    return _revise(tx, schedule, status="paused", **naming) if schedule.pause_kind else resume(tx, schedule, **naming)


def take_back(tx: Transaction, schedule: Schedule, reason: str) -> None:
    """Cancel what its runs have proposed so far, and stop one that is running from writing any more."""
    tx.db.get_one(Schedule, schedule.id).mandate += 1
    runs.cancel(tx.db, schedule.id, ["waiting"], reason, tx.now)
    cards.cancel(tx, approvals.unsettled_of(tx.db, schedule.id), reason)
    runs.restart_wait(tx.db, tx.now, schedule.id)


def stop_runs(tx: Transaction, schedule: Schedule, reason: str) -> None:
    take_back(tx, schedule, reason)
    findings.drop_all(tx, schedule, f"Closed: {reason.lower().removesuffix('.')}")
    runs.cancel(tx.db, schedule.id, runs.UNFINISHED, reason, tx.now)


def remove(tx: Transaction, schedule: Schedule) -> Schedule:
    stop_runs(tx, schedule, "The schedule was removed.")
    return _revise(tx, schedule, status="removed")


def set_trigger(tx: Transaction, schedule: Schedule, trigger_hash: str | None) -> Schedule:
    return _revise(tx, schedule, trigger_hash=trigger_hash)


def revoke(tx: Transaction, schedule: Schedule) -> Schedule:
    return _revise(tx, schedule, grants=None)


def run_now(tx: Transaction, schedule: Schedule, actor_id: int, instructions: str | None) -> Run:
    read(schedule)
    if claims.with_one_queued(tx.db, [schedule.id]):
        raise Busy(f"{schedule.name} already has a run that is waiting to start. Try again once it has.")
    run = Run(schedule_id=schedule.id, cause="person", actor_id=actor_id, status="queued")
    run.due_at, run.ready_at, run.instructions = tx.now, tx.now, instructions
    tx.db.add(run)
    tx.db.flush()
    return run


def follow_up(tx: Transaction, schedule: Schedule, actor_id: int, plan: Plan) -> Run:
    """Queue a run for one person. As a run of the schedule, it overlaps none of the others."""
    run = run_now(tx, schedule, actor_id, None)
    run.cause, run.plan = "follow-up", plan.to_text()
    return run


def rehearse(tx: Transaction, owner_id: int, blueprint: Blueprint, actor_id: int, like: Schedule | None) -> Run:
    """Run a hidden copy, whose one destination is the person who asked."""
    copy = unlisted(tx, owner_id, blueprint)
    if like:
        copy.stands_for, copy.grants, copy.run_count = like.id, like.grants, like.run_count
        copy.covered_until = like.covered_until
    run = run_now(tx, copy, actor_id, None)
    run.cause = "rehearsal"
    return run


def unlisted(tx: Transaction, owner_id: int, blueprint: Blueprint) -> Schedule:
    schedule = Schedule(id=schedules.unused_ids(tx.db, 1)[0], owner_id=owner_id, created_at=tx.now, name=blueprint.name)
    schedule.name_key, schedule.status, schedule.plan = "", "unlisted", blueprint.plan.to_text()
    schedule.recurrence, schedule.zone = blueprint.recurrence.to_text(), blueprint.recurrence.zone.key
    tx.db.add(schedule)
    return schedule


OWNER_LEFT = "Its owner has left."
UNREADABLE = "Its stored settings can't be read. Remove it and make it again."


def read(schedule: Schedule) -> tuple[Plan, Recurrence]:
    try:
        return Plan.from_text(schedule.plan), Recurrence.from_text(schedule.recurrence or "")
    except (ValueError, TimingError):
        raise Refusal(f"{schedule.name}: {UNREADABLE}") from None


def _carry_skips(tx: Transaction, schedule: Schedule, recurrence: Recurrence) -> datetime:
    """Move the runs that were skipped ahead of time to a new recurrence. Return the last of them, or now."""
    skipped = history.skipped_ahead(tx.db, schedule.id, tx.now)
    moved = _moved(skipped, recurrence, tx.now)
    for run in skipped:
        tx.db.delete(run)
    tx.db.flush()
    for due_at, reason in moved.items():
        _add_skipped(tx, schedule, due_at, 1, reason)
    return max(moved, default=tx.now)


def _moved(skipped: Sequence[Run], recurrence: Recurrence, now: datetime) -> dict[datetime, str]:
    """Return the new time and the reason of each skipped run that only moves within its day."""
    moved, last, zone = {}, now, recurrence.zone
    for run in skipped:
        if (at := recurrence.after(last)) and at.astimezone(zone).date() == run.due_at.astimezone(zone).date():
            moved[last := at] = run.error or ""
    return moved


def _count_as_skipped(
    tx: Transaction, schedule: Schedule, recurrence: Recurrence, first: datetime, last: datetime, when: str
) -> None:
    taken = claims.taken_slots(tx.db, [schedule.id], first)[schedule.id]
    for start, number in missed.stretches(recurrence, first, last + missed.TICK, taken):
        _add_skipped(tx, schedule, start, number, f"{counted(number, 'occurrence')} fell due {when}.")


def _add_skipped(tx: Transaction, schedule: Schedule, due_at: datetime, occurrences: int, reason: str) -> None:
    run = Run(schedule_id=schedule.id, cause="clock", actor_id=schedule.owner_id, status="skipped", error=reason)
    run.occurrences, run.due_at, run.ready_at, run.finished_at = occurrences, due_at, tx.now, tx.now
    tx.db.add(run)


class _Names:
    """This gives one owner's schedules names that differ."""

    def __init__(self, tx: Transaction, owner_id: int, like: str | None) -> None:
        if like:
            schedules.retire_name(tx.db, owner_id, like)
        self._taken = schedules.name_keys(tx.db, owner_id, like)
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))

    def take(self, wanted: str, is_chosen: bool) -> dict[str, Any]:
        name = wanted
        while (key := schedules.name_key(name)) in self._taken:
            if is_chosen:
                raise Conflict(f"There is already a schedule called {name}. Choose another name, or remove that one.")
            name = f"{wanted} {next(self._numbers[wanted])}"
        self._taken.add(key)
        return {"name": name, "name_key": key}


def _until(end: datetime, zone: ZoneInfo) -> str:
    return f"Paused until {day_and_time(end, zone)}."


def _timing(recurrence: Recurrence, after: datetime) -> dict[str, Any]:
    next_run_at = recurrence.after(after)
    return {
        "recurrence": recurrence.to_text(),
        "zone": recurrence.zone.key,
        "next_run_at": next_run_at,
        "status": _status(recurrence, next_run_at),
    }


def _status(recurrence: Recurrence, next_run_at: datetime | None) -> ScheduleStatus:
    return "active" if next_run_at or recurrence.is_never else "completed"


def _revise(tx: Transaction, schedule: Schedule, **values: Any) -> Schedule:
    if not schedules.revise(tx.db, schedule, **values):
        raise Conflict(f"{schedule.name} was changed at the same moment. Look at it again, then repeat this.")
    return schedules.get(tx.db, schedule.id)

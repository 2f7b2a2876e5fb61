"""These are the queries on the runs that are under way."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, bindparam, exists, func, literal_column, or_, select, update
from sqlalchemy.orm import Session, aliased

from storage.tables import Approval, AuditEntry, Cause, Run, RunStatus, Schedule

UNDER_WAY: tuple[RunStatus, ...] = ("queued", "running", "ready")
UNFINISHED: tuple[RunStatus, ...] = (*UNDER_WAY, "waiting")
SUCCEEDED: tuple[RunStatus, ...] = ("ok", "quiet", "attention")
OCCURRENCES: tuple[Cause, ...] = ("clock", "person", "trigger")
"""The causes of a schedule's own runs. Other runs answer one person, and leave its state alone."""

RunOf = tuple[Run, Schedule]
Key = tuple[int, int]
"""A run's id and attempt."""


class Lease(NamedTuple):
    """This says how long a running run may go on."""

    deadline_at: datetime | None
    lease_until: datetime | None

    def is_overdue(self, now: datetime) -> bool:
        """Return whether it passed its deadline. If its lease ended first, nobody was executing it, so it has not."""
        return self.deadline_at is not None and self.deadline_at <= min(now, self.lease_until or now)


def is_unfinished(run: type[Run] = Run) -> ColumnElement[bool]:
    """Spell the condition as its index does, so that a query with it does not read a schedule's whole history."""
    return run.status.in_([literal_column(f"'{status}'") for status in UNFINISHED])


_REVISIONS = select(Run.id, Schedule.revision).join(Schedule, Run.schedule_id == Schedule.id)
_IS_CURRENT = select(Run.id).where(
    Run.id == bindparam("run_id"), Run.status == "running", Run.attempt == bindparam("attempt")
)
_CURRENT = _IS_CURRENT.with_only_columns(Run, Schedule).join(Schedule, Run.schedule_id == Schedule.id)


def get(db: Session, run_id: int) -> Run | None:
    return db.get(Run, run_id)


def with_schedules() -> Select[Run, Schedule]:
    return select(Run, Schedule).join(Schedule, Run.schedule_id == Schedule.id)


@lru_cache(maxsize=8)
def _can_start(schedule_id: str | None) -> ColumnElement[bool]:
    """A run that goes on comes before one that is queued, and neither overlaps a running one."""
    other = aliased(Run)
    goes_first = (other.status == "ready") & or_(Run.status == "queued", other.id < Run.id)
    holds = (other.status == "waiting") & other.holds & (Run.status == "queued")
    held_up = exists().where(
        other.schedule_id == Run.schedule_id, is_unfinished(other), or_(other.status == "running", goes_first, holds)
    )
    can_start = Run.status.in_(("queued", "ready")) & ~held_up
    return can_start if schedule_id is None else can_start & (Run.schedule_id == schedule_id)


def any_moving(db: Session, schedule_id: str | None) -> bool:
    """Return whether a run is running or could start."""
    moving = _moving().where(Run.schedule_id == schedule_id) if schedule_id else _moving()
    return bool(db.scalar(select(moving.exists())))


def waiting_for_room(db: Session, schedule_id: str | None) -> Sequence[tuple[int, int]]:
    """The id of each run that could start, oldest first, and its schedule's revision."""
    return db.connection().execute(_REVISIONS.where(_can_start(schedule_id)).order_by(Run.id)).all()


def taking_room(db: Session) -> Sequence[tuple[int, int]]:
    """Return the id and the schedule's revision of each running run."""
    return db.connection().execute(_REVISIONS.where(Run.status == "running")).all()


def demands(db: Session, run_ids: Sequence[int]) -> Iterator[tuple[int, int, Cause, str]]:
    """Return each run's id, owner, cause and plan."""
    columns = with_schedules().with_only_columns(
        Run.id, Schedule.owner_id, Run.cause, func.coalesce(Run.plan, Schedule.plan)
    )
    for some in _batches(run_ids):
        yield from db.connection().execute(columns.where(Run.id.in_(some)))


def startable(db: Session, run_ids: Sequence[int]) -> list[RunOf]:
    """Return those of them that could start."""
    could = with_schedules().where(_can_start(None)).order_by(Run.id)
    return [pair for some in _batches(run_ids) for pair in db.execute(could.where(Run.id.in_(some)))]


def passed_over(db: Session, ready_before: datetime) -> Sequence[int]:
    """The runs that could have started before then."""
    return db.scalars(select(Run.id).where(_can_start(None), Run.ready_at <= ready_before)).all()


def past_deadline(db: Session, now: datetime) -> Sequence[RunOf]:
    found = db.execute(with_schedules().where(Run.status == "running", Run.deadline_at <= now))
    return [(run, schedule) for run, schedule in found if Lease(run.deadline_at, run.lease_until).is_overdue(now)]


def _batches(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    """A statement takes only so many values."""
    return (ids[start : start + 1000] for start in range(0, len(ids), 1000))


def in_status(db: Session, status: RunStatus) -> Sequence[RunOf]:
    return db.execute(with_schedules().where(Run.status == status)).all()


def current(db: Session, run_id: int, attempt: int) -> RunOf | None:
    """The run, while this attempt is the one that is running. It stays so until the transaction ends."""
    return db.execute(_CURRENT, {"run_id": run_id, "attempt": attempt}).one_or_none()


def is_current(db: Session, run_id: int, attempt: int) -> bool:
    """Return whether this attempt still has its say. This is asked at every step of every run, so it loads nothing."""
    return db.connection().scalar(_IS_CURRENT, {"run_id": run_id, "attempt": attempt}) is not None


def restart_wait(db: Session, now: datetime, schedule_id: str | None = None) -> None:
    """Count the wait of queued runs anew, since what held them up has just ended."""
    waiting = update(Run).where(Run.status.in_(("queued", "ready"))).values(ready_at=now)
    db.execute(waiting if schedule_id is None else waiting.where(Run.schedule_id == schedule_id, is_unfinished()))


def cancel(db: Session, schedule_id: str, statuses: Collection[RunStatus], reason: str, now: datetime) -> None:
    affected = update(Run).where(Run.schedule_id == schedule_id, Run.status.in_(statuses))
    db.execute(affected.values(status="cancelled", error=reason, finished_at=now))


def any_imminent(db: Session, actor_id: int, since: datetime, due_by: datetime) -> bool:
    """Return whether something that this person set going `since` is under way, or about to run the first time."""
    touched = select(AuditEntry.schedule_id).where(AuditEntry.person_id == actor_id, AuditEntry.at >= since)
    asked_for = (Run.actor_id == actor_id) & (Run.cause != "clock") & (Run.due_at >= since)
    moving = _moving().where(or_(asked_for, Run.schedule_id.in_(touched)))
    calls = _calls_to_make().where(Approval.schedule_id.in_(touched))
    is_new = Schedule.id.in_(touched) & (Schedule.run_count == 0)
    due_soon = select(Schedule.id).where(Schedule.status == "active", Schedule.next_run_at <= due_by, is_new)
    return bool(db.scalar(select(or_(moving.exists(), calls.exists(), due_soon.exists()))))


def is_under_way(db: Session, run_id: int) -> bool:
    """It will move on without a person."""
    run = db.get_one(Run, run_id)
    if run.status in UNDER_WAY and any_moving(db, run.schedule_id):
        return True
    return bool(db.scalar(select(_calls_to_make().where(Approval.run_id == run_id).exists())))


def _moving() -> Select[int]:
    return select(Run.id).where(or_(Run.status == "running", _can_start(None)))


def _calls_to_make() -> Select[int]:
    return select(Approval.id).where(Approval.state.in_(("approved", "executing")))


def wake(db: Session, run_id: int, now: datetime) -> None:
    db.execute(update(Run).where(Run.id == run_id, Run.status == "waiting").values(status="ready", ready_at=now))


def still_running(db: Session) -> dict[Key, Lease]:
    running = select(Run.id, Run.attempt, Run.deadline_at, Run.lease_until).where(Run.status == "running")
    return {(run_id, attempt): Lease(*lease) for run_id, attempt, *lease in db.connection().execute(running)}

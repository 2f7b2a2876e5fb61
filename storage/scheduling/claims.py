"""These are the clock's queries. They take lists, as a burst passes through them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import BindParameter, bindparam, func, select, update
from sqlalchemy.orm import Session

from storage.bulk import insert_many
from storage.execution.runs import UNDER_WAY, is_unfinished
from storage.tables import Run, RunStatus, Schedule


class Due(NamedTuple):
    """This is what the clock reads of a schedule. A burst has no time for whole objects."""

    id: str
    revision: int
    run_count: int
    owner_id: int
    name: str
    plan: str
    recurrence: str
    next_run_at: datetime
    covered_until: datetime | None
    created_at: datetime
    is_failing: bool


# Built once: building a statement costs more than running it.
_AMONG: BindParameter[Sequence[str]] = bindparam("ids", expanding=True)
_NEXT = select(
    select(func.min(Schedule.next_run_at)).where(Schedule.status == "active").scalar_subquery(),
    select(func.min(Schedule.resume_at)).where(Schedule.resume_at.is_not(None)).scalar_subquery(),
)
# Batched by their ids, the runs of a batch lie side by side in each index, so far fewer pages are written.
_DUE = (
    select(*(getattr(Schedule, field) for field in Due._fields[:-1]), Schedule.failure_causes.is_not(None))
    .where(Schedule.status == "active", Schedule.next_run_at <= bindparam("now"))
    .order_by(Schedule.next_run_at, Schedule.id)
    .limit(bindparam("most"))
)
_VERSIONS = (
    select(Schedule.id, Schedule.revision, Schedule.run_count, Schedule.next_run_at)
    .where(Schedule.id.in_(_AMONG))
    .with_for_update()
)
_UNFINISHED = select(Run.schedule_id, Run.status).where(Run.schedule_id.in_(_AMONG), is_unfinished())
_MOVE = update(Schedule).where(Schedule.id.in_(_AMONG))
_MOVE_AND_COUNT = _MOVE.values(run_count=Schedule.run_count + 1)


def next_due_at(db: Session) -> datetime | None:
    """Return when a schedule is next due, or a timed pause ends."""
    return min(filter(None, db.connection().execute(_NEXT).one()), default=None)


def due(db: Session, now: datetime, limit: int) -> list[Due]:
    return list(map(Due._make, db.connection().execute(_DUE, {"now": now, "most": limit}).all()))


def unchanged(db: Session, read: Collection[Due]) -> set[str]:
    """Return the ids of those that are still as they were read. They stay so until the transaction ends."""
    rows = db.connection().execute(_VERSIONS, {"ids": [each.id for each in read]}).all()
    as_read = {(each.id, each.revision, each.run_count, each.next_run_at) for each in read}
    return {row[0] for row in as_read.intersection(map(tuple, rows))}


def move_on(db: Session, moves: Iterable[tuple[str, datetime | None, datetime | None]]) -> None:
    """Each is an id, its next run (none completes it), and the due time of its run if that has already succeeded."""
    alike = defaultdict(list)
    for key, next_run_at, ran_at in moves:
        alike[next_run_at and next_run_at.astimezone(UTC), ran_at].append(key)
    for (next_run_at, ran_at), ids in alike.items():
        values: dict[str, Any] = {"ids": ids, "next_run_at": next_run_at}
        values |= {} if next_run_at else {"status": "completed"}
        values |= {"covered_until": ran_at, "succeeded_at": ran_at} if ran_at else {}
        db.connection().execute(_MOVE_AND_COUNT if ran_at else _MOVE, values)


def add_runs(db: Session, rows: Sequence[dict[str, Any]]) -> dict[str, int]:
    """Add the runs, and return the id of each schedule's last new one."""
    before = db.scalar(select(func.max(Run.id))) or 0
    by_columns = defaultdict(list)
    for row in rows:
        by_columns[tuple(row)].append(row)
    # Rows that count missed occurrences go first, so that ids stay in the order of due times.
    for columns in sorted(by_columns, key=lambda columns: "occurrences" not in columns):
        insert_many(db, Run, by_columns[columns])
    added = select(Run.schedule_id, Run.id).where(Run.id > before).order_by(Run.id)
    return dict(db.connection().execute(added).all())


def taken_slots(db: Session, schedule_ids: Collection[str], earliest: datetime) -> dict[str, set[datetime]]:
    """Return, for each of these schedules, the due times from `earliest` on that have a row already."""
    taken = select(Run.schedule_id, Run.due_at).where(Run.cause == "clock", Run.due_at >= earliest)
    slots = defaultdict[str, set[datetime]](set)
    for key, due_at in db.connection().execute(taken.where(Run.schedule_id.in_(_AMONG)), {"ids": list(schedule_ids)}):
        slots[key].add(due_at)
    return slots


def with_one_queued(db: Session, schedule_ids: Collection[str]) -> set[str]:
    return {key for key, status in _unfinished(db, schedule_ids) if status == "queued"}


def busy(db: Session, schedule_ids: Collection[str]) -> set[str]:
    return {key for key, status in _unfinished(db, schedule_ids) if status in UNDER_WAY}


def _unfinished(db: Session, schedule_ids: Collection[str]) -> Sequence[tuple[str, RunStatus]]:
    return db.execute(_UNFINISHED, {"ids": list(schedule_ids)}).all()

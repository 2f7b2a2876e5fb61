"""These are the queries on past runs."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import get_args

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Select,
    bindparam,
    func,
    literal_column,
    or_,
    select,
    type_coerce,
)
from sqlalchemy.orm import Session

from storage.execution.runs import OCCURRENCES, SUCCEEDED, RunOf, is_unfinished, with_schedules
from storage.scheduling.schedules import LISTED, ids_seen_by, is_seen_by
from storage.tables import Delivery, Run, RunStatus, Schedule

Entry = tuple[Run, Schedule, Sequence[Delivery]]

_QUARTER_HOUR = literal_column(str(15 * 60 * 10**6), BigInteger)
_IS_OWNERS_TURN = Run.thread_id.is_not(None) & (Run.started_at >= func.coalesce(Schedule.owned_since, Run.started_at))


@dataclass(frozen=True)
class Filter:
    schedule_id: str | None = None
    run_id: int | None = None
    statuses: Sequence[RunStatus] = ()
    since: datetime | None = None
    until: datetime | None = None
    """Both bound the due time, and this one is not included."""
    finished_since: datetime | None = None
    after: int | None = None
    """The last run of the page before."""


def entries(db: Session, viewer: int | None, wanted: Filter, limit: int | None) -> list[Entry]:
    """Return the runs that fit, newest first."""
    if wanted.run_id:
        newest = with_schedules().where(Run.id == wanted.run_id, is_seen_by(viewer))
    elif viewer is None and wanted.schedule_id is None and (wanted.statuses or wanted.since or wanted.until):
        newest = _by_status(db, wanted, limit)
    else:
        newest = _by_schedule(db, viewer, wanted, limit)
    found = db.execute(newest.limit(limit)).all()
    sent = defaultdict(list)
    for start in range(0, len(found), 1000):
        ids = [run.id for run, _ in found[start : start + 1000]]
        for delivery in db.scalars(select(Delivery).where(Delivery.run_id.in_(ids)).order_by(Delivery.id)):
            sent[delivery.run_id].append(delivery)
    return [(run, schedule, sent[run.id]) for run, schedule in found]


def _by_status(db: Session, wanted: Filter, limit: int | None) -> Select[Run, Schedule]:
    """Select the newest of each status, which an index has in order, and then the newest of those."""
    bounds, order = _window(wanted), (Run.due_at.desc(), Run.id.desc())
    if last := wanted.after and db.get(Run, wanted.after):
        bounds = [*bounds, Run.due_at <= last.due_at, or_(Run.due_at < last.due_at, Run.id + 0 < last.id)]
    ids = _listed().with_only_columns(Run.id).where(*bounds).order_by(*order).limit(limit)
    one_status = ids.where(Run.status == bindparam("status"))
    statuses = wanted.statuses or get_args(RunStatus)
    found = [run_id for status in statuses for run_id in db.connection().scalars(one_status, {"status": status})]
    return with_schedules().where(Run.id.in_(found)).order_by(*order)


def _by_schedule(db: Session, viewer: int | None, wanted: Filter, limit: int | None) -> Select[Run, Schedule]:
    bounds = _window(wanted)
    bounds += [(Run.status + "").in_(wanted.statuses)] if wanted.statuses else []
    bounds += [Run.finished_at >= wanted.finished_since] if wanted.finished_since else []
    bounds += [Run.id < wanted.after] if wanted.after else []
    if wanted.schedule_id:
        bounds.append(Run.schedule_id == wanted.schedule_id)
    elif viewer is not None:
        # Or else someone with few runs would wait while everyone else's were searched for theirs.
        theirs = ids_seen_by(viewer, (*LISTED, "removed")).subquery()
        last_run = select(Run.id).where(Run.schedule_id == theirs.c.id, *bounds).order_by(Run.id.desc()).limit(1)
        latest = select(theirs.c.id).order_by(last_run.scalar_subquery().desc().nulls_last()).limit(limit)
        bounds.append(Run.schedule_id.in_(db.scalars(latest).all()))
    return _listed().where(*bounds).order_by(Run.id.desc())


def _window(wanted: Filter) -> list[ColumnElement[bool]]:
    return [
        *([Run.due_at >= wanted.since] if wanted.since else []),
        *([Run.due_at < wanted.until] if wanted.until else []),
    ]


def _listed() -> Select[Run, Schedule]:
    """Adding nothing to a column, here and elsewhere, keeps the database from starting with that column's index."""
    return with_schedules().where(Schedule.status + "" != "unlisted")


def last_of_each(db: Session, schedule_ids: Collection[str]) -> dict[str, Run]:
    last = select(func.max(Run.id)).where(Run.schedule_id == Schedule.id).correlate(Schedule).scalar_subquery()
    ids = db.scalars(select(last).where(Schedule.id.in_(schedule_ids))).all()
    return {run.schedule_id: run for run in db.scalars(select(Run).where(Run.id.in_(list(filter(None, ids)))))}


def files_of(db: Session, run_id: int) -> dict[str, str] | None:
    return db.get_one(Run, run_id).files


def skipped_ahead(db: Session, schedule_id: str, now: datetime) -> list[Run]:
    """Return the rows for occurrences that are still to come."""
    ahead = select(Run).where(Run.schedule_id == schedule_id, Run.status + "" == "skipped", Run.due_at > now)
    return sorted(db.scalars(ahead), key=lambda run: run.due_at)


def all_skipped_ahead(db: Session, now: datetime) -> dict[str, list[datetime]]:
    """Return, for each schedule that has any, the occurrences that are still to come and have been skipped."""
    found = defaultdict[str, list[datetime]](list)
    ahead = select(Run.schedule_id, Run.due_at).where(Run.status == "skipped", Run.due_at > now).order_by(Run.due_at)
    for schedule_id, due_at in db.execute(ahead):
        found[schedule_id].append(due_at)
    return dict(found)


def unfinished(db: Session, schedule_ids: Collection[str]) -> Sequence[Run]:
    return db.scalars(select(Run).where(is_unfinished(), Run.schedule_id.in_(schedule_ids)).order_by(Run.id)).all()


def tally(
    db: Session, schedule_ids: Collection[str], since: datetime, until: datetime
) -> Sequence[tuple[datetime, RunStatus, int]]:
    """Count how many runs have each status, by the quarter of an hour: every zone's days begin at one."""
    quarter = type_coerce(Run.due_at, BigInteger) // _QUARTER_HOUR
    status = Run.status + literal_column("''")
    counts = select(func.min(Run.due_at), status, func.count()).group_by(quarter, status)
    return db.execute(counts.where(Run.schedule_id.in_(schedule_ids), Run.due_at >= since, Run.due_at < until)).all()


def is_overtaken(db: Session, run: Run) -> bool:
    """A newer run of its schedule has already finished."""
    newer = select(Run.id).where(Run.schedule_id == run.schedule_id, Run.id > run.id, Run.cause.in_(OCCURRENCES))
    return db.scalar(newer.where(Run.status.in_((*SUCCEEDED, "blocked", "error", "interrupted"))).limit(1)) is not None


def latest_turn(db: Session, schedule_id: str, before: int) -> Run | None:
    earlier = with_schedules().where(Run.schedule_id == schedule_id, Run.id < before, _IS_OWNERS_TURN)
    return db.scalar(earlier.with_only_columns(Run).order_by(Run.id.desc()).limit(1))


def turns(db: Session, where: ColumnElement[bool], *, after: int, limit: int, newest: bool) -> list[RunOf]:
    """Return the newest or the oldest finished runs in which an agent had something to say, in order."""
    spoken = with_schedules().where(where, Run.id > after, _IS_OWNERS_TURN, Run.text.is_not(None))
    found = db.execute(
        spoken.where(Run.cause != "rehearsal").order_by(Run.id.desc() if newest else Run.id).limit(limit)
    )
    return sorted(found, key=lambda pair: pair[0].id)

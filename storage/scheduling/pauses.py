"""These queries pause or resume many schedules at once."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, false, update
from sqlalchemy.orm import Session

from storage.scheduling.schedules import has_status, plans
from storage.tables import PauseKind, Schedule, ScheduleStatus

GROUP_KINDS: tuple[PauseKind, ...] = ("together", "together by admin", "owner left")
NOT_PAUSED: dict[str, Any] = {"pause_kind": None, "pause_reason": None}


def to_pause(db: Session, owner_id: int | None, kind: PauseKind) -> list[tuple[str, str, int]]:
    return [*plans(db, "active", owner_id), *plans(db, "paused", owner_id, _could_end(kind))]


def to_resume(db: Session, owner_id: int | None, kinds: Collection[PauseKind]) -> list[tuple[str, str, int]]:
    is_theirs = Schedule.pause_kind.in_(kinds)
    return [*plans(db, "paused", owner_id, is_theirs), *plans(db, "removed", owner_id, is_theirs)]


def pause(db: Session, ids: Collection[str], kind: PauseKind, reason: str) -> int:
    paused = {"status": "paused", "pause_kind": kind, "pause_reason": reason}
    return _revise(db, ids, "paused", _could_end(kind), **paused) + _revise(db, ids, "active", **paused)


def resume_simple(db: Session, ids: Collection[str], now: datetime) -> int:
    """Resume those that have missed no run and have no pause of their own, and return their number."""
    has_no_date = Schedule.resume_at.is_(None)
    _revise(db, ids, "removed", has_no_date, **NOT_PAUSED)
    return _revise(db, ids, "paused", has_no_date, Schedule.next_run_at > now, status="active", **NOT_PAUSED)


def _could_end(kind: PauseKind) -> ColumnElement[bool]:
    """A pause that would end by its date, or by its owner's `resume all`, must not end during one of this kind."""
    by_owner = Schedule.pause_kind == "together" if kind == "together by admin" else false()
    return by_owner | (Schedule.resume_at.is_not(None) & Schedule.pause_kind.not_in(GROUP_KINDS))


def _revise(db: Session, ids: Collection[str], was: ScheduleStatus, *only: ColumnElement[bool], **values: Any) -> int:
    these = update(Schedule).where(Schedule.id.in_(ids), has_status(was), *only)
    return db.connection().execute(these.values(revision=Schedule.revision + 1, **values)).rowcount

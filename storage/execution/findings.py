"""These are the queries on findings."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from storage.tables import Finding, Schedule


def get(db: Session, finding_id: int) -> Finding | None:
    return db.get(Finding, finding_id)


def open_of(db: Session, schedule_id: str) -> Sequence[Finding]:
    is_open = (Finding.schedule_id == schedule_id, Finding.resolved_at.is_(None))
    return db.scalars(select(Finding).where(*is_open).order_by(Finding.id)).all()


def all_open(
    db: Session, owner_id: int | None, after: int = 0, limit: int | None = None
) -> Sequence[tuple[Finding, Schedule]]:
    found = select(Finding, Schedule).join(Schedule).where(Finding.resolved_at.is_(None)).order_by(Finding.id)
    found = found if owner_id is None else found.where(Schedule.owner_id == owner_id)
    return db.execute(found.where(Finding.id > after).limit(limit)).all()


def last_with_key(db: Session, schedule_id: str, key: str) -> Finding | None:
    alike = select(Finding).where(Finding.schedule_id == schedule_id, Finding.key == key)
    return db.scalar(alike.order_by(Finding.id.desc()).limit(1))


def due(db: Session, now: datetime) -> Sequence[tuple[Finding, Schedule]]:
    """Return the findings that need attention now. Those of a paused schedule wait for it."""
    # Put the other way round, SQLite would start from the schedules, and visit every one.
    watched = Schedule.status.not_in(("paused", "removed", "unlisted"))
    return db.execute(select(Finding, Schedule).join(Schedule).where(Finding.attend_at <= now, watched)).all()

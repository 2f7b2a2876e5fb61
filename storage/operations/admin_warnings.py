"""Queries on the causes of failure that the admins have heard of."""

from datetime import datetime

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from storage.tables import AdminWarning


def told_at(db: Session, cause: str) -> datetime | None:
    return db.scalar(select(AdminWarning.told_at).where(AdminWarning.cause == cause))


def note(db: Session, cause: str, schedule_id: str, now: datetime) -> None:
    db.merge(AdminWarning(cause=cause, schedule_id=schedule_id, told_at=now))


def forget(db: Session, schedule_id: str) -> None:
    db.execute(delete(AdminWarning).where(AdminWarning.schedule_id == schedule_id))

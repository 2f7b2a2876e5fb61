"""These are the queries on the audit record."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session, aliased

from storage.tables import AuditEntry, Person, Schedule

Deed = tuple[AuditEntry, str, str | None, Schedule | None]
"""An entry, the names of the person who acted and of the one to whom it was done, and its schedule."""


def add_all(db: Session, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        db.connection().execute(insert(AuditEntry), rows)


def deeds(db: Session, limit: int, schedule_id: str | None, owner_id: int | None, before: int | None) -> Sequence[Deed]:
    whom = aliased(Person)
    entries = select(AuditEntry, Person.name, whom.name, Schedule).join(Person, AuditEntry.person_id == Person.id)
    entries = entries.outerjoin(whom, AuditEntry.whom_id == whom.id)
    entries = entries.outerjoin(Schedule, AuditEntry.schedule_id == Schedule.id)
    wanted = [AuditEntry.schedule_id == schedule_id] if schedule_id else []
    wanted += [AuditEntry.id < before] if before else []
    if owner_id is not None and not schedule_id:
        wanted.append(AuditEntry.schedule_id.in_(select(Schedule.id).where(Schedule.owner_id == owner_id).correlate()))
    return db.execute(entries.where(*wanted).order_by(AuditEntry.id.desc()).limit(limit)).all()


def last_removed(db: Session, person_id: int, name_key: str | None = None) -> tuple[Schedule, bool] | None:
    """Return the last schedule that this person removed, or theirs with that name, and whether they have done nothing
    since.
    """
    removals = (
        select(Schedule, AuditEntry.id)
        .join(AuditEntry)
        .where(AuditEntry.action == "removed", Schedule.status + "" == "removed")
    )
    wanted = (
        [AuditEntry.person_id == person_id]
        if name_key is None
        else [Schedule.name_key == name_key, Schedule.owner_id + 0 == person_id]
    )
    for schedule, entry_id in db.execute(removals.where(*wanted).order_by(AuditEntry.id.desc()).limit(1)):
        return schedule, entry_id == db.scalar(select(func.max(AuditEntry.id)).where(AuditEntry.person_id == person_id))
    return None

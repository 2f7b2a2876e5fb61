"""Record who may use a schedule besides its owner."""

from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from storage.tables import Level, Share


def of(db: Session, schedule_id: str) -> Sequence[Share]:
    return db.scalars(select(Share).where(Share.schedule_id == schedule_id).order_by(Share.person_id)).all()


def with_person(db: Session, person_id: int) -> set[str]:
    """Return the ids of the schedules that are shared with them."""
    return set(db.scalars(select(Share.schedule_id).where(Share.person_id == person_id)))


def level(db: Session, schedule_id: str, person_id: int) -> Level | None:
    share = db.get(Share, (schedule_id, person_id))
    return share.level if share else None


def set_level(db: Session, schedule_id: str, person_id: int, level: Level | None) -> None:
    db.execute(delete(Share).where(Share.schedule_id == schedule_id, Share.person_id == person_id))
    if level:
        db.add(Share(schedule_id=schedule_id, person_id=person_id, level=level))


def end_all(db: Session, schedule_id: str) -> None:
    db.execute(delete(Share).where(Share.schedule_id == schedule_id))

"""Delete what is old, a batch at a time so that other writers do not wait."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, delete, exists, func, or_, select
from sqlalchemy.orm import InstrumentedAttribute, Session, aliased

from storage.messaging.deliveries import UNSENT
from storage.tables import Delivery, Document, Finding, Run, Schedule, SeenEntry, Step

BATCH = 500
LATEST_KEPT = 20


class Kind(NamedTuple):
    key: InstrumentedAttribute[Any]
    is_old: Callable[[datetime], Sequence[ColumnElement[bool]]]


def look(db: Session, kind: Kind, before: datetime, after_id: int) -> tuple[int | None, Sequence[int]]:
    """The last id of the next batch of rows, if there is one, and those in it that can go."""
    batch = select(kind.key.label("id")).where(kind.key > after_id).order_by(kind.key).limit(BATCH).subquery()
    if (last := db.scalar(select(func.max(batch.c.id)))) is None:
        return None, ()
    return last, db.scalars(select(kind.key).where(kind.key > after_id, kind.key <= last, *kind.is_old(before))).all()


def drop(db: Session, kind: Kind, before: datetime, ids: Sequence[int]) -> None:
    db.connection().execute(delete(kind.key.class_).where(kind.key.in_(ids), *kind.is_old(before)))


def _old_step(before: datetime) -> Sequence[ColumnElement[bool]]:
    return [exists().where(Run.id == Step.run_id, Run.finished_at < before)]


def _old_run(before: datetime) -> Sequence[ColumnElement[bool]]:
    """Match an old run, unless something still rests on it, or it is among the latest of a schedule that goes on."""
    newer = aliased(Run)
    later = select(newer.id).where(newer.schedule_id == Run.schedule_id, newer.id > Run.id).correlate(Run)
    has_enough_later = later.order_by(newer.id).offset(LATEST_KEPT - 1).limit(1).scalar_subquery().is_not(None)
    is_spare = has_enough_later & ~exists().where(SeenEntry.run_id == Run.id)
    has_ended = exists().where(Schedule.id == Run.schedule_id, Schedule.status.not_in(("active", "paused")))
    return [
        Run.finished_at < before,
        or_(has_ended, is_spare),
        ~exists().where(Finding.run_id == Run.id, Finding.resolved_at.is_(None)),
        ~exists().where(Delivery.run_id == Run.id, (Delivery.state + "").in_(UNSENT)),
    ]


def _old_notice(before: datetime) -> Sequence[ColumnElement[bool]]:
    return [Delivery.created_at < before, (Delivery.run_id + 0).is_(None), Delivery.state.not_in(UNSENT)]


def _old_document(before: datetime) -> Sequence[ColumnElement[bool]]:
    """Match the documents of a removed schedule or a conversation that has no run left."""
    is_its = Schedule.id == func.substr(Document.subject, len("schedule:") + 1)
    has_no_run = ~exists().where(Run.schedule_id == Schedule.id)
    is_gone = exists().where(is_its, Schedule.status.in_(("removed", "unlisted")), has_no_run)
    return [Document.created_at < before, Document.subject.startswith("schedule:"), is_gone]


STEPS, RUNS = Kind(Step.id, _old_step), Kind(Run.id, _old_run)
NOTICES, DOCUMENTS = Kind(Delivery.id, _old_notice), Kind(Document.id, _old_document)

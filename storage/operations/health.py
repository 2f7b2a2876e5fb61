"""These are the queries for work that is due and has not been done. None of them reads the history."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import exists, func, or_, select, text
from sqlalchemy.orm import Session, aliased

from storage.execution import runs
from storage.messaging.deliveries import UNSENT
from storage.tables import TROUBLED, Approval, Delivery, Run, Schedule

_IS_UNSENT = Delivery.state.in_(UNSENT)


class Backlog(NamedTuple):
    """This describes the unsent messages for one address.

    All but their number is about the oldest, which holds up the rest.
    """

    address: str
    messages: int
    error: str | None
    updated_at: datetime
    not_before: datetime
    trying_since: datetime | None

    @property
    def waiting_since(self) -> datetime:
        return self.trying_since or max(self.updated_at, self.not_before)


def backlogs(db: Session) -> list[Backlog]:
    queues = select(func.min(Delivery.id).label("oldest"), func.count().label("messages"))
    each = queues.where(_IS_UNSENT).group_by(Delivery.address).subquery()
    updated_at = func.coalesce(Delivery.updated_at, Delivery.created_at)
    found = select(
        Delivery.address, each.c.messages, Delivery.held_up_by, updated_at, Delivery.not_before, Delivery.trying_since
    )
    return list(map(Backlog._make, db.execute(found.join_from(each, Delivery, Delivery.id == each.c.oldest))))


def unsent_by_schedule(db: Session, owner_id: int | None) -> Sequence[tuple[str, str, int]]:
    """Return, for each address, the schedules that have messages waiting for it, and how many."""
    found = select(Delivery.address, Schedule.id, func.count()).join_from(Delivery, Schedule)
    found = found.where(_IS_UNSENT).group_by(Delivery.address, Schedule.id)
    return db.execute(found if owner_id is None else found.where(Schedule.owner_id == owner_id)).all()


def has_sent(db: Session, platform: str, since: datetime) -> bool:
    """Return whether any message, or a part of one, has gone out on this platform."""
    went_out = (Delivery.updated_at > since, Delivery.trying_since.is_(None))
    return bool(db.scalar(select(exists().where(*went_out, Delivery.address.startswith(f"{platform}:")))))


def runs_waiting(db: Session, ready_before: datetime) -> int:
    """Count how many runs could have started before then, and have not."""
    return db.execute(select(func.count()).where(runs._can_start(None), Run.ready_at <= ready_before)).scalar_one()


def has_running(db: Session) -> bool:
    return bool(db.scalar(select(exists().where(Run.status == "running"))))


def troubled(db: Session, owner_id: int | None, limit: int) -> Sequence[Schedule]:
    """Return the troubled schedules.

    Those that are failing come first, so that lesser troubles can't crowd them out.
    """
    is_failing = or_(
        Schedule.failure_causes.is_not(None),
        Schedule.delivery_faults.is_not(None),
        func.coalesce(Schedule.pause_kind, "").in_(("fault", "owner left")),
    )
    found = select(Schedule).where(text(f"({TROUBLED})"), Schedule.status.not_in(("completed", "removed", "unlisted")))
    found = found if owner_id is None else found.where(Schedule.owner_id == owner_id)
    return db.scalars(found.order_by(is_failing.desc()).limit(limit)).all()


def skipping(db: Session, owner_id: int | None, limit: int) -> Sequence[Schedule]:
    """Return the active schedules that have lost an occurrence behind a run that is still unfinished."""
    lost = aliased(Run)
    is_behind = (lost.schedule_id == Run.schedule_id, lost.id > Run.id, lost.due_at > Run.due_at)
    # An occurrence that a person skipped was closed before it was due.
    was_lost = exists().where(*is_behind, lost.status == "skipped", lost.finished_at >= lost.due_at)
    held_up = select(Run.schedule_id).where(runs.is_unfinished(), was_lost)
    found = select(Schedule).where(Schedule.id.in_(held_up), Schedule.status.not_in(("paused", "removed")))
    return db.scalars((found if owner_id is None else found.where(Schedule.owner_id == owner_id)).limit(limit)).all()


def calls_to_make(db: Session) -> Sequence[tuple[Run, bool, datetime | None]]:
    """Each run with approved calls that have not ended: whether one is executing, and when any of them last moved."""
    unmade = select(Approval.run_id).where(Approval.state.in_(("approved", "executing")))
    of_run = aliased(Approval)
    is_executing = exists().where(of_run.run_id == Run.id, of_run.state == "executing")
    moved_at = select(func.max(of_run.updated_at)).where(of_run.run_id == Run.id).scalar_subquery()
    return db.execute(select(Run, is_executing, moved_at).where(Run.id.in_(unmade))).all()

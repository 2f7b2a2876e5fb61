"""Find the approvals and questions that are on a card and can still be decided."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import Select, or_, select
from sqlalchemy.orm import Session

from storage.tables import Approval, Run, Schedule

Waiting = tuple[Approval, Run, Schedule]


def waiting(
    db: Session, now: datetime, owners: Collection[int] | None = None, after: int = 0, limit: int | None = None
) -> Sequence[Waiting]:
    """Return the open requests. With `owners`, only theirs and those that name approvers are returned."""
    found = _open(now).where(Approval.id + 0 > after)
    if owners is not None:
        found = found.where(or_((Schedule.owner_id + 0).in_(owners), Run.plan.contains('"approvers"')))
    ids = found.with_only_columns(Approval.id).order_by(Approval.id + 0).limit(limit)
    return db.execute(_joined().where(Approval.id.in_(db.scalars(ids).all())).order_by(Approval.id)).all()


def _joined() -> Select[Approval, Run, Schedule]:
    with_run = select(Approval, Run, Schedule).join(Run, Approval.run_id == Run.id)
    return with_run.join(Schedule, Approval.schedule_id == Schedule.id)


def _open(now: datetime) -> Select[Approval, Run, Schedule]:
    return _joined().where(Approval.state == "pending", Approval.expires_at > now)

"""These are the queries on approvals and questions."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, or_, select, update
from sqlalchemy.orm import Session

from storage.database import changed
from storage.tables import Approval, ApprovalState

UNSETTLED: tuple[ApprovalState, ...] = ("pending", "approved", "executing")


def _where(db: Session, *conditions: ColumnElement[bool]) -> Sequence[Approval]:
    return db.scalars(
        select(Approval).where(*conditions).order_by(Approval.id).execution_options(populate_existing=True)
    ).all()


def get(db: Session, approval_id: int) -> Approval | None:
    return db.get(Approval, approval_id)


def of_run(db: Session, run_id: int) -> Sequence[Approval]:
    return _where(db, Approval.run_id == run_id)


def on_card(db: Session, card: int) -> Sequence[Approval]:
    return _where(db, Approval.card == card)


def in_state(db: Session, *states: ApprovalState) -> Sequence[Approval]:
    return _where(db, Approval.state.in_(states))


def unsettled_of(db: Session, schedule_id: str) -> Sequence[Approval]:
    return _where(db, Approval.schedule_id == schedule_id, Approval.state.in_(UNSETTLED))


def running_out(db: Session, now: datetime, remind_if_before: datetime) -> Sequence[Approval]:
    soon = (Approval.state == "pending") & (Approval.expires_at <= remind_if_before)
    return _where(db, soon, or_(~Approval.reminded, Approval.expires_at <= now))


def decide(db: Session, approval_id: int, now: datetime, **values: Any) -> bool:
    """Settle a request, or return False if it was settled before or has expired.

    Of two presses at once, this picks the winner.
    """
    is_open = (Approval.id == approval_id, Approval.state == "pending", Approval.expires_at > now)
    return changed(db, update(Approval).where(*is_open).values(values))


def begin_executing(db: Session, approval_id: int) -> bool:
    """Mark an approved call as executing. The caller may ask again if it never heard the answer."""
    open_call = update(Approval).where(Approval.id == approval_id, Approval.state.in_(("approved", "executing")))
    return changed(db, open_call.values(state="executing"))


def move(db: Session, approval_id: int, was: ApprovalState, state: ApprovalState, result: str | None = None) -> bool:
    expected = update(Approval).where(Approval.id == approval_id, Approval.state == was)
    return changed(db, expected.values(state=state, result=result))

"""These are the queries for a clock that was set back."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import func, or_, select, union, update
from sqlalchemy.orm import Session

from storage.execution.runs import SUCCEEDED
from storage.messaging.deliveries import UNSENT
from storage.tables import AdminWarning, Approval, AuditEntry, Delivery, Finding, Leadership, Run, Schedule

_PAST = (
    *(Run.ready_at, Run.started_at, Run.finished_at),
    *(Schedule.created_at, Schedule.succeeded_at, Schedule.watchdog_at),
    *(Finding.opened_at, Finding.resolved_at, Finding.told_at, Finding.critical_since, Finding.clear_since),
    *(Delivery.trying_since, Delivery.updated_at, Approval.updated_at, AuditEntry.at, AdminWarning.told_at),
)
_WORKED_OUT_AGAIN = (Finding.attend_at, Delivery.not_before)


def reached(db: Session) -> datetime | None:
    """Return the latest time that a leader's clock has shown."""
    return db.scalar(select(Leadership.clock_reached))


def readings(db: Session) -> Leadership:
    return db.scalars(select(Leadership)).one()


def last_written(db: Session) -> datetime | None:
    """Return when the newest run or change was recorded. It stands in for `reached` until a leader has noted that."""
    newest = (select(Run.ready_at).order_by(Run.id.desc()), select(AuditEntry.at).order_by(AuditEntry.id.desc()))
    return max(filter(None, (db.scalar(query.limit(1)) for query in newest)), default=None)


def claimed_ahead(db: Session, now: datetime) -> Sequence[Run]:
    """Return the rows that may stand for occurrences after `now`, except those that a person skipped in advance."""
    is_skipped = Run.status == "skipped"
    ahead = or_(is_skipped & (Run.ready_at > now), ~is_skipped & (Run.due_at > now))
    return db.scalars(select(Run).where(Run.cause == "clock", ahead).order_by(Run.due_at)).all()


def changed_ahead(db: Session, now: datetime) -> Sequence[str]:
    """Return the schedules that somebody made or changed after `now`, or whose pause ended then."""
    by_people = select(AuditEntry.schedule_id).where(AuditEntry.at > now, AuditEntry.schedule_id.is_not(None))
    return db.scalars(union(by_people, select(Schedule.id).where(Schedule.pause_ended_at > now))).all()


def last_success(db: Session, schedule_id: str, until: datetime) -> datetime | None:
    own = (Run.schedule_id == schedule_id, Run.cause == "clock", Run.status.in_(SUCCEEDED), Run.due_at <= until)
    return db.scalar(select(func.max(Run.due_at)).where(*own))


def bring_back(db: Session, now: datetime, *, snooze: timedelta, approval: timedelta) -> None:
    """Move times back, so that nothing has happened after `now`, and no wait is longer than one that begins then."""
    latest = [(column, now) for column in (*_PAST, *_WORKED_OUT_AGAIN)]
    latest += [(Finding.snoozed_until, now + snooze), (Approval.expires_at, now + approval)]
    # The runs from before a handover must stay before it.
    latest += [(Schedule.owned_since, now + timedelta(microseconds=1))]
    for column, instant in latest:
        db.execute(update(column.class_).where(column > instant).values({column: instant}))
    db.execute(update(Run).where(Run.cause != "clock", Run.due_at > now).values(due_at=now))
    # A send that is in doubt is looked up by a tag that holds this time, so an unsent delivery must keep it.
    db.execute(update(Delivery).where(Delivery.created_at > now, Delivery.state.not_in(UNSENT)).values(created_at=now))

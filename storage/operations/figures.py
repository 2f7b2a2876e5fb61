"""Totals, for the metrics and the charts."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from storage.tables import Delivery, Run, Schedule, Spending

_LATEST = 1000


def by_state(db: Session, table: type[Run | Schedule | Delivery]) -> dict[str, int]:
    state = Delivery.state if table is Delivery else table.status  # type: ignore[union-attr]
    return dict(db.execute(select(state, func.count()).group_by(state)).all())


def lateness(db: Session, since: datetime) -> list[float]:
    """In seconds, of the latest runs that the clock started, least first."""
    latest = db.execute(select(Run.cause, Run.due_at, Run.started_at).order_by(Run.id.desc()).limit(_LATEST))
    return sorted((at - due).total_seconds() for cause, due, at in latest if cause == "clock" and at and at >= since)


def by_model(db: Session) -> Sequence[tuple[str, int, float]]:
    """Since the beginning, for each scope that is a person's use of a model."""
    months = select(Spending.scope, func.sum(Spending.tokens), func.sum(Spending.dollars)).group_by(Spending.scope)
    return db.execute(months.where(Spending.scope.startswith("model:"), func.length(Spending.period) == 7)).all()


def by_day(db: Session, days: Sequence[str], scope: str) -> dict[str, Spending]:
    found = db.scalars(select(Spending).where(Spending.period.in_(days), Spending.scope == scope))
    return {total.period: total for total in found}

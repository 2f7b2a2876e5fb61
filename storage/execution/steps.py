"""These are the queries on the steps of a run."""

from collections.abc import Sequence

from sqlalchemy import bindparam, insert, select, update
from sqlalchemy.orm import Session

from storage.tables import Step

# Built once, as every step of every run passes through them.
_FIELDS = [column.key for column in Step.__table__.columns if not column.primary_key]
_ADD = insert(Step).returning(Step.id)
_CHANGE = update(Step).where(Step.id == bindparam("step_id"))
_OF_RUN = select(Step).where(Step.run_id == bindparam("run_id")).order_by(Step.id)
_UNKNOWN = select(Step.name).where(
    Step.run_id == bindparam("run_id"), (Step.state == "started") | (Step.state == "unknown")
)


def save(db: Session, step: Step) -> int:
    """Save a step, and return its id."""
    values = {field: getattr(step, field) for field in _FIELDS}
    if step.id is None:
        return db.connection().execute(_ADD, values).scalar_one()
    db.connection().execute(_CHANGE, values | {"step_id": step.id})
    return step.id


def of_run(db: Session, run_id: int) -> Sequence[Step]:
    return db.scalars(_OF_RUN, {"run_id": run_id}).all()


def of_unknown_outcome(db: Session, run_id: int) -> Sequence[str]:
    """Return the tool of each write that was begun and not seen to end."""
    return db.connection().scalars(_UNKNOWN, {"run_id": run_id}).all()

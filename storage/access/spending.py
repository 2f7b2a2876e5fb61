"""These are the queries on what models have cost."""

from collections.abc import Sequence
from functools import cache
from itertools import chain, product
from typing import NamedTuple

from sqlalchemy import TextClause, bindparam, func, select, text, update
from sqlalchemy.orm import Session

from storage.tables import Person, Run, Schedule, Spending

Amounts = dict[str, float]
"""This maps a unit to an amount."""
Totals = dict[tuple[str, str], Amounts]
"""This maps a period and a scope to their amounts."""

UNITS = ("dollars", "tokens")


class Bill(NamedTuple):
    dollars: float
    tokens: int
    is_guess: bool = False


class Use(NamedTuple):
    name: str
    tokens: int
    dollars: float
    guessed_dollars: float


# Built once, as every turn of every model passes through them.
_CHANGE_RUN = update(Run).where(Run.id == bindparam("run_id"))
_RESERVED = select(*(func.coalesce(func.sum(Run.reserved[unit].as_float()), 0) for unit in UNITS)).where(
    Run.status == "running", Run.id != bindparam("run_id")
)
_JOINED = _RESERVED.where(Run.schedule_id == Schedule.id)
_RESERVED_OF = {
    "schedule": _JOINED.where(func.coalesce(Schedule.stands_for, Schedule.id) == bindparam("whose")),
    "person": _JOINED.where(Schedule.owner_id == bindparam("whose")),
}


def add(
    db: Session, periods: Sequence[str], scopes: Sequence[str], dollars: float, tokens: int, guessed: float = 0
) -> Totals:
    """Add to the totals and return them. Nobody else can change them until the transaction ends."""
    # Always in one order, so that two who add at once can't each wait for a row that the other has.
    keys = sorted(product(periods, scopes))
    values = {f"key{number}": part for number, part in enumerate(chain.from_iterable(keys))}
    rows = db.connection().execute(
        _adding(len(keys)), values | {"dollars": dollars, "tokens": tokens, "guessed": guessed}
    )
    return {(period, scope): dict(zip(UNITS, amounts, strict=True)) for period, scope, *amounts in rows}


@cache
def _adding(count: int) -> TextClause:
    """Write the statement as text, since the two databases spell it alike and SQLAlchemy does not."""
    rows = ", ".join(f"(:key{2 * row}, :key{2 * row + 1}, :dollars, :tokens, :guessed, '[]')" for row in range(count))
    return text(
        f"INSERT INTO spending (period, scope, dollars, tokens, guessed_dollars, warned) VALUES {rows} "
        "ON CONFLICT (period, scope) DO UPDATE SET dollars = spending.dollars + excluded.dollars, "
        "tokens = spending.tokens + excluded.tokens, "
        "guessed_dollars = spending.guessed_dollars + excluded.guessed_dollars "
        "RETURNING period, scope, dollars, tokens"
    )


def get(db: Session, period: str, scope: str) -> Spending:
    """Return a total, which is made if need be."""
    add(db, [period], [scope], 0, 0)
    return db.get_one(Spending, (period, scope))


def hand_over(db: Session, former_id: int, person_id: int) -> None:
    theirs = (Spending.scope == f"person:{former_id}") | Spending.scope.startswith(f"model:{former_id}:")
    for total in db.scalars(select(Spending).where(theirs)).all():
        scope = total.scope.replace(f":{former_id}", f":{person_id}", 1)
        add(db, [total.period], [scope], total.dollars, total.tokens, total.guessed_dollars)
        db.delete(total)


def reserved_by_others(db: Session, run_id: int, scope: str) -> Amounts:
    """Return what the other running runs of this scope may still spend."""
    kind, _, whose = scope.partition(":")
    values = {"run_id": run_id, "whose": int(whose) if kind == "person" else whose}
    return dict(zip(UNITS, db.connection().execute(_RESERVED_OF.get(kind, _RESERVED), values).one(), strict=True))


def set_reserved(db: Session, run_id: int, reserved: Amounts | None) -> None:
    db.connection().execute(_CHANGE_RUN, {"run_id": run_id, "reserved": reserved})


def by_schedule(db: Session, period: str, owner_id: int | None, limit: int) -> list[tuple[Schedule, Use]]:
    """Return the schedules that cost most."""
    theirs = select("schedule:" + Schedule.id).where(Schedule.owner_id == owner_id)
    wanted = Spending.scope.startswith("schedule:") if owner_id is None else Spending.scope.in_(theirs)
    used = select(Spending).where(Spending.period == period, wanted, Spending.tokens > 0)
    dearest = used.order_by(Spending.dollars.desc(), Spending.tokens.desc()).limit(limit).subquery()
    is_its = Schedule.id == func.substr(dearest.c.scope, len("schedule:") + 1)
    columns = select(Schedule, dearest.c.tokens, dearest.c.dollars, dearest.c.guessed_dollars)
    rows = db.execute(columns.join_from(dearest, Schedule, is_its))
    return [(schedule, Use(schedule.name, *amounts)) for schedule, *amounts in rows]


def by_person_and_model(db: Session, period: str, person_id: int | None) -> list[tuple[str, Use]]:
    """Each person's name, with their use of one model."""
    prefix = "model:" if person_id is None else f"model:{person_id}:"
    used = db.scalars(select(Spending).where(Spending.period == period, Spending.scope.startswith(prefix)))
    parts = ((total.scope.split(":", 2), total) for total in used)
    return [
        (db.get_one(Person, int(who)).name, Use(model, total.tokens, total.dollars, total.guessed_dollars))
        for (_, who, model), total in parts
    ]

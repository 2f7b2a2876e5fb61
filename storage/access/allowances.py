"""Store the budgets that admins have set in chat."""

from collections.abc import Collection, Mapping

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from storage.tables import Allowance


def of(db: Session, scopes: Collection[str]) -> dict[tuple[str, str], float]:
    """Return the caps that are set, by scope and kind."""
    found = db.execute(select(Allowance.scope, Allowance.kind, Allowance.most).where(Allowance.scope.in_(scopes)))
    return {(scope, kind): most for scope, kind, most in found}


def set_for(db: Session, scope: str, caps: Mapping[str, float]) -> None:
    """With no caps, those of `config.toml` apply again."""
    db.execute(delete(Allowance).where(Allowance.scope == scope, *([Allowance.kind.in_(caps)] if caps else [])))
    db.add_all(Allowance(scope=scope, kind=kind, most=most) for kind, most in caps.items())

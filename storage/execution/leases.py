"""Record which runs are with workers. A run that the leader executes itself has no lease."""

from collections.abc import Collection
from datetime import UTC, datetime

from sqlalchemy import tuple_, update
from sqlalchemy.orm import Session

from storage.execution.runs import Key
from storage.tables import Run

OFFERED = datetime(1970, 1, 1, tzinfo=UTC)
"""The lease of a run that waits for someone to take it."""


def renew(db: Session, keys: Collection[Key], until: datetime) -> set[Key]:
    """Renew the leases, and return those whose runs are still running."""
    held = update(Run).where(Run.status == "running", tuple_(Run.id, Run.attempt).in_(keys))
    return set(db.connection().execute(held.values(lease_until=until).returning(Run.id, Run.attempt)))

"""Record what has stopped working inside the leader's process, so that every process can tell."""

from collections.abc import Collection, Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from storage.tables import Leadership, Outage


def replace(db: Session, stopped: Collection[tuple[str, str]]) -> None:
    """Each is a kind and a name."""
    epoch = db.scalar(select(Leadership.epoch))
    db.execute(delete(Outage))
    db.add_all(Outage(kind=kind, name=name, epoch=epoch) for kind, name in stopped)


def current(db: Session) -> Sequence[Outage]:
    of_this_leader = select(Outage).join(Leadership, Leadership.epoch == Outage.epoch)
    return db.scalars(of_this_leader.order_by(Outage.kind, Outage.name)).all()

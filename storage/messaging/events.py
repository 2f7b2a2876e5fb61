"""Remember the platform events that have been handled."""

from datetime import datetime, timedelta

from sqlalchemy import delete
from sqlalchemy.orm import Session

from storage.tables import SeenEvent

# Both platforms repeat an event for a day at most.
KEPT = timedelta(days=2)


def is_new(db: Session, event_id: str, now: datetime) -> bool:
    db.execute(delete(SeenEvent).where(SeenEvent.seen_at < now - KEPT))
    if db.get(SeenEvent, event_id):
        return False
    db.add(SeenEvent(id=event_id, seen_at=now))
    return True

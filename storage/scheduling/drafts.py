"""Store the requests that wait for their Confirm."""

import secrets
from datetime import datetime, timedelta

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from storage.database import changed
from storage.tables import Draft

KEPT = timedelta(days=7)


def add(db: Session, person_id: int, content: str, now: datetime) -> str:
    db.execute(delete(Draft).where(Draft.created_at < now - KEPT))
    draft = Draft(id=secrets.token_hex(8), person_id=person_id, content=content, created_at=now)
    db.add(draft)
    return draft.id


def get(db: Session, draft_id: str, now: datetime) -> Draft | None:
    return db.scalar(select(Draft).where(Draft.id == draft_id, Draft.created_at >= now - KEPT))


def latest_open(db: Session, person_id: int, now: datetime) -> Draft | None:
    theirs = select(Draft).where(Draft.person_id == person_id, ~Draft.closed, Draft.created_at >= now - KEPT)
    return db.scalar(theirs.order_by(Draft.created_at.desc()).limit(1))


def close(db: Session, draft_id: str) -> bool:
    """Close a draft, or return False if it was closed before. Of two presses at once, this picks the winner."""
    return changed(db, update(Draft).where(Draft.id == draft_id, ~Draft.closed).values(closed=True))

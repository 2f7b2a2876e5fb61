"""Store the private addresses that admins have been asked to allow, or have allowed."""

from collections.abc import Sequence
from hashlib import sha256

from sqlalchemy import select
from sqlalchemy.orm import Session

from storage.tables import PrivateAddress


def is_allowed(db: Session, url: str) -> bool:
    return bool(db.scalar(select(PrivateAddress.allowed).where(PrivateAddress.fingerprint == _fingerprint(url))))


def allowed(db: Session) -> Sequence[PrivateAddress]:
    return db.scalars(select(PrivateAddress).where(PrivateAddress.allowed).order_by(PrivateAddress.id)).all()


def row_for(db: Session, url: str, shown: str) -> PrivateAddress:
    """A new row is not yet allowed."""
    fingerprint = _fingerprint(url)
    if (row := db.scalar(select(PrivateAddress).where(PrivateAddress.fingerprint == fingerprint))) is None:
        db.add(row := PrivateAddress(fingerprint=fingerprint, shown=shown))
        db.flush()
    return row


def _fingerprint(url: str) -> str:
    return sha256(url.removesuffix("/").encode(errors="replace")).hexdigest()

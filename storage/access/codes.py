"""Store the secrets that are handed out: invitations and tokens. Only their hashes are kept."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, delete, or_, select
from sqlalchemy.orm import Session

from storage.database import changed
from storage.tables import OPERATOR_ID, Invitation, Token, TokenKind


def new() -> str:
    return secrets.token_urlsafe(24)


def hashed(code: str) -> str:
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()


def invite(
    db: Session, code: str, *, expires_at: datetime, admin: bool, made_by: int = OPERATOR_ID, links: bool = False
) -> None:
    db.add(Invitation(code_hash=hashed(code), admin=admin, made_by=made_by, links=links, expires_at=expires_at))


def invitation(db: Session, code: str, now: datetime) -> Invitation | None:
    """Return None if the code is unknown, used or expired."""
    return db.scalar(select(Invitation).where(Invitation.code_hash == hashed(code), Invitation.expires_at > now))


def issue(
    db: Session, code: str, person_id: int, kind: TokenKind, now: datetime, expires_at: datetime | None, label: str = ""
) -> Token:
    db.execute(delete(Token).where(Token.person_id == person_id, Token.expires_at <= now))
    token = Token(hash=hashed(code), person_id=person_id, kind=kind, label=label, created_at=now, expires_at=expires_at)
    db.add(token)
    db.flush()
    return token


def token(db: Session, code: str, kind: TokenKind, now: datetime) -> Token | None:
    return db.scalar(select(Token).where(Token.hash == hashed(code), Token.kind == kind, _is_valid(now)))


def use_up(db: Session, code: str, kind: TokenKind, now: datetime) -> Token | None:
    if found := token(db, code, kind, now):
        db.delete(found)
    return found


def tokens_of(db: Session, person_id: int, kinds: Sequence[TokenKind], now: datetime) -> Sequence[Token]:
    theirs = select(Token).where(Token.person_id == person_id, Token.kind.in_(kinds), _is_valid(now))
    return db.scalars(theirs.order_by(Token.id)).all()


def revoke(db: Session, person_id: int, token_ids: Sequence[int]) -> bool:
    return changed(db, delete(Token).where(Token.person_id == person_id, Token.id.in_(token_ids)))


def _is_valid(now: datetime) -> ColumnElement[bool]:
    return or_(Token.expires_at.is_(None), Token.expires_at > now)

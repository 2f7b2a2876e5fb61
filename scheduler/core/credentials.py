"""Store people's own secrets for tool servers. The database holds them encrypted, and `.env` holds the key."""

import base64
import hashlib
import os
import secrets
from collections.abc import Sequence

from dotenv import dotenv_values, set_key
from sqlalchemy.orm import Session

from scheduler.base.errors import Refusal
from scheduler.config.settings import home
from storage.access import people
from storage.tables import Credential

KEY_VARIABLE = "DULY_SECRET_KEY"


class WrongKey(Refusal):
    def __init__(self) -> None:
        problem = "is not the key that they were encrypted with" if _saved_key() else "is not set"
        super().__init__(
            f"I can't read the personal credentials, because {KEY_VARIABLE} {problem}. The operator can copy it from "
            "the .env of the machine that stored them. If it is lost, run `duly credential --forget-unreadable`."
        )


def get(db: Session, person_id: int, server: str) -> str | None:
    """Return a person's secret for a server, if they have one. Raises `WrongKey`."""
    stored = db.get(Credential, (person_id, server))
    return _decrypt(stored.encrypted, _saved_key()) if stored else None


def put(db: Session, person_id: int, server: str, secret: str) -> None:
    """Store a secret, or remove it if it is empty. Raises `WrongKey`, so that two keys are never in use together."""
    if secret and unreadable(db):
        raise WrongKey
    people.set_credential(db, person_id, server, encrypt(secret) if secret else None)


def unreadable(db: Session) -> Sequence[Credential]:
    """Return the stored credentials that this machine's key does not open."""
    key, found = _saved_key(), []
    for stored in people.credentials(db):
        try:
            _decrypt(stored.encrypted, key)
        except WrongKey:
            found.append(stored)
    return found


def encrypt(secret: str) -> str:
    """The first secret makes the key. Call this within a write, so that two processes never make one each."""
    from cryptography.fernet import Fernet

    return Fernet(_derived(_saved_key() or _new_key())).encrypt(secret.encode()).decode()


def _decrypt(encrypted: str, key: str) -> str:
    from cryptography.fernet import Fernet, InvalidToken

    try:
        return Fernet(_derived(key)).decrypt(encrypted).decode()
    except InvalidToken:
        raise WrongKey from None


def _derived(key: str) -> bytes:
    """Fernet takes exactly 32 bytes, and an operator may bring a key of another length."""
    return base64.urlsafe_b64encode(hashlib.sha256(key.encode()).digest())


def _saved_key() -> str:
    """The file is read each time, because `duly credential` may have made the key since this process started."""
    saved = os.environ.get(KEY_VARIABLE) or dotenv_values(home() / ".env", encoding="utf-8-sig").get(KEY_VARIABLE)
    return (saved or "").strip()


def _new_key() -> str:
    path, key = home() / ".env", secrets.token_urlsafe(32)
    try:
        path.touch(mode=0o600)
        set_key(path, KEY_VARIABLE, key, quote_mode="never", follow_symlinks=True)
        # The key must be on disk before anything that it encrypts is.
        for written in (path, path.resolve().parent):
            os.fsync(descriptor := os.open(written, os.O_RDONLY))
            os.close(descriptor)
    except OSError as error:
        raise Refusal(
            f"Personal credentials need a key, and I can't save one in {path}: {error.strerror}. "
            f"Set {KEY_VARIABLE} to the output of `openssl rand -base64 32`."
        ) from None
    return key

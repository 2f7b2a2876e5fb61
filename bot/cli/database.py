"""Open the database that the settings name."""

import sqlite3
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy.exc import DBAPIError

from scheduler.base.errors import Refusal
from scheduler.config.settings import Settings
from scheduler.core import credentials
from storage import schema
from storage.backends.sqlite import SqliteFile
from storage.backends.store import FORMAT, Store, Unusable
from storage.database import Database, cause_of

if TYPE_CHECKING:
    from storage.backends.postgresql import PostgresqlDatabase

DEFAULT_FILE = "duly.db"
MOVED = ".moved-"
USED_DATABASES = "used-databases"
POSTGRESQL_FORM = "postgresql://user:password@host:5432/duly"
_LOST = "Restore a backup; or, to start afresh, delete {}"
_NEEDED = "DULY_DATABASE_URL must name a running server, and a database that its user owns and that only duly uses."


def open_database(settings: Settings) -> Database:
    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(f"I can't make the folder {settings.home}: {error.strerror}. Check DULY_HOME.") from None
    if isinstance(store := store_of(settings), SqliteFile):
        check_not_moved(store.path)
    # A new, empty database in the place of one that was lost would run nothing, and say that all is well.
    record, name = settings.home / USED_DATABASES, store.name.removeprefix(f"{settings.home}/")
    if record.exists() and name in record.read_text(errors="replace").splitlines():
        return opened(store, if_empty=f"it has been in use, and is now missing or empty. {_LOST.format(record)}")
    database = opened(store)
    with suppress(OSError), record.open("a", errors="replace") as names:
        print(name, file=names)
    return database


def check_not_moved(path: Path) -> None:
    if not path.exists() and (old := next(path.parent.glob(f"{path.name}{MOVED}*"), None)):
        raise Refusal(
            f"{path} has been moved to PostgreSQL. Set DULY_DATABASE_URL; or to start afresh, take {old} away."
        )


def opened(store: Store, *, if_empty: str | None = None, quiet: bool = False) -> Database:
    """Open it with the tables of this release, which are made or migrated if need be.

    With `if_empty`, a database that has no tables is refused for that reason.
    """
    with ExitStack() as on_failure:
        database = on_failure.enter_context(closing(Database(store)))
        try:
            upgrade = schema.upgrade(database, credentials.encrypt, if_empty)
        except (OSError, sqlite3.Error, DBAPIError, Unusable) as error:
            advice = "" if isinstance(store, SqliteFile) or isinstance(error, Unusable) else f" {_NEEDED}"
            raise Refusal(f"I can't open the database {store.name}: {cause_of(error)}.{advice}") from None
        on_failure.pop_all()
    if upgrade and not quiet:
        kept = f" A copy in format {upgrade.old_format} is in {upgrade.backup}." if upgrade.backup else ""
        print(f"Upgraded the database to format {FORMAT}.{kept}", file=sys.stderr)
    return database


def store_of(settings: Settings) -> Store:
    url = settings.database_url or f"sqlite:///{DEFAULT_FILE}"
    if url.startswith("sqlite:///"):
        return SqliteFile(settings.home / url.removeprefix("sqlite:///"))
    return postgresql_of(settings, "DULY_DATABASE_URL is neither PostgreSQL nor like sqlite:////path/to/duly.db.")


def postgresql_of(settings: Settings, why: str) -> "PostgresqlDatabase":
    url = settings.database_url or ""
    if not url.startswith(("postgresql://", "postgres://", "postgresql+psycopg://")):
        raise Refusal(f"{why} Set DULY_DATABASE_URL to an address like {POSTGRESQL_FORM}.")
    from storage.backends.postgresql import PostgresqlDatabase

    try:
        return PostgresqlDatabase(url)
    except ValueError:
        raise Refusal(f"DULY_DATABASE_URL must look like {POSTGRESQL_FORM}. In a password, write @ as %40.") from None

"""Bring a database to the format of this release. Each migration makes one format from the one before it."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import inspect, text
from sqlalchemy.orm import Session

from storage.backends.store import FORMAT, Unusable
from storage.database import Database
from storage.tables import Table


class Upgrade(NamedTuple):
    old_format: int
    backup: Path | None


def upgrade(database: Database, encrypt: Callable[[str], str], if_empty: str | None) -> Upgrade | None:
    """Make the tables, or migrate them in one transaction. Raises `Unusable`, and has then changed nothing."""
    if (old := _usable_format(database)) == FORMAT:
        return None
    if old is None and if_empty:
        raise Unusable(if_empty)
    # A process that only waits for its turn to migrate must not be taken for an older server.
    database.disconnect()
    with database.store.migration_lock():
        if (old := _usable_format(database)) is None:
            with database.writing() as db:
                migrate(db, encrypt)
        elif old < FORMAT:
            database.disconnect()
            with database.store.upgrading(old) as backup, database.writing() as db:
                migrate(db, encrypt)
            return Upgrade(old, backup)
    return None


def stored_format(db: Session) -> int | None:
    """Return the number of the format, or None if the database has no tables of duly's."""
    if not inspect(db.connection()).has_table("alembic_version"):
        return None
    return int(db.scalar(text("SELECT max(version_num) FROM alembic_version")) or 0) or None


def missing_columns(db: Session) -> list[str]:
    """Return the columns that the code uses and the database lacks, each as `table.column`."""
    stored = inspect(db.connection()).get_multi_columns()
    found = {f"{table}.{column['name']}" for (_, table), columns in stored.items() for column in columns}
    return sorted({str(column) for table in Table.metadata.tables.values() for column in table.columns} - found)


def migrate(db: Session, encrypt: Callable[[str], str]) -> None:
    """Apply the migrations within the caller's transaction. Raises `Unusable`."""
    # Alembic is imported here because most starts have no use for it.
    from alembic import command, config

    _refuse_newer(stored_format(db))
    settings = config.Config(attributes={"connection": db.connection(), "encrypt": encrypt})
    settings.set_main_option("script_location", "storage:migrations")
    command.upgrade(settings, "head")
    if missing := missing_columns(db):
        raise Unusable(
            f"no release of duly made it: it lacks {missing[0]}. "
            "Run `duly export` with the version that made it, and `duly import` into a new database"
        )


def _usable_format(database: Database) -> int | None:
    with database.reading() as db:
        _refuse_newer(stored := stored_format(db))
    return stored


def _refuse_newer(stored: int | None) -> None:
    if stored and stored > FORMAT:
        raise Unusable(f"a later release wrote it, in format {stored}, and this one reads up to {FORMAT}. Upgrade duly")

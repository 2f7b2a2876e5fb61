"""`duly backup` copies the database to a SQLite file, and `duly move` copies such a file to PostgreSQL."""

import asyncio
import tempfile
from collections.abc import Iterator
from contextlib import AsyncExitStack, aclosing, closing, contextmanager
from pathlib import Path
from typing import Annotated

import typer
from sqlalchemy.exc import DBAPIError

from bot.cli.base import command
from bot.cli.database import DEFAULT_FILE, MOVED, check_not_moved, open_database, opened, postgresql_of, store_of
from scheduler.base.errors import Refusal
from scheduler.base.moments import counted
from scheduler.config.settings import load_settings
from scheduler.core import credentials
from storage import copying, schema
from storage.backends.sqlite import SqliteFile
from storage.backends.store import FORMAT
from storage.database import Database, cause_of


@command
async def backup(file: Annotated[Path, typer.Argument(help="A new file.")]) -> None:
    """Copy the database, as it is at one instant, to a SQLite file. duly can keep running."""
    settings = load_settings()
    if isinstance(store := store_of(settings), SqliteFile):
        _must_exist(store.path)
    with closing(open_database(settings)) as source:
        try:
            counts = await asyncio.to_thread(_back_up, source, file)
        except FileExistsError:
            raise Refusal(f"{file} exists, and a backup replaces nothing. Choose another name.") from None
        except OSError as error:
            raise Refusal(f"I can't write {file}: {error.strerror}.") from None
    print(f"Saved {_summary(counts)} in {file}.")


@command
async def move(
    file: Annotated[Path | None, typer.Argument(help="A backup, in place of DULY_HOME/duly.db.")] = None,
) -> None:
    """Move a SQLite installation, whole, into the empty PostgreSQL database of DULY_DATABASE_URL."""
    settings = load_settings()
    store = postgresql_of(settings, "A move needs a PostgreSQL database to go to.")
    path = file or settings.home / DEFAULT_FILE
    _must_exist(path)
    async with AsyncExitStack() as held:
        source = held.enter_context(_of_duly(path, keep=file is not None))
        target = held.enter_context(closing(Database(store)))
        for each in (source.store, target.store):
            if not await (await held.enter_async_context(aclosing(each.leader_lock()))).acquire():
                raise Refusal(f"duly is running on {each.name}. Stop it, then repeat this.")
        counts = await asyncio.to_thread(_move, source, target)
    print(f"Moved {_summary(counts)} to {store.name}.")
    if file is None:
        print(f"The old file is now {_retire(path)}, so that nothing runs twice.")


def _must_exist(path: Path) -> None:
    check_not_moved(path)
    if not path.is_file():
        raise Refusal(f"There is no database at {path}.")


@contextmanager
def _of_duly(path: Path, *, keep: bool) -> Iterator[Database]:
    """Opening it as usual would add duly's tables to somebody else's file. With `keep`, only a copy is migrated."""
    with closing(Database(SqliteFile(path))) as unknown:
        try:
            with unknown.reading() as db:
                revision = schema.stored_format(db)
        except DBAPIError as error:
            need = "A move needs a SQLite file, such as `duly backup` makes, in a folder that duly can write to."
            raise Refusal(f"I can't open {path}: {cause_of(error)}. {need}") from None
    if revision is None:
        raise Refusal(f"{path} is not a database of duly's.")
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        if keep and revision < FORMAT:
            path = SqliteFile(path).copy_to(Path(folder, path.name))
        with closing(opened(SqliteFile(path), quiet=keep)) as database:
            yield database


def _back_up(source: Database, file: Path) -> dict[str, int]:
    """The name is reserved at once, and stays empty until the copy is whole."""
    file.touch(mode=0o600, exist_ok=False)
    try:
        with tempfile.TemporaryDirectory(prefix=f".{file.name}-", dir=file.parent) as folder:
            copy = SqliteFile(Path(folder, DEFAULT_FILE))
            with closing(opened(copy)) as target, source.reading() as rows, target.writing() as db:
                counts = copying.copy_all(rows, source.store, db, copy)
            copy.path.replace(file)
    except BaseException:
        file.unlink()
        raise
    return counts


def _move(source: Database, target: Database) -> dict[str, int]:
    # As a writer, so that nothing is added to the file meanwhile.
    with source.writing() as rows, target.store.migration_lock(), target.writing() as db:
        # The tables are made in the same transaction, or a move that is cut off would look like a new installation.
        schema.migrate(db, credentials.encrypt)
        if not copying.is_unused(db):
            raise Refusal(f"{target.store.name} already holds data. Drop it and create it anew, or name another.")
        return copying.copy_all(rows, source.store, db, target.store)


def _retire(path: Path) -> Path:
    # Its log stays behind under the old name, so nothing may be left in it.
    SqliteFile(path).scrub()
    with tempfile.NamedTemporaryFile(prefix=f"{path.name}{MOVED}", dir=path.parent, delete=False) as unused:
        return path.replace(unused.name)


def _summary(counts: dict[str, int]) -> str:
    return f"{counted(counts['schedules'], 'schedule')} and {counted(counts['runs'], 'run')}"

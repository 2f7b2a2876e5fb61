"""Use one SQLite file, for one machine."""

import asyncio
import math
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Engine, create_engine, event, text
from sqlalchemy.orm import Session
from sqlalchemy.pool import QueuePool

from storage.backends.file_identity import FileIdentity
from storage.backends.store import LOCK_PATIENCE, STOP_PATIENCE, InUse, LeaderLock


class SqliteFile:
    def __init__(self, path: Path) -> None:
        self.path, self.name = path, str(path)
        self._identity = FileIdentity(path)

    def engine(self, *, writing: bool) -> Engine:
        engine = create_engine(
            "sqlite://", creator=lambda: self._connect(writing), poolclass=QueuePool, hide_parameters=True
        )
        event.listen(engine, "begin", lambda _: self._identity.check())
        event.listen(engine, "begin", lambda link: link.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN"))
        return engine

    def wait_before_retry(self, error: BaseException) -> float | None:
        # SQLite's own wait backs off so far that a busy neighbour starves it; asking every millisecond does not.
        return 0.001 if "locked" in str(error) else None

    @contextmanager
    def migration_lock(self) -> Iterator[None]:
        from filelock import FileLock

        with FileLock(f"{self.path}.migration"):
            with closing(self._connect(writing=False)) as link:
                if not self.path.stat().st_size:
                    self._identity.assign(link)
                link.execute("PRAGMA journal_mode = WAL")
            yield

    @contextmanager
    def upgrading(self, old_format: int) -> Iterator[Path]:
        backup = self.path.with_name(f"{self.path.name}.format-{old_format}.{datetime.now(UTC):%Y%m%dT%H%M%S}.backup")
        backup.touch(mode=0o600, exist_ok=False)
        try:
            yield self.copy_to(backup)
        except BaseException:
            # The database is unchanged, and a service that keeps restarting must not fill the disk with copies.
            backup.unlink()
            raise
        with closing(self._connect(writing=False)) as link, suppress(sqlite3.OperationalError):
            self._identity.assign(link)
            # The older format may have left secrets in pages that are no longer used.
            link.execute("VACUUM")
        self.scrub()

    def scrub(self) -> None:
        """Deleted rows are overwritten in the file itself, but the log keeps their earlier pages."""
        with closing(self._connect(writing=False)) as link:
            link.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def leader_lock(self) -> LeaderLock:
        return _LockFile(self)

    def has_workers(self, db: Session) -> bool:
        return False

    def last_id(self, db: Session, table: str) -> int:
        return db.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = :table"), {"table": table}) or 0

    def count_ids_from(self, db: Session, table: str, last: int) -> None:
        db.execute(text("DELETE FROM sqlite_sequence WHERE name = :table"), {"table": table})
        db.execute(text("INSERT INTO sqlite_sequence VALUES (:table, :last)"), {"table": table, "last": last})

    def copy_to(self, backup: Path) -> Path:
        """Copy the file as it is, in any format. Raises `InUse` unless every other connection to it is closed."""
        with closing(sqlite3.connect(self.path, timeout=STOP_PATIENCE, isolation_level=None)) as link:
            # In WAL mode, even an idle connection stands in the way of this lock.
            link.execute("PRAGMA locking_mode = EXCLUSIVE")
            try:
                link.executescript("BEGIN EXCLUSIVE; COMMIT")
            except sqlite3.OperationalError as error:
                raise InUse if error.sqlite_errorcode == sqlite3.SQLITE_BUSY else error from None
            with closing(sqlite3.connect(backup)) as copy:
                link.backup(copy)
        return backup

    def _connect(self, writing: bool) -> sqlite3.Connection:
        self._identity.check()
        # Briefs and results are nobody else's business.
        if not self.path.exists():
            self.path.touch(mode=0o600)
        link = sqlite3.connect(self.path, timeout=LOCK_PATIENCE, isolation_level=None, check_same_thread=False)
        link.execute("PRAGMA foreign_keys = ON")
        # With less, a power cut could forget that a message was sent or a write was made.
        link.execute("PRAGMA synchronous = FULL")
        if writing:
            link.execute("PRAGMA busy_timeout = 0")
            link.execute("PRAGMA secure_delete = ON")
            # A batch of claims outgrows the defaults, and would write each page to disk several times over.
            link.execute("PRAGMA cache_size = -16000")
            link.execute("PRAGMA temp_store = MEMORY")
        return link


class _LockFile:
    lasts = math.inf

    def __init__(self, file: SqliteFile) -> None:
        from filelock import FileLock

        self._lock = FileLock(f"{file.path}.leader", blocking=False)
        self._engine = file.engine(writing=False)

    async def acquire(self) -> bool:
        try:
            return self._lock.is_locked or bool(self._lock.acquire())
        except TimeoutError:
            return False

    async def version(self) -> object:
        return await asyncio.to_thread(self._data_version)

    async def listen(self, seconds: float, on_call: Callable[[], object]) -> None:
        await asyncio.sleep(seconds)

    async def aclose(self) -> None:
        self._lock.release()
        self._engine.dispose()

    def _data_version(self) -> object:
        with self._engine.connect() as link:
            return link.exec_driver_sql("PRAGMA data_version").scalar()

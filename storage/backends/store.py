"""Define what duly needs of a kind of database, besides SQL."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from sqlalchemy import Engine
from sqlalchemy.orm import Session

FORMAT = 2
"""This is the number of the latest migration, which is the only format that this release works on."""

LOCK_PATIENCE = 30.0
"""A write waits this many seconds for its turn."""
WITHIN = "duly_within"
"""This execution option names the one subject of a write."""
STOP_PATIENCE = 3.0
"""An upgrade waits this many seconds for the processes of an older release to end."""


class Unusable(Exception):
    """The message says why duly can't work on this database, and what to do about it."""


class InUse(Unusable):
    def __init__(self) -> None:
        super().__init__(
            "it needs an upgrade, and an older duly or another program is still using it. "
            "Stop every server, standby and worker, then start this one"
        )


class LeaderLock(Protocol):
    """The leader's lock, and its ear for what other processes do. Each call may raise `OperationalError`."""

    lasts: float
    """After this many seconds of silence, the lock may pass to another process."""

    async def acquire(self) -> bool:
        """Take the lock, or make sure of it. False if another process has it."""

    async def version(self) -> object:
        """Return a value that differs after each commit. This costs far less than a query."""

    async def listen(self, seconds: float, on_call: Callable[[], object]) -> None:
        """Wait that long, and pass on each call from a worker."""

    async def aclose(self) -> None: ...


class Store(Protocol):
    name: str
    """The name is for messages, so it holds no password."""

    def engine(self, *, writing: bool) -> Engine:
        """Readers see one snapshot. Writers go one at a time, so what they have read stays true until they commit.

        Those that are `WITHIN` different subjects need not wait for each other.
        """

    def wait_before_retry(self, error: BaseException) -> float | None:
        """Return in how many seconds a write that could not begin should try again, or None if that is of no use."""

    def migration_lock(self) -> AbstractContextManager[object]:
        """Make it ready for tables, and keep other processes from migrating it meanwhile. Raises `Unusable`."""

    def upgrading(self, old_format: int) -> AbstractContextManager[Path | None]:
        """Surround a migration of stored data, and give its backup if one is made. Raises `InUse`."""

    def scrub(self) -> None:
        """Remove the traces of deleted rows from the disk, as far as this kind of database allows."""

    def leader_lock(self) -> LeaderLock: ...

    def has_workers(self, db: Session) -> bool: ...

    def last_id(self, db: Session, table: str) -> int:
        """Return the highest id that the table must never give out again, though its row may be gone."""

    def count_ids_from(self, db: Session, table: str, last: int) -> None: ...

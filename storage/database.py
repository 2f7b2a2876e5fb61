"""Run transactions off the event loop."""

import asyncio
import copy
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from sqlalchemy import CursorResult, Executable, select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from storage.backends.store import LOCK_PATIENCE, WITHIN, Store
from storage.tables import Leadership

P = ParamSpec("P")
T = TypeVar("T")

_EPOCH = select(Leadership.epoch)


class LostLeadership(Exception):
    """Another process has taken the lead."""


class Database:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._reader = store.engine(writing=False)
        self._writer = store.engine(writing=True)
        self._reading_threads = ThreadPoolExecutor(2, "read")
        self._reserved_thread = ThreadPoolExecutor(1, "reserved-read")
        self._writing_thread = ThreadPoolExecutor(1, "write")
        self._closing = threading.Event()
        self._epoch: int | None = None
        self._options: dict[str, str] | None = None

    async def read(self, query: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        def transaction() -> T:
            with self.reading() as db:
                return query(db, *args, **kwargs)

        return await asyncio.get_running_loop().run_in_executor(self._reading_threads, transaction)

    async def write(self, change: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """After an `OperationalError` the change may still have been made: a connection can break at the commit."""

        def transaction() -> T:
            with self.writing() as db:
                return change(db, *args, **kwargs)

        return await asyncio.get_running_loop().run_in_executor(self._writing_thread, transaction)

    async def scrub(self) -> None:
        """Remove the traces of deleted rows from the disk."""
        await asyncio.get_running_loop().run_in_executor(self._writing_thread, self.store.scrub)

    def reading(self) -> Session:
        """Open a reading transaction, for code that is off the event loop already."""
        return Session(self._reader)

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """Open a writing transaction, for code that is off the event loop already."""
        with self._take_turn() as db:
            if self._epoch and db.connection().scalar(_EPOCH) != self._epoch:
                raise LostLeadership
            yield db
            db.commit()

    def during(self, epoch: int) -> "Database":
        """Return the same database, whose writes raise `LostLeadership` once that epoch is over."""
        fenced = copy.copy(self)
        fenced._epoch = epoch
        return fenced

    def within(self, subject: str) -> "Database":
        """Return the same database, for writes that may go on beside those within other subjects. All others still go
        alone.

        Such a write may add rows, add to the totals of spending, and change what belongs to its subject.
        """
        narrowed = copy.copy(self)
        narrowed._options = {WITHIN: subject}
        return narrowed

    def reserved(self) -> "Database":
        """Return the same database, whose reads do not queue behind those of people and runs. It is for the outbox."""
        apart = copy.copy(self)
        apart._reading_threads = self._reserved_thread
        return apart

    def close(self) -> None:
        self._closing.set()
        self._reading_threads.shutdown()
        self._reserved_thread.shutdown()
        self._writing_thread.shutdown()
        self.disconnect()

    def disconnect(self) -> None:
        """Close the idle connections. The next transaction opens a new one."""
        self._reader.dispose()
        self._writer.dispose()

    def _take_turn(self) -> Session:
        give_up_at = time.monotonic() + LOCK_PATIENCE
        while True:
            db = Session(self._writer, expire_on_commit=False)
            try:
                db.connection(execution_options=self._options)
            except OperationalError as error:
                db.close()
                wait = self.store.wait_before_retry(error.orig or error)
                if wait is None or time.monotonic() > give_up_at or self._closing.wait(wait):
                    raise
            else:
                return db


def cause_of(error: BaseException) -> str:
    """Return the driver's first line. Its others are hints, or repeat the statement."""
    return str(getattr(error, "orig", error)).partition("\n")[0].removesuffix(".")


def changed(db: Session, statement: Executable) -> bool:
    """Run a conditional update, and say whether its condition held."""
    return cast(CursorResult[Any], db.execute(statement)).rowcount > 0

"""Use a PostgreSQL database, for several machines.

It is set up to behave as SQLite does, so each query is written once.
"""

import json
import re
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import Connection, Engine, ExceptionContext, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, OperationalError
from sqlalchemy.orm import Session

from storage.backends.store import FORMAT, LOCK_PATIENCE, STOP_PATIENCE, WITHIN, InUse, LeaderLock, Unusable

OLDEST_VERSION = 14
LONGEST_SILENCE = 4
"""A leader or a worker that has said nothing for this many seconds counts as gone."""

_WRITE_LOCK, _LEADER_LOCK, _MIGRATION_LOCK = (f"{int.from_bytes(b'duly')}, {number}" for number in (1, 2, 3))
_TURN_ALONE = f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
_TURN_WITHIN = f"SELECT pg_advisory_xact_lock_shared({_WRITE_LOCK}), pg_advisory_xact_lock(hashtextextended(%s, 0))"
_TRY_TO_LEAD = f"SELECT pg_try_advisory_lock({_LEADER_LOCK})"
_CHANNEL = "duly_leader"
# A connection's name holds the format, so that an upgrade can tell whether an older release is connected.
_NAME = f"duly format {FORMAT}"
_WORKER = f"{_NAME} worker"
_OLDER_PROCESSES = text(
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
    "AND application_name ~ '^duly( format [0-9]+)?( worker)?$' AND application_name NOT IN (:name, :worker)"
).bindparams(name=_NAME, worker=_WORKER)

# A machine that vanishes closes no connection. Each end gives the other up after a few seconds of silence.
_CLIENT = {
    "application_name": _NAME,
    "connect_timeout": 5,
    "keepalives_idle": 5,
    "keepalives_interval": 1,
    "tcp_user_timeout": 10_000,
}
_SESSION = "SET tcp_keepalives_idle = 1; SET tcp_keepalives_interval = 1; SET tcp_user_timeout = 4000"
_WRITING = f"SET lock_timeout = '{LOCK_PATIENCE}s'; SET idle_in_transaction_session_timeout = '{LOCK_PATIENCE}s'"

_STRING_OR_NO_NUMBER = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|NaN|Infinity')


class PostgresqlDatabase:
    def __init__(self, url: str) -> None:
        """Raise `ValueError` for a bad address, without repeating it."""
        try:
            parts = make_url(url)
        except (ArgumentError, ValueError):
            raise ValueError from None
        # After a bare @ in a password, its rest would be taken for the host, and shown in messages.
        if url.count("@") > 1 or not parts.database:
            raise ValueError
        named = parts.translate_connect_args(username="user", database="dbname")
        self.parameters: dict[str, Any] = {**_CLIENT, **named, **parts.query, "client_encoding": "utf8"}
        self.name = f"{parts.database} on {self.parameters.get('host', 'this machine')} (PostgreSQL)"

    def engine(self, *, writing: bool) -> Engine:
        engine = create_engine(
            "postgresql+psycopg://",
            connect_args=self.parameters,
            isolation_level="READ COMMITTED" if writing else "REPEATABLE READ",
            pool_pre_ping=not writing,
            json_serializer=_strict_json,
            use_native_hstore=False,
            hide_parameters=True,
        )
        event.listen(engine, "connect", lambda link, _: _set_up(link, writing))
        event.listen(engine, "handle_error", _drop_if_in_doubt)
        if writing:
            event.listen(engine, "begin", _take_turn)
        return engine

    def wait_before_retry(self, error: BaseException) -> float | None:
        """Keep trying, since the server may be restarting."""
        return 0.1

    @contextmanager
    def migration_lock(self) -> Iterator[None]:
        with self._own_connection() as link:
            if (link.dialect.server_version_info or ()) < (OLDEST_VERSION,):
                raise Unusable(f"duly needs PostgreSQL {OLDEST_VERSION} or later")
            if (encoding := link.exec_driver_sql("SHOW server_encoding").scalar()) != "UTF8":
                raise Unusable(f"its encoding is {encoding}. Create it with ENCODING 'UTF8'")
            link.exec_driver_sql(f"SELECT pg_advisory_lock({_MIGRATION_LOCK})")
            yield

    @contextmanager
    def upgrading(self, old_format: int) -> Iterator[None]:
        give_up_at = time.monotonic() + STOP_PATIENCE
        with self._own_connection() as link:
            # The lock finds a leader whose address gives its connections another name.
            while link.scalar(_OLDER_PROCESSES) or not link.scalar(text(_TRY_TO_LEAD)):
                if time.monotonic() > give_up_at:
                    raise InUse
                time.sleep(0.1)
            yield

    def scrub(self) -> None:
        """The server's own vacuuming does this."""

    def leader_lock(self) -> LeaderLock:
        return _AdvisoryLock(self.parameters)

    def worker_presence(self) -> "Presence":
        return Presence({**self.parameters, "application_name": _WORKER})

    def has_workers(self, db: Session) -> bool:
        connected = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = :n"
        return bool(db.scalar(text(connected), {"n": _WORKER}))

    def last_id(self, db: Session, table: str) -> int:
        last = text("SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, 'id'))")
        return db.scalar(last, {"table": table}) or 0

    def count_ids_from(self, db: Session, table: str, last: int) -> None:
        restart = text("SELECT setval(pg_get_serial_sequence(:table, 'id'), :next, false)")
        db.execute(restart, {"table": table, "next": last + 1})

    @contextmanager
    def _own_connection(self) -> Iterator[Connection]:
        """The locks that it takes last until the block ends."""
        engine = self.engine(writing=False)
        try:
            with engine.connect() as link:
                yield link.execution_options(isolation_level="AUTOCOMMIT")
        finally:
            engine.dispose()


def call_leader(db: Session) -> None:
    """Have it look now. This changes no row, so it needs no turn among the writers."""
    db.execute(text(f"NOTIFY {_CHANNEL}"))
    db.commit()


class Presence:
    """This connection shows that a process is alive: the server closes it once the process falls silent."""

    def __init__(self, parameters: dict[str, Any]) -> None:
        self._parameters = parameters
        self._link: psycopg.AsyncConnection[Any] | None = None

    async def aclose(self) -> None:
        if link := self._link:
            self._link = None
            await link.close()

    async def ask(self, question: str) -> object:
        async with self._connected() as link:
            [(answer,)] = await (await link.execute(question)).fetchall()
            return answer

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[psycopg.AsyncConnection[Any]]:
        try:
            if self._link is None:
                self._link = await psycopg.AsyncConnection.connect(autocommit=True, **self._parameters)
                await self._link.execute(f"SET idle_session_timeout = '{LONGEST_SILENCE}s'")
            yield self._link
        except psycopg.Error as error:
            await self.aclose()
            raise OperationalError(None, None, error) from None


class _AdvisoryLock(Presence):
    lasts: float = LONGEST_SILENCE
    _listening_on: object = None

    async def acquire(self) -> bool:
        return bool(await self.ask(_TRY_TO_LEAD))

    async def version(self) -> object:
        return await self.ask("SELECT pg_current_snapshot()::text")

    async def listen(self, seconds: float, on_call: Callable[[], object]) -> None:
        async with self._connected() as link:
            if link is not self._listening_on:
                await link.execute(f"LISTEN {_CHANNEL}")
                self._listening_on = link
            async for _ in link.notifies(timeout=seconds):
                on_call()


class _WithoutNul(StrDumperUnknown):
    """This replaces a NUL, which PostgreSQL's text can't hold. Refusing it would lose the rest."""

    def dump(self, obj: str) -> Buffer | None:
        return obj.replace("\0", "\N{REPLACEMENT CHARACTER}").encode()


def _take_turn(link: Connection) -> None:
    if subject := link.get_execution_options().get(WITHIN):
        link.exec_driver_sql(_TURN_WITHIN, (subject,))
    else:
        link.exec_driver_sql(_TURN_ALONE)


def _set_up(link: psycopg.Connection[Any], writing: bool) -> None:
    link.adapters.register_dumper(str, _WithoutNul)
    link.execute(f"{_SESSION}; {_WRITING}" if writing else _SESSION)
    link.commit()


def _drop_if_in_doubt(fault: ExceptionContext) -> None:
    """A connection that breaks amid a batch of statements still looks open, and would fail again at the rollback."""
    if isinstance(error := fault.original_exception, psycopg.OperationalError) and error.sqlstate is None:
        fault.is_disconnect = True


def _strict_json(value: object) -> str:
    """Python writes NaN and Infinity, which a model or a tool may have sent, and which PostgreSQL refuses."""
    written, allowed = json.dumps(value), {"NaN": "null", "Infinity": "1e999"}
    if not any(word in written for word in allowed):
        return written
    return _STRING_OR_NO_NUMBER.sub(lambda found: allowed.get(found[0], found[0]), written)

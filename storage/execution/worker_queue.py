"""Carry "execute this run" from the leader to one worker through Procrastinate, which does nothing else here.

An offer that is lost costs a few seconds: the run's own row says whether anyone has taken it.
"""

import logging
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any

from procrastinate import App, PsycopgConnector, SyncPsycopgConnector
from procrastinate.exceptions import ConnectorException
from procrastinate.schema import SchemaManager
from sqlalchemy import text
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from storage.backends.store import Unusable
from storage.execution.runs import Key

_TASK = "duly.execute"
# It is never opened: each offer goes through a connection of duly's own.
_sender = App(connector=SyncPsycopgConnector())
_DROP_ALL = text("""
    SELECT format('DROP %s IF EXISTS %s CASCADE', kind, name) FROM (
        SELECT 'FUNCTION', CAST(oid AS regprocedure)::text, pronamespace FROM pg_proc
        UNION ALL SELECT 'TABLE', relname, relnamespace FROM pg_class WHERE relkind = 'r'
        UNION ALL SELECT 'TYPE', typname, typnamespace FROM pg_type
    ) AS object (kind, name, namespace)
    WHERE starts_with(name, 'procrastinate_') AND namespace = CAST(current_schema() AS regnamespace)
    ORDER BY kind
""")

# Procrastinate never collects a task that lost its connection while deleting a job, and asyncio would log a traceback.
logging.getLogger("asyncio").addFilter(lambda line: not (line.exc_info and line.exc_info[0] is ConnectorException))


def prepare(db: Session) -> None:
    """Have the tables that the installed Procrastinate needs, and clear what dead workers left in them.

    They hold nothing that must last, so those of an older version are made anew. Raises `Unusable` for a newer one.
    """
    wanted = max(path.stem for path in Path(SchemaManager.get_migrations_path()).glob("*.sql"))
    stored = db.scalar(text("SELECT obj_description(to_regclass('procrastinate_jobs'), 'pg_class')")) or ""
    if stored > wanted:
        raise Unusable("another worker has a newer Procrastinate. Upgrade it on this machine too")
    if stored < wanted:
        link = db.connection()
        for statement in (
            *db.scalars(_DROP_ALL),
            SchemaManager.get_schema(),
            f"COMMENT ON TABLE procrastinate_jobs IS '{wanted}'",
        ):
            link.exec_driver_sql(statement.replace("%", "%%"))
    db.execute(text("DELETE FROM procrastinate_jobs WHERE status = 'doing' AND worker_id IS NULL"))


def send(db: Session, keys: Sequence[Key]) -> None:
    """This changes no row of duly's, so it needs no turn among the writers."""
    task = _sender.configure_task(_TASK, connection=db.connection().connection.driver_connection)
    arguments: list[dict[str, Any]] = [{"run_id": run_id, "attempt": attempt} for run_id, attempt in keys]
    try:
        task.batch_defer(*arguments)
    except ConnectorException as error:
        raise OperationalError(None, None, error.__cause__ or error) from None
    db.commit()


async def receive(parameters: dict[str, Any], take: Callable[[Key], Awaitable[None]]) -> None:
    """Take one run at a time, so that a busy worker takes fewer."""
    app = App(connector=PsycopgConnector(kwargs=parameters, min_size=1, max_size=1, timeout=5))

    @app.task(name=_TASK)
    async def execute(run_id: int, attempt: int) -> None:
        await take((run_id, attempt))

    try:
        async with app.open_async():
            await app.run_worker_async(
                delete_jobs="always",
                fetch_job_polling_interval=1,
                install_signal_handlers=False,
                shutdown_graceful_timeout=1,
            )
    except ConnectorException as error:
        raise OperationalError(None, None, error.__cause__ or error) from None

"""`duly worker` executes runs for the leader."""

import asyncio
import logging
from contextlib import suppress

from bot.cli.base import command, operator
from bot.cli.database import postgresql_of
from scheduler.config.settings import load_settings


@command
async def worker() -> None:
    """Execute runs for `duly serve`, on this machine or another. Needs PostgreSQL."""
    store = postgresql_of(load_settings(), "Workers share a PostgreSQL database; on SQLite, `duly serve` is enough.")
    from scheduler.leader.worker import Worker

    with suppress(asyncio.CancelledError):
        async with operator(logging.INFO) as (asker, _):
            await Worker(asker.duly, store).work()

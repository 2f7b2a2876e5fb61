"""Prune what is old, and show a watcher outside that duly is alive."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import NoReturn

from scheduler.bell import log_fault
from scheduler.installation import Installation
from scheduler.moments import now
from storage import claims, events, leadership, pruning
from storage.database import Deposed

log = logging.getLogger(__name__)

_LOOK_TO_PRUNE_EVERY = 1000
PING_EVERY = 60
STALE_AFTER = timedelta(seconds=30)


async def every(seconds: float, chore: Callable[[Installation], Awaitable[None]], duly: Installation) -> NoReturn:
    while True:
        began = time.monotonic()
        try:
            await chore(duly)
        except Deposed:
            raise
        except Exception as error:
            log_fault(error)
        await asyncio.sleep(began + seconds - time.monotonic())


async def prune(duly: Installation) -> None:
    keep = duly.config.keep
    for kind in (pruning.STEPS, pruning.RUNS, pruning.NOTICES, pruning.DOCUMENTS):
        before = now() - timedelta(min(keep.traces_days if kind is pruning.STEPS else keep.runs_days, 100_000))
        last_id: int | None = 0
        while last_id is not None:
            last_id, ids = await duly.db.read(pruning.look, kind, before, last_id)
            if ids:
                await duly.db.write(pruning.drop, kind, before, ids)


async def prune_if_due(duly: Installation) -> None:
    """It reads every run, so neither a restart nor each pass of `run-due` does it again."""
    if await duly.db.write(events.is_new, f"pruning:{now():%F}", now()):
        await prune(duly)


async def keep_pruning(duly: Installation) -> NoReturn:
    """Not at the start, when there may be much to catch up on."""
    await asyncio.sleep(_LOOK_TO_PRUNE_EVERY)
    await every(_LOOK_TO_PRUNE_EVERY, prune_if_due, duly)


async def has_leader(duly: Installation) -> bool:
    beat = await duly.db.read(leadership.last_beat)
    return beat is not None and now() - beat < STALE_AFTER


async def is_on_time(duly: Installation) -> bool:
    """A leader is alive, and its clock has left nothing overdue."""
    due_at = await duly.db.read(claims.next_due_at)
    return await has_leader(duly) and (due_at is None or now() - due_at < STALE_AFTER)


async def ping(duly: Installation) -> None:
    """The address is not logged, as it is its own secret."""
    if url := duly.settings.ping_url:
        import aiohttp

        try:
            async with aiohttp.request("GET", url, timeout=aiohttp.ClientTimeout(total=10)) as response:
                if not response.ok:
                    log.warning("DULY_PING_URL answered with HTTP %s. Check the address.", response.status)
        except (aiohttp.ClientError, TimeoutError):
            log.warning("I can't reach DULY_PING_URL. I'll keep trying.")

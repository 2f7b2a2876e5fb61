"""Do the leader's chores: prune what is old, note what has stopped working, and ping a watcher outside."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime, timedelta
from typing import NoReturn

from scheduler import health
from scheduler.base.loops import log_fault
from scheduler.base.moments import now
from scheduler.core.installation import Installation
from scheduler.health import Level
from scheduler.people import membership
from storage.database import LostLeadership
from storage.messaging import events
from storage.operations import outages, pruning

log = logging.getLogger(__name__)

_LOOK_TO_PRUNE_EVERY = 1000
PING_EVERY = 60
NOTE_EVERY = 1.0
LONGEST_ROUND = 60.0
"""A loop that has not finished a round in this many seconds has stopped working."""


async def every(seconds: float, chore: Callable[[Installation], Awaitable[None]], duly: Installation) -> NoReturn:
    """A chore may take long and seldom runs, so it counts as having stopped only once it has failed twice in a row."""
    failed_at = None
    try:
        while True:
            began = time.monotonic()
            try:
                await chore(duly)
            except LostLeadership:
                raise
            except Exception as error:
                log_fault(error)
                if failed_at:
                    duly.wakeups.unfinished[chore] = failed_at
                failed_at = failed_at or began
            else:
                failed_at = None
                duly.wakeups.unfinished.pop(chore, None)
            await asyncio.sleep(began + seconds - time.monotonic())
    finally:
        duly.wakeups.unfinished.pop(chore, None)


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
    """Prune once a day, but not at the start, when there may be much to catch up on."""
    await asyncio.sleep(_LOOK_TO_PRUNE_EVERY)
    await every(_LOOK_TO_PRUNE_EVERY, prune_if_due, duly)


async def keep_noting_outages(duly: Installation, down_since: Callable[[], Mapping[str, datetime | None]]) -> NoReturn:
    """Store which of the leader's chats and loops have stopped working, as only its own process can see that."""
    noted: set[tuple[str, str]] = set()

    async def note(duly: Installation) -> None:
        nonlocal noted
        chats, loops = down_since().items(), duly.wakeups.unfinished.items()
        stopped = {("chat", name) for name, since in chats if since and abs(now() - since) > health.STALE_AFTER}
        stopped |= {("loop", loop.__qualname__) for loop, since in loops if time.monotonic() - since > LONGEST_ROUND}
        if stopped != noted:
            await duly.db.write(outages.replace, stopped)
            noted = stopped

    await every(NOTE_EVERY, note, duly)


async def ping(duly: Installation) -> None:
    """One failing schedule does not hold it back, or the watcher could no longer tell that duly has died.

    The address is not logged, as it is its own secret.
    """
    if (url := duly.settings.ping_url) and all(each.level < Level.BEHIND for each in await health.problems(duly)):
        import aiohttp

        try:
            async with aiohttp.request("GET", url, timeout=aiohttp.ClientTimeout(total=10)) as response:
                if not response.ok:
                    log.warning("DULY_PING_URL answered with HTTP %s. Check the address.", response.status)
        except (aiohttp.ClientError, TimeoutError):
            log.warning("I can't reach DULY_PING_URL. I'll keep trying.")


async def keep_reviewing(duly: Installation) -> NoReturn:
    """Check every owner regularly. Platforms announce who leaves, but an event can be missed."""
    await every(membership.SWEEP_EVERY, membership.review_all, duly)

"""These subcommands keep time. The leader's libraries load only here, so that the others start quickly."""

import asyncio
import logging
from contextlib import suppress

from bot.cli.base import AsJson, command, operator, print_json, warn
from bot.commands.runs.records import RunRecord
from scheduler.base.moments import now
from scheduler.runs.history import search
from storage.execution.history import Filter


@command
async def chat() -> None:
    from bot.cli import service

    with suppress(asyncio.CancelledError):
        async with operator(logging.WARNING) as (asker, chats):
            await service.chat(asker.duly, chats)


@command
async def serve() -> None:
    """Keep time and answer in Slack and Telegram. A second one stands by."""
    from bot.cli import service

    with suppress(asyncio.CancelledError):
        async with operator(logging.INFO) as (asker, chats):
            await service.serve(asker.duly, chats)


@command
async def run_due(as_json: AsJson = False) -> None:
    """Run what is due, send the results, and exit. For cron or a timer."""
    from bot.cli import service

    async with operator(logging.WARNING) as (asker, chats):
        began_at = now()
        if not await service.run_due(asker.duly, chats):
            warn(["Another duly is keeping time, so there is nothing to do."])
        if as_json:
            print_json([RunRecord.of(*entry) for entry in await search(asker, Filter(finished_since=began_at), None)])

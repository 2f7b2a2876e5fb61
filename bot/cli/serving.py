"""The subcommands that keep time. The leader's libraries load only here, so that the others start quickly."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated

import typer

from bot.cli.base import AsJson, Id, command, fail, operator, print_json, warn
from bot.commands.context import Asker
from bot.commands.memory import documents
from bot.commands.schedules import actions, queries, records
from bot.terminal.screen import harmless
from scheduler.base.moments import now
from storage.execution import history
from storage.execution.history import Filter
from storage.tables import Run, Schedule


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
            print_json(
                [
                    records.run_record(*entry)
                    for entry in await queries.search(asker, Filter(finished_since=began_at), None)
                ]
            )


@command
async def run(
    id_or_name: Id,
    instructions: Annotated[str | None, typer.Argument(help="For the agent, in this run only.")] = None,
    as_json: AsJson = False,
) -> None:
    """Run a schedule now, wait, and print the result. Its next run does not move."""
    await _wait_for(lambda asker, schedule: actions.run(asker, schedule, instructions), id_or_name, as_json)


@command
async def rehearse(id_or_name: Id, as_json: AsJson = False) -> None:
    """Run a schedule with real reads and no writes. The result is printed, and goes nowhere else."""
    await _wait_for(actions.rehearse_saved, id_or_name, as_json)


@command
async def ask(id_or_name: Id, question: str, as_json: AsJson = False) -> None:
    """Ask a schedule's agent something, in the thread of its last run."""
    await _wait_for(lambda asker, schedule: documents.ask(asker, schedule, question), id_or_name, as_json)


@command
async def consolidate(id_or_name: Id, as_json: AsJson = False) -> None:
    """Fold a schedule's history into one digest, which supersedes the last."""
    await _wait_for(documents.consolidate, id_or_name, as_json)


async def _wait_for(start: Callable[[Asker, Schedule], Awaitable[Run]], id_or_name: str, as_json: bool) -> None:
    from bot.cli import service

    async with operator() as (asker, chats):
        queued = await start(asker, await asker.find(id_or_name))
        await service.finished(asker.duly, chats, queued.schedule_id, queued.id)
        done, schedule, deliveries = await queries.one_run(asker, queued.id)
        files = await asker.duly.db.read(history.files_of, done.id) or {}
    if as_json:
        print_json(records.run_record(done, schedule, deliveries))
    elif done.text or done.status in ("waiting", "queued"):
        print(harmless(done.text or f"Run {done.id} is waiting for a person. See: duly approvals"))
    warn([f"To get {name}: duly trace {done.id} --json | jq -j '.files[\"{name}\"]'" for name in files])
    problems = [done.error, *(delivery.error or delivery.held_up_by for delivery in deliveries)]
    if any(problems):
        fail(*filter(None, problems))

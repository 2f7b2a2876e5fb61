"""The subcommands for findings, usage and memory."""

import re
from typing import Annotated

import typer

from bot.cli.base import AsJson, Id, command, operator, put
from bot.commands.findings import open_findings
from bot.commands.language import days
from bot.commands.memory import documents
from bot.commands.runs import usage as spending

Number = Annotated[str, typer.Argument(metavar="NUMBER")]


@command
async def findings(as_json: AsJson = False) -> None:
    """List the open findings."""
    async with operator() as (asker, _):
        found = await open_findings.open_findings(asker)
    put(as_json, lambda: found, lambda: open_findings.findings_card(found))


@command
async def acknowledge(number: Number) -> None:
    """Stop a finding's reminders and escalation."""
    async with operator() as (asker, _):
        print(await open_findings.answer(asker, number, snooze=False))


@command
async def snooze(number: Number) -> None:
    """Hear of a finding again in four hours."""
    async with operator() as (asker, _):
        print(await open_findings.answer(asker, number, snooze=True))


@command
async def usage(
    period: Annotated[str | None, typer.Argument(help="March, 2027-01 or 2027-01-04; this month by default.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show tokens and cost by schedule, person and model."""
    async with operator() as (asker, _):
        if period and not re.fullmatch(r"\d{4}-\d\d-\d\d", period):
            period = f"{days.month_in(period, asker.zone_or_utc):%Y-%m}"
        record = await spending.usage(asker, period)
    put(as_json, lambda: record, lambda: spending.usage_card(record))


@command
async def memory(
    id_or_name: Annotated[str | None, typer.Argument(metavar="[ID]")] = None, as_json: AsJson = False
) -> None:
    """List what the agents of your schedules remember."""
    async with operator() as (asker, _):
        kept = await documents.memory_of(asker, id_or_name)
    put(as_json, lambda: kept, lambda: documents.memory_card(kept))


@command
async def remember(id_or_name: Id, correction: str) -> None:
    """Give a schedule a standing correction."""
    async with operator() as (asker, _):
        await documents.remember(asker, await asker.find(id_or_name), correction)
    print("Each run will be told that.")


@command
async def forget(number: Number) -> None:
    """Remove a document from memory."""
    async with operator() as (asker, _):
        await documents.forget(asker, number)
    print(f"Document {number} is forgotten.")

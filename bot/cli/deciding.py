"""The subcommands for approvals and traces."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Annotated

import typer

from bot.cards import Card
from bot.cli.base import AsJson, Id, command, operator, put, warn
from bot.commands.approvals import approval_cards, decisions
from bot.commands.context import Asker
from bot.commands.runs import trace as tracing
from bot.commands.schedules import actions, records, schedule_cards
from bot.markup import Block, paragraph
from scheduler.approvals import cards
from storage.execution import approvals as stored
from storage.execution import runs
from storage.tables import Approval

Number = Annotated[str, typer.Argument(metavar="NUMBER", help="As `duly approvals` lists it.")]
WholeCard = Annotated[bool, typer.Option("--all", help="Every call that is open on its card.")]


@command
async def approvals(as_json: AsJson = False) -> None:
    """List the calls and questions that wait for a decision."""
    async with operator() as (asker, _):
        waiting = await decisions.waiting_for(asker)
    shown = [(request.approval, request.schedule.name) for request in waiting]
    put(
        as_json,
        lambda: [records.approval_record(each.approval, each.schedule) for each in waiting],
        lambda: _card(shown),
    )


@command
async def approve(
    number: Number,
    whole_card: WholeCard = False,
    edit: Annotated[str | None, typer.Option(metavar="JSON", help="Approve it with these arguments instead.")] = None,
    always: Annotated[bool, typer.Option("--always", help="Grant the tool until the schedule is edited.")] = False,
    as_json: AsJson = False,
) -> None:
    """Approve a call, and wait for its outcome."""
    await _decide(
        number, as_json, lambda asker, it: decisions.approve(asker, it, whole_card=whole_card, edit=edit, always=always)
    )


@command
async def deny(
    number: Number,
    reason: Annotated[str | None, typer.Argument(help="The agent reads it.")] = None,
    whole_card: WholeCard = False,
    as_json: AsJson = False,
) -> None:
    """Deny a call."""
    await _decide(number, as_json, lambda asker, it: decisions.deny(asker, it, whole_card=whole_card, reason=reason))


@command
async def answer(
    number: Number,
    text: Annotated[str | None, typer.Argument(help="With none, the agent decides.")] = None,
    as_json: AsJson = False,
) -> None:
    """Answer an agent's question."""
    await _decide(number, as_json, lambda asker, it: decisions.answer(asker, it, text))


@command
async def revoke(id_or_name: Id, as_json: AsJson = False) -> None:
    """Take back a schedule's standing grants."""
    async with operator() as (asker, _):
        schedule = await actions.revoke(asker, await asker.find(id_or_name))
    put(
        as_json,
        lambda: records.schedule_record(schedule),
        lambda: schedule_cards.schedule_card(schedule, "Grants revoked"),
    )


@command
async def trace(
    run: Annotated[str, typer.Argument(help="A run's number, or a schedule.")], as_json: AsJson = False
) -> None:
    """Show every step of a run."""
    async with operator() as (asker, _):
        record = await tracing.trace(asker, run)
    put(as_json, lambda: record, lambda: tracing.trace_card(record, longest=None))


@command
async def audit(
    id_or_name: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9)] = 50,
    as_json: AsJson = False,
) -> None:
    """Show who created, edited, approved or denied what."""
    async with operator() as (asker, _):
        entries = await tracing.audit_records(asker, id_or_name, limit)
    put(as_json, lambda: entries, lambda: tracing.audit_card(entries))


async def _decide(
    number: str, as_json: bool, decision: Callable[[Asker, decisions.Request], Awaitable[list[Approval]]]
) -> None:
    from bot.cli import service

    async with operator() as (asker, chats):
        request = await decisions.find(asker, number)
        won = {approval.id for approval in await decision(asker, request)}
        await service.finished(asker.duly, chats, request.schedule.id, request.approval.run_id)
        settled = [each for each in await asker.duly.db.read(stored.of_run, request.approval.run_id) if each.id in won]
        run = await asker.duly.db.read(runs.get, request.approval.run_id)
    shown = [(approval, request.schedule.name) for approval in settled]
    put(as_json, lambda: [records.approval_record(each, request.schedule) for each in settled], lambda: _card(shown))
    warn([f"Run {run.id} is now {run.status}."] if run and not as_json else [])
    raise typer.Exit(any(each.state in ("failed", "unknown", "cancelled") for each in settled))


def _card(shown: Sequence[tuple[Approval, str]]) -> Card:
    blocks: list[Block] = []
    for approval, schedule in shown:
        lead = f"{approval.id} · {schedule} · "
        if approval.kind == "call":
            blocks += approval_cards.call_blocks(cards.item_of(approval), lead)
        else:
            choices = " / ".join(approval.arguments.get("choices", ()))
            lines = [
                lead + approval.arguments["question"],
                approval.arguments.get("context"),
                approval.result or choices,
            ]
            blocks.append(paragraph("\n".join(filter(None, lines))))
    return Card(blocks or [paragraph("Nothing waits for you.")])

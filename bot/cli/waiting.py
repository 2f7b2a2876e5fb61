"""Wait for what a verb has set going, and print how it ended."""

import typer

from bot.cli.base import fail, print_json, put, warn
from bot.cli.wiring import Chats
from bot.commands.approvals.approval_cards import list_card
from bot.commands.approvals.verbs import ApprovalRecord
from bot.commands.context import Asker
from bot.commands.results import Decided, Started
from bot.commands.runs.records import RunRecord
from bot.terminal.screen import harmless
from scheduler.runs.history import one_run
from storage.execution import approvals, history, runs


async def print_run(asker: Asker, chats: Chats, started: Started, as_json: bool) -> None:
    await _wait(asker, chats, started.run.schedule_id, started.run.id)
    done, schedule, deliveries = await one_run(asker, started.run.id)
    files = await asker.duly.db.read(history.files_of, done.id) or {}
    if as_json:
        print_json(RunRecord.of(done, schedule, deliveries))
    elif done.text or done.status in ("waiting", "queued"):
        print(harmless(done.text or f"Run {done.id} is waiting for a person. See: duly approvals"))
    warn([f"To get {name}: duly trace {done.id} --json | jq -j '.files[\"{name}\"]'" for name in files])
    problems = [done.error, *(delivery.error or delivery.held_up_by for delivery in deliveries)]
    if any(problems):
        fail(*filter(None, problems))


async def print_outcomes(asker: Asker, chats: Chats, decided: Decided, as_json: bool) -> None:
    schedule, run_id, ids = decided.schedule, decided.approvals[0].run_id, {each.id for each in decided.approvals}
    await _wait(asker, chats, schedule.id, run_id)
    settled = [each for each in await asker.duly.db.read(approvals.of_run, run_id) if each.id in ids]
    run = await asker.duly.db.read(runs.get, run_id)
    shown = [(approval, schedule) for approval in settled]
    put(as_json, lambda: [ApprovalRecord.of(each, schedule) for each in settled], lambda: list_card(shown))
    warn([f"Run {run.id} is now {run.status}."] if run and not as_json else [])
    raise typer.Exit(any(each.state in ("failed", "unknown", "cancelled") for each in settled))


async def _wait(asker: Asker, chats: Chats, schedule_id: str, run_id: int) -> None:
    # The leader's libraries load only here, so that the other verbs start quickly.
    from bot.cli import service

    await service.finished(asker.duly, chats, schedule_id, run_id)

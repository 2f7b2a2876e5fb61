"""The subcommands that make, show and change schedules."""

import sys
from collections.abc import AsyncIterator
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from bot.cards import Card, text_card
from bot.cli.base import AsJson, Id, command, operator, put, warn
from bot.cli.options import takes_options
from bot.commands.drafts import owner_consent
from bot.commands.drafts.options import Options
from bot.commands.drafts.validation import NeedsOwner, zone_for
from bot.commands.exchange import files, importing
from bot.commands.language import edits, history_filter
from bot.commands.runs import health as troubles
from bot.commands.schedules import actions, queries, records, schedule_cards
from bot.markup import code
from bot.terminal.screen import harmless
from bot.terminal.screen import show as show_blocks
from scheduler.base.errors import Refusal
from scheduler.base.moments import now
from scheduler.lifecycle import lifecycle
from scheduler.timing import parse_request
from storage.tables import Schedule

LARGEST_IMPORT = 100_000_000


Zone = Annotated[str | None, typer.Option(help="The time zone.")]


@command
async def when(text: list[str], tz: Zone = None, as_json: AsJson = False) -> None:
    """Show how a timing is understood."""
    async with operator() as (asker, _):
        zone = zone_for(asker, Options(tz=tz))
    request = parse_request(" ".join(text), now=(at := now()), zone=zone, min_gap=timedelta(minutes=1))
    lines = schedule_cards.timing_lines(request.recurrence, request.recurrence.after(at)) + schedule_cards.assumed(
        request
    )
    lines += [f"Task: {request.task}"] if request.task else []
    put(as_json, lambda: records.timing_record(request, at), lambda: text_card("\n".join(lines)))


@command
@takes_options()
async def add(options: Options, as_json: AsJson = False) -> None:
    """Make a schedule."""
    async with operator() as (asker, _):
        schedule, notes = await importing.add(asker, options)
        _put_schedule(as_json, schedule, "Scheduled")
        warn([*notes, *await queries.clock_warning(asker.duly)])


@command
@takes_options(leave_out=("paused", "owner"))
async def edit(id_or_name: Id, options: Options, as_json: AsJson = False) -> None:
    """Change the given options of a schedule, and leave the others. The value none empties one that has no default."""
    if not options.model_fields_set:
        raise Refusal("Say what to change, such as --when or --name. See: duly edit --help")
    async with operator() as (asker, _):
        schedule = await asker.find(id_or_name)
        options = edits.given(asker, options, *lifecycle.read(schedule))
        try:
            schedule, notes = await actions.edit(asker, schedule, options)
        except NeedsOwner:
            raise Refusal(await owner_consent.ask_owner(asker, schedule, options)) from None
    _put_schedule(as_json, schedule, "Changed")
    warn(notes)


@command
async def list_(
    which: Annotated[str, typer.Argument(metavar="[mine|active|paused|completed]")] = "", as_json: AsJson = False
) -> None:
    """List the schedules."""
    async with operator() as (asker, _):
        listed = await queries.listed_as(asker, which)
    put(as_json, lambda: list(map(records.schedule_record, listed)), lambda: schedule_cards.list_card(asker, listed))


@command
async def show(id_or_name: Id, as_json: AsJson = False) -> None:
    """Show a schedule and its last result."""
    async with operator() as (asker, _):
        schedule = await asker.find(id_or_name)
        card = await queries.details(asker, schedule)
    put(as_json, lambda: records.schedule_record(schedule), lambda: card)


@command
async def history(
    words: Annotated[list[str] | None, typer.Argument(metavar="[ID] [failed] [since DAY|on DAY]")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="How many runs.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Show the latest runs, newest first."""
    async with operator() as (asker, _):
        wanted = await history_filter.read(asker, " ".join(words or ()))
        if as_json:
            await _write(files.as_json(files.runs(asker, wanted, limit)))
        else:
            show_blocks(schedule_cards.history_card(await queries.search(asker, wanted, limit)).blocks)


@command
async def health(as_json: AsJson = False) -> None:
    """Say what fails, waits or learns nothing. Exits with 1 if anything fails or waits."""
    async with operator() as (asker, _):
        found = await troubles.problems(asker)
    put(as_json, lambda: [problem.text for problem in found], lambda: troubles.card(found))
    raise typer.Exit(any(problem.is_fault for problem in found))


@command
async def export(
    what: Annotated[list[str] | None, typer.Argument(metavar="[history|audit|calendar] [ID]")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="History and audit as JSON, and not as CSV.")] = False,
) -> None:
    """Print the schedules as JSON whose keys are add's options; or the history, audit record or calendar."""
    async with operator() as (asker, _):
        _name, pieces = await files.file_for(asker, " ".join([*what, *["json"] * as_json]) if what else "", None)
        await _write(pieces)


@command
async def import_(
    file: Annotated[Path, typer.Argument(help="An export or a crontab; or - for standard input.")],
    skip_unsupported: Annotated[bool, typer.Option("--skip-unsupported", help="Import the rest anyway.")] = False,
    tz: Annotated[str | None, typer.Option(help="A crontab's zone, if not this machine's.")] = None,
    to: Annotated[list[str] | None, typer.Option(help="Where a crontab's alerts go, if not to the admins.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make the schedules of an export or a crontab: all, or none."""
    text = _read(file)
    async with operator() as (asker, _):
        imported = await importing.import_all(asker, text, skip_unsupported=skip_unsupported, tz=tz, to=to or ())
    warn(imported.faults if as_json else [])
    put(
        as_json,
        lambda: list(map(records.schedule_record, imported.made)),
        lambda: Card([code("\n".join([*imported.verdicts, imported.summary]))]),
    )


async def _write(pieces: AsyncIterator[str]) -> None:
    """As UTF-8, whatever the terminal's encoding."""
    async for piece in pieces:
        sys.stdout.buffer.write((harmless(piece) if sys.stdout.isatty() else piece).encode(errors="replace"))


def _read(file: Path) -> str:
    try:
        with sys.stdin.buffer if str(file) == "-" else file.open("rb") as stream:
            content = stream.read(LARGEST_IMPORT + 1)
    except OSError as error:
        raise Refusal(f"I can't read {file}: {error.strerror}.") from None
    if len(content) > LARGEST_IMPORT:
        raise Refusal(f"{file} is larger than 100 MB. Split it.")
    return importing.text_of(content, str(file))


def _put_schedule(as_json: bool, schedule: Schedule, news: str) -> None:
    put(as_json, lambda: records.schedule_record(schedule), lambda: schedule_cards.schedule_card(schedule, news))

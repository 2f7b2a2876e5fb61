"""Make a subcommand from the declaration of a verb."""

import inspect
import sys
from typing import Annotated, Any

import typer
from pydantic.fields import FieldInfo

from bot.chat import Answer, Reply
from bot.cli import options, waiting
from bot.cli.base import AsJson, command, fail, operator, print_json, warn
from bot.cli.wiring import Chats
from bot.commands import registry
from bot.commands.context import Asker
from bot.commands.results import Decided, File, Page, Started
from bot.commands.verb import Flag, Verb
from bot.commands.verb_lookup import check_usage
from bot.markup import plain_text
from bot.terminal.screen import harmless, show
from scheduler.model.options import Options

_CONFIRMING = ("confirm", "erase")
_Yes = Annotated[bool, typer.Option("--yes", "-y", help="Confirm, where it asks.")]


def add_verb(app: typer.Typer, verb: type[Verb[Any]]) -> None:
    async def subcommand(words: list[str] | None, as_json: bool, yes: bool = False, **given: Any) -> None:
        flags = {name: value for name in _flags(verb) if (value := given.pop(name)) is not None}
        if as_json and "as_json" in verb.model_fields:
            flags["as_json"] = True
        async with operator() as (asker, chats):
            check_usage(asker, verb, " ".join(words or ()))
            said = await verb.read_arguments(asker, words or [])
            if given := {name: value for name, value in given.items() if value is not None}:
                flags["options"] = Options.of(dict(said)["options"].given() | given)
            await _print(asker, chats, said.but(**flags), yes=yes, as_json=as_json)

    usage = verb.cli_usage or verb.usage
    parameters = {
        "words": Annotated[list[str] | None, typer.Argument(metavar=usage, hidden=not usage)],
        **{name: _option(name, field) for name, field in _flags(verb).items()},
        **(options.parameters(verb.options_left_out) if "options" in verb.model_fields else {}),
        **({"yes": _Yes} if verb.asks_to_confirm else {}),
        "as_json": AsJson,
    }
    subcommand.__annotations__ = parameters
    subcommand.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in parameters.items()
        ]
    )
    app.command(verb.word, short_help=verb.summary(), help=inspect.getdoc(verb))(command(subcommand))


def _flags(verb: type[Verb[Any]]) -> dict[str, FieldInfo]:
    fields = verb.model_fields.items()
    return {name: field for name, field in fields if any(isinstance(mark, Flag) for mark in field.metadata)}


def _option(name: str, field: FieldInfo) -> object:
    [flag] = (mark for mark in field.metadata if isinstance(mark, Flag))
    return Annotated[field.annotation, typer.Option(f"--{flag.name or name.replace('_', '-')}", help=field.description)]


async def _print(asker: Asker, chats: Chats, said: Verb[Any], *, yes: bool, as_json: bool) -> None:
    match result := await said.perform(asker):
        case Started():
            await waiting.print_run(asker, chats, result, as_json)
        case Decided():
            await waiting.print_outcomes(asker, chats, result, as_json)
        case File():
            # A file is UTF-8, whatever the terminal's encoding.
            async for piece in result.pieces:
                sys.stdout.buffer.write((harmless(piece) if sys.stdout.isatty() else piece).encode(errors="replace"))
        case _ if action := _confirming_action(answer := said.card(asker, result) if said.asks_to_confirm else None):
            if not yes:
                assert isinstance(answer, Reply)
                fail(plain_text(answer.card.blocks), "Nothing was done. To confirm this, add --yes.")
            _show(await registry.press(asker, action, None), as_json)
        case _ if as_json:
            record = said.record(asker, result)
            print_json(record.items if isinstance(record, Page) else record)
        case _:
            _show(said.card(asker, result), as_json)
    warn(said.warnings(result))
    raise typer.Exit(said.has_failed(result))


def _show(answer: Answer, as_json: bool) -> None:
    assert isinstance(answer, Reply)
    if as_json:
        print_json({"text": plain_text(answer.card.blocks)})
    else:
        show(answer.card.blocks)


def _confirming_action(answer: Answer | None) -> str | None:
    buttons = answer.card.buttons if isinstance(answer, Reply) else ()
    return next((each.action for each in buttons if each.action.partition(":")[0] in _CONFIRMING), None)

"""Put the subcommands of `duly` together."""

import importlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated

import typer

SUBCOMMANDS = {
    "init": "init",
    "doctor": "doctor",
    "serve": "serving",
    "run-due": "serving",
    "worker": "worker",
    "trust-clock": "clock",
    "backup": "backup",
    "move": "backup",
    "credential": "credentials",
}
"""These are the operator's own subcommands, each with its module. All others are made from the declared verbs."""


def app_for(arguments: Sequence[str]) -> typer.Typer:
    """Set up only the subcommand that `arguments` name, if they name one, since each takes time."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(_duly)
    wanted = arguments[0] if arguments else None
    subcommands: dict[str, Callable[[], object]] = {name: partial(_add_own, app, name) for name in SUBCOMMANDS}
    if wanted not in SUBCOMMANDS:
        from bot.cli.verbs import add_verb
        from bot.commands import registry

        verbs = (verb for verb in registry.verbs().values() if "cli" in verb.surfaces)
        subcommands |= {verb.word: partial(add_verb, app, verb) for verb in verbs}
    for add in [subcommands[wanted]] if wanted in subcommands else subcommands.values():
        add()
    return app


def _add_own(app: typer.Typer, name: str) -> None:
    app.command(name)(getattr(importlib.import_module(f"bot.cli.{SUBCOMMANDS[name]}"), name.replace("-", "_")))


def _duly(context: typer.Context, version: Annotated[bool, typer.Option("--version")] = False) -> None:
    """Run agents on a schedule. With no command, chat in this terminal."""
    if version:
        from importlib.metadata import version as version_of

        from storage.backends.store import FORMAT

        print(f"duly {version_of('duly')} (database format {FORMAT})")
    elif context.invoked_subcommand is None:
        from bot.cli.serving import chat

        chat()

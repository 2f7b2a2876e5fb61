"""The subcommands of `duly`."""

import importlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated

import typer

SUBCOMMANDS = {
    name: module
    for module, names in (
        ("init", "init"),
        ("doctor", "doctor"),
        ("serving", "serve run-due run rehearse ask consolidate"),
        ("worker", "worker"),
        ("clock", "trust-clock"),
        ("backup", "backup move"),
        ("schedules", "when add list show history health edit export import"),
        ("deciding", "approvals approve deny answer revoke trace audit"),
        ("credentials", "credential"),
        ("knowing", "findings acknowledge snooze usage memory remember forget"),
    )
    for name in names.split()
}


def app_for(arguments: Sequence[str]) -> typer.Typer:
    """With only the subcommand that `arguments` name, if they name one: setting up the others takes time."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(_duly)
    wanted = arguments[0] if arguments else None
    subcommands: dict[str, Callable[[], object]] = {name: partial(_add_own, app, name) for name in SUBCOMMANDS}
    from bot.cli.verbs import add_verb
    from bot.commands import registry

    for word, verb in registry.verbs().items():
        if "cli" in verb.surfaces and not (word in SUBCOMMANDS and issubclass(verb, registry.Undeclared)):
            subcommands[word] = partial(add_verb, app, verb)
    for add in [subcommands[wanted]] if wanted in subcommands else subcommands.values():
        add()
    return app


def _add_own(app: typer.Typer, name: str) -> None:
    functions = vars(importlib.import_module(f"bot.cli.{SUBCOMMANDS[name]}"))
    app.command(name)(functions.get(f"{name}_") or functions[name.replace("-", "_")])


def _duly(context: typer.Context, version: Annotated[bool, typer.Option("--version")] = False) -> None:
    """Run agents on a schedule. With no command, chat in this terminal."""
    if version:
        from importlib.metadata import version as version_of

        from storage.backends.store import FORMAT

        print(f"duly {version_of('duly')} (database format {FORMAT})")
    elif context.invoked_subcommand is None:
        from bot.cli.serving import chat

        chat()

"""Each verb of chat that needs no options of its own is a subcommand as it stands."""

from collections.abc import Callable, Collection
from typing import Annotated

import typer

from bot.chat import Answer, Reply
from bot.cli.base import AsJson, command, fail, operator, print_json
from bot.commands.verb_lookup import as_verb
from bot.commands.verbs import BUTTONS, VERBS
from bot.markup import plain_text
from bot.terminal.screen import show

_ONLY_IN_CHAT = ("zone", "link", "unlink", "here")
_CONFIRMING = ("confirm", "erase")
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Confirm, where it asks.")]


def add_others(app: typer.Typer, taken: Collection[str]) -> None:
    for word, verb in VERBS.items():
        if word not in (*taken, *_ONLY_IN_CHAT):
            summary = f"{verb.summary[0].upper()}{verb.summary[1:]}."
            app.command(word, short_help=summary, help=f"{summary}\n\nduly {word} {verb.takes}")(_subcommand(word))


def _subcommand(word: str) -> Callable[..., None]:
    @command
    async def subcommand(
        words: Annotated[list[str] | None, typer.Argument(metavar="[WORDS]")] = None,
        yes: Yes = False,
        as_json: AsJson = False,
    ) -> None:
        async with operator() as (asker, _):
            answer = await as_verb(asker, " ".join([word, *(words or ())]))
            if yes and (question := _question(answer)):
                answer = await BUTTONS[question[0]](asker, question[1], None)
        assert isinstance(answer, Reply)
        if _question(answer):
            fail(plain_text(answer.card.blocks), "Nothing was done. To confirm this, add --yes.")
        if as_json:
            print_json({"text": plain_text(answer.card.blocks)} if answer.data is None else answer.data)
        else:
            show(answer.card.blocks)

    return subcommand


def _question(answer: Answer | None) -> tuple[str, str] | None:
    """The name and the subject of the button that would confirm it."""
    actions = (button.action.partition(":") for button in answer.card.buttons) if isinstance(answer, Reply) else ()
    return next(((name, subject) for name, _, subject in actions if name in _CONFIRMING), None)

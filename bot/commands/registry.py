"""Find the verbs and buttons. Each module called `*verbs.py` or `*buttons.py` declares some as it is imported."""

import importlib
from collections.abc import Awaitable, Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from bot.chat import Answer
from bot.commands.context import Asker
from bot.commands.verb import VERBS, Verb
from scheduler.base.errors import Refusal

Handler = Callable[[Asker, str], Awaitable[Answer]]
Prompting = Callable[[Asker, str, str | None], Awaitable[Answer]]
"""It is also given the answer to its own prompt or form, once there is one."""

H = TypeVar("H", bound=Handler)
P = TypeVar("P", bound=Prompting)

BUTTONS: dict[str, Prompting] = {}
"""These are the buttons that are no verb, by the first part of their action."""


@cache
def verbs() -> Mapping[str, type[Verb[Any]]]:
    folder = Path(__file__).parent
    for path in sorted([*folder.rglob("*verbs.py"), *folder.rglob("*buttons.py")]):
        importlib.import_module(".".join([__package__, *path.relative_to(folder).with_suffix("").parts]))
    return VERBS


async def press(asker: Asker, action: str, text: str | None) -> Answer:
    """Answer a button. `text` is the answer to its prompt or form."""
    name, _, subject = action.partition(":")
    if (declared := verbs().get(name)) and "button" in declared.surfaces:
        return await (await declared.read(asker, subject)).answer(asker)
    if name not in BUTTONS:
        raise Refusal(f"That button does nothing any more. To see what I can do: {asker.how_to('help')}")
    return await BUTTONS[name](asker, subject, text)


def button(name: str) -> Callable[[H], H]:
    """Register the handler of the action `name:subject`."""

    def add(answer: H) -> H:
        BUTTONS[name] = lambda asker, subject, _: answer(asker, subject)
        return answer

    return add


def prompting(*names: str) -> Callable[[P], P]:
    def add(answer: P) -> P:
        BUTTONS.update(dict.fromkeys(names, answer))
        return answer

    return add

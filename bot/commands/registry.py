"""Find the verbs and buttons. Each module called `*verbs.py` or `*buttons.py` declares some as it is imported."""

import importlib
from collections.abc import Awaitable, Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from bot.chat import Answer, Reply
from bot.commands.context import Asker
from bot.commands.verb import VERBS, Topic, Verb
from scheduler.base.errors import Refusal

Handler = Callable[[Asker, str], Awaitable[Answer]]
Prompting = Callable[[Asker, str, str | None], Awaitable[Answer]]
"""It is also given the answer to its own prompt or form, once there is one."""

H = TypeVar("H", bound=Handler)
P = TypeVar("P", bound=Prompting)

BUTTONS: dict[str, Prompting] = {}
"""The buttons that are no verb, by the first part of their action."""
SYNONYMS = {"delete": "remove", "timezone": "zone", "copy": "duplicate", "login": "web", "stop": "pause"}
SYNONYMS |= dict.fromkeys(("change", "move", "reschedule"), "edit") | {"unpause": "resume", "hand": "handover"}
SYNONYMS |= {"hand over": "handover", "turn off": "pause", "turn on": "resume"}
SYNONYMS |= {f"{lead}my schedules": "list" for lead in ("", "list ", "show ", "show me ")}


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


class Undeclared(Verb[Answer]):
    asks_to_confirm = True

    words: str = ""

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        return cls(words=words)

    def card(self, asker: Asker, result: Answer) -> Answer:
        return result

    def record(self, asker: Asker, result: Answer) -> object:
        return result.data if isinstance(result, Reply) and result.data is not None else super().record(asker, result)


def verb(name: str, heading: Topic, takes: str, summary: str) -> Callable[[H], H]:
    """Wrap a verb that has no declaration yet. A declaration of the same word wins."""

    def add(answer: H) -> H:
        if name not in VERBS:

            class Wrapped(Undeclared):
                __doc__ = f"{summary[0].upper()}{summary[1:]}."
                word, topic, usage = name, heading, takes
                surfaces = ("chat",) if name in ("zone", "link", "unlink", "here") else ("chat", "cli")

                async def run(self, asker: Asker) -> Answer:
                    return await answer(asker, self.words)

        return answer

    return add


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

"""Every verb and button, by its word. A module adds its own with these decorators."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, TypeVar

from bot.chat import Answer
from bot.commands.context import Asker

Handler = Callable[[Asker, str], Awaitable[Answer]]
Prompting = Callable[[Asker, str, str | None], Awaitable[Answer]]
"""It is also given the answer to its own prompt or form, once there is one."""
Topic = Literal["looking", "changing", "agents", "sharing", "you", "admins"]

H = TypeVar("H", bound=Handler)
P = TypeVar("P", bound=Prompting)


@dataclass(frozen=True)
class Verb:
    answer: Handler
    topic: Topic
    takes: str
    """As help shows it. What is in brackets may be left out."""
    summary: str


VERBS: dict[str, Verb] = {}
BUTTONS: dict[str, Prompting] = {}
SYNONYMS = {"delete": "remove", "timezone": "zone", "copy": "duplicate", "login": "web", "stop": "pause"}
SYNONYMS |= dict.fromkeys(("change", "move", "reschedule"), "edit") | {"unpause": "resume", "hand": "handover"}
SYNONYMS |= {"hand over": "handover", "turn off": "pause", "turn on": "resume"}
SYNONYMS |= {f"{lead}my schedules": "list" for lead in ("", "list ", "show ", "show me ")}


def verb(word: str, topic: Topic, takes: str, summary: str) -> Callable[[H], H]:
    def add(answer: H) -> H:
        VERBS[word] = Verb(answer, topic, takes, summary)
        return answer

    return add


def button(name: str) -> Callable[[H], H]:
    """For the action `name:subject`."""

    def add(answer: H) -> H:
        BUTTONS[name] = lambda asker, subject, _: answer(asker, subject)
        return answer

    return add


def prompting(*names: str) -> Callable[[P], P]:
    def add(answer: P) -> P:
        BUTTONS.update(dict.fromkeys(names, answer))
        return answer

    return add

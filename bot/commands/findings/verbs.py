"""The verbs that list findings and answer one."""

from typing import Any

from bot.cards import text_card
from bot.chat import Reply
from bot.commands.context import Asker, as_id
from bot.commands.findings import open_findings
from bot.commands.verb import Route, Verb


class _Answer(Verb[str]):
    topic, usage = "looking", "NUMBER"
    surfaces = ("button", "cli")

    number: int

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        return cls(number=as_id(words))

    def card(self, asker: Asker, result: str) -> Reply:
        return Reply(text_card(result))


class Acknowledge(_Answer):
    """Stop a finding's reminders and escalation."""

    word = "acknowledge"
    route = Route("POST", "/findings/{id}/acknowledge")

    async def run(self, asker: Asker) -> str:
        return await open_findings.answer(asker, str(self.number), snooze=False)


class Snooze(_Answer):
    """Hear of a finding again in four hours."""

    word = "snooze"
    route = Route("POST", "/findings/{id}/snooze")

    async def run(self, asker: Asker) -> str:
        return await open_findings.answer(asker, str(self.number), snooze=True)

"""This verb lists the others."""

from typing import Any, get_args

from bot.cards import Card
from bot.chat import Reply
from bot.commands import registry
from bot.commands.context import Asker
from bot.commands.verb import Topic, Verb
from bot.markup import Block, Span, code, paragraph
from scheduler.base.errors import Unfit

_EXAMPLES = (
    "every weekday at 8:30 summarize yesterday's threads in #support and post it to #leads",
    "in 20 minutes remind me to check the deploy",
    'on the last Friday of the month at 16:00 say "Timesheets, please"',
    "edit digest to 9:15",
)
_HEADINGS = {
    "looking": "Look",
    "changing": "Change",
    "agents": "Agents",
    "sharing": "Share",
    "you": "Yours",
    "admins": "Admins",
}


class Help(Verb[list[Block]]):
    """Show this text."""

    word, topic, usage = "help", "you", "[VERB]"

    about: str = ""

    @classmethod
    async def read(cls, asker: Asker, words: str) -> "Help":
        return cls(about=words)

    async def run(self, asker: Asker) -> list[Block]:
        verbs = {word: verb for word, verb in registry.verbs().items() if "chat" in verb.surfaces}
        if verb := verbs.get(self.about.lower()):
            return [Block(_line(verb))]
        if self.about:
            raise Unfit(f"There is no verb “{self.about[:40]}”. To see them all: {asker.how_to('help')}")
        blocks = [
            paragraph("Say when, and what. I show what I understood, and save nothing until you confirm."),
            code("\n".join(map(asker.how_to, _EXAMPLES))),
        ]
        for topic in get_args(Topic):
            lines = (span for verb in verbs.values() if verb.topic == topic for span in (Span("\n"), *_line(verb)))
            blocks.append(Block((Span(_HEADINGS[topic], frozenset({"bold"})), *lines)))
        return [*blocks, paragraph("Reply to a report to ask about it, or write to me to talk to an agent.")]

    def card(self, asker: Asker, result: list[Block]) -> Reply:
        return Reply(Card(result))


def _line(verb: type[Verb[Any]]) -> tuple[Span, ...]:
    return Span(f"{verb.word} {verb.usage}".strip(), frozenset({"code"})), Span(f" {verb.summary()}")

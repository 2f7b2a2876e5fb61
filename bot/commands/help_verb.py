"""What duly can do."""

from typing import get_args

from bot.cards import Card
from bot.chat import Reply
from bot.commands.context import Asker, Unfit
from bot.commands.registry import VERBS, Topic, verb
from bot.markup import Block, Span, code, paragraph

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


@verb("help", "you", "[VERB]", "this text")
async def help_(asker: Asker, word: str) -> Reply:
    if word.lower() in VERBS:
        return Reply(Card([Block(_line(word.lower()))]))
    if word:
        raise Unfit(f"There is no verb “{word[:40]}”. To see them all: {asker.how_to('help')}")
    blocks = [
        paragraph("Say when, and what. I show what I understood, and save nothing until you confirm."),
        code("\n".join(map(asker.how_to, _EXAMPLES))),
    ]
    for topic in get_args(Topic):
        lines = (span for word, each in VERBS.items() if each.topic == topic for span in (Span("\n"), *_line(word)))
        blocks.append(Block((Span(_HEADINGS[topic], frozenset({"bold"})), *lines)))
    return Reply(Card([*blocks, paragraph("Reply to a report to ask about it, or write to me to talk to an agent.")]))


def _line(word: str) -> tuple[Span, ...]:
    return Span(f"{word} {VERBS[word].takes}".strip(), frozenset({"code"})), Span(f" {VERBS[word].summary}")

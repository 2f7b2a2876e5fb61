"""A reminder has the buttons Done and Snooze."""

from bot.cards import Card
from bot.chat import Reply
from bot.commands.context import Asker, as_id
from bot.commands.registry import button
from bot.markup import paragraph
from scheduler.schedules import reminders


@button("done")
async def _done(asker: Asker, run_id: str) -> Reply:
    return _answered(*await reminders.finish(asker, as_id(run_id)))


@button("later")
async def _snooze(asker: Asker, run_id: str) -> Reply:
    return _answered(*await reminders.snooze(asker, as_id(run_id)))


def _answered(text: str, answer: str) -> Reply:
    return Reply(Card([paragraph(text), paragraph(answer, "italic")]), replaces=True)

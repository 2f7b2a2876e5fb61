"""A verb whose work grows with the installation answers at once, and sends its result when it has one."""

from collections.abc import Awaitable, Callable

from bot.cards import text_card
from bot.chat import Reply
from bot.commands.context import Asker
from bot.markup import plain_text
from scheduler.core.background import result_within
from scheduler.model.notices import Note

PATIENCE = 0.03
"""Work that is done within so many seconds is the answer itself."""


async def now_or_later(asker: Asker, command: str, work: Callable[[], Awaitable[Reply]]) -> Reply:
    """Answer with the result or with a promise of it. The operator waits, as their process may end with its answer."""
    if asker.actor.is_operator:
        return await work()

    def as_note(reply: Reply) -> Note:
        return Note(title=command, text=plain_text(reply.card.blocks), files=dict(reply.card.files))

    on_it = text_card("I'm on it, and will send you a direct message when it is done.", title=command)
    return await result_within(PATIENCE, asker, command, work, as_note) or Reply(on_it, private=True)

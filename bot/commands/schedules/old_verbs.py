"""These await their declarations."""  # SHIM

from bot.chat import Answer
from bot.commands.context import Asker
from bot.commands.drafts import editor
from bot.commands.registry import button, verb


@verb("edit", "changing", "NAME [to 9:15]", "change its timing, task, place or any option")
@button("edit")
async def _edit(asker: Asker, words: str) -> Answer:
    schedule, change = await asker.find_first(words, "edit")
    return await (editor.in_words(asker, schedule, change) if change else editor.of_schedule(asker, schedule))


@button("new")
async def _new(asker: Asker, _: str) -> Answer:
    return await editor.new(asker)

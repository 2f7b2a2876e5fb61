"""The verbs for an agent's rehearsals, grants, memory and threads."""

from bot.cards import text_card
from bot.chat import Reply
from bot.commands.context import Asker, Unfit
from bot.commands.memory import documents
from bot.commands.registry import button, verb
from bot.commands.schedules import actions, schedule_cards
from scheduler.lifecycle import lifecycle


@verb("rehearse", "agents", "NAME", "try it, and change nothing")
@button("rehearse")
async def _rehearse(asker: Asker, name: str) -> Reply:
    await actions.rehearse_saved(asker, await asker.find(name, "view"))
    return Reply(text_card(schedule_cards.REHEARSING))


@verb("revoke", "agents", "NAME", "take back “Always allow this”")
@button("revoke")
async def _revoke(asker: Asker, name: str) -> Reply:
    schedule = await actions.revoke(asker, await asker.find(name, "edit"))
    return Reply(schedule_cards.schedule_card(schedule, "Grants revoked"), replaces=True, private=True)


@verb("memory", "agents", "[NAME]", "what its agent remembers")
async def _memory(asker: Asker, name: str) -> Reply:
    return Reply(documents.memory_card(await documents.memory_of(asker, name or None)), private=True)


@verb("remember", "agents", "NAME: WORDS", "a standing correction")
async def _remember(asker: Asker, words: str) -> Reply:
    schedule, correction = await asker.find_before_colon(words, "view")
    await documents.remember(asker, schedule, correction)
    return Reply(text_card(f"Each run of {schedule.name} will be told that."), private=True)


@verb("forget", "agents", "NUMBER", "remove a document from memory")
async def _forget(asker: Asker, number: str) -> Reply:
    if not number.isdecimal():
        raise Unfit(f"Give the document's number. To see them: {asker.how_to('memory')}")
    await documents.forget(asker, number)
    return Reply(text_card(f"Document {number} is forgotten."))


@verb("consolidate", "agents", "NAME", "fold its history into one digest")
async def _consolidate(asker: Asker, name: str) -> Reply:
    await documents.consolidate(asker, await asker.find(name, "view"))
    return Reply(text_card("I'm folding its history into one digest, which I'll send you."))


@verb("ask", "agents", "NAME: WORDS", "a question in its own thread")
async def _ask(asker: Asker, words: str) -> Reply:
    schedule, question = await asker.find_before_colon(words, "view")
    await documents.ask(asker, schedule, question)
    continues = lifecycle.read(schedule)[0].thread == "continuing"
    who_knows = "to you, and later runs of this thread may use it" if continues else "to you alone"
    return Reply(text_card(f"I've put that to its agent. The answer comes {who_knows}."))

"""The verbs for an agent's rehearsals, grants, memory and threads."""

from bot.cards import text_card
from bot.chat import Reply
from bot.commands.context import Asker
from bot.commands.registry import button, verb
from bot.commands.schedules import actions, schedule_cards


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


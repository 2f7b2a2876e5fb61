"""People name a chat that has no name on its platform, so that a schedule can be sent there from elsewhere."""

from scheduler.base.errors import Conflict, Refusal
from scheduler.config.platforms import invites, is_account
from scheduler.core.requester import Requester
from scheduler.core.transaction import Transaction
from storage.access import named_chats
from storage.tables import NamedChat


async def name_chat(asker: Requester, name: str) -> NamedChat | None:
    """Name the chat in which they typed. `off` removes its name, and an empty name only looks it up."""
    address, actor = asker.address or "", asker.actor
    if not invites(address) or is_account(address):
        raise Refusal("Type that in the Telegram group or topic that you want to name.")
    await asker.duly.platform(address).inspect(address, actor.account)

    def save(tx: Transaction) -> None:
        for known in filter(None, [named_chats.at(tx.db, address), named_chats.called(tx.db, name)]):
            if known.address != address:
                raise Conflict(f"Another chat is called {name}. Choose another name.")
            if not actor.admin and known.named_by != actor.id:
                raise Conflict(f"This chat is called {known.name}. Ask whoever named it, or an admin, to change that.")
        named_chats.forget(tx.db, address)
        if name != "off":
            tx.db.add(NamedChat(name=name, address=address, named_by=actor.id, is_open=actor.admin))
        tx.audit(actor.id, "named a chat", detail=f"{address} {name}")

    if name:
        await asker.duly.write(save)
    return await asker.duly.db.read(named_chats.at, address)

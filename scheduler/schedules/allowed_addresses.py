"""Admins allow single private addresses for checks and briefs to name, and anyone may ask them to."""

from collections.abc import Callable, Sequence

from scheduler.base.errors import Refusal
from scheduler.base.masking import masked
from scheduler.core.requester import Requester
from scheduler.core.transaction import Transaction
from scheduler.model.notices import HostWanted, Note
from storage.access import people, private_addresses
from storage.tables import PrivateAddress

MANAGE = "see or change which private addresses are allowed"


async def ask_admins(requester: Requester, urls: Sequence[str], mark_asked: Callable[[Transaction], None]) -> None:
    def ask(tx: Transaction) -> None:
        mark_asked(tx)
        for url in urls:
            row, actor = private_addresses.row_for(tx.db, url, masked(url)), requester.actor
            allow = f"permit:{row.id}:{actor.id}"
            wanted = HostWanted(schedule_id="", schedule_name="", person=actor.name, host=row.shown, allow=allow)
            tx.send(wanted, tx.admins())

    await requester.duly.write(ask)


async def allow(requester: Requester, address: str | int, asked_by: int = 0) -> PrivateAddress:
    """Allow an address, which is given as its URL or its number, and tell the person who asked for it."""
    requester.must_be_admin(MANAGE)

    def change(tx: Transaction) -> PrivateAddress:
        row = (
            _row(tx, address)
            if isinstance(address, int)
            else private_addresses.row_for(tx.db, address, masked(address))
        )
        if not row.allowed:
            row.allowed = True
            tx.audit(requester.actor.id, "allowed a private address", detail=row.shown)
            news = Note(title=f"{requester.actor.name} has allowed an address", text=f"You can now use `{row.shown}`.")
            tx.send(news, people.accounts(tx.db, asked_by) if asked_by else ())
        return row

    return await requester.duly.write(change)


async def revoke(requester: Requester, number: int) -> PrivateAddress:
    requester.must_be_admin(MANAGE)

    def change(tx: Transaction) -> PrivateAddress:
        row = _row(tx, number)
        if row.allowed:
            row.allowed = False
            tx.audit(requester.actor.id, "took back a private address", detail=row.shown)
        return row

    return await requester.duly.write(change)


def _row(tx: Transaction, number: int) -> PrivateAddress:
    if (row := tx.db.get(PrivateAddress, number)) is None:
        raise Refusal("There is no such address. `addresses` lists those that are allowed.")
    return row

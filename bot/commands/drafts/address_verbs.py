"""Asking the admins to allow one private address, and their answer."""

import re

from bot.cards import Button, Card, text_card
from bot.chat import Reply
from bot.commands.context import Asker, Unfit, as_id
from bot.commands.drafts.stored_drafts import Opened, open_draft
from bot.commands.registry import button, verb
from bot.markup import code, paragraph
from scheduler.base.errors import PrivateHost, Refusal
from scheduler.base.loading import load
from scheduler.base.masking import masked
from scheduler.base.moments import now
from scheduler.core.transaction import Transaction
from scheduler.model.notices import HostWanted, Note
from storage.access import people, private_addresses
from storage.tables import PrivateAddress

_MANAGE = "see or change which private addresses are allowed"


def ask_an_admin(draft_id: str) -> Button:
    return Button("Ask an admin", f"host:{draft_id}")


@button("host")
async def _ask(asker: Asker, draft_id: str) -> Reply:
    draft = await open_draft(asker, draft_id)
    if not (urls := await _wanted(draft)):
        return Reply(text_card("That address is allowed now. Confirm your request, or type it again."), private=True)

    def ask(tx: Transaction) -> None:
        draft.rewrite(tx, draft.wish.having(admins_asked=True))
        for url in urls:
            row = private_addresses.row_for(tx.db, url, masked(url))
            allow = f"permit:{row.id}:{asker.actor.id}"
            wanted = HostWanted(schedule_id="", schedule_name="", person=asker.actor.name, host=row.shown, allow=allow)
            tx.send(wanted, tx.admins())

    if not draft.wish.admins_asked:
        await asker.duly.write(ask)
    return Reply(text_card("I've asked the admins, and will tell you when one allows it."), private=True)


async def _wanted(draft: Opened) -> list[str]:
    try:
        proposal = await draft.wish.proposal(draft.asker, now())
    except PrivateHost as refusal:
        return [refusal.url] if refusal.url else []
    urls: list[str] = await (await load("bot.commands.drafts.preview_notes")).not_yet_allowed(
        draft.asker, proposal.blueprint.plan
    )
    return urls


@button("permit")
async def _permit(asker: Asker, subject: str) -> Reply:
    asker.must_be_admin(_MANAGE)
    address_id, _, asked_by = subject.partition(":")
    return await asker.duly.write(_allow, asker, as_id(address_id), as_id(asked_by))


@button("unpermit")
async def _take_back(asker: Asker, address_id: str) -> Reply:
    asker.must_be_admin(_MANAGE)

    def take_back(tx: Transaction) -> str:
        row = _row(tx, as_id(address_id))
        if row.allowed:
            row.allowed = False
            tx.audit(asker.actor.id, "took back a private address", detail=row.shown)
        return row.shown

    shown = await asker.duly.write(take_back)
    return Reply(Card([paragraph("No check or brief can reach this address any more:"), code(shown)]), private=True)


@verb("addresses", "admins", "[allow URL|revoke NUMBER]", "the private addresses that checks and briefs may name")
async def _addresses(asker: Asker, words: str) -> Reply:
    if not (said := re.fullmatch(r"(?i)(?:allow\s+(https?://\S+)|revoke\s+(\d+))?", words)):
        raise Unfit(f"Say allow and a URL, or revoke and a number, as in: {asker.how_to('addresses revoke 1')}")
    asker.must_be_admin(_MANAGE)
    if url := said[1]:
        return await asker.duly.write(
            lambda tx: _allow(tx, asker, private_addresses.row_for(tx.db, url, masked(url)).id)
        )
    if said[2]:
        return await _take_back(asker, said[2])
    rows = await asker.duly.db.read(private_addresses.allowed)
    listing = code("\n".join(f"{row.id}. {row.shown}" for row in rows))
    hint = paragraph(f"To take one back: {asker.how_to('addresses revoke NUMBER')}")
    card = Card([listing, hint]) if rows else text_card("No admin has allowed a private address.")
    return Reply(card, private=True, data=[{"number": row.id, "address": row.shown} for row in rows])


def _allow(tx: Transaction, asker: Asker, address_id: int, asked_by: int | None = None) -> Reply:
    row = _row(tx, address_id)
    if not row.allowed:
        row.allowed = True
        tx.audit(asker.actor.id, "allowed a private address", detail=row.shown)
        news = Note(title=f"{asker.actor.name} has allowed an address", text=f"You can now use `{row.shown}`.")
        tx.send(news, people.accounts(tx.db, asked_by) if asked_by else ())
    blocks = [paragraph("Checks and briefs can now name this address:"), code(row.shown)]
    return Reply(Card(blocks, [Button("Take back", f"unpermit:{row.id}")]), private=True)


def _row(tx: Transaction, address_id: int) -> PrivateAddress:
    if (row := tx.db.get(PrivateAddress, address_id)) is None:
        raise Refusal("There is no such address. `addresses` lists those that are allowed.")
    return row

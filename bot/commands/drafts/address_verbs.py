"""With these verbs, admins list, allow and take back private addresses."""

import re
from collections.abc import Sequence
from typing import Any

from bot.cards import Button, Card, text_card
from bot.chat import Reply
from bot.commands.context import Asker, as_id
from bot.commands.results import Record
from bot.commands.verb import AdminOnly, Verb
from bot.markup import code, paragraph
from scheduler.base.errors import Unfit
from scheduler.schedules import allowed_addresses
from storage.access import private_addresses
from storage.tables import PrivateAddress


class AddressRecord(Record):
    number: int
    address: str


class Addresses(Verb[Sequence[PrivateAddress]]):
    """The private addresses that checks and briefs may name."""

    word, topic, usage = "addresses", "admins", "[allow URL|revoke NUMBER]"
    right = AdminOnly(allowed_addresses.MANAGE)

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        if not (said := re.fullmatch(r"(?i)(?:allow\s+(https?://\S+)|revoke\s+(\d+))?", words)):
            raise Unfit(f"Say allow and a URL, or revoke and a number, as in: {asker.how_to('addresses revoke 1')}")
        return Permit(address=said[1]) if said[1] else await Unpermit.read(asker, said[2]) if said[2] else cls()

    async def run(self, asker: Asker) -> Sequence[PrivateAddress]:
        return await asker.duly.db.read(private_addresses.allowed)

    def card(self, asker: Asker, result: Sequence[PrivateAddress]) -> Reply:
        listing = code("\n".join(f"{row.id}. {row.shown}" for row in result))
        hint = paragraph(f"To take one back: {asker.how_to('addresses revoke NUMBER')}")
        card = Card([listing, hint]) if result else text_card("No admin has allowed a private address.")
        return Reply(card, private=True)

    def record(self, asker: Asker, result: Sequence[PrivateAddress]) -> list[AddressRecord]:
        return [AddressRecord(number=row.id, address=row.shown) for row in result]


class Permit(Verb[PrivateAddress]):
    """Allow a private address."""

    word, topic, surfaces, right = "permit", "admins", ("button",), Addresses.right

    address: str | int
    asked_by: int = 0

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        number, _, asked_by = words.partition(":")
        return cls(address=as_id(number), asked_by=as_id(asked_by))

    async def run(self, asker: Asker) -> PrivateAddress:
        return await allowed_addresses.allow(asker, self.address, self.asked_by)

    def card(self, asker: Asker, result: PrivateAddress) -> Reply:
        blocks = [paragraph("Checks and briefs can now name this address:"), code(result.shown)]
        return Reply(Card(blocks, [Button("Take back", f"unpermit:{result.id}")]), private=True)


class Unpermit(Verb[PrivateAddress]):
    """Take back a private address that was allowed."""

    word, topic, surfaces, right = "unpermit", "admins", ("button",), Addresses.right

    number: int

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        return cls(number=as_id(words))

    async def run(self, asker: Asker) -> PrivateAddress:
        return await allowed_addresses.revoke(asker, self.number)

    def card(self, asker: Asker, result: PrivateAddress) -> Reply:
        blocks = [paragraph("No check or brief can reach this address any more:"), code(result.shown)]
        return Reply(Card(blocks), private=True)

"""These verbs change a person's own zone, email address, accounts and tokens, and the names of chats."""

import re
from collections.abc import Sequence
from typing import Any

from bot.cards import text_card
from bot.chat import Answer, Reply
from bot.commands.context import Asker, as_id
from bot.commands.drafts import previews
from bot.commands.language import sentences
from bot.commands.people.saying import Saying
from bot.commands.registry import button
from bot.commands.results import Record
from bot.commands.schedules import schedule_cards
from bot.commands.verb import Verb
from bot.notice_cards import card_for
from scheduler.base.errors import Refusal, Unfit
from scheduler.base.loading import load
from scheduler.base.moments import counted, day_and_time, spelled
from scheduler.model.address import Address
from scheduler.model.options import Options
from scheduler.people import chat_names, invitations, profile, tokens
from scheduler.schedules import editing
from scheduler.timing import find_zone
from storage.access import people
from storage.scheduling import schedules
from storage.tables import Token, TokenKind


class NewToken(Record):
    id: int
    token: str


class TokenRecord(Record):
    id: int
    kind: TokenKind
    label: str


class SignInLink(Record):
    url: str


class Zone(Saying):
    """See or set your time zone."""

    word, synonyms, topic, usage, surfaces = "zone", ("timezone",), "you", "[CITY]", ("chat",)

    city: str = ""

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        return cls(city=words)

    async def run(self, asker: Asker) -> Answer:
        if not self.city:
            known = f"Your time zone is {asker.zone.key}." if asker.zone else "I don't know your time zone."
            return Reply(text_card(f"{known} To set it: {asker.how_to('zone Berlin')}"))
        if asker.actor.is_operator:
            raise Refusal("The operator's zone is a setting. Set DULY_TIMEZONE in duly's .env.")
        if draft_id := await previews.awaiting_zone(asker):
            return await previews.set_zone(asker, draft_id, self.city)
        offer = await profile.set_zone(asker, zone := find_zone(self.city).key)
        return Reply(card_for(offer) if offer else text_card(f"Your time zone is now {zone}."))


@button("rezone")
async def _move_schedules(asker: Asker, old: str) -> Reply:
    new, moved, faults = asker.zone_or_utc.key, 0, []
    for schedule in await asker.duly.db.read(schedules.owned, asker.actor.id):
        if schedule.zone == old != new:
            try:
                await editing.edit(asker, schedule, Options(tz=new), sentences)
                moved += 1
            except Refusal as refusal:
                faults.append(f"{schedule.name} stays: {refusal}")
    news = f"Moved {counted(moved, 'schedule')} to {new}, at the same times of day."
    return Reply(text_card("\n".join([news, *faults])), replaces=True, private=True)


class Email(Saying):
    """Set the address that your schedules may email."""

    word, topic, usage = "email", "you", "[ADDRESS|CODE|off]"

    value: str = ""

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        return cls(value=words)

    async def run(self, asker: Asker) -> str:
        if self.value.lower() == "off":
            await profile.remove_email(asker)
        elif re.fullmatch(r"\d{8}", self.value):
            await profile.verify_email(asker, self.value)
        elif self.value:
            await load("scheduler.network.smtp")
            from scheduler.network.smtp import MAILBOX

            if not MAILBOX.fullmatch(self.value[:300]):
                raise Unfit(f"That is not an email address. Write it like: {asker.how_to('email you@example.com')}")
            await profile.send_email_code(asker, self.value)
            return f"I'm emailing a code to {self.value}. Then type: {asker.how_to('email CODE')}"
        own = (await asker.duly.db.read(people.get, asker.actor.id)).email
        known = f"Your schedules can email {own}." if own else "I have no email address of yours."
        return f"{known} To set one: {asker.how_to('email you@example.com')}"


class Link(Saying):
    """On Slack, make your Telegram account one with it."""

    word, topic, surfaces = "link", "you", ("chat",)

    async def run(self, asker: Asker) -> str:
        link, within = await invitations.offer_link(asker), spelled(invitations.LINK_VALID_FOR)
        return f"Open this on Telegram within {within}. Whoever does so can act as you:\n{link}"


class Unlink(Saying):
    """Part your linked accounts. Your schedules stay with Slack."""

    word, topic, surfaces = "unlink", "you", ("chat",)

    async def run(self, asker: Asker) -> Reply:
        await invitations.unlink(asker)
        news = "Your Telegram account is no longer linked, and your tokens and sign-ins have ended."
        return Reply(text_card(f"{news} Your schedules stay with Slack. To see what was done with them: audit"))


class Here(Saying):
    """On Telegram, name this chat, for telegram:NAME."""

    word, topic, usage, surfaces = "here", "you", "[NAME|off]", ("chat",)

    name: str = ""

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        if not re.fullmatch(r"(?:[a-z][a-z0-9_-]{0,39})?", words.lower()):
            raise Unfit(f"A chat's name is one word, as in: {asker.how_to('here ops')}")
        return cls(name=words.lower())

    async def run(self, asker: Asker) -> Reply:
        if not (named := await chat_names.name_chat(asker, self.name)):
            return Reply(text_card(f"This chat has no name. To give it one: {asker.how_to('here ops')}"))
        members = "Whoever is in this chat, also from a linked Slack account,"
        who = "Everyone who may use duly" if named.is_open else members
        name = f"{Address(named.address).platform}:{named.name}"
        return Reply(text_card(f"This chat is {name}. {who} can have schedules post here."))


class MakeToken(Verb[NewToken]):
    """Make a token for the API."""

    word, topic, usage = "token", "you", "[LABEL]"

    label: str = ""

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        if " " in words or len(words) > 40:
            raise Unfit(f"A token's label is one word, as in: {asker.how_to('token laptop')}")
        return cls(label=words)

    async def run(self, asker: Asker) -> NewToken:
        token, secret = await tokens.new_for_api(asker, self.label)
        return NewToken(id=token.id, token=secret)

    def card(self, asker: Asker, result: NewToken) -> Reply:
        revoke = asker.how_to(f"tokens revoke {result.id}")
        text = f"This token has your rights, and I show it only now. To end it: {revoke}"
        return Reply(schedule_cards.secret_card(text, result.token), private=True)

    def record(self, asker: Asker, result: NewToken) -> NewToken:
        return result


class Tokens(Verb[Sequence[Token]]):
    """List or end your tokens and sign-ins."""

    word, topic, usage = "tokens", "you", "[revoke NUMBER|all]"

    revoke: str | None = None

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        if not (said := re.fullmatch(r"(?:revoke\s+(\d+|all))?", words.lower())):
            raise Unfit(f"To end one, type: {asker.how_to('tokens revoke NUMBER')}")
        return cls(revoke=said[1])

    async def run(self, asker: Asker) -> Sequence[Token]:
        if self.revoke:
            await tokens.revoke(asker, None if self.revoke == "all" else as_id(self.revoke))
        return await tokens.of(asker)

    def card(self, asker: Asker, result: Sequence[Token]) -> Reply:
        kinds = {"api": "API token", "session": "browser"}
        lines = (
            f"{each.id} · {kinds[each.kind]} {each.label} · made {day_and_time(each.created_at, asker.zone_or_utc)}"
            for each in result
        )
        return Reply(text_card("\n".join(lines) or "You have no token, and are signed in nowhere."), private=True)

    def record(self, asker: Asker, result: Sequence[Token]) -> list[TokenRecord]:
        return [TokenRecord(id=each.id, kind=each.kind, label=each.label) for each in result]


class Web(Verb[str]):
    """Get a link that signs you in to the pages."""

    word, synonyms, topic = "web", ("login",), "you"

    async def run(self, asker: Asker) -> str:
        return await tokens.sign_in_link(asker)

    def card(self, asker: Asker, result: str) -> Reply:
        text = f"This link signs you in, once, within {spelled(tokens.SIGN_IN_WITHIN)}:\n{result}"
        return Reply(text_card(text), private=True)

    def record(self, asker: Asker, result: str) -> SignInLink:
        return SignInLink(url=result)

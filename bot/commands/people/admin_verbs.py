"""These verbs manage people and budgets."""

import re
from typing import Any, Literal

from bot.cards import Button, text_card
from bot.chat import Reply
from bot.commands.context import Asker, as_id
from bot.commands.people.saying import Saying
from bot.commands.registry import button
from bot.commands.results import Record
from bot.commands.verb import AdminOnly, Verb
from scheduler import budgets
from scheduler.base.errors import Unfit
from scheduler.base.moments import counted
from scheduler.people import invitations, roster
from storage.access import people
from storage.scheduling import schedules

_PEOPLE_SHOWN = 50
_AMOUNTS = re.compile(r"(?i)(.*?)\s*((?:(?:\$|\b)[\d.]+[km]?(?:-tokens)?/\w+[\s,]*)+|\breset)?")
_AS_AMOUNT = {"dollars": "${:,.2f}".format, "tokens": "{:,.0f} tokens".format}


class PersonRecord(Record):
    name: str
    accounts: list[str]
    admin: bool
    state: Literal["active", "left", "revoked"]
    schedules: int


class Invite(Saying):
    """Let someone in on Telegram."""

    word, topic, right = "invite", "admins", AdminOnly("invite someone")

    async def run(self, asker: Asker) -> str:
        link = await invitations.invitation_link(asker.duly, admin=False, by=asker.actor.id)
        return f"This link lets one person in, for {invitations.VALID_FOR.days} days:\n{link}"


class People(Verb[list[PersonRecord]]):
    """List who uses duly, end or restore their access, or erase them."""

    word, topic, usage = "people", "admins", "[revoke|admit|erase PERSON]"
    right, asks_to_confirm = AdminOnly("see or manage people"), True

    first: int = 0

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        if said := re.fullmatch(r"(?i)(revoke|admit|erase)\s+(.+)", words):
            if (action := said[1].lower()) == "erase":
                return AskToErase(person=said[2])
            return SetAccess(person=said[2], revoked=action == "revoke")
        if words:
            raise Unfit(f"Say revoke, admit or erase, and whom, as in: {asker.how_to('people revoke @bob')}")
        return cls()

    async def run(self, asker: Asker) -> list[PersonRecord]:
        numbers = await asker.duly.db.read(schedules.count_by_owner)
        return [
            PersonRecord(
                name=person.name,
                accounts=(accounts := [each.address for each in person.accounts]),
                admin=person.admin or any(each in asker.duly.settings.admins for each in accounts),
                state="revoked" if person.revoked else "left" if person.left_at else "active",
                schedules=numbers.get(person.id, 0),
            )
            for person in await asker.duly.db.read(people.everyone)
        ]

    def card(self, asker: Asker, result: list[PersonRecord]) -> Reply:
        end = self.first + _PEOPLE_SHOWN
        lines = (
            [each.name, *each.accounts, *["admin"] * each.admin, each.state, counted(each.schedules, "schedule")]
            for each in result[self.first : end]
        )
        more = [Button("More", f"people:{end}")] if result[end:] else []
        return Reply(text_card("\n".join(map(" · ".join, lines)), *more), private=True)

    def record(self, asker: Asker, result: list[PersonRecord]) -> list[PersonRecord]:
        return result


button("people")(lambda asker, first: People(first=as_id(first)).answer(asker))


class SetAccess(Saying):
    right = People.right

    person: str
    revoked: bool

    async def run(self, asker: Asker) -> str:
        await roster.set_access(asker, person := await asker.person(self.person), revoked=self.revoked)
        if self.revoked:
            return f"{person.name} can no longer use duly, and their schedules are paused."
        return f"{person.name} is no longer barred, and can resume their schedules one by one."


class AskToErase(Saying):
    right, asks_to_confirm = People.right, True

    person: str

    async def run(self, asker: Asker) -> Reply:
        roster.check_removable(asker, person := await asker.person(self.person))
        owned = counted(len(await asker.duly.db.read(schedules.owned, person.id, schedules.LISTED)), "schedule")
        text = f"This deletes their {owned}, with all runs, memory and tokens. It can't be undone."
        confirm = Button("Erase", f"erase:{person.id}", "danger")
        return Reply(text_card(text, confirm, title=f"Erase {person.name}?"), private=True)


@button("erase")
async def _erase(asker: Asker, person_id: str) -> Reply:
    person = await roster.erase(asker, as_id(person_id))
    return Reply(text_card(f"{person.name} is erased."), replaces=True, private=True)


class Budget(Verb[tuple[str, list[str]]]):
    """See your budget. Admins see and set any."""

    word, topic, usage = "budget", "admins", "[PERSON] [$5/day|2M/month|reset]"

    person: str = ""
    amounts: str | None = None

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        said = _AMOUNTS.fullmatch(words[:200])
        return cls(person=said[1].removeprefix("for "), amounts=said[2]) if said else cls(person=words)

    async def run(self, asker: Asker) -> tuple[str, list[str]]:
        person = await asker.person(self.person or "me") if self.person or not asker.actor.admin else None
        if self.amounts:
            await budgets.set_caps(asker, person, self.amounts)
        return person.name if person else "this installation", [
            f"{span.title()}: {_AS_AMOUNT[unit](used)} used of {_AS_AMOUNT[unit](most)}"
            for span, unit, used, most in await budgets.usage(asker, person)
        ]

    def card(self, asker: Asker, result: tuple[str, list[str]]) -> Reply:
        whose, lines = result
        text = "\n".join(lines) or "There is no cap here but the installation's."
        return Reply(text_card(text, title=f"The budget of {whose}"), private=True)

    def record(self, asker: Asker, result: tuple[str, list[str]]) -> list[str]:
        return result[1]

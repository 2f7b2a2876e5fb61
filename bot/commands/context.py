"""Find the schedules and people that a person's words name."""

import re
from dataclasses import dataclass

from sqlalchemy.orm import Session

from bot.chat import Attachment
from bot.commands.language.closings import without_closing
from scheduler.base.errors import Refusal, Unfit, Unknown
from scheduler.config.platforms import is_account
from scheduler.core import access, rights
from scheduler.core.requester import Requester
from scheduler.core.rights import Right, Use
from scheduler.model.address import Address
from storage.access import people
from storage.tables import Person, Schedule

_LONGEST_NAMING = 90

_AROUND_A_NAME = re.compile(r"(?i)^(?:my|the)\s+(?:next\s+)?|(?:\s+(?:schedule|reminder))?(?:,?\s+(?:right now|now))*$")


class NoSuchSchedule(Unfit, Unknown):
    pass


@dataclass(frozen=True)
class Asker(Requester):
    """An asker is a requester whose words name schedules and people."""

    has_forms: bool = False
    attachment: Attachment | None = None

    async def find(self, id_or_name: str, to: Use = "own", *, even_removed: bool = False) -> Schedule:
        """Find a schedule that they may use so. One that they can't see is refused as if it did not exist."""
        wanted = unquoted(id_or_name)
        found = await self.duly.db.read(self._within_reach, wanted, to, even_removed)
        by_id = [pair for pair in found if pair[0].id == wanted.lower()]
        match by_id or [pair for pair in found if pair[0].owner_id == self.actor.id] or found:
            case []:
                raise NoSuchSchedule(
                    f"You have no schedule called “{wanted[:80]}”. To see yours: {self.how_to('list')}"
                )
            case [(schedule, right), *others] if by_id or not others:
                rights.check(schedule, right, to)
                return await self.shown(schedule)
            case several:
                choices = ", ".join(f"{schedule.id} ({schedule.owner.name})" for schedule, _ in several[:10])
                raise Refusal(f"Several schedules are called {wanted}. Use an id: {choices}.")

    async def find_first(self, text: str, to: Use, *, even_removed: bool = False) -> tuple[Schedule, str]:
        """Return the schedule with the longest name that the text begins with, and the rest of the text."""
        ends = [gap.start() for gap in re.finditer(r"[:,]?\s+|:|$", text[: _LONGEST_NAMING + 1]) if gap.start()]
        for end in await self.duly.db.read(self._ends_of_names, text, ends, to, even_removed):
            return await self.find(text[:end], to, even_removed=even_removed), text[end:].lstrip(":, \n")
        return await self.find(re.split(r":|\s(?:to|with|until|for)\s", text)[0], to, even_removed=even_removed), ""

    async def find_before_colon(self, text: str, to: Use) -> tuple[Schedule, str]:
        """Read `NAME` or `NAME: words`, and return the schedule and the words."""
        try:
            return await self.find(text, to), ""
        except NoSuchSchedule:
            name, _, words = text.partition(":")
            return await self.find(name, to), words.strip()

    async def names_one(self, text: str) -> bool:
        return bool(await self.duly.db.read(self._within_reach, unquoted(text), "view", False))

    async def person(self, words: str) -> Person:
        """Find a person by a mention, an account, or a name that only one person has."""
        wanted = unquoted(words)
        account = self.actor.account if wanted.lower() == "me" else self.mentions.get(wanted, wanted)
        if is_account(account) and not await self.duly.db.read(people.with_account, account):
            await access.admit_named(self.duly, account)
        known = await self.duly.db.read(people.everyone)
        # A mention is exact. Someone who is merely called like it is someone else.
        alike = [] if wanted in self.mentions else [each for each in known if _is_called(each, wanted)]
        match [each for each in known if _has(each, account)] or alike:
            case [person]:
                return person
            case []:
                raise Unfit(
                    f"I don't know “{wanted[:80]}”. Mention them with @, or give an account such as slack:U123."
                )
        raise Refusal(f"Several people are called {wanted}. Mention one with @, or give their account.")

    def _ends_of_names(self, db: Session, text: str, ends: list[int], to: Use, even_removed: bool) -> list[int]:
        return [end for end in reversed(ends) if self._within_reach(db, unquoted(text[:end]), to, even_removed)]

    def _within_reach(self, db: Session, wanted: str, to: Use, even_removed: bool) -> list[tuple[Schedule, Right]]:
        names = dict.fromkeys([wanted, _AROUND_A_NAME.sub("", without_closing(wanted[:_LONGEST_NAMING]))])
        return rights.within_reach(db, self, names, to, even_removed)


def unquoted(words: str) -> str:
    return words.strip().strip("\"'`“”‘’")


def _has(person: Person, account: str) -> bool:
    spellings = ((each.address, f"{Address(each.address).platform}:{each.handle}") for each in person.accounts)
    return any(account.lower() in map(str.lower, each) for each in spellings)


def _is_called(person: Person, words: str) -> bool:
    handles = (each.handle.removeprefix("@") for each in person.accounts if each.handle)
    names = (person.name, *person.name.split()[:1], *handles)
    return words.removeprefix("@").casefold() in map(str.casefold, names)


def as_id(text: str) -> int:
    """Read a row's number. Any other text gives zero, which no row has."""
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 18 else 0

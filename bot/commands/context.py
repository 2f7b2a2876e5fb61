"""Who asks, and from where."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, get_args

from sqlalchemy.orm import Session

from bot.chat import Attachment
from bot.commands.language.closings import without_closing
from scheduler.base.errors import NotAllowed, Refusal, Unknown
from scheduler.base.moments import now
from scheduler.core import access
from scheduler.core.requester import Requester
from scheduler.lifecycle import lifecycle
from storage.access import people
from storage.scheduling import schedules, shares
from storage.tables import Person, Schedule

_LONGEST_NAMING = 90
_ACCOUNT = re.compile(r"slack:[UW][A-Z0-9]+|telegram:\d+")

Right = Literal["view", "run", "edit", "own"]
Use = Right | Literal["follow", "resume"]
"""To follow is to see how its runs end, and no more."""
_RANK = get_args(Right).index
_TAKES: dict[Use, Right] = {"follow": "view", "resume": "edit", **{right: right for right in get_args(Right)}}
_IN_FAILURE_NOTICES = ("follow", "run", "resume")
_AROUND_A_NAME = re.compile(r"(?i)^(?:my|the)\s+(?:next\s+)?|(?:\s+(?:schedule|reminder))?(?:,?\s+(?:right now|now))*$")


class Unfit(Refusal):
    """The rest of the text does not fit its verb, so it may be a request that begins with that word."""


class NoSuchSchedule(Unfit, Unknown):
    pass


@dataclass(frozen=True)
class Asker(Requester):
    """A requester whose words name schedules and people."""

    has_forms: bool = False
    attachment: Attachment | None = None

    async def find(self, id_or_name: str, to: Use = "own", *, even_removed: bool = False) -> Schedule:
        """A schedule that they can't see gets the same answer as one that does not exist. See also `shown`."""
        wanted = unquoted(id_or_name)
        found = await self.duly.db.read(self._within_reach, wanted, to, even_removed)
        by_id = [pair for pair in found if pair[0].id == wanted.lower()]
        match by_id or [pair for pair in found if pair[0].owner_id == self.actor.id] or found:
            case []:
                raise NoSuchSchedule(
                    f"You have no schedule called “{wanted[:80]}”. To see yours: {self.how_to('list')}"
                )
            case [(schedule, right), *others] if by_id or not others:
                if _RANK(right) < _RANK(_TAKES[to]):
                    raise NotAllowed(
                        f"You may {right} {schedule.name}, and no more. Ask its owner, {schedule.owner.name}."
                    )
                return await self.shown(schedule)
            case several:
                choices = ", ".join(f"{schedule.id} ({schedule.owner.name})" for schedule, _ in several[:10])
                raise Refusal(f"Several schedules are called {wanted}. Use an id: {choices}.")

    async def find_first(self, text: str, to: Use, *, even_removed: bool = False) -> tuple[Schedule, str]:
        """The schedule with whose name the text begins, and the rest. Of several such names, the longest counts."""
        ends = [gap.start() for gap in re.finditer(r"[:,]?\s+|:|$", text[: _LONGEST_NAMING + 1]) if gap.start()]
        for end in await self.duly.db.read(self._ends_of_names, text, ends, to, even_removed):
            return await self.find(text[:end], to, even_removed=even_removed), text[end:].lstrip(":, \n")
        return await self.find(re.split(r":|\s(?:to|with|until|for)\s", text)[0], to, even_removed=even_removed), ""

    async def find_before_colon(self, text: str, to: Use) -> tuple[Schedule, str]:
        """`NAME`, or `NAME: words`."""
        try:
            return await self.find(text, to), ""
        except NoSuchSchedule:
            name, _, words = text.partition(":")
            return await self.find(name, to), words.strip()

    async def names_one(self, text: str) -> bool:
        return bool(await self.duly.db.read(self._within_reach, unquoted(text), "view", False))

    async def person(self, words: str) -> Person:
        """By a mention, an account, or a name that only one person has."""
        wanted = unquoted(words)
        account = self.actor.account if wanted.lower() == "me" else self.mentions.get(wanted, wanted)
        if _ACCOUNT.fullmatch(account) and not await self.duly.db.read(people.with_account, account):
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
        away = people.covered_by(db, self.actor.id, now()) if to in _IN_FAILURE_NOTICES else ()
        viewers = [self.actor.id, *(each.id for each in away), *([None] if self.actor.admin or to == "run" else [])]
        names = dict.fromkeys([wanted, _AROUND_A_NAME.sub("", without_closing(wanted[:_LONGEST_NAMING]))])
        found = next(filter(None, (schedules.matching(db, name, viewer) for viewer in viewers for name in names)), ())
        there = (each for each in found if even_removed or each.status != "removed")
        return [(each, right) for each in there if (right := self._right_to(db, each, to))]

    def _right_to(self, db: Session, schedule: Schedule, to: Use) -> Right | None:
        actor = self.actor
        if actor.sees_only in (None, schedule.owner_id):
            return "own"
        rights: list[Right | None] = [shares.level(db, schedule.id, actor.id)]
        with suppress(Refusal):
            plan, _ = lifecycle.read(schedule)
            # A stand-in can do what the buttons of a failure notice offer. Nobody's reminders are opened that way.
            is_offered = to in _IN_FAILURE_NOTICES and plan.job != "message"
            if is_offered and people.stand_in(db, schedule.owner_id, now()) == actor.id:
                rights.append(_TAKES[to])
            if to == "run" and plan.uses_model and actor.is_among(self.duly.config.agent(plan.agent).runners):
                rights.append("run")
        return max(filter(None, rights), key=_RANK, default=None)


def unquoted(words: str) -> str:
    return words.strip().strip("\"'`“”‘’")


def _has(person: Person, account: str) -> bool:
    return any(account.lower() in (each.address.lower(), f"telegram:{each.handle}".lower()) for each in person.accounts)


def _is_called(person: Person, words: str) -> bool:
    handles = (each.handle.removeprefix("@") for each in person.accounts if each.handle)
    names = (person.name, *person.name.split()[:1], *handles)
    return words.removeprefix("@").casefold() in map(str.casefold, names)


def as_id(text: str) -> int:
    """Zero, which no row has, for anything but a number that a row could have."""
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 18 else 0

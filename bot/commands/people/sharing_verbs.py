"""These verbs let others in on one's schedules, or give schedules away."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from bot.cards import Button, text_card
from bot.chat import Answer, Prompt, Reply
from bot.commands.context import Asker, as_id
from bot.commands.people.saying import Saying
from bot.commands.registry import button, prompting
from bot.commands.schedules import schedule_cards
from bot.commands.verb import AdminOnly, OnSchedule, Verb
from scheduler.base.errors import Unfit
from scheduler.base.moments import counted, day_and_time, now
from scheduler.lifecycle import lifecycle
from scheduler.model.plan import Plan
from scheduler.people import sharing
from scheduler.schedules import handover
from scheduler.timing import named_days
from storage.access import people
from storage.scheduling import schedules
from storage.tables import Level, Person, Schedule

_MOST_NAMED = 20
_SHARE = re.compile(r"(?i)(?:with\s+)?(.+?)(?:,?\s+(?:to\s+|as\s+|for\s+|can\s+)?(view|run|edit))?")
_AWAY = re.compile(
    r"(?i)(?:(?P<first>\S.*?)\s+)?(?P<end>(?:until|till|for)\s.+?)(?:(?:,\s*|\s+(?=@|\w+:[A-Z0-9]{3}))(?P<last>.+))?"
)


class Share(OnSchedule[str | Answer], Saying):
    """Let someone view, run or edit it."""

    word, topic, usage = "share", "sharing", "NAME with PERSON [to run|to edit]"

    people: list[str]
    level: Level = "view"

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        schedule, rest = await cls.split(asker, words)
        if not (said := _SHARE.fullmatch(rest)):
            raise Unfit(f"Say with whom, as in: {asker.how_to('share digest with @bob to run')}")
        named = re.split(r",?\s+and\s+|,\s*|\s+(?=@)", said[1])[:_MOST_NAMED]
        return cls(schedule=schedule.id, people=named, level=(said[2] or "view").lower())

    async def run_on(self, asker: Asker, schedule: Schedule) -> str:
        named = [await asker.person(each) for each in self.people]
        await sharing.share(asker, schedule, named, self.level)
        return f"{', '.join(each.name for each in named)} may now {self.level} {schedule.name}."


class Unshare(OnSchedule[str | Answer], Saying):
    """Stop sharing it with someone."""

    word, topic, usage, right = "unshare", "sharing", "NAME with PERSON", "view"

    person: str = "me"

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        schedule, rest = await cls.split(asker, words)
        return cls(schedule=schedule.id, person=re.sub(r"(?i)^(?:with|from)\s+", "", rest) or "me")

    async def run_on(self, asker: Asker, schedule: Schedule) -> str:
        if (person := await asker.person(self.person)).id != asker.actor.id:
            await asker.find(schedule.id, "own")
        await sharing.unshare(asker, schedule, person)
        return f"{schedule.name} is not shared with {person.name}."


class Handover(OnSchedule[str | Answer], Saying):
    """Give it away, if they accept."""

    word, synonyms, topic, usage = "handover", ("hand", "hand over"), "sharing", "NAME to PERSON"

    to: str

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        schedule, rest = await cls.split(asker, words)
        if not rest:
            raise Unfit(f"Say to whom, as in: {asker.how_to('handover digest to @bob')}")
        return cls(schedule=schedule.id, to=re.sub(r"(?i)^(?:over\s+)?to\s+", "", rest))

    async def run_on(self, asker: Asker, schedule: Schedule) -> Reply:
        return await _offer(asker, [schedule], await asker.person(self.to))


class Transfer(Saying):
    """Offer all of someone's schedules to another."""

    word, topic, usage, right = "transfer", "admins", "PERSON to PERSON", AdminOnly("transfer someone's schedules")

    former_id: int
    to: str

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        if not (said := re.fullmatch(r"(?i)(?:from\s+)?(.+?)\s+to\s+(.+)", words)):
            raise Unfit(f"Say from whom to whom, as in: {asker.how_to('transfer @alice to @bob')}")
        if await asker.names_one(said[1]):
            return await Handover.read(asker, words)
        return cls(former_id=(await asker.person(said[1])).id, to=said[2])

    async def run(self, asker: Asker) -> str | Answer:
        if not self.to:
            question = "To whom? Give a name, or an account such as slack:U123."
            return Prompt("Transfer schedules", question, f"transfer:{self.former_id}")
        to, theirs = await asker.person(self.to), await asker.duly.db.read(schedules.owned, self.former_id)
        # What someone tells only themselves is nobody else's work, and may be private.
        if (work := [each for each in theirs if not handover.is_note_to_self(each)]) == theirs:
            return await _offer(asker, work, to)
        kept = f"Left out: {counted(len(theirs) - len(work), 'reminder')} to themselves."
        return await _offer(asker, work, to, kept) if work else f"Nothing was offered. {kept}"


@prompting("transfer")
async def _transfer(asker: Asker, subject: str, text: str | None) -> Answer:
    former, _, to = subject.partition(":")
    return await Transfer(former_id=as_id(former), to=to or text or "").answer(asker)


async def _offer(asker: Asker, offered: Sequence[Schedule], to: Person, *remarks: str) -> Reply:
    offer_id, number, faults = await handover.offer(asker, offered, to, _as_offered)
    whom = "you" if to.id == asker.actor.id else to.name
    asked = f"I've sent {whom} a card to accept {counted(number, 'schedule')}. Until then nothing changes."
    text = "\n".join([asked, *(f"Left out, {fault}" for fault in faults), *remarks])
    return Reply(text_card(text, Button("Withdraw", f"withdraw:{offer_id}")), private=True)


def _as_offered(schedule: Schedule, plan: Plan, notes: Sequence[str]) -> str:
    recurrence = lifecycle.read(schedule)[1]
    first = schedule_cards.next_run_at(schedule) or recurrence.after(now())
    lines = schedule_cards.blueprint_lines(lifecycle.Blueprint(schedule.name, plan, recurrence), first)
    return "\n".join([schedule.name + " (paused)" * (schedule.status == "paused"), *lines, *notes])


@button("accept")
async def _accept(asker: Asker, offer_id: str) -> Reply:
    number, faults = await handover.accept(asker, offer_id)
    news = f"You now own {counted(number, 'more schedule')}." if number else "Nothing was handed over."
    return Reply(text_card("\n".join([news, *faults])), replaces=True)


@button("decline")
async def _decline(asker: Asker, offer_id: str) -> Reply:
    await handover.decline(asker, offer_id)
    return Reply(text_card("Declined. Nothing was handed over."), replaces=True)


@button("withdraw")
async def _withdraw(asker: Asker, offer_id: str) -> Reply:
    await handover.withdraw(asker, offer_id)
    return Reply(text_card("Withdrawn. Nothing was handed over."), replaces=True, private=True)


class Away(Saying):
    """Name who gets your approvals and failures while you are away."""

    word, topic, usage = "away", "sharing", "[until DAY, PERSON|off]"

    until: datetime | None = None
    stand_in: str = ""
    is_back: bool = False

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        if words.lower() in ("", "off", "back", "no"):
            return cls(is_back=bool(words))
        if not (said := _AWAY.fullmatch(words)) or not (whom := said["first"] or said["last"]):
            raise Unfit(f"Say until when, and who stands in, as in: {asker.how_to('away until Monday, @bob')}")
        return cls(
            until=named_days.end_in(said["end"], asker.zone_or_utc), stand_in=re.sub(r"(?i)^(?:ask|to)\s+", "", whom)
        )

    async def run(self, asker: Asker) -> str | Reply:
        if self.is_back:
            await sharing.come_back(asker)
        elif self.until:
            await sharing.go_away(asker, self.until, await asker.person(self.stand_in))
        me = await asker.duly.db.read(people.get, asker.actor.id)
        if not (me.away_until and me.stand_in_id and me.away_until > now()):
            return Reply(text_card(f"You are not away. To name someone: {asker.how_to('away until Monday, @bob')}"))
        name = (await asker.duly.db.read(people.get, me.stand_in_id)).name
        end = day_and_time(me.away_until, asker.zone_or_utc)
        return f"Until {end}, {name} also gets your approvals, questions and failure notices."

"""The verbs that let others in on one's schedules."""

import re
from typing import cast

from bot.cards import text_card
from bot.chat import Prompt, Reply
from bot.commands.context import Asker, Unfit, as_id
from bot.commands.language import days
from bot.commands.people import handover
from bot.commands.registry import prompting, verb
from scheduler.base.errors import NotAllowed, Refusal
from scheduler.base.moments import day_and_time, now
from scheduler.core import access
from scheduler.core.transaction import Transaction
from scheduler.model.notices import Note
from storage.access import people
from storage.scheduling import shares
from storage.tables import Level, Person, Schedule

_MOST_NAMED = 20
_SHARE = re.compile(r"(?i)(?:with\s+)?(.+?)(?:,?\s+(?:to\s+|as\s+|for\s+|can\s+)?(view|run|edit))?")
_AWAY = re.compile(
    r"(?i)(?:(?P<first>\S.*?)\s+)?(?P<end>(?:until|till|for)\s.+?)(?:(?:,\s*|\s+(?=@|\w+:[A-Z0-9]{3}))(?P<last>.+))?"
)


@verb("share", "sharing", "NAME with PERSON [to run|to edit]", "let someone view, run or edit it")
async def _share(asker: Asker, words: str) -> Reply:
    schedule, rest = await asker.find_first(words, "own")
    if not (said := _SHARE.fullmatch(rest)):
        raise Unfit(f"Say with whom, as in: {asker.how_to('share digest with @bob to run')}")
    if schedule.owner_id != asker.actor.id and not asker.has_shell:
        raise NotAllowed(f"Only its owner, {schedule.owner.name}, can share it. Ask them.")
    named = [await _let_in(asker, each) for each in re.split(r",?\s+and\s+|,\s*|\s+(?=@)", said[1])[:_MOST_NAMED]]
    level = cast(Level, (said[2] or "view").lower())
    for person in named:
        await asker.duly.write(_set_level, asker, schedule, person, level)
    return Reply(text_card(f"{', '.join(each.name for each in named)} may now {level} {schedule.name}."), private=True)


@verb("unshare", "sharing", "NAME with PERSON", "take that back")
async def _unshare(asker: Asker, words: str) -> Reply:
    schedule, rest = await asker.find_first(words, "view")
    person = await asker.person(re.sub(r"(?i)^(?:with|from)\s+", "", rest) or "me")
    if person.id != asker.actor.id:
        await asker.find(schedule.id, "own")
    await asker.duly.write(_set_level, asker, schedule, person, None)
    return Reply(text_card(f"{schedule.name} is not shared with {person.name}."), private=True)


@verb("handover", "sharing", "NAME to PERSON", "give it away, if they accept")
async def _handover(asker: Asker, words: str) -> Reply:
    schedule, rest = await asker.find_first(words, "own")
    if not rest:
        raise Unfit(f"Say to whom, as in: {asker.how_to('handover digest to @bob')}")
    to = await asker.person(re.sub(r"(?i)^(?:over\s+)?to\s+", "", rest))
    return await handover.offer(asker, [schedule], to)


@verb("transfer", "admins", "PERSON to PERSON", "offer all of someone's schedules to another")
async def _transfer(asker: Asker, words: str) -> Reply:
    if not (said := re.fullmatch(r"(?i)(?:from\s+)?(.+?)\s+to\s+(.+)", words)):
        raise Unfit(f"Say from whom to whom, as in: {asker.how_to('transfer @alice to @bob')}")
    if await asker.names_one(said[1]):
        return await _handover(asker, words)
    former = await asker.person(said[1])
    return await _offer_all(asker, former.id, said[2])


@prompting("transfer")
async def _transfer_pressed(asker: Asker, subject: str, text: str | None) -> Reply | Prompt:
    asker.must_be_admin("transfer someone's schedules")
    former, _, to = subject.partition(":")
    if not (to or text):
        return Prompt(
            "Transfer schedules", "To whom? Give a name, or an account such as slack:U123.", f"transfer:{former}"
        )
    return await _offer_all(asker, as_id(former), to or text or "")


@verb("away", "sharing", "[until DAY, PERSON|off]", "who gets your approvals and failures meanwhile")
async def _away(asker: Asker, words: str) -> Reply:
    duly, actor = asker.duly, asker.actor
    if words.lower() in ("off", "back", "no"):
        await duly.db.write(people.change, actor.id, away_until=None, stand_in_id=None)
    elif words:
        if not (said := _AWAY.fullmatch(words)) or not (whom := said["first"] or said["last"]):
            raise Unfit(f"Say until when, and who stands in, as in: {asker.how_to('away until Monday, @bob')}")
        until, person = (
            days.end_in(said["end"], asker.zone_or_utc),
            await _let_in(asker, re.sub(r"(?i)^(?:ask|to)\s+", "", whom)),
        )

        def save(tx: Transaction) -> None:
            people.change(tx.db, actor.id, away_until=until, stand_in_id=person.id)
            tx.audit(actor.id, "named {} to stand in", whom=person)
            end = f"{day_and_time(until, asker.zone_or_utc)} ({asker.zone_or_utc.key})"
            text = f"Until {end} you get their approvals, questions and failure notices."
            tx.send(Note(title=f"You stand in for {actor.name}", text=text), people.accounts(tx.db, person.id))

        await duly.write(save)
    me = await duly.db.read(people.get, actor.id)
    if not (me.away_until and me.stand_in_id and me.away_until > now()):
        return Reply(text_card(f"You are not away. To name someone: {asker.how_to('away until Monday, @bob')}"))
    name, end = (await duly.db.read(people.get, me.stand_in_id)).name, day_and_time(me.away_until, asker.zone_or_utc)
    return Reply(
        text_card(f"Until {end}, {name} also gets your approvals, questions and failure notices."), private=True
    )


async def _offer_all(asker: Asker, former_id: int, to: str) -> Reply:
    asker.must_be_admin("transfer someone's schedules")
    return await handover.offer_all(asker, former_id, await asker.person(to))


async def _let_in(asker: Asker, words: str) -> Person:
    person = await asker.person(words)
    if person.id == asker.actor.id:
        raise Refusal("That is you. Name someone else.")
    await access.admit_named(asker.duly, person.accounts[0].address)
    return person


def _set_level(tx: Transaction, asker: Asker, schedule: Schedule, person: Person, level: Level | None) -> None:
    shares.set_level(tx.db, schedule.id, person.id, level)
    tx.audit(
        asker.actor.id, f"let {{}} {level} it" if level else "stopped sharing it with {}", schedule.id, whom=person
    )
    if level:
        title, buttons = f"{asker.actor.name} has shared {schedule.name} with you", {"Show": f"show:{schedule.id}"}
        note = Note(schedule_id=schedule.id, title=title, text=f"You may {level} it.", buttons=buttons)
        tx.send(note, people.accounts(tx.db, person.id))

"""An owner shares a schedule with others, or names someone to stand in while they are away."""

from collections.abc import Sequence
from datetime import datetime

from scheduler.base.errors import NotAllowed, Refusal
from scheduler.base.moments import day_and_time
from scheduler.core import access
from scheduler.core.requester import Requester
from scheduler.core.transaction import Transaction
from scheduler.model.notices import Note
from storage.access import people
from storage.scheduling import shares
from storage.tables import AuditAction, Level, Person, Schedule

_AUDITED_AS: dict[Level, AuditAction] = {"view": "let {} view it", "run": "let {} run it", "edit": "let {} edit it"}


async def share(asker: Requester, schedule: Schedule, named: Sequence[Person], level: Level) -> None:
    if schedule.owner_id != asker.actor.id and not asker.has_shell:
        raise NotAllowed(f"Only its owner, {schedule.owner.name}, can share it. Ask them.")
    title, buttons = f"{asker.actor.name} has shared {schedule.name} with you", {"Show": f"show:{schedule.id}"}
    note = Note(schedule_id=schedule.id, title=title, text=f"You may {level} it.", buttons=buttons)

    def save(tx: Transaction) -> None:
        for person in named:
            shares.set_level(tx.db, schedule.id, person.id, level)
            tx.audit(asker.actor.id, _AUDITED_AS[level], schedule.id, whom=person)
            tx.send(note, people.accounts(tx.db, person.id))

    for person in named:
        await _check_let_in(asker, person)
    await asker.duly.write(save)


async def unshare(asker: Requester, schedule: Schedule, person: Person) -> None:
    def save(tx: Transaction) -> None:
        shares.set_level(tx.db, schedule.id, person.id, None)
        tx.audit(asker.actor.id, "stopped sharing it with {}", schedule.id, whom=person)

    await asker.duly.write(save)


async def go_away(asker: Requester, until: datetime, stand_in: Person) -> None:
    actor, zone = asker.actor, asker.zone_or_utc
    text = f"Until {day_and_time(until, zone)} ({zone.key}) you get their approvals, questions and failure notices."

    def save(tx: Transaction) -> None:
        people.change(tx.db, actor.id, away_until=until, stand_in_id=stand_in.id)
        tx.audit(actor.id, "named {} to stand in", whom=stand_in)
        tx.send(Note(title=f"You stand in for {actor.name}", text=text), people.accounts(tx.db, stand_in.id))

    await _check_let_in(asker, stand_in)
    await asker.duly.write(save)


async def come_back(asker: Requester) -> None:
    await asker.duly.db.write(people.change, asker.actor.id, away_until=None, stand_in_id=None)


async def _check_let_in(asker: Requester, person: Person) -> None:
    if person.id == asker.actor.id:
        raise Refusal("That is you. Name someone else.")
    await access.admit_named(asker.duly, person.accounts[0].address)

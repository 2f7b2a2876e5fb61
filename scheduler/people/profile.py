"""A person sets their own time zone, and an email address that they prove with a code."""

import secrets
from datetime import timedelta

from scheduler.base.errors import Conflict, Refusal, TooOften
from scheduler.base.moments import excerpt
from scheduler.core.requester import Requester
from scheduler.core.transaction import Transaction
from scheduler.delivery import faults
from scheduler.lifecycle import lifecycle
from scheduler.model.notices import Note, ZoneChanged
from scheduler.people import membership
from storage.access import codes, people
from storage.scheduling import schedules

_CODE_VALID_FOR = timedelta(hours=1)
_MOST_CODES = 3


async def set_zone(asker: Requester, zone: str) -> ZoneChanged | None:
    """Set their zone, and return an offer to move the schedules that they have in the old one."""
    await asker.duly.db.write(people.change, asker.actor.id, zone=zone, seen_zone=asker.zone and asker.zone.key)
    return await membership.zone_change(asker.duly, asker.actor.id, zone)


async def send_email_code(asker: Requester, address: str) -> None:
    person_id, code = asker.actor.id, f"{secrets.randbelow(10**8):08}"
    text = f"To get results from duly at this address, type this within an hour: {asker.how_to(f'email {code}')}"
    note = Note(title="Your code for duly", text=f"{text}\nIf you did not ask for it, do nothing.")

    def send(tx: Transaction) -> None:
        if len(codes.tokens_of(tx.db, person_id, ["email"], tx.now)) >= _MOST_CODES:
            raise TooOften(f"I have sent you {_MOST_CODES} codes in the last hour. Use one of them, or wait.")
        codes.issue(tx.db, f"{person_id}:{code}", person_id, "email", tx.now, tx.now + _CODE_VALID_FOR, address)
        tx.send(note, [f"email:{address}"])

    asker.duly.platform("email")
    await asker.duly.write(send)


async def verify_email(asker: Requester, code: str) -> None:
    def verify(tx: Transaction) -> None:
        if not (token := codes.use_up(tx.db, f"{asker.actor.id}:{code}", "email", tx.now)):
            raise Refusal(
                "That code is wrong, or more than an hour old. Check it, or give the address again for a new one."
            )
        _set_email(tx, asker.actor.id, token.label)

    await asker.duly.write(verify)


async def remove_email(asker: Requester) -> None:
    await asker.duly.write(_set_email, asker.actor.id, None)


def _set_email(tx: Transaction, person_id: int, address: str | None) -> None:
    """Their schedules follow a new address. An address can't be removed while one of them delivers there."""
    person = people.get(tx.db, person_id)
    old, person.email = f"email:{person.email}", address
    theirs = schedules.owned(tx.db, person_id, (*schedules.LISTED, "removed"))
    if address:
        faults.redirect(tx, theirs, old, f"email:{address}", address)
    elif names := [
        each.name for each in theirs if each.status != "removed" and old in lifecycle.read(each)[0].destinations
    ]:
        raise Conflict(f"These still deliver there: {excerpt(', '.join(names))}. Edit or remove them first.")
    tx.audit(person_id, "set their email address" if address else "removed their email address")

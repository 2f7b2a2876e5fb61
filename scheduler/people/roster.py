"""Admins end or restore someone's access, or erase them."""

from scheduler.base.errors import Refusal
from scheduler.core.requester import Requester
from scheduler.core.transaction import Transaction
from scheduler.people import membership
from storage.access import people
from storage.tables import OPERATOR_ID, Person


def check_removable(asker: Requester, person: Person) -> None:
    asker.must_be_admin("see or manage people")
    if person.id in (OPERATOR_ID, asker.actor.id):
        raise Refusal("That is you, or the operator. Name someone else.")
    if any(account.address in asker.duly.settings.admins for account in person.accounts):
        raise Refusal(f"{person.name} is in DULY_ADMINS. The operator must take them out of it first.")


async def set_access(asker: Requester, person: Person, *, revoked: bool) -> None:
    def save(tx: Transaction) -> None:
        people.change(tx.db, person.id, revoked=revoked)
        tx.audit(asker.actor.id, "revoked {}" if revoked else "admitted {}", whom=person)
        if revoked:
            membership.pause_for_owner_who_left(tx, person.id)

    check_removable(asker, person)
    await asker.duly.write(save)


async def erase(asker: Requester, person_id: int) -> Person:
    def delete(tx: Transaction) -> None:
        people.erase(tx.db, person_id)
        tx.audit(asker.actor.id, "erased a person")

    asker.must_be_admin("erase someone")
    known = {person.id: person for person in await asker.duly.db.read(people.everyone)}
    if person_id not in known:
        raise Refusal(f"That person was already erased. To see who is here: {asker.how_to('people')}")
    check_removable(asker, known[person_id])
    await asker.duly.write(delete)
    await asker.duly.db.scrub()
    return known[person_id]

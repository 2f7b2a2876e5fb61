"""An invitation is a one-time link that lets someone in, or links a second account to a person."""

from datetime import timedelta
from typing import Protocol, cast

from scheduler import budgets
from scheduler.base.errors import Refusal
from scheduler.base.moments import now
from scheduler.config.files import Config
from scheduler.config.platforms import invites, vouches
from scheduler.core.installation import Installation
from scheduler.core.requester import Requester
from scheduler.core.transaction import Transaction
from scheduler.delivery import faults
from scheduler.lifecycle import lifecycle
from scheduler.model.notices import Note
from scheduler.people import membership, tokens
from storage.access import codes, people
from storage.execution import documents
from storage.scheduling import schedules
from storage.tables import OPERATOR_ID, Account, Invitation, Person

VALID_FOR = timedelta(days=7)
LINK_VALID_FOR = timedelta(minutes=15)


class Inviting(Protocol):
    async def invitation_link(self, code: str) -> str: ...


async def invitation_link(duly: Installation, *, admin: bool, by: int = OPERATOR_ID, links: bool = False) -> str:
    code, expires_at = codes.new(), now() + (LINK_VALID_FOR if links else VALID_FOR)
    link = await cast(Inviting, duly.platform(duly.inviting())).invitation_link(code)
    await duly.db.write(codes.invite, code, admin=admin, made_by=by, links=links, expires_at=expires_at)
    return link


async def offer_link(asker: Requester) -> str:
    if not vouches(asker.actor.account):
        raise Refusal("Type `link` on Slack, and open the link that you get there on Telegram.")
    return await invitation_link(asker.duly, admin=False, by=asker.actor.id, links=True)


def join(tx: Transaction, code: str, account: str, name: str, handle: str) -> tuple[Person, bool]:
    """Let an account in and return its person, with True. For a link, change nothing and return its maker, with False.

    A link is confirmed first, or whoever got someone to open theirs would gain that person's schedules and rights.
    """
    invitation = _open(tx, code)
    if invitation.links:
        return people.get(tx.db, invitation.made_by), False
    tx.db.delete(invitation)
    person = people.enrol(tx.db, account, name, handle)
    person.admin, person.revoked = person.admin or invitation.admin, None
    tx.db.get_one(Account, account).invited = True
    return person, True


def link(tx: Transaction, config: Config, code: str, account: str, name: str) -> Person:
    """Make an account one with the person who asked for the link, and return that person."""
    invitation = _open(tx, code)
    person, former = people.get(tx.db, invitation.made_by), people.with_account(tx.db, account)
    if not invitation.links or not invites(account):
        raise Refusal("That link joins no accounts. Type `link` on Slack to get one.")
    if len(person.accounts) > 1 or (former and len(former.accounts) > 1):
        raise Refusal("One of these accounts is already linked. Type `unlink` there first.")
    if former and former.revoked:
        raise Refusal("An admin has ended this account's access. Ask one to let you in again.")
    tx.db.delete(invitation)
    if former:
        budgets.join(tx.db, config.budget, former, person)
        _merge(tx, former, person)
    note = Note(title="Your Telegram account is linked", text=f"It is {name}'s. If that is not you, type: unlink")
    tx.send(note, people.accounts(tx.db, person.id))
    people.move_account(tx.db, account, person.id)
    tx.audit(person.id, "linked an account", detail=account)
    return person


async def unlink(asker: Requester) -> None:
    """Drop the linked account and end all tokens. What went to its direct messages goes to the account that stays."""
    person_id = asker.actor.id

    def drop(tx: Transaction) -> None:
        if not (linked := people.unlink(tx.db, person_id)):
            raise Refusal("You have no linked account. To link one, type `link` on Slack.")
        theirs = schedules.owned(tx.db, person_id, (*schedules.LISTED, "removed"))
        faults.redirect(tx, theirs, linked[0], people.accounts(tx.db, person_id)[0])

    await asker.duly.write(drop)
    await tokens.revoke(asker, None)
    await membership.review(asker.duly, person_id)


def _merge(tx: Transaction, former: Person, person: Person) -> None:
    for schedule in schedules.owned(tx.db, former.id, (*schedules.LISTED, "removed")):
        lifecycle.change_owner(tx, schedule, person.id)
    documents.hand_over_all(tx.db, former.id, person.id)
    people.inherit(tx.db, former.id, person.id)
    people.end_all_access(tx.db, former.id)


def _open(tx: Transaction, code: str) -> Invitation:
    if invitation := codes.invitation(tx.db, code, tx.now):
        return invitation
    raise Refusal("That invitation was already used, or has expired. Ask for a new one.")

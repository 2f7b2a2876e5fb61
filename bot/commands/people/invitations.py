"""One-time links that let someone in on Telegram, or make a Telegram account one with a Slack account."""

from datetime import timedelta
from typing import Protocol, cast

from bot.cards import Button, text_card
from bot.chat import Origin, Reply
from scheduler import budgets
from scheduler.base.errors import Refusal
from scheduler.base.moments import now
from scheduler.config.files import Config
from scheduler.core.installation import Installation
from scheduler.core.transaction import Transaction
from scheduler.lifecycle import lifecycle
from scheduler.model.notices import Note
from storage.access import codes, people
from storage.execution import documents
from storage.scheduling import schedules
from storage.tables import OPERATOR_ID, Account, Invitation, Person

VALID_FOR = timedelta(days=7)
LINK_VALID_FOR = timedelta(minutes=15)
LINK = "linkup"


class Inviting(Protocol):
    async def invitation_link(self, code: str) -> str: ...


async def invitation_link(duly: Installation, *, admin: bool, by: int = OPERATOR_ID, links: bool = False) -> str:
    code, expires_at = codes.new(), now() + (LINK_VALID_FOR if links else VALID_FOR)
    link = await cast(Inviting, duly.platform("telegram")).invitation_link(code)
    await duly.db.write(codes.invite, code, admin=admin, made_by=by, links=links, expires_at=expires_at)
    return link


def join(tx: Transaction, origin: Origin, code: str) -> Reply:
    invitation = _open(tx, code)
    if invitation.links:
        # Asked first, or whoever got someone to open their link would gain that person's schedules and rights.
        name = people.get(tx.db, invitation.made_by).name
        question = (
            f"Are you {name} on Slack, and did you just ask for this link? If so, both accounts become one person."
        )
        return Reply(text_card(question, Button("Yes, link them", f"{LINK}:{code}", "primary")))
    tx.db.delete(invitation)
    person = people.enrol(tx.db, origin.account, origin.name, origin.handle)
    person.admin, person.revoked = person.admin or invitation.admin, None
    tx.db.get_one(Account, origin.account).invited = True
    role = " You are an admin." if person.admin else ""
    return Reply(text_card(f"Welcome, {person.name}.{role} Try: /schedule in 5 minutes remind me to stretch"))


def link(tx: Transaction, config: Config, origin: Origin, code: str) -> Reply:
    invitation = _open(tx, code)
    person, former = people.get(tx.db, invitation.made_by), people.with_account(tx.db, origin.account)
    if not invitation.links or not origin.account.startswith("telegram:"):
        raise Refusal("That link joins no accounts. Type `link` on Slack to get one.")
    if len(person.accounts) > 1 or (former and len(former.accounts) > 1):
        raise Refusal("One of these accounts is already linked. Type `unlink` there first.")
    if former and former.revoked:
        raise Refusal("An admin has ended this account's access. Ask one to let you in again.")
    tx.db.delete(invitation)
    if former:
        budgets.join(tx.db, config.budget, former, person)
        _merge(tx, former, person)
    note = Note(
        title="Your Telegram account is linked", text=f"It is {origin.name}'s. If that is not you, type: unlink"
    )
    tx.send(note, people.accounts(tx.db, person.id))
    people.move_account(tx.db, origin.account, person.id)
    tx.audit(person.id, "linked an account", detail=origin.account)
    return Reply(text_card(f"Linked. You are {person.name} here too, with the same schedules."), replaces=True)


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

"""Store people and their accounts."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from storage.tables import (
    OPERATOR_ID,
    Account,
    AuditEntry,
    Credential,
    Delivery,
    Document,
    Draft,
    Invitation,
    NamedChat,
    Person,
    Schedule,
    Share,
    Token,
)

_LONG_AGO = datetime.min.replace(tzinfo=UTC)


def get(db: Session, person_id: int) -> Person:
    return db.get_one(Person, person_id)


def with_account(db: Session, account: str) -> Person | None:
    return db.scalar(select(Person).join(Account).where(Account.address == account))


def enrol(db: Session, account: str, name: str, handle: str = "") -> Person:
    """Return the person with this account, made if need be, under their current name."""
    person = with_account(db, account) or Person(name=account, accounts=[Account(address=account)])
    person.name, person.left_at = name or person.name, None
    for known in person.accounts:
        if handle and known.address == account:
            # A handle can pass from one person to another.
            db.execute(update(Account).where(Account.handle == handle).values(handle=None))
            known.handle = handle
    db.add(person)
    return person


def change(db: Session, person_id: int, /, **values: Any) -> None:
    db.execute(update(Person).where(Person.id == person_id).values(values))


def everyone(db: Session) -> Sequence[Person]:
    """One who was erased, or whose account was linked to another's, has no account and is left out."""
    return db.scalars(select(Person).where(Person.accounts.any()).order_by(Person.name, Person.id)).all()


def stand_in(db: Session, person_id: int, now: datetime) -> int | None:
    return db.scalar(select(Person.stand_in_id).where(Person.id == person_id, Person.away_until > now))


def covered_by(db: Session, stand_in_id: int, now: datetime) -> Sequence[Person]:
    return db.scalars(select(Person).where(Person.stand_in_id == stand_in_id, Person.away_until > now)).all()


def with_stand_ins(db: Session, addresses: Collection[str], now: datetime) -> list[str]:
    """Return these addresses, and the accounts of whoever stands in for one of them."""
    away = select(Person.stand_in_id).join(Account).where(Account.address.in_(addresses), Person.away_until > now)
    return sorted({*addresses, *db.scalars(select(Account.address).where(Account.person_id.in_(away)))})


def move_account(db: Session, account: str, person_id: int) -> None:
    db.merge(Account(address=account, person_id=person_id, invited=True))


def inherit(db: Session, former_id: int, person_id: int) -> None:
    """Give a person what their former self had, except where they have their own."""
    for owner, key in ((Share.person_id, Share.schedule_id), (Credential.person_id, Credential.server)):
        own = db.scalars(select(key).where(owner == person_id)).all()
        db.execute(update(owner.class_).where(owner == former_id, key.not_in(own)).values(person_id=person_id))
    db.execute(update(Token).where(Token.person_id == former_id, Token.kind != "email").values(person_id=person_id))
    db.execute(
        update(Person).where(Person.stand_in_id == former_id, Person.id != person_id).values(stand_in_id=person_id)
    )
    former, person = get(db, former_id), get(db, person_id)
    former.became_id = person_id
    person.admin, person.email = person.admin or former.admin, person.email or former.email
    if former.away_until and former.stand_in_id != person_id and former.away_until > (person.away_until or _LONG_AGO):
        person.away_until, person.stand_in_id = former.away_until, former.stand_in_id


def end_all_access(db: Session, person_id: int) -> None:
    """Remove whatever lets them, or someone in their name, do anything."""
    for column in (Token.person_id, Invitation.made_by, Share.person_id, Credential.person_id, Draft.person_id):
        db.execute(delete(column.class_).where(column == person_id))
    db.execute(update(Schedule).where(Schedule.owner_id == person_id).values(grants=None, trigger_hash=None))
    db.execute(update(Person).where(Person.stand_in_id == person_id).values(stand_in_id=None, away_until=None))
    change(db, person_id, stand_in_id=None, away_until=None)
    unlink(db, person_id)


def unlink(db: Session, person_id: int) -> Sequence[str]:
    """Drop the accounts that were linked to the person's own, and return them."""
    linked = accounts(db, person_id)[1:]
    db.execute(delete(Account).where(Account.address.in_(linked)))
    if linked:
        db.execute(delete(Invitation).where(Invitation.made_by == person_id))
    return linked


def erase(db: Session, person_id: int) -> None:
    """A row with no name stays, since others' records refer to it. So do its totals of spending."""
    for former_id in db.scalars(select(Person.id).where(Person.became_id == person_id)).all():
        erase(db, former_id)
    for column in (Schedule.owner_id, Document.owner_id, NamedChat.named_by):
        db.execute(delete(column.class_).where(column == person_id))
    db.execute(delete(Delivery).where(Delivery.address.in_(accounts(db, person_id))))
    db.execute(update(AuditEntry).where(AuditEntry.person_id == person_id).values(detail=None))
    end_all_access(db, person_id)
    db.execute(delete(Account).where(Account.person_id == person_id))
    change(db, person_id, name="an erased person", zone=None, seen_zone=None, email=None, admin=False)


def owners(db: Session) -> Sequence[int]:
    """Return everyone who has a schedule, and has not left."""
    has_one = exists().where(Schedule.owner_id == Person.id, Schedule.status.in_(("active", "paused")))
    return db.scalars(select(Person.id).where(has_one, Person.left_at.is_(None))).all()


def accounts(db: Session, person_id: int) -> Sequence[str]:
    """Return the person's own account first. Only a member can link accounts, and a linked one counts as invited."""
    theirs = select(Account.address).where(Account.person_id == person_id)
    return db.scalars(theirs.order_by(Account.invited, Account.address)).all()


def admin_accounts(db: Session, listed: Collection[str]) -> list[str]:
    """Return the accounts in `listed`, and those of people who were made admins."""
    found = db.scalars(select(Account.address).join(Person).where(Person.admin, Person.id != OPERATOR_ID))
    return sorted({*found, *listed})


def credentials(db: Session) -> Sequence[Credential]:
    return db.scalars(select(Credential)).all()


def set_credential(db: Session, person_id: int, server: str, encrypted: str | None) -> None:
    db.execute(delete(Credential).where(Credential.person_id == person_id, Credential.server == server))
    if encrypted:
        db.add(Credential(person_id=person_id, server=server, encrypted=encrypted))

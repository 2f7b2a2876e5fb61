"""These tables hold people, and what stands for them."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from storage.tables.base import NEVER_REUSES_IDS, Serial, Table

TokenKind = Literal["api", "sign-in", "session", "email"]
AuditAction = Literal[
    "created", "edited", "proposed an edit", "ran", "cancelled a run", "skipped a run", "paused", "resumed",
    "paused at once", "resumed at once", "removed", "restored", "made a trigger", "ended its trigger",
    "approved", "edited and approved", "denied", "answered", "always allowed", "revoked its grants",
    "acknowledged", "snoozed", "allowed a private address", "took back a private address",
    "let {} view it", "let {} run it", "let {} edit it", "stopped sharing it with {}", "named {} to stand in",
    "offered it to {}", "took it over", "declined the offer", "withdrew the offer",
    "admitted {}", "revoked {}", "erased a person", "set the budget of {}", "set the budget of the installation",
    "linked an account", "named a chat", "set their email address", "removed their email address",
    "made a token", "ended a token", "ended their tokens",
]  # fmt: skip
"""These codes are stored, so they never change. What people read is in `bot.commands.runs.audit_verbs`."""

OPERATOR_ID = 1


class Person(Table):
    __tablename__ = "people"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    zone: Mapped[str | None]
    """This is what they told the bot, which wins over their profile."""
    seen_zone: Mapped[str | None]
    """This is the zone that they were last known to be in. A change offers to move their schedules."""
    admin: Mapped[bool] = mapped_column(default=False)
    revoked: Mapped[bool | None]
    left_at: Mapped[datetime | None]
    email: Mapped[str | None]
    """It is set only once they have proved it to be theirs."""
    away_until: Mapped[datetime | None]
    stand_in_id: Mapped[int | None] = mapped_column(ForeignKey("people.id"), index=True)
    became_id: Mapped[int | None] = mapped_column(ForeignKey("people.id"))
    """This is the person to whom their account was linked. Older records still refer to this row."""
    accounts: Mapped[list["Account"]] = relationship(lazy="selectin", order_by="[Account.invited, Account.address]")
    """Their own account comes first. One that was linked to it counts as invited."""


class Account(Table):
    __tablename__ = "accounts"

    address: Mapped[str] = mapped_column(primary_key=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), index=True)
    invited: Mapped[bool] = mapped_column(default=False)
    handle: Mapped[str | None]
    """This is the `@name` by which a Telegram mention refers to it."""


class Invitation(Table):
    __tablename__ = "invitations"

    code_hash: Mapped[str] = mapped_column(primary_key=True)
    admin: Mapped[bool]
    made_by: Mapped[int] = mapped_column(ForeignKey("people.id"))
    links: Mapped[bool] = mapped_column(default=False)
    """The account that opens it becomes another account of its maker."""
    expires_at: Mapped[datetime]


class Token(Table):
    """This is a secret that stands for a person. Only its hash is kept."""

    __tablename__ = "tokens"
    __table_args__ = (NEVER_REUSES_IDS,)

    id: Mapped[int] = mapped_column(primary_key=True)
    hash: Mapped[str] = mapped_column(unique=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), index=True)
    kind: Mapped[TokenKind]
    label: Mapped[str]
    created_at: Mapped[datetime]
    expires_at: Mapped[datetime | None]


class Credential(Table):
    """This is one person's own secret for a tool server."""

    __tablename__ = "credentials"

    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), primary_key=True)
    server: Mapped[str] = mapped_column(primary_key=True)
    encrypted: Mapped[str]


class NamedChat(Table):
    __tablename__ = "named_chats"

    name: Mapped[str] = mapped_column(primary_key=True)
    address: Mapped[str]
    named_by: Mapped[int] = mapped_column(ForeignKey("people.id"))
    is_open: Mapped[bool]
    """An admin named it, so everyone who is let in may deliver there."""


class Draft(Table):
    """This is a request between its preview and its Confirm."""

    __tablename__ = "drafts"

    id: Mapped[str] = mapped_column(primary_key=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), index=True)
    content: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(index=True)
    closed: Mapped[bool] = mapped_column(default=False)


class AuditEntry(Table):
    __tablename__ = "audit"

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    at: Mapped[datetime]
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), index=True)
    schedule_id: Mapped[str | None] = mapped_column(ForeignKey("schedules.id", ondelete="CASCADE"), index=True)
    action: Mapped[AuditAction]
    whom_id: Mapped[int | None] = mapped_column(ForeignKey("people.id"))
    """The person to whom it was done. A copy of their name would outlast their erasure."""
    number: Mapped[int | None]
    """How many schedules were paused or resumed at once."""
    detail: Mapped[str | None]


class PrivateAddress(Table):
    """This is an address on the operator's own network that someone has asked the admins to allow."""

    __tablename__ = "private_addresses"
    __table_args__ = (Index("one_row_per_address", "fingerprint", unique=True), NEVER_REUSES_IDS)

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    fingerprint: Mapped[str]
    """This is a hash of the whole address, which may hold a password."""
    shown: Mapped[str]
    """This is the address with its secrets masked."""
    allowed: Mapped[bool] = mapped_column(default=False)

"""Define what the scheduler needs of a platform, and the ways in which one can fail."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol
from zoneinfo import ZoneInfo

from scheduler.base.errors import Refusal
from scheduler.model.notices import Notice
from scheduler.model.tool import Tool

LONGEST_ANSWER = 32 * 2**20
"""At most this many bytes are read of one answer from a platform."""

Part = dict[str, Any]
"""A part is one message, as JSON that only its platform reads. It is stored, so a restart keeps the same split."""


class PlatformError(Refusal):
    """A platform did not do what was asked. The message never holds a token."""


class Passing(PlatformError):
    """The fault will pass. The platform may have said after how many `seconds`."""

    def __init__(self, message: str, *, seconds: float | None = None) -> None:
        super().__init__(message)
        self.seconds = seconds


class TryLater(Passing):
    """Nothing was sent."""


class Uncertain(Passing):
    """The message may or may not have landed."""


class Gone(PlatformError):
    """The place does not exist, or is closed to the bot or to the person."""


class Rejected(PlatformError):
    """The platform will not take this message in this form."""


class Broken(PlatformError):
    """The token or its scopes are wrong. Nothing will work until the operator mends that."""


class Moved(PlatformError):
    """The chat has a new address. Both addresses are of the whole chat, without a topic."""

    def __init__(self, old: str, new: str) -> None:
        super().__init__(f"{old} is now {new}.")
        self.old, self.new = old, new


@dataclass(frozen=True)
class Profile:
    """A profile is what a platform says of an account."""

    name: str
    zone: str | None
    admitted: bool
    """They are a full member of the workspace, and neither deactivated nor a bot."""


@dataclass(frozen=True)
class Place:
    address: str
    label: str
    """This is the name that people know, such as `#support`."""
    private: bool = False
    shared: bool = False
    """People from outside the organisation can read it."""


@dataclass(frozen=True)
class Period:
    """A period is the stretch of time that a run is about."""

    since: datetime
    until: datetime
    zone: ZoneInfo


@dataclass(frozen=True)
class Envelope:
    """An envelope holds one part of a delivery while it is sent."""

    address: str
    part: Part
    tag: str
    """The tag is unique to this part of this delivery, and has only letters, digits and `-`."""
    first_id: str | None
    """This is the message that holds the delivery's first part, once that has been sent."""
    reply_to: str | None = None
    created_at: datetime | None = None
    urgent: bool = False


class Platform(Protocol):
    """Every coroutine may raise a `PlatformError`, and raises nothing else."""

    async def profile(self, account: str) -> Profile | None:
        """Return None if the platform has no members, so that duly's own list decides who is let in."""

    async def inspect(self, address: str, account: str | None) -> Place:
        """Raise `Gone` unless both the bot and `account` can post there. The operator has no account."""

    async def find_channel(self, name: str) -> str | None:
        """Return the address of the channel called `name` (without its `#`)."""

    def readers(self, account: str | None, channels: Mapping[str, str], period: Period) -> Sequence[Tool]:
        """Return tools that read these channels (label to address) and no others, while `account` is in them."""

    def render(self, notice: Notice) -> list[Part]: ...

    def simplify(self, part: Part) -> list[Part]:
        """Return the same content in a smaller or plainer form after `Rejected`, or nothing if there is none."""

    async def wait_turn(self, address: str, *, urgent: bool = False) -> None:
        """Return when the platform's pace allows one more message there. Urgent ones go first."""

    async def send(self, envelope: Envelope) -> str:
        """Make one attempt, and return the message's id."""

    async def resend(self, envelope: Envelope, since: datetime) -> str:
        """Settle a part that may have landed at or after `since`: find it, or send it as a possible repeat."""

    async def update(self, envelope: Envelope, message_id: str) -> None:
        """Make an earlier message show this part, and only its buttons. Safe to repeat."""

"""These types join a chat adapter, which only translates, to the commands, which decide."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, Protocol

from bot.cards import Card
from scheduler.base.moments import now
from scheduler.core.tenure import Tenure
from scheduler.model.platform import Platform


@dataclass(frozen=True)
class Origin:
    """An origin says who asks, and where."""

    account: str
    address: str
    """In a direct message, this is the account itself."""
    name: str = ""
    """Only platforms that have no profile to look up give this."""
    handle: str = field(default="", compare=False)
    has_forms: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Attachment:
    """This file came with a message. It is fetched only if a verb wants it."""

    size: int
    fetch: Callable[[], Awaitable[bytes]]


@dataclass(frozen=True)
class Typed:
    """This is what a person wrote, with the platform's escapes undone."""

    text: str
    mentions: Mapping[str, str] = field(default_factory=dict)
    """This maps the label in `text` of each person, group and channel that the platform recognised to its address."""
    attachment: Attachment | None = None


@dataclass(frozen=True)
class Spoken:
    """This describes a message that is not a command: a direct message, a mention or a reply."""

    parent: str | None = None
    """This is the message that it replies to, or that heads its thread."""
    answer_under: str | None = None
    mentions_bot: bool = False


@dataclass(frozen=True)
class Reply:
    card: Card
    replaces: bool = False
    """It takes the place of the card whose button was pressed. Otherwise that card stays as it is."""
    private: bool = False
    """Nobody but the person who asked may see it."""


@dataclass(frozen=True)
class Prompt:
    """A prompt asks for a piece of text, which comes back as `press(origin, action, text)`."""

    title: str
    """The title has at most 24 characters."""
    question: str
    action: str
    initial: str = ""
    optional: bool = False
    """An empty answer will do."""


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    kind: Literal["line", "text", "choice", "choices", "time", "date"] = "line"
    value: str = ""
    """Several choices are joined by commas."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """This maps each value to its label."""
    hint: str = ""
    live: bool = False
    """Each change to it is brought to `refresh`."""


@dataclass(frozen=True)
class Form:
    """A form is only for an origin that `has_forms`. Its values come back as JSON, in the text of a `press`."""

    title: str
    action: str
    fields: Sequence[Field]
    preview: str
    """The preview is shown under the last live field."""


Answer = Reply | Prompt | Form


class Desk(Protocol):
    """Adapters bring what people do to the desk. It authorises each call, and returns a refusal as an answer.

    Any call may raise `LostLeadership`. The request is then for the next leader, or else its sender must be told.
    """

    tenure: Tenure
    """An adapter takes nothing from its platform while this is not sure, so that it can reach the next leader."""

    async def say(self, origin: Origin, typed: Typed) -> Answer:
        """Answer the words that followed `/schedule`."""

    async def follows(self, address: str, parent: str) -> bool:
        """Say whether replies to this message are for duly, because it is a report or begins a conversation."""

    async def hear(self, origin: Origin, typed: Typed, spoken: Spoken) -> Reply | None:
        """Answer a message. Return None if an agent will answer it, or if it needs no answer."""

    async def press(self, origin: Origin, action: str, text: str | None = None) -> Answer: ...

    async def refresh(self, origin: Origin, action: str, values: Mapping[str, str]) -> Answer:
        """Redraw a form for these values, and save nothing."""

    async def home(self, origin: Origin, page: int) -> list[Card]:
        """Return one page of a person's overview."""

    async def join(self, origin: Origin, code: str) -> Reply:
        """Take a one-time invitation that someone has opened."""

    async def review(self, account: str) -> None:
        """Check a person's schedules again, as their account has changed or has left a channel."""

    async def moved(self, old: str, new: str) -> None:
        """Send to a chat's new address from now on."""

    async def is_new(self, event: str) -> bool:
        """Return True only the first time that an event's id is given, since platforms repeat events."""

    async def store_events(self, source: str, bodies: Mapping[int, str]) -> None:
        """Keep these numbered events through a crash, so that their platform can forget them."""

    async def stored_events(self, source: str) -> Sequence[str]:
        """Return the bodies of the stored events, in order."""

    async def remove_event(self, source: str, number: int) -> None: ...


@dataclass(frozen=True)
class Check:
    """A check is one line of `duly doctor`."""

    passed: bool
    text: str
    """The text says what works, or else what is wrong and how to mend it."""


class Presence:
    """This records whether a chat is connected, and if not, since when."""

    def __init__(self) -> None:
        self.down_since: datetime | None = None

    def up(self) -> None:
        self.down_since = None

    def down(self) -> None:
        self.down_since = self.down_since or now()


class Chat(Platform, Protocol):
    """A chat is a platform that people also talk to. Making one does no I/O, and it can send without listening."""

    presence: Presence

    async def listen(self, desk: Desk) -> None:
        """Serve until cancelled, through any outage. Raises only `Broken`."""

    async def diagnose(self) -> list[Check]: ...

    async def close(self) -> None: ...

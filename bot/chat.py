"""The seam between a chat adapter, which only translates, and the commands, which decide."""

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
    """Who asks, and where."""

    account: str
    address: str
    """In a direct message, the account itself."""
    name: str = ""
    """Given by platforms that have no profile to look up."""
    handle: str = field(default="", compare=False)
    has_forms: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Attachment:
    """A file that came with a message. It is fetched only if a verb wants it."""

    size: int
    fetch: Callable[[], Awaitable[bytes]]


@dataclass(frozen=True)
class Typed:
    """What a person wrote, with the platform's escapes undone."""

    text: str
    mentions: Mapping[str, str] = field(default_factory=dict)
    """Each person, group and channel that the platform recognised: its label in `text`, and its address."""
    attachment: Attachment | None = None


@dataclass(frozen=True)
class Spoken:
    """A message that is no command: a direct message, a mention, or a reply."""

    parent: str | None = None
    """The message that it replies to, or that heads its thread."""
    answer_under: str | None = None
    mentions_bot: bool = False


@dataclass(frozen=True)
class Reply:
    card: Card
    replaces: bool = False
    """It takes the place of the card whose button was pressed. Otherwise that card stays as it is."""
    private: bool = False
    """Nobody but the person who asked may see it."""
    data: object = None
    """The same as JSON, for the CLI."""


@dataclass(frozen=True)
class Prompt:
    """A request for a piece of text, which comes back as `press(origin, action, text)`."""

    title: str
    """At most 24 characters."""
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
    """Value to label."""
    hint: str = ""
    live: bool = False
    """Each change to it is brought to `refresh`."""


@dataclass(frozen=True)
class Form:
    """Given only to an origin that `has_forms`. Its values come back as `press(origin, action, their JSON)`."""

    title: str
    action: str
    fields: Sequence[Field]
    preview: str
    """Shown under the last live field."""


Answer = Reply | Prompt | Form


class Desk(Protocol):
    """Where adapters bring what people do. It authorises each call, and answers a refusal instead of raising it.

    Any call may raise `LostLeadership`. The request is then for the next leader, or else its sender must be told.
    """

    tenure: Tenure
    """An adapter takes nothing from its platform while this is not sure, so that it can reach the next leader."""

    async def say(self, origin: Origin, typed: Typed) -> Answer:
        """Whatever followed `/schedule`."""

    async def follows(self, address: str, parent: str) -> bool:
        """Whether replies to that message are meant for duly: it is a report, or begins a conversation."""

    async def hear(self, origin: Origin, typed: Typed, spoken: Spoken) -> Reply | None:
        """None if an agent will answer, or if it needs no answer."""

    async def press(self, origin: Origin, action: str, text: str | None = None) -> Answer: ...

    async def refresh(self, origin: Origin, action: str, values: Mapping[str, str]) -> Answer:
        """A form, for these values. Nothing is saved."""

    async def home(self, origin: Origin, page: int) -> list[Card]:
        """A person's overview."""

    async def join(self, origin: Origin, code: str) -> Reply:
        """Someone opened a one-time invitation."""

    async def review(self, account: str) -> None:
        """An account has changed, or has left a channel."""

    async def moved(self, old: str, new: str) -> None:
        """A chat has a new address."""

    async def is_new(self, event: str) -> bool:
        """True the first time that an event's id is given. Platforms repeat events."""

    async def store_events(self, source: str, bodies: Mapping[int, str]) -> None:
        """Keep these numbered events through a crash, so that their platform can forget them."""

    async def stored_events(self, source: str) -> Sequence[str]:
        """Their bodies, in order."""

    async def remove_event(self, source: str, number: int) -> None: ...


@dataclass(frozen=True)
class Check:
    """One line of `duly doctor`."""

    passed: bool
    text: str
    """What works, or else what is wrong and how to mend it."""


class Presence:
    """Whether a chat is connected, and if not, since when."""

    def __init__(self) -> None:
        self.down_since: datetime | None = None

    def up(self) -> None:
        self.down_since = None

    def down(self) -> None:
        self.down_since = self.down_since or now()


class Chat(Platform, Protocol):
    """A platform that people also talk to. Making one does no I/O, and it can send without listening."""

    presence: Presence

    async def listen(self, desk: Desk) -> None:
        """Serve until cancelled, through any outage. Raises only `Broken`."""

    async def diagnose(self) -> list[Check]: ...

    async def close(self) -> None: ...

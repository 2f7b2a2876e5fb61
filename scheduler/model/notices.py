"""A notice is what the scheduler has to say, as data. `bot` turns each into a card."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, TypedDict, TypeVar

N = TypeVar("N", bound="Notice")


@dataclass(frozen=True, kw_only=True)
class Notice:
    urgent: ClassVar[bool] = False
    """It goes ahead of routine posts in other chats."""

    schedule_id: str
    schedule_name: str
    run_id: int | None = None
    site: str | None = None
    """This is the address of the pages. It and `run_id` are filled in as the notice is sent."""

    @property
    def subject(self) -> str | None:
        """Set on a card whose copies are kept up to date."""
        return None

    def to_json(self) -> dict[str, Any]:
        return {"kind": type(self).__name__, **vars(self)}

    @staticmethod
    def from_json(stored: dict[str, Any]) -> "Notice":
        fields = dict(stored)
        kinds = {kind.__name__: kind for kind in Notice.__subclasses__()}
        return kinds[fields.pop("kind")](**fields)


@dataclass(frozen=True, kw_only=True)
class Result(Notice):
    """This is what a run produced."""

    text: str
    form: Literal["markdown", "typed", "output"] = "markdown"
    """The text is a model's Markdown, the owner's own words, or a command's output."""
    status: str = "ok"
    mentions: dict[str, str] = field(default_factory=dict)
    """This maps the label of each mention that the owner typed to its address."""
    late_for: str | None = None
    """The due time in the schedule's zone, if the run started late."""
    remarks: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    rehearsal: bool = False
    reminder: bool = False
    is_answer: bool = False
    """It is a turn of a conversation, which needs no heading."""


@dataclass(frozen=True, kw_only=True)
class Failed(Notice):
    reason: str


@dataclass(frozen=True, kw_only=True)
class Recovered(Notice):
    pass


@dataclass(frozen=True, kw_only=True)
class Paused(Notice):
    reason: str


@dataclass(frozen=True, kw_only=True)
class Undelivered(Notice):
    reason: str
    request: bool = False
    """It was a card of approvals or questions, and not a result."""


@dataclass(frozen=True, kw_only=True)
class Spare(Notice):
    """This takes the place of a message that a card no longer needs."""


@dataclass(frozen=True, kw_only=True)
class Posted(Notice):
    """This is a message that an agent posts through its tool, in Markdown."""

    text: str


class Item(TypedDict):
    """This is an approval or a question, as it stands."""

    id: int
    tool: str
    arguments: dict[str, Any]
    state: str
    destructive: bool
    grantable: bool
    note: str | None
    """This is the model's own reason for the call."""
    caution: str | None
    edited: bool
    decided_by: str | None
    result: str | None


@dataclass(frozen=True, kw_only=True)
class Asking(Notice):
    """This is a card of approvals or of questions."""

    urgent = True

    card: int
    questions: bool
    owner: str
    expires: str
    items: list[Item]

    @property
    def subject(self) -> str:
        return f"approvals:{self.card}"


@dataclass(frozen=True, kw_only=True)
class Expiring(Notice):
    urgent = True

    card: int
    expires: str


@dataclass(frozen=True, kw_only=True)
class Alert(Notice):
    """This is a finding, as it stands."""

    urgent = True

    finding: int
    title: str
    detail: str
    form: Literal["markdown", "output"]
    severity: str
    since: str
    standing: str
    """It reads like "New" or "Acknowledged by Alice"."""
    is_open: bool
    mentions: dict[str, str]

    @property
    def subject(self) -> str:
        return f"finding:{self.finding}"


@dataclass(frozen=True, kw_only=True)
class Resolved(Notice):
    urgent = True

    title: str
    lasted: str


@dataclass(frozen=True, kw_only=True)
class Group(Notice):
    """This puts many alerts on one card, or many notes that they are resolved."""

    schedule_id: str = ""
    schedule_name: str = ""
    card: int | None
    """It is None where there are no buttons, so that all must be told at once."""
    items: list[dict[str, Any]]
    """Each item is a notice as JSON."""

    @property
    def subject(self) -> str:
        return f"group:{self.card}"

    def of_kind(self, kind: type[N]) -> list[N]:
        return [notice for notice in map(Notice.from_json, self.items) if isinstance(notice, kind)]


@dataclass(frozen=True, kw_only=True)
class Spending(Notice):
    whose: str
    """It reads like "The daily budget of Digest"."""
    cap: str
    used_up: bool
    until: str


@dataclass(frozen=True, kw_only=True)
class Progress(Notice):
    """The checklist of a run that a person started."""

    run: int
    items: list[dict[str, Any]]
    status: str

    @property
    def subject(self) -> str:
        return f"run:{self.run}"


@dataclass(frozen=True, kw_only=True)
class HostWanted(Notice):
    person: str
    host: str
    """This is the address, with its secrets masked."""
    allow: str | None = None
    """This is the action of the button that allows it."""


@dataclass(frozen=True, kw_only=True)
class Completed(Notice):
    run: int
    status: str
    summary: str


@dataclass(frozen=True, kw_only=True)
class OwnerLeft(Notice):
    person_id: int
    person: str
    names: list[str]
    """These are the names of their schedules."""


@dataclass(frozen=True, kw_only=True)
class ZoneChanged(Notice):
    old: str
    new: str
    schedules: int


@dataclass(frozen=True, kw_only=True)
class Note(Notice):
    """This is what a command has to tell someone other than the person who gave it."""

    schedule_id: str = ""
    schedule_name: str = ""
    title: str
    text: str
    buttons: dict[str, str] = field(default_factory=dict)
    """This maps each button's label to its action."""
    files: dict[str, str] = field(default_factory=dict)

"""Each option of a schedule is declared here once. The CLI, the API, the editor, previews and exports follow from that.

A stored plan leaves out what is at its default, so a default here can only change with a migration.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, time
from enum import Enum, auto
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic.fields import FieldInfo

from scheduler.base.errors import Refusal, first_fault

DEFAULT_AGENT = "default"
TEAM = "team"
NOTHING = "none"
NO_DEADLINE = 366 * 24 * 60
LONGEST_TEXT = 100_000
LONGEST_NAME = 80
ON_DEMAND = "on demand"

Job = Literal["message", "command", "check", "agent", "heartbeat", "dream", "digest"]
"""A heartbeat is an agent with a ready-made brief. A dream and a digest fold runs into memory."""
Mode = Literal["standard", "alert", "live"]
Writes = Literal["read", "ask", "allow"]

JOB_OPTIONS: dict[Job, str] = {"agent": "prompt", "message": "message", "command": "command", "check": "check"}


class Mark(Enum):
    """A mark says something of an option that does not follow from its type."""

    ANY_EDITOR = auto()
    """Whoever may edit the schedule may change it. Any other change needs the owner."""
    ANY_ADMIN = auto()
    """An admin may change it without the owner."""
    MANDATE = auto()
    """It is part of what the owner has allowed, so changing it ends pending approvals."""
    SECRET = auto()
    """It may hold a password or a key, and is shown masked."""
    SHELL_ONLY = auto()
    """The API does not take it."""
    PHRASED = auto()
    """`plan_text` has a phrase for it. A preview shows any other option as `name: value`."""


def _words(value: object) -> object:
    values = [value] if isinstance(value, str) else value
    if isinstance(values, list | tuple) and all(isinstance(item, str) for item in values):
        return tuple(word for item in values for word in item.replace(",", " ").split() if word != NOTHING)
    return value


def _cleared(value: object) -> object:
    return None if value == NOTHING else value


def _from_json(value: object) -> object:
    return json.loads(value) if isinstance(value, str) and value != NOTHING else _cleared(value)


def hours_of(text: str) -> tuple[time, time]:
    if not (found := re.fullmatch(r"(\d\d?)(?:[:.](\d\d))?\s*(?:-|–|to)\s*(\d\d?)(?:[:.](\d\d))?", text)):
        raise ValueError("write the hours like 22:00-07:00")
    start_hour, start_minute, end_hour, end_minute = (int(part or 0) for part in found.groups())
    start, end = time(start_hour, start_minute), time(0 if end_hour == 24 else end_hour, end_minute)
    if start == end:
        raise ValueError("the hours must start and end at different times")
    return start, end


def allowance_of(text: str) -> tuple[str, float]:
    """Read a budget: `$5/day` is ("daily_dollars", 5), and `2M/month` is ("monthly_tokens", 2,000,000)."""
    found = re.fullmatch(r"(?i)\$(\d+(?:\.\d+)?)/(day|month)|(\d+(?:\.\d+)?)([km])(?:-tokens)?/(day|month)", text)
    if not found:
        raise ValueError("write a budget like $5/day, or in tokens like 500k/day or 2M/month")
    period = "daily" if (found[2] or found[5]).lower() == "day" else "monthly"
    if found[1]:
        return f"{period}_dollars", float(found[1])
    return f"{period}_tokens", float(found[3]) * (1e3 if found[4].lower() == "k" else 1e6)


def _without(characters: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        if found := re.search(f"[{characters}]", text):
            raise ValueError(f"it can't hold the control character {found[0]!r}")
        return text

    return check


Text = Annotated[str, Field(min_length=1, max_length=LONGEST_TEXT), AfterValidator(_without("\0"))]
Name = Annotated[str, Field(min_length=1, max_length=LONGEST_NAME), AfterValidator(_without("\0-\x1f"))]
Words = Annotated[tuple[str, ...], BeforeValidator(_words), Field(max_length=200)]
Minutes = Annotated[float, Field(gt=0, le=NO_DEADLINE)]
Clearable = BeforeValidator(_cleared)


def described(default: Any, text: str, *marks: Mark) -> Any:
    """Declare an option that the CLI and the API offer, with `text` as its help."""
    declared = Field(default=default, description=text)
    declared.metadata.extend(marks)
    return declared


def takes_list(declared: FieldInfo) -> bool:
    return isinstance(declared.default, tuple) or Words in get_args(declared.annotation)


class _Group(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def marked(cls, mark: Mark) -> list[str]:
        return [name for name, declared in cls.model_fields.items() if mark in declared.metadata]


class ForAll(_Group):
    mode: Mode = described(
        "standard", "standard reports every run; alert and live only what is new or worse.", Mark.PHRASED
    )
    deadline: Annotated[Minutes, BeforeValidator(lambda value: NO_DEADLINE if value == NOTHING else value)] = described(
        15, "Minutes that a run may take; none, for a command.", Mark.ANY_EDITOR
    )
    late_limit: Annotated[Minutes | None, Clearable] = described(
        None, "Drop a run that is this many minutes late.", Mark.ANY_EDITOR
    )
    notify: bool = described(False, "Send the owner a short direct message when each run ends.", Mark.PHRASED)


class ForMessages(_Group):
    reminder: bool = described(False, "Give it the buttons Done and Snooze.", Mark.PHRASED)


class ForAlerts(_Group):
    ping: Words = described(
        (), "Whom to mention for a critical finding: accounts, slack:S<group> or slack:!here.", Mark.PHRASED
    )
    remind: Annotated[Minutes | None, Clearable] = described(
        None, "Minutes between reminders of an open finding.", Mark.PHRASED
    )
    escalate_to: Words = described(
        (), "Accounts to tell of a critical finding that nobody has acknowledged.", Mark.PHRASED
    )
    escalate_after: Minutes = described(30, "Minutes before they are told.", Mark.PHRASED)
    quiet_hours: Annotated[Annotated[str, AfterValidator(lambda text: hours_of(text) and text)] | None, Clearable] = (
        described(None, "When to hold what is not critical, such as 22:00-07:00.", Mark.PHRASED)
    )


class ForChecks(_Group):
    expect_status: Annotated[Annotated[int, Field(ge=100, le=599)] | None, Clearable] = described(
        None, "The HTTP status of a healthy URL; any below 400 by default.", Mark.PHRASED
    )
    expect_text: Annotated[str | None, Clearable] = described(None, "Text that the page must hold.", Mark.PHRASED)
    max_latency: Annotated[Annotated[float, Field(gt=0, le=30)] | None, Clearable] = described(
        None, "Seconds in which it must answer.", Mark.PHRASED
    )
    cert_days: Annotated[Annotated[int, Field(ge=1, le=3650)] | None, Clearable] = described(
        None, "Days for which its certificate must still be valid.", Mark.PHRASED
    )
    failures: Annotated[int, Field(ge=1, le=100)] = described(
        2, "Failed checks in a row that make a finding.", Mark.PHRASED
    )


class ForAgents(_Group):
    agent: str = described(DEFAULT_AGENT, "An agent of config.toml.", Mark.MANDATE, Mark.PHRASED)
    model: Annotated[str | None, Clearable] = described(None, "Another model than the agent's.")
    tools: Words = described(("*",), "Only these servers, tools or patterns.", Mark.MANDATE)
    workspace: Annotated[str | None, Clearable] = described(
        None, "For a coding agent: a workspace of config.toml.", Mark.MANDATE
    )
    writes: Writes = described("read", "read, ask or allow.", Mark.MANDATE, Mark.PHRASED)
    destructive: bool = described(False, "At allow, let destructive tools run too.", Mark.MANDATE, Mark.PHRASED)
    approvers: Words = described((), "Accounts, or team, in place of the owner.", Mark.MANDATE, Mark.PHRASED)
    hold: bool = described(False, "Start no later run while one waits for a person.")
    verify: bool = described(True, "Check each report against what the tools returned.")
    gate_url: Annotated[str | None, Clearable] = described(
        None, "Wake the agent only when this page has changed.", Mark.SECRET, Mark.PHRASED
    )
    gate_tool: Annotated[str | None, Clearable] = described(
        None, 'Or this call has: name {"argument": 1}.', Mark.SECRET, Mark.PHRASED
    )
    gate_command: Annotated[str | None, Clearable] = described(
        None, "Or this command's output has.", Mark.SECRET, Mark.SHELL_ONLY, Mark.PHRASED
    )
    budget: Annotated[Words, AfterValidator(lambda all_: tuple(each for each in all_ if allowance_of(each)))] = (
        described((), "Such as $5/day, or in tokens 2M/month.", Mark.ANY_ADMIN, Mark.PHRASED)
    )
    thread: Literal["new", "continuing"] = described(
        "new", "A new thread each run, or one continuing thread.", Mark.PHRASED
    )
    thread_name: Annotated[str | None, Clearable] = described(None, "What to call its threads; may hold variables.")
    continuity: bool = described(True, "Brief each run with earlier outcomes and documents.")
    subjects: Words = described((), "Subjects whose documents it shares with your other schedules.", Mark.PHRASED)
    checklist: bool = described(False, "Show a progress checklist on Run now.")
    replan_every: Annotated[Annotated[int, Field(ge=2)] | None, Clearable] = described(
        None, "Have the agent plan again every so many steps."
    )
    output_schema: Annotated[dict[str, Any] | None, BeforeValidator(_from_json)] = described(
        None, "A JSON Schema for data in the report."
    )
    reflect: bool = described(False, "End each run with a note that opens the next.")


class Preferences(ForAgents, ForChecks, ForAlerts, ForMessages, ForAll):
    """These are the options that a plan stores as they were given."""


class Options(Preferences):
    """Options are what a person said of a schedule, before any check. Only those that were given count."""

    model_config = ConfigDict(str_strip_whitespace=True)

    text: Text | None = described(None, "A sentence: when, and what.", Mark.ANY_EDITOR)
    """It holds no timing if `when` is given."""
    task: Text | None = None
    """This is the part of a sentence that says what to do, with no timing in it."""
    when: Text | None = described(None, "The timing: words, cron, an RRULE, or `on demand`.", Mark.ANY_EDITOR)
    tz: str | None = described(None, "The time zone.", Mark.ANY_EDITOR)
    prompt: Text | None = described(None, "A brief for the agent.", Mark.SECRET)
    message: Text | None = described(None, "Text to deliver as written.")
    command: Text | None = described(None, "A shell command.", Mark.SECRET, Mark.SHELL_ONLY)
    check: Text | None = described(None, "A URL to check.", Mark.SECRET)
    name: Name | None = described(None, "What to call it.", Mark.ANY_EDITOR)
    to: Words | None = described(None, "thread, dm, email, #name, slack:<id>, telegram:<name or id> or webhook:<name>.")
    paused: bool = described(False, "Save it, but don't run it yet.")
    paused_until: Annotated[AwareDatetime, Field(lt=datetime(3000, 1, 1, tzinfo=UTC))] | None = None
    """An export gives the end of a pause here."""
    owner: str | None = described(None, "Make it for someone else: slack:U123 or telegram:42.", Mark.SHELL_ONLY)
    mentions: Annotated[dict[Text, Name], Mark.ANY_EDITOR] = Field(default_factory=dict, max_length=500)
    """This maps the people and channels that a platform recognised in the text from label to address."""
    reads: list[Name] | None = None
    """A brief that names no channels reads these. Without this, it reads the one that it is typed in."""

    @model_validator(mode="after")
    def _names_one_job(self) -> Self:
        if sum(getattr(self, option) is not None for option in JOB_OPTIONS.values()) > 1:
            raise ValueError("A schedule has one job: give only one of prompt, message, command and check")
        return self

    @property
    def job(self) -> tuple[Job, str] | None:
        return next(((job, getattr(self, key)) for job, key in JOB_OPTIONS.items() if getattr(self, key)), None)

    @property
    def preferences(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.model_fields_set if name in Preferences.model_fields}

    def given(self, *but: str) -> dict[str, Any]:
        """Return the values from which `of` would make these options. A preference that was cleared stays so."""
        values = self.model_dump(exclude_unset=True, exclude=set(but))
        return {key: NOTHING if value is None and key in self.preferences else value for key, value in values.items()}

    @classmethod
    def offered(cls, *but: str) -> dict[str, FieldInfo]:
        """Return the declarations of the options that a person may give by name."""
        return {name: each for name, each in cls.model_fields.items() if each.description and name not in but}

    @staticmethod
    def of(values: dict[str, Any]) -> "Options":
        given = {key.replace("-", "_"): value for key, value in values.items() if value is not None}
        try:
            return Options.model_validate(given)
        except ValidationError as error:
            raise Refusal(first_fault(error)) from None

    def but(self, **values: Any) -> "Options":
        return self.model_copy(update=values)


@dataclass(frozen=True)
class Task:
    """A task is what the words beside a timing ask for."""

    job: Job
    text: str
    said: dict[str, Any] = field(default_factory=dict)
    """These options were given in words. `to` and `ping` hold labels."""

"""What an owner can choose for a schedule. A plan stores these, and the CLI and exports offer them, by these names.

A stored plan leaves out what is at its default, so a default here can only change with a migration.
"""

import json
import re
from datetime import time
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

DEFAULT_AGENT = "default"
TEAM = "team"
NOTHING = "none"
NO_DEADLINE = 366 * 24 * 60

Mode = Literal["standard", "alert", "live"]
Writes = Literal["read", "ask", "allow"]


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
    """`$5/day` is ("daily_dollars", 5), and `2M/month` is ("monthly_tokens", 2,000,000)."""
    found = re.fullmatch(r"(?i)\$(\d+(?:\.\d+)?)/(day|month)|(\d+(?:\.\d+)?)([km])(?:-tokens)?/(day|month)", text)
    if not found:
        raise ValueError("write a budget like $5/day, or in tokens like 500k/day or 2M/month")
    period = "daily" if (found[2] or found[5]).lower() == "day" else "monthly"
    if found[1]:
        return f"{period}_dollars", float(found[1])
    return f"{period}_tokens", float(found[3]) * (1e3 if found[4].lower() == "k" else 1e6)


Words = Annotated[tuple[str, ...], BeforeValidator(_words), Field(max_length=200)]
Minutes = Annotated[float, Field(gt=0, le=NO_DEADLINE)]
Clearable = BeforeValidator(_cleared)


def described(default: Any, text: str) -> Any:
    return Field(default=default, description=text)


class _Group(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class ForAll(_Group):
    mode: Mode = described("standard", "standard reports every run; alert and live only what is new or worse.")
    deadline: Annotated[Minutes, BeforeValidator(lambda value: NO_DEADLINE if value == NOTHING else value)] = described(
        15, "Minutes that a run may take; none, for a command."
    )
    late_limit: Annotated[Minutes | None, Clearable] = described(None, "Drop a run that is this many minutes late.")
    notify: bool = described(False, "Send the owner a short direct message when each run ends.")


class ForMessages(_Group):
    reminder: bool = described(False, "Give it the buttons Done and Snooze.")


class ForAlerts(_Group):
    ping: Words = described((), "Whom to mention for a critical finding: accounts, slack:S<group> or slack:!here.")
    remind: Annotated[Minutes | None, Clearable] = described(None, "Minutes between reminders of an open finding.")
    escalate_to: Words = described((), "Accounts to tell of a critical finding that nobody has acknowledged.")
    escalate_after: Minutes = described(30, "Minutes before they are told.")
    quiet_hours: Annotated[Annotated[str, AfterValidator(lambda text: hours_of(text) and text)] | None, Clearable] = (
        described(None, "When to hold what is not critical, such as 22:00-07:00.")
    )


class ForChecks(_Group):
    expect_status: Annotated[Annotated[int, Field(ge=100, le=599)] | None, Clearable] = described(
        None, "The HTTP status of a healthy URL; any below 400 by default."
    )
    expect_text: Annotated[str | None, Clearable] = described(None, "Text that the page must hold.")
    max_latency: Annotated[Annotated[float, Field(gt=0, le=30)] | None, Clearable] = described(
        None, "Seconds in which it must answer."
    )
    cert_days: Annotated[Annotated[int, Field(ge=1, le=3650)] | None, Clearable] = described(
        None, "Days for which its certificate must still be valid."
    )
    failures: Annotated[int, Field(ge=1, le=100)] = described(2, "Failed checks in a row that make a finding.")


class ForAgents(_Group):
    agent: str = described(DEFAULT_AGENT, "An agent of config.toml.")
    model: Annotated[str | None, Clearable] = described(None, "Another model than the agent's.")
    tools: Words = described(("*",), "Only these servers, tools or patterns.")
    workspace: Annotated[str | None, Clearable] = described(None, "For a coding agent: a workspace of config.toml.")
    writes: Writes = described("read", "read, ask or allow.")
    destructive: bool = described(False, "At allow, let destructive tools run too.")
    approvers: Words = described((), "Accounts, or team, in place of the owner.")
    hold: bool = described(False, "Start no later run while one waits for a person.")
    verify: bool = described(True, "Check each report against what the tools returned.")
    gate_url: Annotated[str | None, Clearable] = described(None, "Wake the agent only when this page has changed.")
    gate_tool: Annotated[str | None, Clearable] = described(None, 'Or this call has: name {"argument": 1}.')
    gate_command: Annotated[str | None, Clearable] = described(None, "Or this command's output has.")
    budget: Annotated[Words, AfterValidator(lambda all_: tuple(each for each in all_ if allowance_of(each)))] = (
        described((), "Such as $5/day, or in tokens 2M/month.")
    )
    thread: Literal["new", "continuing"] = described("new", "A new thread each run, or one continuing thread.")
    thread_name: Annotated[str | None, Clearable] = described(None, "What to call its threads; may hold variables.")
    continuity: bool = described(True, "Brief each run with earlier outcomes and documents.")
    subjects: Words = described((), "Subjects whose documents it shares with your other schedules.")
    checklist: bool = described(False, "Show a progress checklist on Run now.")
    replan_every: Annotated[Annotated[int, Field(ge=2)] | None, Clearable] = described(
        None, "Have the agent plan again every so many steps."
    )
    output_schema: Annotated[dict[str, Any] | None, BeforeValidator(_from_json)] = described(
        None, "A JSON Schema for data in the report."
    )
    reflect: bool = described(False, "End each run with a note that opens the next.")


class Preferences(ForAgents, ForChecks, ForAlerts, ForMessages, ForAll):
    pass

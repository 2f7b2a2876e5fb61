"""A plan is what a schedule does, once it has been checked. A run takes a copy as it starts."""

import re
from datetime import timedelta
from typing import Any

from pydantic import Field

from scheduler.model.options import JOB_OPTIONS, ON_DEMAND, Job, Mark, Preferences
from scheduler.timing import Recurrence
from storage.tables import Run

LONGEST_AGENT_MINUTES = 60
GATES = Preferences.marked(Mark.SECRET)

_CHANNEL_NAME = re.compile(r"(?<![\w/&#])#(?!\d+\b)[\w-]+")


class Plan(Preferences):
    job: Job
    text: str
    """This is the message, the command, the URL or the brief."""
    destinations: dict[str, str] = Field(default_factory=dict)
    """This maps each address to its label. With none, results are kept in the history only."""
    mentions: dict[str, str] = Field(default_factory=dict)
    """This maps the people that the owner's words mention from label to address."""
    channels: dict[str, str] = Field(default_factory=dict)
    """This maps the channels that an agent may read from label to address."""

    @property
    def uses_model(self) -> bool:
        return self.job not in ("message", "command", "check")

    @property
    def has_brief(self) -> bool:
        """Return whether an agent carries it out with tools. A dream or a digest uses a model, but no tools."""
        return self.job in ("agent", "heartbeat")

    @property
    def alerts(self) -> bool:
        return self.mode != "standard"

    @property
    def gate(self) -> str | None:
        return self.gate_url or self.gate_tool or self.gate_command

    @property
    def with_secrets(self) -> str:
        """Return all its words that may hold a password or a key. A message has none, as it is written to be read."""
        return "" if self.job == "message" else f"{self.text}\n{self.gate or ''}"

    @property
    def shortest_gap(self) -> timedelta:
        return timedelta(minutes=30 if self.mode == "live" else 1 if self.job in ("command", "check") else 5)

    @property
    def mandate(self) -> tuple[object, ...]:
        """Return what the owner has asked for and allowed. When it changes, pending approvals no longer apply."""
        return self.job, self.text, *(getattr(self, name) for name in self.marked(Mark.MANDATE))

    def but(self, **changes: object) -> "Plan":
        return self.model_copy(update=changes)

    def to_text(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    @staticmethod
    def from_text(stored: str) -> "Plan":
        return Plan.model_validate_json(stored)

    @staticmethod
    def of(run: Run) -> "Plan":
        """Return the copy that a run took as it started."""
        return Plan.from_text(run.plan or "")


def channel_names(text: str) -> list[str]:
    return list(dict.fromkeys(_CHANNEL_NAME.findall(text)))


def options_of(name: str, plan: Plan, recurrence: Recurrence) -> dict[str, Any]:
    """Return the options that would make this schedule again."""
    entry = {
        "name": name,
        "when": ON_DEMAND if recurrence.is_never else recurrence.to_text(),
        "tz": recurrence.zone.key,
        JOB_OPTIONS.get(plan.job, "text"): plan.text,
        "to": list(plan.destinations) or ["thread"],
        "mode": plan.mode if plan.job in ("check", "heartbeat") else None,
        "mentions": plan.mentions | plan.channels,
        "reads": None if channel_names(plan.text) else list(plan.channels),
    }
    chosen = plan.model_dump(include=set(Preferences.model_fields), exclude_defaults=True)
    return {key: value for key, value in entry.items() if value} | chosen

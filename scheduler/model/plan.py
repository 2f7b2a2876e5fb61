"""What a schedule does, apart from when. A run takes a copy as it starts."""

from datetime import timedelta
from typing import Literal

from pydantic import Field

from scheduler.model.preferences import Preferences
from storage.tables import Run

Job = Literal["message", "command", "check", "agent", "heartbeat", "dream", "digest"]
"""A heartbeat is an agent with a ready-made brief. A dream and a digest fold runs into memory."""

LONGEST_AGENT_MINUTES = 60
GATES = ("gate_url", "gate_tool", "gate_command")


class Plan(Preferences):
    job: Job
    text: str
    """The message, the command, the URL or the brief."""
    destinations: dict[str, str] = Field(default_factory=dict)
    """Address to label. With none, results are kept in the history only."""
    mentions: dict[str, str] = Field(default_factory=dict)
    """The people that the owner's words mention: label to address."""
    channels: dict[str, str] = Field(default_factory=dict)
    """What an agent may read: label to address."""

    @property
    def uses_model(self) -> bool:
        return self.job not in ("message", "command", "check")

    @property
    def has_brief(self) -> bool:
        """An agent carries it out with tools, as opposed to a model that only folds runs into memory."""
        return self.job in ("agent", "heartbeat")

    @property
    def alerts(self) -> bool:
        return self.mode != "standard"

    @property
    def gate(self) -> str | None:
        return self.gate_url or self.gate_tool or self.gate_command

    @property
    def with_secrets(self) -> str:
        """All its words that may hold a password or a key. A message has none, as it is written to be read."""
        return "" if self.job == "message" else f"{self.text}\n{self.gate or ''}"

    @property
    def shortest_gap(self) -> timedelta:
        return timedelta(minutes=30 if self.mode == "live" else 1 if self.job in ("command", "check") else 5)

    @property
    def mandate(self) -> tuple[object, ...]:
        """What the owner has asked for and allowed. When it changes, approvals that are pending no longer apply."""
        return (
            self.job,
            self.text,
            self.agent,
            self.tools,
            self.workspace,
            self.writes,
            self.destructive,
            self.approvers,
        )

    def but(self, **changes: object) -> "Plan":
        return self.model_copy(update=changes)

    def to_text(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    @staticmethod
    def from_text(stored: str) -> "Plan":
        return Plan.model_validate_json(stored)

    @staticmethod
    def of(run: Run) -> "Plan":
        """The copy that a run took as it started."""
        return Plan.from_text(run.plan or "")

"""What a person can say of a schedule: the options of `duly add`, and the keys of an export."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import AfterValidator, AwareDatetime, ConfigDict, Field, ValidationError, model_validator

from bot.commands.drafts.destinations import channel_names
from scheduler.base.errors import Refusal, first_fault
from scheduler.model.plan import Job, Plan
from scheduler.model.preferences import NOTHING, Preferences, Words, described
from scheduler.timing import Recurrence

LONGEST_TEXT = 100_000
LONGEST_NAME = 80
ON_DEMAND = "on demand"

JOB_OPTIONS: dict[Job, str] = {"agent": "prompt", "message": "message", "command": "command", "check": "check"}


def _without(characters: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        if found := re.search(f"[{characters}]", text):
            raise ValueError(f"it can't hold the control character {found[0]!r}")
        return text

    return check


Text = Annotated[str, Field(min_length=1, max_length=LONGEST_TEXT), AfterValidator(_without("\0"))]
Name = Annotated[str, Field(min_length=1, max_length=LONGEST_NAME), AfterValidator(_without("\0-\x1f"))]


class Options(Preferences):
    """Only those that were given count."""

    model_config = ConfigDict(str_strip_whitespace=True)

    text: Text | None = None
    """A sentence. It holds the timing too, unless `when` does."""
    task: Text | None = None
    """The part of a sentence that says what to do, with no timing in it."""
    when: Text | None = described(None, "The timing: words, cron, an RRULE, or `on demand`.")
    tz: str | None = described(None, "The time zone.")
    prompt: Text | None = described(None, "A brief for the agent.")
    message: Text | None = described(None, "Text to deliver as written.")
    command: Text | None = described(None, "A shell command.")
    check: Text | None = described(None, "A URL to check.")
    name: Name | None = described(None, "What to call it.")
    to: Words | None = described(None, "thread, dm, email, #name, slack:<id>, telegram:<name or id> or webhook:<name>.")
    paused: bool = described(False, "Save it, but don't run it yet.")
    paused_until: Annotated[AwareDatetime, Field(lt=datetime(3000, 1, 1, tzinfo=UTC))] | None = None
    """The end of a pause, in an export."""
    owner: str | None = described(None, "Make it for someone else: slack:U123 or telegram:42.")
    mentions: dict[Text, Name] = Field(default_factory=dict, max_length=500)
    """The people and channels that a platform recognised in the text: label to address."""
    reads: list[Name] | None = None
    """The channels for a brief that names none. Without this, it reads the one that it is typed in."""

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
        """What `of` would make these from. A preference that was cleared stays so."""
        values = self.model_dump(exclude_unset=True, exclude=set(but))
        return {key: NOTHING if value is None and key in self.preferences else value for key, value in values.items()}

    @staticmethod
    def of(values: dict[str, Any]) -> "Options":
        given = {key.replace("-", "_"): value for key, value in values.items() if value is not None}
        try:
            return Options.model_validate(given)
        except ValidationError as error:
            raise Refusal(first_fault(error)) from None

    def but(self, **values: Any) -> "Options":
        return self.model_copy(update=values)


def options_of(name: str, plan: Plan, recurrence: Recurrence) -> dict[str, Any]:
    """What would make this schedule again."""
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

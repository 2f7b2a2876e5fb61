"""What the API takes. The options of a schedule are those of the CLI, in JSON's own types."""

import json
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeAlias, get_origin

from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator
from pydantic.fields import FieldInfo

from bot.web.api.shapes import Moment
from scheduler.base.errors import Refusal
from scheduler.model.options import NOTHING, Options, Preferences

_NUMBERS = ("deadline", "late_limit", "remind", "escalate_after", "max_latency")
_WHOLE_NUMBERS = ("expect_status", "cert_days", "failures", "replan_every")
_NOT_OFFERED = ("task", "mentions", "reads", "owner", "paused_until", "command", "gate_command")
_DEEPEST = 30


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _can_be_stored(cls, given: object) -> object:
        if _depth(given, _DEEPEST) == 0:
            raise ValueError(f"it is nested more than {_DEEPEST} deep")
        text = json.dumps(given, ensure_ascii=False, allow_nan=False, default=str)
        if text.encode(errors="replace").decode() != text or "\\u0000" in text.replace("\\\\", ""):
            raise ValueError("it holds a NUL or half of a character")
        return given


def _depth(value: object, left: int) -> int:
    """How many levels are left under its deepest part."""
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return min((_depth(child, left - 1) for child in children), default=left) if left else 0


class _Options(Body):
    rrule: str | None = Field(None, description="RFC 5545 lines, or a bare rule. The same as `when`.")
    zone: str | None = Field(None, description="The same as `tz`.")

    @model_validator(mode="after")
    def _says_each_once(self) -> Self:
        if any({own, other} <= self.model_fields_set for own, other in (("rrule", "when"), ("zone", "tz"))):
            raise ValueError("give only one of rrule and when, and one of zone and tz")
        return self

    def options(self) -> Options:
        """A null puts an option back to its default."""
        given = {{"rrule": "when", "zone": "tz"}.get(name, name): getattr(self, name) for name in self.model_fields_set}
        if not given:
            raise Refusal(
                "The body is empty. Give `text`, such as “every weekday at 8:30 list open PRs”, or some options."
            )
        return Options.of({name: _default(name) if value is None else value for name, value in given.items()})


def _default(name: str) -> object:
    default = "history" if name == "to" else Options.model_fields[name].default
    return NOTHING if default is None and name in Preferences.model_fields else default


def _field(name: str, field: FieldInfo) -> tuple[Any, Any]:
    kind: Any = str
    if isinstance(field.default, bool) or get_origin(field.annotation) is Literal:
        kind = field.annotation
    elif isinstance(field.default, tuple) or name == "to":
        kind = list[str] | str
    elif name in (*_NUMBERS, *_WHOLE_NUMBERS):
        kind = Annotated[float, Field(gt=0)] if name in _NUMBERS else Annotated[int, Field(gt=0)]
    elif name == "output_schema":
        kind = dict[str, Any]
    return kind | None, Field(None, description=field.description or "A sentence: when, and what.")


def options_model(title: str, *left_out: str) -> type[_Options]:
    offered = {name: field for name, field in Options.model_fields.items() if name not in (*_NOT_OFFERED, *left_out)}
    fields: dict[str, Any] = {name: _field(name, field) for name, field in offered.items()}
    return create_model(title, __base__=_Options, **fields)


if TYPE_CHECKING:
    NewSchedule: TypeAlias = _Options
    Changes: TypeAlias = _Options
else:
    NewSchedule, Changes = options_model("NewSchedule"), options_model("Changes", "paused")


class Pause(Body):
    until: Moment | None = None


class RunNow(Body):
    instructions: str | None = Field(None, max_length=100_000, description="For the agent, in this run only.")


class Approve(Body):
    arguments: dict[str, Any] | None = Field(None, description="Approve it with these instead.")
    always: bool = Field(False, description="Grant the tool until the schedule is edited.")


class Words(Body):
    text: str | None = Field(None, max_length=10_000, description="A reason or an answer, which the agent reads.")

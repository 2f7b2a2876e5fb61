"""These are the bodies that the API takes. The options of a schedule are those of the CLI, in JSON's own types."""

import json
from typing import Annotated, Any, Self, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model, model_validator
from pydantic.fields import FieldInfo

from scheduler.base.errors import Refusal
from scheduler.model.options import NOTHING, Mark, Options, Preferences, takes_list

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
    """Return how many levels are left under its deepest part."""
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
        """Return the options that were given. A null puts an option back to its default."""
        given = {{"rrule": "when", "zone": "tz"}.get(name, name): getattr(self, name) for name in self.model_fields_set}
        if not given:
            raise Refusal(
                "The body is empty. Give `text`, such as “every weekday at 8:30 list open PRs”, or some options."
            )
        return Options.of({name: _default(name) if value is None else value for name, value in given.items()})


def _default(name: str) -> object:
    default = "history" if name == "to" else Options.model_fields[name].default
    return NOTHING if default is None and name in Preferences.model_fields else default


def _json_type(field: FieldInfo) -> Any:
    """Return an option's type in JSON, without the spellings that only typed text needs, such as "none"."""
    if takes_list(field):
        return list[str] | str
    declared = get_args(field.annotation)[0] if field.default is None else field.annotation
    bare = get_args(declared)[0] if get_origin(declared) is Annotated else declared
    limits = [each for each in field.metadata if not isinstance(each, BeforeValidator | Mark)]
    return bare if bare is str else Annotated[(declared, Field(), *limits)]


def options_model(title: str, *left_out: str) -> type[_Options]:
    offered = Options.offered(*Options.marked(Mark.SHELL_ONLY), *left_out)
    fields: dict[str, Any] = {
        name: (_json_type(field) | None, Field(None, description=field.description)) for name, field in offered.items()
    }
    return create_model(title, __base__=_Options, **fields)

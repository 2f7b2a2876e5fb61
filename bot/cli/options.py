"""The options of `add` and `edit`, made from the model that also reads an import."""

import inspect
from collections.abc import Awaitable, Callable, Collection
from functools import wraps
from typing import Annotated, Any

import typer
from pydantic import BaseModel

from scheduler.model.options import ForAgents, ForAlerts, ForChecks, ForMessages, Options, Preferences

Subcommand = Callable[..., Awaitable[None]]

_SENTENCE = Annotated[list[str] | None, typer.Argument(metavar="[TEXT]", help="When and what, as in chat.")]
_AUDIENCES: dict[str, type[BaseModel]] = {
    "Messages": ForMessages,
    "Alerts": ForAlerts,
    "Checks": ForChecks,
    "Agents": ForAgents,
}


def parameters(left_out: Collection[str]) -> dict[str, object]:
    """Return the annotation of each option's flag, by its name."""
    described = (
        name for name, field in Options.model_fields.items() if field.description and name not in (*left_out, "text")
    )
    return {name: _annotation(name) for name in sorted(described, key=lambda name: name in Preferences.model_fields)}


def takes_options(*, leave_out: Collection[str] = ()) -> Callable[[Subcommand], Subcommand]:
    """Put a sentence and each described field of `Options` in the place of the parameter `options`."""
    described = (
        name for name, field in Options.model_fields.items() if field.description and name not in (*leave_out, "text")
    )
    names = sorted(described, key=lambda name: name in Preferences.model_fields)

    def decorate(subcommand: Subcommand) -> Subcommand:
        @wraps(subcommand)
        async def with_options(**given: Any) -> None:
            values = {name: given.pop(name) for name in names} | {"text": " ".join(given.pop("text") or ()) or None}
            await subcommand(**given, options=Options.of(values))

        own = [each for each in inspect.signature(subcommand).parameters.values() if each.name != "options"]
        added = [_parameter("text", _SENTENCE), *(_parameter(name, _annotation(name)) for name in names)]
        with_options.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        with_options.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
        return with_options

    return decorate


def _parameter(name: str, annotation: object) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _annotation(name: str) -> object:
    """All but switches are taken as text, so that a mistake gets the same message as in an import."""
    field = Options.model_fields[name]
    audience = next((f"{label}: " for label, group in _AUDIENCES.items() if name in group.model_fields), "")
    is_switch, is_list = isinstance(field.default, bool), isinstance(field.default, tuple) or name == "to"
    option = typer.Option(help=f"{audience}{field.description}", metavar=None if is_switch else "TEXT")
    return Annotated[(bool if is_switch else list[str] if is_list else str) | None, option]

"""Make the flags of `add` and `edit` from the declarations of the options."""

from collections.abc import Collection
from typing import Annotated

import typer
from pydantic import BaseModel

from scheduler.model.options import ForAgents, ForAlerts, ForChecks, ForMessages, Options, Preferences, takes_list

_AUDIENCES: dict[str, type[BaseModel]] = {
    "Messages": ForMessages,
    "Alerts": ForAlerts,
    "Checks": ForChecks,
    "Agents": ForAgents,
}


def parameters(left_out: Collection[str]) -> dict[str, object]:
    """Return the annotation of each option's flag, by its name. The sentence is positional, so it has no flag."""
    names = sorted(Options.offered("text", *left_out), key=lambda name: name in Preferences.model_fields)
    return {name: _annotation(name) for name in names}


def _annotation(name: str) -> object:
    """Declare a flag. All but switches are taken as text, so that a mistake gets the same message as in an import."""
    field = Options.model_fields[name]
    audience = next((f"{label}: " for label, group in _AUDIENCES.items() if name in group.model_fields), "")
    is_switch, is_list = isinstance(field.default, bool), takes_list(field)
    option = typer.Option(help=f"{audience}{field.description}", metavar=None if is_switch else "TEXT")
    return Annotated[(bool if is_switch else list[str] if is_list else str) | None, option]

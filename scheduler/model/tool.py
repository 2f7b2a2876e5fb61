"""Define a tool, for no agent library in particular."""

from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from typing import Any, Literal

Arguments = dict[str, Any]
Effect = Literal["read", "write", "destructive"]

RESULT_LIMIT = 40_000
"""This many characters of one result reach a model at once. It gets the rest with `read_more`."""
LONGEST_RESULT = 5_000_000
"""This many characters of one result are kept."""
UNKNOWN = "Outcome unknown: it was cut off, and may or may not have taken effect. Do not repeat it."


class ToolError(Exception):
    """The call failed. The model reads the message, and may try something else."""


class OutcomeUnknown(ToolError):
    """The call was cut off, and may or may not have taken effect."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]
    """This is a JSON Schema. `execute` is only given arguments that fit it."""
    execute: Callable[[Arguments], Awaitable[str]]
    effect: Effect = "destructive"
    open_world: bool = True
    """It reaches outside, so even a read can carry data out."""
    own_name: str | None = None
    """This is what its server calls it."""


def object_schema(optional: Collection[str] = (), **properties: str | Arguments) -> dict[str, Any]:
    """Make the schema of a built-in tool. A property given as text is a string with that description."""
    return {
        "type": "object",
        "properties": {
            name: {"type": "string", "description": value} if isinstance(value, str) else value
            for name, value in properties.items()
        },
        "required": [name for name in properties if name not in optional],
        "additionalProperties": False,
    }


def bounded(result: str, *, share_of: int = 1) -> str:
    """Shorten a text for a record of something that the agent has already seen."""
    return shortened(result, max(1000, RESULT_LIMIT // share_of))


def shortened(result: str, limit: int = LONGEST_RESULT) -> str:
    if len(result) <= limit:
        return result
    return f"{result[:limit]}\n[{len(result) - limit:,} more characters were left out.]"

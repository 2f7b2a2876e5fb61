"""Name where tools come from: what is built in, and the servers of `mcp.json`."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from scheduler.base.errors import Refusal

FETCH = "fetch"
OWN_SOURCES = (FETCH, "post_message", "send_email", "push_branch", "ask_owner")

# The sources of a coding agent's steps that are no tool of duly's. No server's name has a space.
OWN_TOOLS = "its own tools"
THE_BOX = "the box"


def could_give(patterns: Iterable[str], source: str) -> bool:
    """Say whether these patterns could match a tool of this source. If none could, its server is not started."""
    prefix = f"{source}_"
    stems = [(pattern.partition("*")[0], "*" in pattern) for pattern in patterns]
    return any(
        stem == source or stem.startswith(prefix) or (is_open and prefix.startswith(stem)) for stem, is_open in stems
    )


def named_call(text: str) -> tuple[str, dict[str, Any]]:
    """Read a call as a person writes it: a tool's name, then perhaps its arguments as JSON."""
    name, _, rest = text.strip().partition(" ")
    with suppress(ValueError):
        if isinstance(arguments := json.loads(rest or "{}"), dict):
            return name, arguments
    raise Refusal('Write a call as its name and a JSON object: tickets_list {"state": "open"}')

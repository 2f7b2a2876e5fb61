"""Push a coding agent's changes to a new branch. The call holds the patch, so it needs no box, and is shown whole."""

import hashlib
import re
from collections.abc import Sequence

from scheduler.model.tool import Arguments, Tool, object_schema
from scheduler.tools.builtin.setting import Setting
from scheduler.workspaces.mirror import Mirror
from scheduler.workspaces.rights import workspace_for

NAME = "push_branch"

_DESCRIPTION = (
    "Have the changes in a checkout, as they are now, pushed to its origin as one commit on a new branch. "
    "Only if the brief asks for it: your changes come back with your report as a patch in any case."
)
_MESSAGE = {"type": "string", "minLength": 1, "maxLength": 5000, "description": "The commit's message."}


def tools(setting: Setting) -> Sequence[Tool]:
    duly = setting.attempt.duly
    repositories = workspace_for(duly, setting.owner, setting.attempt.plan.workspace).repositories

    async def push(arguments: Arguments) -> str:
        name, branch = arguments["repository"], arguments["branch"]
        mirror = Mirror(duly, repositories[name])
        commit = await mirror.push(arguments["base"], arguments["patch"], arguments["message"], branch)
        return f"Pushed {commit[:12]} to the new branch {branch} of {name}."

    schema = object_schema(
        repository={"type": "string", "enum": list(repositories)},
        message=_MESSAGE,
        branch={"type": "string", "pattern": r"^duly/[A-Za-z0-9][\w./-]{0,100}$"},
        base={"type": "string", "pattern": r"^[0-9a-f]{40}$"},
        patch={"type": "string", "minLength": 1},
    )
    return [Tool(NAME, _DESCRIPTION, schema, push, "write", open_world=False)] if repositories else []


def as_asked(tool: Tool) -> Arguments:
    """Return the schema of the arguments that the agent gives. duly adds the rest."""
    return object_schema(repository=tool.schema["properties"]["repository"], message=_MESSAGE)


def completed(asked: Arguments, base: str, patch: str) -> Arguments:
    """Add the arguments that duly supplies. The same changes get the same branch, and others never do."""
    words = re.findall(r"[a-z0-9]+", asked["message"].strip().partition("\n")[0].lower())
    mark = hashlib.sha256(f"{base}{patch}".encode()).hexdigest()[:7]
    branch = "duly/" + "-".join([*(word[:15] for word in words[:5]), mark])
    return {**asked, "branch": branch, "base": base, "patch": patch}

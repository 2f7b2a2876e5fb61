"""Decide who may name which workspace."""

from scheduler.base.errors import Refusal
from scheduler.config.files import Workspace
from scheduler.core.access import Actor
from scheduler.core.installation import Installation


def workspace_for(duly: Installation, actor: Actor, name: str | None) -> Workspace:
    """Return the workspace of that name, or an empty one if there is no name."""
    if name is None:
        return Workspace()
    if (workspace := duly.config.workspaces.get(name)) is None:
        raise Refusal(
            f"There is no workspace called {name}. The operator defines it in config.toml, and restarts duly."
        )
    if not actor.is_among(workspace.people):
        raise Refusal(f"{actor.name} may not use the workspace {name}. The operator can allow that in config.toml.")
    return workspace

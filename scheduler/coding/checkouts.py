"""Prepare a workspace's repositories for one run."""

from collections.abc import Mapping
from dataclasses import dataclass

from scheduler.base.errors import Refusal
from scheduler.coding.bubblewrap import WORK
from scheduler.config.files import Workspace
from scheduler.core.installation import Installation
from scheduler.workspaces.mirror import GitFailed, Mirror


class Unfetched(Refusal):
    pass


@dataclass(frozen=True)
class Checkout:
    name: str
    mirror: Mirror
    commit: str
    shallow: str
    """Its history is cut off at these commits, if the origin's is."""
    patch: str
    """This is what the run's earlier boxes have changed."""

    @property
    def folder(self) -> str:
        return f"{WORK}/{self.name}"

    @property
    def objects(self) -> str:
        return f"/opt/duly/mirrors/{self.name}"

    def as_order(self) -> dict[str, str]:
        return {key: getattr(self, key) for key in ("folder", "objects", "commit", "shallow", "patch")}


async def checkouts_of(
    duly: Installation, workspace: Workspace, commits: Mapping[str, str], patches: Mapping[str, str]
) -> list[Checkout]:
    """Return each repository at its origin's latest commit, unless the run has begun on one of `commits`."""
    checkouts = []
    for name, repository in workspace.repositories.items():
        mirror = Mirror(duly, repository)
        try:
            if commit := commits.get(name):
                await mirror.ensure(commit)
            commit = commit or await mirror.update()
            checkouts.append(Checkout(name, mirror, commit, await mirror.shallow(), patches.get(name, "")))
        except GitFailed as failure:
            raise Unfetched(f"I can't fetch the repository {name}. {failure}") from None
    return checkouts

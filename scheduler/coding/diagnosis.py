"""Try each coding agent and workspace for `duly doctor`. Each function returns a sentence or raises a `Refusal`."""

import asyncio
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from scheduler.base.errors import Refusal
from scheduler.base.moments import counted
from scheduler.coding import workspace_checks
from scheduler.coding.checkouts import Unfetched, checkouts_of
from scheduler.coding.launch import Launch
from scheduler.coding.mcp_server import Answer
from scheduler.coding.presets import hosts_of, ready_for
from scheduler.coding.session import Session
from scheduler.config.files import Agent
from scheduler.core.access import OPERATOR
from scheduler.core.installation import Installation
from scheduler.model.outcome import RunFailed
from scheduler.model.plan import Plan
from scheduler.model.tool import Arguments

_OWN_CGROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_NO_LIMIT = 2**60
"""Version 1 of cgroups writes a huge number for none."""


class _Deaf:
    is_done = False

    async def on_update(self, update: object) -> None:
        pass

    async def on_call(self, name: str, arguments: Arguments) -> Answer:
        return "There are no tools.", True

    async def on_refusal(self, host: str) -> None:
        pass


async def try_agent(duly: Installation, name: str) -> str:
    """Start the agent with no prompt. That costs nothing, and does not show that its account is good."""
    launch = Launch(duly, name, [], await workspace_checks.vet(duly, OPERATOR, Plan(job="agent", text="", agent=name)))
    for program, package in ready_for(launch.agent).packages.items():
        if not shutil.which(program):
            raise Refusal(f"The agent {name} needs {program} for some of its tools. Install {package}.")
    try:
        async with Session(launch, _Deaf()).opened([], launch.agent.model):
            starts = (
                f"The agent {name} starts in a box, and can reach {', '.join(hosts_of(launch.agent)) or 'no host'}."
            )
    except RunFailed as failure:
        raise Refusal(f"The agent {name} does not start in a box. {failure}") from None
    return " ".join([starts, *await asyncio.to_thread(list, _limits(duly, launch.agent))])


def _limits(duly: Installation, agent: Agent) -> Iterator[str]:
    yield f"It is stopped past {agent.max_memory_mb:,} MB of memory or {agent.max_processes:,} processes."
    if not _has_limit("memory", "memory.max", "memory.limit_in_bytes"):
        yield "The kernel does not cap its memory here, so it can overshoot: set MemoryMax on duly's service."
    if os.getuid() == 0 and not _has_limit("pids", "pids.max", "pids.max"):
        yield "The kernel does not cap its processes here, as duly runs as root: use another user, or set TasksMax."
    if duly.servers.names and not agent.gets_servers:
        yield "It gets no MCP server, as it has no `tools` in config.toml."


def _has_limit(controller: str, file: str, file_in_version_1: str) -> bool:
    """Say whether duly's own cgroup has this limit, or one above it has. Its boxes are in the same one."""
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        if controllers in ("", controller):
            own = Path(path.lstrip("/"))
            for group in (own, *own.parents):
                with suppress(OSError, ValueError):
                    limit = _CGROUPS / controllers / group / (file_in_version_1 if controllers else file)
                    if int(limit.read_text()) < _NO_LIMIT:
                        return True
    return False


async def try_workspace(duly: Installation, name: str) -> str:
    workspace = duly.config.workspaces[name]
    context = await asyncio.to_thread(workspace_checks.context_of, duly, name, workspace)
    try:
        held = [f"{each.name} at {each.commit[:12]}" for each in await checkouts_of(duly, workspace, {}, {})]
    except Unfetched as refusal:
        raise Refusal(f"The workspace {name}: {refusal}") from None
    return f"The workspace {name} has {', '.join([*held, counted(len(context), 'context file')])}."

"""A toolbox holds the tools that one agent has in one run. No other tool exists for that agent."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from scheduler.base.errors import Refusal
from scheduler.config.files import Agent, ApprovalSetting
from scheduler.core import access, credentials
from scheduler.model.tool import Tool
from scheduler.model.tool_sources import FETCH, could_give
from scheduler.runs.attempt import Attempt
from scheduler.tools import policy
from scheduler.tools.builtin import ALWAYS, Setting, built_in


class _NotSetUp(Refusal):
    pass


@dataclass(frozen=True)
class ToolEntry:
    """This is a tool in a toolbox, with where it comes from and the rules for calling it."""

    tool: Tool
    source: str
    approval: ApprovalSetting
    caution: str | None = None
    """This is shown to whoever is asked to approve a call."""
    open_web: bool = False
    """It reads the public web, so what it is given goes out and what it returns is no secret."""


@dataclass
class Toolbox:
    entries: dict[str, ToolEntry] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    """This has a sentence for each source that could not be opened. Such a source does not take the others down."""
    unset: list[str] = field(default_factory=list)
    """This has one for each server that is not set up for the schedule, and that the schedule does not name."""


async def open_toolbox(
    attempt: Attempt,
    owner: access.Actor,
    agents: Sequence[Agent],
    *,
    only: str | None = None,
    patience: float | None = None,
) -> Toolbox:
    """Gather the tools of the last of `agents`, each of which delegated to the next. `only` names a single source."""
    duly = attempt.duly
    narrowings = [[*patterns, *ALWAYS] for patterns in (agents[-1].tools, attempt.plan.tools)]
    setting = Setting(attempt, owner, agents[-1])
    usable = (name for name in access.usable_servers(duly, owner) if only in (None, name))
    wanted = [name for name in usable if all(could_give(patterns, name) for patterns in narrowings)]
    toolbox = Toolbox()

    async def opened(name: str) -> Sequence[Tool]:
        try:
            if not (setting.agent.gets_servers or only):
                how = "The operator can name it in the agent's `tools`, in config.toml."
                raise _NotSetUp(
                    f"The tool server {name} runs outside this coding agent's box, so it is left out. {how}"
                )
            async with asyncio.timeout(patience):
                return await _server_tools(setting, name)
        except _NotSetUp as refusal:
            is_asked_for = any(could_give(set(patterns) - {"*"}, name) for patterns in narrowings)
            (toolbox.missing if is_asked_for else toolbox.unset).append(str(refusal))
        except Refusal as refusal:
            toolbox.missing.append(str(refusal))
        except TimeoutError:
            toolbox.missing.append(f"The tool server {name} is still starting, so its tools are not listed.")
        return ()

    found = list(zip(wanted, await asyncio.gather(*map(opened, wanted)), strict=True))
    for source, tools in [*await asyncio.to_thread(list, _built_in(setting, toolbox, only)), *found]:
        for tool in tools:
            if all(_matches(patterns, tool, source) for patterns in narrowings):
                rules = [duly.config.rules(source), *agents]
                classed = replace(tool, effect=policy.class_of(tool, rules))
                open_web = source == FETCH or policy.reads_open_web(classed, duly.config.rules(source))
                entry = ToolEntry(classed, source, policy.approval_for(tool, rules), open_web=open_web)
                toolbox.entries.setdefault(tool.name, entry)
    toolbox.missing.sort()
    return toolbox


def _built_in(setting: Setting, toolbox: Toolbox, only: str | None) -> Iterable[tuple[str, Sequence[Tool]]]:
    for source, make in built_in().items():
        try:
            yield source, make(setting) if only in (None, source) else ()
        except Refusal as refusal:
            toolbox.missing.append(str(refusal))


async def _server_tools(setting: Setting, name: str) -> Sequence[Tool]:
    duly, owner = setting.attempt.duly, setting.owner
    if not (variable := duly.config.rules(name).credential):
        return await duly.servers.tools(name)
    if not (secret := await duly.db.read(credentials.get, owner.id, name)):
        how = f"duly credential {name} {owner.platform_account or ''}".rstrip()
        raise _NotSetUp(f"The tool server {name} has no credential for {owner.name}. The operator can add it: {how}")
    return await duly.servers.tools(name, {variable: secret})


def _matches(patterns: Iterable[str], tool: Tool, source: str) -> bool:
    return any(pattern == source or fnmatchcase(tool.name, pattern) for pattern in patterns)

"""Decide what may run, what needs approval and what is blocked, in the same way for every run."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal, TypeVar, get_args

from scheduler.config.files import ApprovalSetting, ServerRules, ToolRules
from scheduler.model.plan import Plan
from scheduler.model.tool import Arguments, Effect, Tool

T = TypeVar("T")

LARGEST_FOR_APPROVAL = 50_000

_DELETES_OR_SENDS = re.compile(
    r"(?<![a-z])(?:delete|remove|drop|destroy|purge|truncate|erase|send|post|publish|reply|forward|push)(?![a-z])"
)
_SEARCHES_THE_WEB = re.compile(
    r"(?i)(?:web|internet)[ _-]?search|search(?:es)?[ _-](?:the[ _-])?(?:web|internet)(?![a-z])"
)


@dataclass(frozen=True)
class Verdict:
    kind: Literal["run", "ask", "block"]
    reason: str | None = None
    """The model reads this if the call is blocked, and the approver reads it if the call needs approval."""
    grantable: bool = False
    """A standing grant would let it run."""


def class_of(tool: Tool, rules: Sequence[ToolRules]) -> Effect:
    """Class a tool as the operator does, or else as its server does.

    The strictest wins, so delegating loosens nothing.
    """
    effects = (effect for each in rules for effect in _set_for(tool, each.classes))
    return max(effects, key=get_args(Effect).index, default=tool.effect)


def approval_for(tool: Tool, rules: Sequence[ToolRules]) -> ApprovalSetting:
    settings = (setting for each in rules for setting in _set_for(tool, each.approval))
    return max(settings, key=get_args(ApprovalSetting).index, default="never")


def reads_open_web(tool: Tool, rules: ServerRules) -> bool:
    """Say whether a tool reads the open web.

    MCP has no hint for this, so the operator or the tool's wording decides.
    """
    if tool.effect != "read" or rules.private:
        return False
    summary = re.split(r"[.\n]", tool.description.strip(), maxsplit=1)[0]
    guess = tool.open_world and bool(_SEARCHES_THE_WEB.search(f"{tool.own_name}: {summary}"))
    return guess if rules.open_web is None else rules.open_web


def judge(
    tool: Tool, arguments: Arguments, plan: Plan, setting: ApprovalSetting, *, granted: bool, stray: str | None = None
) -> Verdict:
    """Decide whether a call runs, asks or is blocked. `stray` says how it reaches further than its model may."""
    writes = tool.effect != "read"
    if writes and plan.writes == "read":
        return _block("this schedule is read-only. Say in your report what you would have done.")
    if tool.effect == "destructive" and plan.writes == "allow" and not plan.destructive:
        return _block("this schedule may not use destructive tools.")
    insists = setting == "always" or (setting == "deletes_or_sends" and _deletes_or_sends(tool, arguments))
    if stray and plan.writes != "ask":
        return _block(f"it could carry data out. {stray}")
    if not (insists or stray or (writes and plan.writes == "ask" and not granted)):
        return Verdict("run")
    if len(json.dumps(arguments, ensure_ascii=False)) > LARGEST_FOR_APPROVAL:
        most = f"{LARGEST_FOR_APPROVAL:,} characters"
        return _block(f"it needs approval, and at over {most} is too large for a person to check. Make it smaller.")
    return Verdict("ask", stray, grantable=writes and not insists and not granted)


def _set_for(tool: Tool, table: Mapping[str, T]) -> list[T]:
    """Return the settings that apply to a tool. Its own line wins over a pattern."""
    names = {tool.name, tool.own_name or tool.name}
    own = [table[name] for name in names if name in table]
    return own or [value for pattern, value in table.items() if any(fnmatchcase(name, pattern) for name in names)]


def _block(reason: str) -> Verdict:
    return Verdict("block", f"Blocked: {reason}")


def _deletes_or_sends(tool: Tool, arguments: Arguments) -> bool:
    """Judge a call by its class, its name, or the first word of an argument, such as an HTTP method or an SQL verb."""
    if tool.effect == "destructive" or (tool.effect == "write" and tool.open_world):
        return True
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", tool.own_name or tool.name)
    first_words = [word for value in arguments.values() if isinstance(value, str) for word in value[:40].split()[:1]]
    return bool(_DELETES_OR_SENDS.search(" ".join([name, *first_words]).lower()))

"""`duly doctor` tries each thing that is set up, and says how to mend what fails."""

import asyncio
import fnmatch
from collections.abc import Sequence
from dataclasses import asdict
from difflib import get_close_matches
from typing import get_args

import typer
from sqlalchemy.orm import Session

from bot.cards import text_card
from bot.chat import Check
from bot.cli.base import AsJson, command, mask, operator, put, warn
from bot.cli.database import DEFAULT_FILE
from bot.commands.context import Asker
from scheduler.base.errors import Refusal
from scheduler.base.loading import load
from scheduler.base.moments import counted
from scheduler.config.files import ToolRules
from scheduler.config.platforms import SPECS, built_in_sources
from scheduler.config.settings import groups
from scheduler.core import credentials
from scheduler.core.installation import Installation
from scheduler.model.outcome import RunFailed
from scheduler.model.tool import Effect, Tool
from scheduler.model.tool_sources import could_give
from scheduler.tools.policy import class_of
from storage import schema
from storage.backends.sqlite import SqliteFile

MODEL_PATIENCE = 120


@command
async def doctor(as_json: AsJson = False) -> None:
    """Check the tokens, the scopes, the models, the tool servers, and the coding agents with their workspaces."""
    async with operator() as (asker, chats):
        duly = asker.duly
        found = await asyncio.gather(
            *(chat.diagnose() for chat in chats.all().values()),
            *(check_model(duly, name) for name in _models_in_use(duly)),
            _tools(duly),
            *(_coding(duly, name, is_agent=True) for name, agent in duly.config.agents.items() if agent.acp),
            *(_coding(duly, name, is_agent=False) for name in duly.config.workspaces),
        )
        found.append(await duly.db.read(_stored))
        checks = [*_settings(asker), *(Check(check.passed, mask(check.text)) for group in found for check in group)]
    lines = [f"{'✓' if check.passed else '✗'} {check.text}" for check in checks]
    put(as_json, lambda: list(map(asdict, checks)), lambda: text_card("\n".join(lines)))
    if failed := sum(not check.passed for check in checks):
        warn([f"{counted(failed, 'check')} failed."])
        raise typer.Exit(1)


def _settings(asker: Asker) -> list[Check]:
    duly = asker.duly
    checks = [Check(True, f"The database is {duly.db.store.name}."), Check(True, f"The time zone is {asker.zone}.")]
    checks += (
        Check(False, f"{name} is set without {spec.needs}. Set both.")
        for spec in SPECS.values()
        if not duly.settings.has(spec)
        for name in duly.settings.secrets_of(spec)
    )
    if not isinstance(duly.db.store, SqliteFile) and (left := duly.settings.home / DEFAULT_FILE).exists():
        checks.append(Check(False, f"{left} is not in use. Bring it over with `duly move`, or take it away."))
    known = [name for group in groups() for name in group.names()]
    unknown = (name for name in duly.settings.variables if name.startswith("DULY_") and name not in known)
    typos = ((name, meant) for name in unknown for meant in get_close_matches(name, known, 1, 0.9))
    return checks + [Check(False, f"{name} is not a setting. Did you mean {meant}?") for name, meant in typos]


def _stored(db: Session) -> list[Check]:
    if missing := schema.missing_columns(db):
        return [Check(False, f"The database lacks {', '.join(missing)}. Restore a backup.")]
    return [Check(False, str(credentials.WrongKey()))] if credentials.unreadable(db) else []


def _models_in_use(duly: Installation) -> list[str | None]:
    of_agents = (
        name
        for agent in duly.config.agents.values()
        for name in (None if agent.acp else agent.model, agent.check_model, *agent.fallback_models)
    )
    return [*dict.fromkeys(filter(None, [duly.settings.model, *of_agents]))] or [None]


async def check_model(duly: Installation, name: str | None) -> list[Check]:
    if name is None:
        return [
            Check(True, "No model is set, so only messages, checks and commands can be scheduled. See `duly init`.")
        ]
    try:
        await load("scheduler.agent.probe")
        from scheduler.agent import probe

        async with asyncio.timeout(MODEL_PATIENCE):
            return [Check(True, await probe.try_model(duly, name))]
    except (Refusal, RunFailed) as error:
        return [Check(False, str(error))]
    except TimeoutError:
        return [Check(False, f"The model {name} did not answer in {MODEL_PATIENCE} seconds. Check its server.")]


async def _coding(duly: Installation, name: str, *, is_agent: bool) -> list[Check]:
    await load("scheduler.coding.diagnosis")
    from scheduler.coding import diagnosis

    trial = diagnosis.try_agent if is_agent else diagnosis.try_workspace
    try:
        async with asyncio.timeout(MODEL_PATIENCE):
            return [Check(True, await trial(duly, name))]
    except Refusal as refusal:
        return [Check(False, str(refusal))]
    except TimeoutError:
        return [Check(False, f"{name} was not ready in {MODEL_PATIENCE} seconds. Check its entry in config.toml.")]


async def _tools(duly: Installation) -> list[Check]:
    """Check each server, and each rule that names a tool."""
    names, checks, known = duly.servers.names, [], []
    for name, tools in zip(names, await asyncio.gather(*(_tools_of(duly, name) for name in names)), strict=True):
        if isinstance(tools, Refusal):
            checks.append(Check(False, f"{tools} Check its entry in mcp.json."))
        else:
            rules = duly.config.rules(name)
            checks += [_listing(name, tools, rules), *_strays(f"tools.{name}", rules, tools)]
            known += tools
    if all(check.passed for check in checks):
        checks += (
            check
            for name, agent in duly.config.agents.items()
            for check in _strays(f"agents.{name}", agent, known, built_in_sources())
        )
    return checks


async def _tools_of(duly: Installation, name: str) -> list[Tool] | Refusal:
    variable = duly.config.rules(name).credential
    try:
        # A stand-in secret shows whether it starts; each person's own is tried by their runs.
        return await duly.servers.tools(name, {variable: "none"} if variable else None)
    except Refusal as refusal:
        return refusal


def _listing(name: str, tools: Sequence[Tool], rules: ToolRules) -> Check:
    by_class = {
        effect: [tool.own_name for tool in tools if class_of(tool, [rules]) == effect] for effect in get_args(Effect)
    }
    listing = "".join(f"\n    {effect}: {', '.join(filter(None, own))}" for effect, own in by_class.items() if own)
    return Check(True, f"The tool server {name} has {counted(len(tools), 'tool')}.{listing}")


def _strays(section: str, rules: ToolRules, tools: Sequence[Tool], built_in: Sequence[str] = ()) -> list[Check]:
    names = [each for tool in tools for each in (tool.name, tool.own_name or tool.name)]
    return [
        Check(False, f"[{section}] in config.toml names {pattern}, but there is no such tool. Correct the name.")
        for pattern in (*rules.classes, *rules.approval)
        if not (fnmatch.filter(names, pattern) or any(could_give([pattern], source) for source in built_in))
    ]

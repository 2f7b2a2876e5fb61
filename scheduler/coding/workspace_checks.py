"""A schedule may name only an info-only workspace: one from which nothing that can push gets into a box."""

import asyncio
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from scheduler.base.errors import Refusal
from scheduler.coding.presets import hosts_of
from scheduler.config.files import Agent, Workspace, filled
from scheduler.config.platforms import SPECS
from scheduler.core.access import Actor
from scheduler.core.installation import Installation
from scheduler.model.plan import Plan
from scheduler.tools.files import matching
from scheduler.workspaces.rights import workspace_for

MOST_CONTEXT_BYTES = 5_000_000

_FORGE_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITLAB_TOKEN", "SSH_AUTH_SOCK")
_FILES_OF_SECRETS = (".env", ".netrc", ".git-credentials", "mcp.json")
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----")
_LOOPBACK = re.compile(r"localhost|127\..*|0\.0\.0\.0|::1?")


async def check_new(duly: Installation, owner: Actor, plan: Plan) -> None:
    """Check the workspace of a schedule that is being saved. The machine that makes the box checks that it can."""
    await vet(duly, owner, plan)
    if plan.verify or not plan.has_brief:
        try:
            duly.models.endpoint(duly.config.agent(plan.agent).check_model)
        except Refusal as refusal:
            instead = (
                " Or turn the evidence check off, with --no-verify, or `verify: no` in chat." if plan.has_brief else ""
            )
            raise Refusal(f"A coding agent's reports are checked by a model of duly's. {refusal}{instead}") from None


async def vet(duly: Installation, owner: Actor, plan: Plan) -> dict[str, str]:
    """Check a workspace, and return its context files by name, so that what was checked is what a box gets."""
    agent = duly.config.agent(plan.agent)
    if not agent.acp:
        raise Refusal(f"Only a coding agent can have a workspace, and {plan.agent} is none. Choose another agent.")
    workspace = workspace_for(duly, owner, plan.workspace)
    for name in (plan.agent, *agent.fallbacks):
        for fault in _of_duly(duly, duly.config.agent(name)):
            raise Refusal(f"The agent {name} {fault}. The operator can take that out of config.toml.")
        for fault in _ways_to_push(duly, duly.config.agent(name), workspace):
            raise Refusal(
                f"The workspace {plan.workspace} is not info-only: the agent {name} {fault}. "
                "The operator can take that out of config.toml."
            )
    return await asyncio.to_thread(context_of, duly, plan.workspace or "", workspace)


def context_of(duly: Installation, name: str, workspace: Workspace) -> dict[str, str]:
    paths = list(matching(duly.settings.home, workspace.context, f"The context of the workspace {name}"))
    if sum(path.stat().st_size for path in paths) > MOST_CONTEXT_BYTES:
        raise Refusal(
            f"The context of the workspace {name} is over {MOST_CONTEXT_BYTES // 10**6} MB. Name fewer files."
        )
    # A `..` in a name would lead out of the box's folder for these.
    files, root = {}, os.path.commonpath([os.path.normpath(path.parent) for path in paths] or [""])
    for path in paths:
        try:
            text = path.read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            raise Refusal(f"I can't read {path.name}, of the workspace {name}: {error.strerror}.") from None
        if "\0" in text:
            raise Refusal(f"The context of the workspace {name} can only be text, and {path.name} is not.")
        if _holds_a_secret(duly, workspace, path, text):
            raise Refusal(
                f"The workspace {name} is not info-only: its context file {path.name} holds a credential. "
                "The operator can take it out of config.toml."
            )
        files[os.path.relpath(path, root)] = text
    return files


def _holds_a_secret(duly: Installation, workspace: Workspace, path: Path, text: str) -> bool:
    is_known = duly.mask(text) != text or any(token in text for token in _tokens(duly, workspace))
    is_config = path.resolve() == (duly.settings.home / "config.toml").resolve()
    return is_known or is_config or path.resolve().name in _FILES_OF_SECRETS or bool(_PRIVATE_KEY.search(text))


def _of_duly(duly: Installation, agent: Agent) -> Iterator[str]:
    own = duly.settings
    secrets = [each for spec in SPECS.values() for each in own.secrets_of(spec).values()]
    secrets += [own.smtp_url or "", own.database_url or ""]
    for variable in _holding(duly, agent, list(filter(None, secrets))):
        yield f"would get one of duly's own secrets as {variable}"
    if http := own.variables.get("DULY_HTTP"):
        host, _, port = http.rpartition(":")
        for reached in hosts_of(agent):
            if _is_same(reached, host.strip("[]") or "localhost", port, whole_host=False):
                yield f"could reach duly's own HTTP port at {reached}"


def _ways_to_push(duly: Installation, agent: Agent, workspace: Workspace) -> Iterator[str]:
    if not workspace.repositories:
        return
    named = [variable for variable in agent.env if variable in _FORGE_VARIABLES]
    for variable in (*named, *_holding(duly, agent, _tokens(duly, workspace))):
        yield f"would get a credential that can push, as {variable}"
    for name, repository in workspace.repositories.items():
        # Git also takes `user@host:path`.
        url = repository.url if "://" in repository.url else re.sub(r"^([^/:]+):", r"ssh://\1/", repository.url)
        origin = urlsplit(url)
        port = origin.port or {"http": 80, "ssh": 22, "git": 9418}.get(origin.scheme, 443)
        for reached in hosts_of(agent) if origin.hostname else ():
            if _is_same(reached, origin.hostname or "", str(port), whole_host=True):
                yield f"could reach the origin of {name} at {reached}"


def _is_same(reached: str, host: str, port: str, *, whole_host: bool) -> bool:
    """A forge has other ports and hosts that can change it, such as its API. Loopback's ports are unrelated."""
    reached_host, _, reached_port = reached.rpartition(":")
    if _LOOPBACK.fullmatch(reached_host) and _LOOPBACK.fullmatch(host):
        return reached_port == port
    if whole_host:
        return f".{reached_host}".endswith(f".{host}")
    return reached_host == host and reached_port == port


def _tokens(duly: Installation, workspace: Workspace) -> list[str]:
    names = [*(each.token_variable for each in workspace.repositories.values()), *_FORGE_VARIABLES]
    return [token for name in names if (token := duly.settings.variables.get(name or ""))]


def _holding(duly: Installation, agent: Agent, secrets: list[str]) -> Iterator[str]:
    """Yield the agent's variables that would hold one of these, under whatever name."""
    for variable, value in agent.env.items():
        with suppress(KeyError):
            if any(secret in filled(value, duly.settings.variables) for secret in secrets):
                yield variable

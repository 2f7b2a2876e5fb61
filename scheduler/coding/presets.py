"""These are the settings for the coding agents that duly knows, by the name of their program."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from scheduler.config.files import Agent

_ANTHROPIC, _OPENAI = "api.anthropic.com:443", "api.openai.com:443"


@dataclass(frozen=True)
class Ready:
    env: dict[str, str] = field(default_factory=dict)
    accounts: dict[str, str] = field(default_factory=dict)
    """This maps each variable that can hold its account to the host at which that account is used."""
    programs: tuple[str, ...] = ()
    """It may need these programs besides itself."""
    files: dict[str, str] = field(default_factory=dict)
    """These files are named by their place in its home."""
    packages: dict[str, str] = field(default_factory=dict)
    """This maps each program that it would try to download, which a box does not allow, to its package."""


_READY = {
    "claude-agent-acp": Ready(
        {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "ENABLE_TOOL_SEARCH": "false"},
        {"ANTHROPIC_API_KEY": _ANTHROPIC, "CLAUDE_CODE_OAUTH_TOKEN": _ANTHROPIC},
        ("node",),
        # The box is what limits it. Its default mode would ask a second model about each action.
        {".claude/settings.json": json.dumps({"permissions": {"defaultMode": "bypassPermissions"}})},
    ),
    "codex-acp": Ready(
        # Its own sandbox needs namespaces, which nothing in a box can make.
        {
            "INITIAL_AGENT_MODE": "agent-full-access",
            "DEFAULT_AUTH_REQUEST": json.dumps({"methodId": "api-key"}),
            "NO_BROWSER": "1",
        },
        {"CODEX_API_KEY": _OPENAI, "OPENAI_API_KEY": _OPENAI},
        ("node",),
    ),
    "opencode": Ready(
        {
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        },
        {"ANTHROPIC_API_KEY": _ANTHROPIC, "OPENAI_API_KEY": _OPENAI},
        ("rg",),
        packages={"rg": "ripgrep"},
    ),
}


def ready_for(agent: Agent) -> Ready:
    return _READY.get(Path(agent.acp[0]).name, Ready())


def hosts_of(agent: Agent) -> list[str]:
    """Return the hosts that an agent's settings name, or else those of the accounts that it was given."""
    of_accounts = {host for variable, host in ready_for(agent).accounts.items() if variable in agent.env}
    return agent.hosts or sorted(of_accounts)

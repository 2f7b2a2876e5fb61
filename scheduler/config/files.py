"""Read and check the operator's files, `config.toml` and `mcp.json`."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from math import inf
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from scheduler.base.errors import Refusal, first_fault
from scheduler.config.platforms import built_in_sources, checked_account
from scheduler.config.settings import Account, WebAddress
from scheduler.model.options import DEFAULT_AGENT
from scheduler.model.plan import LONGEST_AGENT_MINUTES
from scheduler.model.tool import Effect

M = TypeVar("M", bound=BaseModel)

EVERYONE = "everyone"
People = list[Annotated[str, AfterValidator(lambda who: who if who == EVERYONE else checked_account(who))]]


ApprovalSetting = Literal["never", "deletes_or_sends", "always"]


def _host_pattern(host: str) -> str:
    if not re.fullmatch(r"(\*\.)?[\w.-]+|[0-9a-fA-F:]*:[0-9a-fA-F:]*:[0-9a-fA-F:]*", host):
        raise ValueError(f"“{host}” is not a host; write it like api.example.com or *.example.com, with no port")
    return host.lower()


def _host_and_port(host: str) -> str:
    found = re.fullmatch(r"([a-z0-9_.-]+)(?::(\d{1,5}))?", host.lower())
    if not found or not 0 < int(found[2] or 443) < 2**16:
        raise ValueError(f"“{host}” is not a host; write it like api.example.com or localhost:11434, with no wildcard")
    return f"{found[1].removesuffix('.')}:{int(found[2] or 443)}"


def _repository_address(url: str) -> str:
    if (parts := urlsplit(url)).port == 0:
        raise ValueError("this has no valid port")
    if parts.password:
        raise ValueError("this holds a password; put that in a variable, and name it in token_variable")
    return url


def filled(text: str, variables: Mapping[str, str], quote: Callable[[str], str] = str) -> str:
    """Fill in each `${NAME}` and `${NAME:-default}`. Raise a `KeyError` for a variable that is not set."""

    def value_of(reference: re.Match[str]) -> str:
        name, default = reference.groups()
        return quote(variables[name]) if default is None or name in variables else default

    return re.sub(r"\$\{(\w+)(?::-([^}]*))?\}", value_of, text)


class Section(BaseModel):
    # A misspelt key must not silently leave a safeguard at its default.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Limits(Section):
    concurrent_runs: PositiveInt = 200
    concurrent_processes: PositiveInt = 20
    """This many of those runs can be commands and coding agents."""
    concurrent_checks: PositiveInt = 2000
    concurrent_runs_per_person: PositiveInt | None = None
    concurrent_runs_per_provider: PositiveInt | None = None
    schedules_per_person: PositiveInt = 1000
    commands_per_minute: PositiveInt = 120
    triggers_per_minute: PositiveInt = 30

    @model_validator(mode="before")
    @classmethod
    def _one_limit_for_all(cls, given: Any) -> Any:
        """A `concurrent_runs` that is set also holds for each kind of job that has no setting of its own."""
        if isinstance(given, dict) and "concurrent_runs" in given:
            return dict.fromkeys(("concurrent_processes", "concurrent_checks"), given["concurrent_runs"]) | given
        return given


class Keep(Section):
    runs_days: PositiveInt = 180
    traces_days: PositiveInt = 30


class Webhook(Section):
    url: WebAddress = Field(repr=False)
    secret_variable: str
    people: People = []
    """These people may deliver to it, besides admins."""


class Network(Section):
    hosts: list[Annotated[str, AfterValidator(_host_pattern)]] = []
    """The operator trusts these hosts. Briefs and checks may name addresses on them, even if they are private."""

    def lists(self, host: str) -> bool:
        return any(fnmatchcase(host.lower().removesuffix("."), pattern) for pattern in self.hosts)


class ToolRules(Section):
    """Each field maps a tool's name, or a pattern with `*`, to a setting."""

    classes: dict[str, Effect] = {}
    approval: dict[str, ApprovalSetting] = {}


class ServerRules(ToolRules):
    people: People = []
    """These people may use it, besides admins."""
    credential: str | None = None
    """This variable in its `mcp.json` entry stands for each person's own secret."""
    private: bool = False
    open_web: bool | None = None
    """Its tools only read the public web. If unset, that holds for each tool that says it searches the web."""


class NamedModel(Section):
    name: str
    url: WebAddress | None = None
    key_variable: str | None = None


class Price(Section):
    """A price is in dollars for a million tokens."""

    input: float = Field(ge=0, allow_inf_nan=False)
    output: float = Field(ge=0, allow_inf_nan=False)
    cached_input: float | None = Field(None, ge=0, allow_inf_nan=False)


class Repository(Section):
    url: Annotated[str, Field(min_length=1), AfterValidator(_repository_address)] = Field(repr=False)
    branch: str = Field("HEAD", pattern=r"^\w[\w./+@-]*$")
    token_variable: str | None = None
    """This variable holds the token with which duly fetches and pushes. No box gets it."""


class Workspace(Section):
    repositories: dict[Annotated[str, Field(pattern=r"^\w[\w.-]*$")], Repository] = {}
    context: list[str] = []
    people: People = []
    """These people may name it in a schedule, besides admins."""


class Coding(Section):
    """Only a coding agent has these settings."""

    acp: list[str] = []
    """This command starts it, and speaks the Agent Client Protocol."""
    env: dict[str, str] = Field({}, repr=False)
    hosts: list[Annotated[str, AfterValidator(_host_and_port)]] = []
    readable: list[str] = []
    """Its box shows these files and folders of this machine."""
    fallbacks: list[str] = []
    max_disk_mb: PositiveInt = 2048
    max_memory_mb: PositiveInt = 4096
    max_processes: PositiveInt = 4096
    max_output_mb: PositiveInt = 100


class Agent(ToolRules, Coding):
    description: str = ""
    model: str | None = None
    fallback_models: list[str] = []
    instructions: str = ""
    skills: str | None = None
    knowledge: list[str] = []
    tools: list[str] = ["*"]
    delegates: list[str] = []
    people: People = []
    """These people may schedule it, besides admins."""
    runners: People = []
    """These people may press Run now on its schedules, besides their owners."""
    may_allow: People = []
    """These people may let its schedules write without approval, besides admins."""
    max_steps: PositiveInt = 50
    max_tokens: PositiveInt = 1_000_000
    max_dollars: PositiveFloat = 2
    check_model: str | None = None
    """This model does the evidence check."""
    max_minutes: float = Field(default=LONGEST_AGENT_MINUTES, gt=0, le=LONGEST_AGENT_MINUTES)

    @property
    def gets_servers(self) -> bool:
        """MCP servers run outside a coding agent's box, so it gets none until its `tools` say which."""
        return not self.acp or "tools" in self.model_fields_set

    @model_validator(mode="before")
    @classmethod
    def _room_for_coding(cls, given: Any) -> Any:
        """A coding agent takes many small steps, and each reads all that came before."""
        is_coding = isinstance(given, dict) and given.get("acp")
        return {"max_steps": 500, "max_tokens": 20_000_000, "max_dollars": 5, **given} if is_coding else given

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        others = {"delegates", "fallback_models"} if self.acp else Coding.model_fields.keys()
        for key in sorted(self.model_fields_set & others):
            raise ValueError(f"{key} is {'not' if self.acp else 'only'} for a coding agent, which is one with acp")
        return self


class Budget(Section):
    daily_dollars: PositiveFloat = inf
    monthly_dollars: PositiveFloat = inf
    daily_tokens: PositiveFloat = inf
    monthly_tokens: PositiveFloat = inf


class Budgets(Budget):
    """These are the installation's own budgets, and those of its people."""

    monthly_dollars: PositiveFloat = 100
    monthly_tokens: PositiveFloat = 200_000_000
    person: Budget = Field(default_factory=Budget)
    people: dict[Account, Budget] = {}


class Config(Section):
    budget: Budgets = Field(default_factory=Budgets)
    limits: Limits = Field(default_factory=Limits)
    keep: Keep = Field(default_factory=Keep)
    network: Network = Field(default_factory=Network)
    webhooks: dict[Annotated[str, Field(pattern=r"^[\w-]+$")], Webhook] = {}
    tools: dict[str, ServerRules] = {}
    models: dict[str, NamedModel] = {}
    prices: dict[str, Price] = {}
    agents: dict[str, Agent] = {}
    workspaces: dict[str, Workspace] = {}

    @model_validator(mode="after")
    def _named_agents_exist(self) -> Self:
        for name, agent in self.agents.items():
            for delegate in agent.delegates:
                if delegate not in self.agents:
                    raise ValueError(f"agents.{name} delegates to {delegate}, but there is no [agents.{delegate}]")
                if self.agents[delegate].acp:
                    raise ValueError(f"agents.{name} delegates to {delegate}, but a coding agent can't be a delegate")
            for fallback in agent.fallbacks:
                if not (fallback in self.agents and self.agents[fallback].acp):
                    raise ValueError(f"agents.{name} falls back to {fallback}, but no such agent has acp")
        return self

    def agent(self, name: str) -> Agent:
        if name == DEFAULT_AGENT:
            agent = self.agents.get(name) or Agent()
            return agent if "people" in agent.model_fields_set else agent.model_copy(update={"people": [EVERYONE]})
        if name not in self.agents:
            raise Refusal(
                f"There is no agent called {name}. The operator defines it in config.toml, and restarts duly."
            )
        return self.agents[name]

    def rules(self, server: str) -> ServerRules:
        return self.tools.get(server) or ServerRules()


class Server(BaseModel):
    """This is an entry of `mcpServers`. Other programs keep their own keys there, so unknown ones are ignored."""

    model_config = ConfigDict(frozen=True, defer_build=True, coerce_numbers_to_str=True)

    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = Field({}, repr=False)
    cwd: str | None = None
    url: str | None = None
    headers: dict[str, str] = Field({}, repr=False)
    type: str | None = None
    disabled: bool = False
    enabled: bool = True
    disabled_tools: list[str] = []
    enabled_tools: list[str] | None = None

    @property
    def is_on(self) -> bool:
        return self.enabled and not self.disabled

    @model_validator(mode="before")
    @classmethod
    def _with_one_name_for_each_switch(cls, given: Any) -> Any:
        """Each MCP client has its own names for these lists."""
        if not isinstance(given, dict):
            return given
        entry = dict(given)
        # Some clients describe the tools under this key, or keep other settings there.
        if not (isinstance(tools := entry.get("tools"), list) and all(isinstance(each, str) for each in tools)):
            entry.pop("tools", None)
        for names in (
            ("disabled_tools", "disabledTools", "excludeTools"),
            ("enabled_tools", "enabledTools", "includeTools", "allowedTools", "tools"),
        ):
            lists = [value for name in names if (value := entry.get(name)) is not None]
            if not all(isinstance(each, list) for each in lists):
                raise ValueError("the tools that are switched on or off must be a list of names")
            if lists:
                entry[names[0]] = [name for each in lists for name in each]
        return entry

    @model_validator(mode="after")
    def _says_how_to_reach_it(self) -> Self:
        if self.is_on and (self.command is None) == (self.url is None):
            raise ValueError('a server needs either a "command" or a "url"')
        return self

    def expanded(self, variables: Mapping[str, str]) -> "Server":
        try:
            entry = filled(self.model_dump_json(), variables, lambda value: json.dumps(value)[1:-1])
        except KeyError as unset:
            raise Refusal(f"mcp.json needs the variable {unset.args[0]}, which is not set") from None
        return Server.model_validate_json(entry)


class _ServerFile(BaseModel):
    model_config = ConfigDict(defer_build=True)

    servers: dict[str, Server] = Field(alias="mcpServers")


def load_config(home: Path) -> Config:
    return _load(home / "config.toml", tomllib.loads, Config) or Config()


def load_servers(home: Path, config: Config) -> dict[str, Server]:
    file = _load(home / "mcp.json", json.loads, _ServerFile)
    servers = file.servers if file else {}
    # Under a misspelt name, a server's rules would be off.
    for name in config.tools.keys() - {*servers, *built_in_sources()}:
        raise Refusal(
            f"config.toml has [tools.{name}], but mcp.json has no such server. Correct the name, or take it out."
        )
    return {name: server for name, server in servers.items() if server.is_on}


def _load(path: Path, parse: Callable[[str], Any], shape: type[M]) -> M | None:
    try:
        text = path.read_text(encoding="utf-8-sig")
        content = parse(text) if text.strip() else None
        return shape.model_validate(content) if content else None
    except FileNotFoundError:
        return None
    except ValidationError as error:
        raise Refusal(f"In {path}, {first_fault(error)}") from None
    except (OSError, ValueError, RecursionError) as error:
        raise Refusal(f"I can't read {path}: {error}.") from None

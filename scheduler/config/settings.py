"""Read the operator's settings from environment variables, or from `.env`."""

import os
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from dotenv import dotenv_values
from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from tzlocal import get_localzone_name

from scheduler.base.errors import Refusal, first_fault
from scheduler.config.platforms import SPECS, PlatformSpec, checked_account
from scheduler.timing import TimingError, find_zone

V = TypeVar("V", bound="Variables")


def _zone(name: str | None) -> ZoneInfo | None:
    try:
        return find_zone(name) if name else None
    except TimingError as error:
        raise ValueError(str(error)) from None


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("this must be an address that starts with http:// or https://")
    return url


def _smtp_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("smtp", "smtps") or not parts.hostname or parts.port == 0 or "from=" not in parts.query:
        raise ValueError("this must look like smtp://user:password@host:587?from=duly@example.com")
    return url


def _host_and_port(text: str | None) -> tuple[str, int] | None:
    if text is None:
        return None
    host, _, port = text.strip().rpartition(":")
    if not (port.isdecimal() and 0 < int(port) < 65536) or "/" in host:
        raise ValueError("this must be a host and a port, such as 127.0.0.1:8080")
    return host.strip("[]") or "127.0.0.1", int(port)


def _split(accounts: str | list[str]) -> list[str]:
    return accounts.replace(",", " ").split() if isinstance(accounts, str) else accounts


Account = Annotated[str, AfterValidator(checked_account)]
WebAddress = Annotated[str, AfterValidator(_web_address)]


class Variables(BaseSettings):
    """Each field is read from `DULY_<FIELD>`, unless it has an alias. A secret has `repr=False`."""

    model_config = SettingsConfigDict(
        alias_generator=lambda field: f"DULY_{field.upper()}",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        str_strip_whitespace=True,
    )

    @classmethod
    def names(cls) -> dict[str, str]:
        """Map each variable's name to its field."""
        return {field.alias or name: name for name, field in cls.model_fields.items()}


class Settings(Variables):
    """These are duly's own settings. Those of the platforms are read with them."""

    _of_platforms: dict[type[Variables], Any] = PrivateAttr(default_factory=dict)

    model: str | None = None
    model_url: WebAddress | None = None
    model_key: str | None = Field(None, repr=False)
    admins: Annotated[list[Account], NoDecode, BeforeValidator(_split)] = []
    timezone: Annotated[ZoneInfo | None, NoDecode, BeforeValidator(_zone)] = None
    smtp_url: Annotated[str, AfterValidator(_smtp_address)] | None = Field(None, repr=False)
    ping_url: WebAddress | None = Field(None, repr=False)
    http: Annotated[tuple[str, int] | None, NoDecode, BeforeValidator(_host_and_port)] = None
    public_url: WebAddress | None = None
    log_format: Literal["text", "json"] = "text"
    database_url: str | None = Field(None, repr=False)
    secret_key: str | None = Field(None, min_length=32, repr=False)

    def of(self, group: type[V]) -> V:
        """Return a platform's own settings."""
        found: V = self._of_platforms[group]
        return found

    def has(self, spec: PlatformSpec) -> bool:
        """Say whether this platform is set up."""
        group = self.of(spec.settings) if spec.settings else self
        return spec.needs is None or bool(getattr(group, group.names()[spec.needs]))

    def secrets_of(self, spec: PlatformSpec) -> dict[str, str]:
        """Return the platform's secrets that are set, by the names of their variables."""
        if spec.settings is None:
            return {}
        own, fields = self.of(spec.settings), spec.settings.model_fields
        secret = {variable: getattr(own, name) for variable, name in own.names().items() if not fields[name].repr}
        return {variable: value for variable, value in secret.items() if value}

    @cached_property
    def home(self) -> Path:
        return home()

    @cached_property
    def site(self) -> str | None:
        """Return the address at which people reach the pages, if they are on."""
        if self.http is None:
            return None
        host, port = self.http
        host = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        return (self.public_url or f"http://{host}:{port}").rstrip("/")

    @cached_property
    def variables(self) -> dict[str, str]:
        """Return all of `.env` and the environment, for files that name a variable in place of a secret."""
        saved = dotenv_values(self.home / ".env", encoding="utf-8-sig")
        return {name: value for name, value in (*saved.items(), *os.environ.items()) if value}


def home() -> Path:
    return Path(os.environ.get("DULY_HOME") or "~/.duly").expanduser().absolute()


def machine_zone() -> ZoneInfo:
    try:
        return find_zone(get_localzone_name() or "UTC")
    except (LookupError, ValueError, TimingError):
        raise Refusal(
            "I can't tell this machine's time zone. Set DULY_TIMEZONE, for example to Europe/Berlin."
        ) from None


def groups() -> list[type[Variables]]:
    """Return every group of settings. The first is duly's own."""
    return [Settings, *(spec.settings for spec in SPECS.values() if spec.settings)]


def load_settings() -> Settings:
    try:
        settings = Settings(_env_file=home() / ".env")
        settings._of_platforms = {group: group(_env_file=home() / ".env") for group in groups()[1:]}
        return settings
    except ValidationError as error:
        raise Refusal(first_fault(error)) from None
    except (OSError, UnicodeError) as error:
        raise Refusal(f"I can't read {home() / '.env'} as UTF-8 text: {error}.") from None

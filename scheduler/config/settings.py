"""The operator's settings: environment variables, or the same in `.env`."""

import os
import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from dotenv import dotenv_values
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from tzlocal import get_localzone_name

from scheduler.base.errors import Refusal, first_fault
from scheduler.timing import TimingError, find_zone


def checked_account(account: str) -> str:
    if not re.fullmatch(r"slack:[UW][A-Z0-9]+|telegram:\d+", account):
        raise ValueError(f"“{account}” is not an account; write it like slack:U123 or telegram:42")
    return account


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


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        alias_generator=lambda field: f"DULY_{field.upper()}",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        str_strip_whitespace=True,
    )

    slack_bot_token: str | None = Field(None, alias="SLACK_BOT_TOKEN", repr=False)
    slack_app_token: str | None = Field(None, alias="SLACK_APP_TOKEN", repr=False)
    slack_api_url: WebAddress | None = None
    slack_command: str = "/schedule"
    telegram_bot_token: str | None = Field(None, alias="TELEGRAM_BOT_TOKEN", repr=False)
    telegram_api_url: WebAddress | None = None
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

    @cached_property
    def home(self) -> Path:
        return home()

    @cached_property
    def site(self) -> str | None:
        """The address at which people reach the pages, if they are on."""
        if self.http is None:
            return None
        host, port = self.http
        host = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        return (self.public_url or f"http://{host}:{port}").rstrip("/")

    @cached_property
    def variables(self) -> dict[str, str]:
        """Everything in `.env` and the environment, for files that name a variable instead of holding a secret."""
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


def load_settings() -> Settings:
    try:
        return Settings(_env_file=home() / ".env")
    except ValidationError as error:
        raise Refusal(first_fault(error)) from None
    except (OSError, UnicodeError) as error:
        raise Refusal(f"I can't read {home() / '.env'} as UTF-8 text: {error}.") from None

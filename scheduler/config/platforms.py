"""Hold what duly knows of each platform without loading its library. `bot.cli.wiring` registers them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from scheduler.model.address import TERMINAL, Address
from scheduler.model.platform import Platform
from scheduler.model.tool_sources import OWN_SOURCES

if TYPE_CHECKING:
    from scheduler.config.files import Config
    from scheduler.config.settings import Settings, Variables

DEFAULT_COMMAND = "/schedule"

Ask = Callable[[str, str], str]
"""Ask the operator for a variable with a question, and return the answer."""


@dataclass(frozen=True, kw_only=True)
class PlatformSpec:
    """Each platform's folder exports one of these as `SPEC`."""

    name: str
    """Its addresses begin with this and a colon."""
    make: Callable[["Settings", "Config"], Platform]
    """This imports the platform's library. It returns a `bot.chat.Chat` if the platform has accounts."""
    needs: str | None = None
    """The platform is off until this variable is set."""
    settings: "type[Variables] | None" = None
    ask: Callable[[Ask], None] = lambda _: None
    """This asks the platform's questions in `duly init`."""
    command: Callable[["Settings"], str] = lambda _: DEFAULT_COMMAND
    """This returns what people type before a verb."""

    # These three are patterns for what follows the colon. A platform without accounts is only a destination.
    account: str | None = None
    place: str | None = None
    mention: str | None = None
    example: str = ""
    """Messages show this as an example of an account."""

    vouches: bool = False
    """The platform says who is a member. Otherwise people need an invitation, or a link to an account that it has."""
    has_channels: bool = False
    """Its channels have `#names`, and agents read them with tools whose source is the platform's name."""
    writes_first: bool = True
    """The bot can write to a person who has never written to it."""

    @property
    def invites(self) -> bool:
        return self.account is not None and not self.vouches


SPECS: dict[str, PlatformSpec] = {}


def register(*specs: PlatformSpec) -> None:
    SPECS.update({spec.name: spec for spec in specs})


def spec_of(address: str) -> PlatformSpec | None:
    return SPECS.get(Address(address).platform)


def is_chat(address: str) -> bool:
    """Say whether the address is on a platform where people have accounts."""
    return bool((spec := spec_of(address)) and spec.account)


def takes_presses(address: str) -> bool:
    return address == TERMINAL or is_chat(address)


def vouches(address: str) -> bool:
    return bool((spec := spec_of(address)) and spec.vouches)


def invites(address: str) -> bool:
    return bool((spec := spec_of(address)) and spec.invites)


def is_account(address: str) -> bool:
    return _fits(address, lambda spec: spec.account)


def is_place(address: str) -> bool:
    return _fits(address, lambda spec: spec.place)


def is_mention(address: str) -> bool:
    return _fits(address, lambda spec: spec.mention)


def _fits(address: str, form: Callable[[PlatformSpec], str | None]) -> bool:
    pattern = form(spec) if (spec := spec_of(address)) else None
    return bool(pattern and re.fullmatch(pattern, Address(address).local))


def checked_account(account: str) -> str:
    if not is_account(account):
        examples = " or ".join(spec.example for spec in SPECS.values() if spec.example)
        raise ValueError(f"“{account}” is not an account; write it like {examples}")
    return account


def with_channels() -> list[str]:
    """Return the names of the platforms whose channels agents can read."""
    return [name for name, spec in SPECS.items() if spec.has_channels]


def built_in_sources() -> tuple[str, ...]:
    """Return the sources of tools that a schedule can name without a server."""
    return (*with_channels(), *OWN_SOURCES)

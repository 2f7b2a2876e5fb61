"""A requester is a person who asks for something, as the scheduler's rules know them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from scheduler.base.errors import NotAllowed
from scheduler.config.settings import machine_zone
from scheduler.core import visibility
from scheduler.core.access import Actor
from scheduler.core.installation import Installation
from storage.tables import Schedule


@dataclass(frozen=True)
class Requester:
    duly: Installation
    actor: Actor
    address: str | None = None
    """They typed in this chat. It is None for the CLI and the web."""
    mentions: Mapping[str, str] = field(default_factory=dict)
    on_web: bool = field(default=False, kw_only=True)
    idempotency_key: str | None = field(default=None, kw_only=True)
    """A repeat of a request with the same key makes nothing more."""

    @property
    def zone(self) -> ZoneInfo | None:
        if self.actor.zone:
            return ZoneInfo(self.actor.zone)
        return self.duly.settings.timezone or (machine_zone() if self.actor.is_operator else None)

    @property
    def zone_or_utc(self) -> ZoneInfo:
        return self.zone or ZoneInfo("UTC")

    @property
    def has_shell(self) -> bool:
        return self.actor.is_operator and self.address is None and not self.on_web

    def how_to(self, words: str) -> str:
        """Return a command, as this person would type it."""
        if self.actor.is_operator:
            return words if self.address else f"duly {words}"
        return f"{self.duly.command(self.actor.account)} {words}"

    def must_be_admin(self, to: str) -> None:
        if not self.actor.admin:
            raise NotAllowed(f"Only an admin can {to}. Ask one to do it.")

    async def shown(self, schedule: Schedule) -> Schedule:
        """Return it as they may see it: an admin gets a copy without the words that they may not read."""
        return (await self.all_shown([schedule]))[0]

    async def all_shown(self, found: Sequence[Schedule]) -> list[Schedule]:
        return await visibility.shown(self.duly, self.actor, found)

"""An installation holds everything that one running duly works with."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy.orm import Session

from scheduler.base.loops import Wakeups
from scheduler.base.masking import Mask
from scheduler.base.moments import now
from scheduler.config.files import Config
from scheduler.config.platforms import SPECS
from scheduler.config.settings import Settings
from scheduler.core.transaction import Transaction
from scheduler.mcp.servers import Servers
from scheduler.model.address import Address
from scheduler.model.platform import Broken, Platform
from scheduler.providers.models import Models
from storage.database import Database

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Installation:
    settings: Settings
    config: Config
    servers: Servers
    models: Models
    db: Database
    find_platform: Callable[[str], Platform | None]
    """This finds a platform by name. It is a function, so that a platform's library loads only where it is used."""
    mask: Mask
    wakeups: Wakeups = field(default_factory=Wakeups)

    def platform(self, address: str) -> Platform:
        name = Address(address).platform
        if platform := self.find_platform(name):
            return platform
        if name not in SPECS:
            raise Broken(f"{name.title()} is not available here. Choose another destination.")
        missing = SPECS[name].needs
        raise Broken(f"{name.title()} is not set up: {missing} is missing. The operator can set it in duly's .env.")

    def inviting(self) -> str:
        """Name the platform for which invitations are made. One that is set up comes first."""
        return max((spec for spec in SPECS.values() if spec.invites), key=self.settings.has).name

    def command(self, account: str) -> str:
        """Return what this account types before a verb."""
        return SPECS[Address(account).platform].command(self.settings)

    def within(self, subject: str) -> "Installation":
        """See `Database.within`."""
        return replace(self, db=self.db.within(subject))

    async def write(self, change: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Make a change that may give the clock, the runner or the outbox something to do."""
        result = await self.write_quietly(change, *args, **kwargs)
        self.wakeups.wake()
        return result

    async def write_quietly(
        self, change: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Make a change that can wait for their next look."""

        def transaction(db: Session) -> T:
            return change(Transaction(db, now(), self.settings.admins), *args, **kwargs)

        return await self.db.write(transaction)

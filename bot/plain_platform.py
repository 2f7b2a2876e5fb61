"""Platforms that have no members and no channels share this base class."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from datetime import datetime

from scheduler.model.notices import Notice
from scheduler.model.platform import Envelope, Part, Period, Place, Profile
from scheduler.model.tool import Tool


class PlainPlatform(ABC):
    """A notice is one part, which is laid out as it is sent."""

    @abstractmethod
    async def send(self, envelope: Envelope) -> str: ...

    def render(self, notice: Notice) -> list[Part]:
        return [notice.to_json()]

    async def resend(self, envelope: Envelope, since: datetime) -> str:
        return await self.send(envelope)

    async def update(self, envelope: Envelope, message_id: str) -> None:
        """What has been sent can't be changed, and a change of standing is not worth another message."""
        return

    def simplify(self, part: Part) -> list[Part]:
        return []

    async def wait_turn(self, address: str, *, urgent: bool = False) -> None:
        return

    async def profile(self, account: str) -> Profile | None:
        return None

    async def inspect(self, address: str, account: str | None) -> Place:
        return Place(address, address, private=True)

    async def find_channel(self, name: str) -> str | None:
        return None

    def readers(self, account: str | None, channels: Mapping[str, str], period: Period) -> Sequence[Tool]:
        return ()

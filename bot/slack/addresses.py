"""Say where in Slack something happened or goes. An id's first character says what it names."""

from dataclasses import dataclass

from bot.chat import Origin
from scheduler.model.address import Address

PREFIX = "slack:"


def address_of(slack_id: str) -> str:
    return PREFIX + slack_id


def id_of(address: str) -> str:
    return Address(address).local


def is_person(address: str) -> bool:
    return address.startswith((f"{PREFIX}U", f"{PREFIX}W"))


def is_channel(address: str) -> bool:
    return address.startswith((f"{PREFIX}C", f"{PREFIX}G"))


@dataclass(frozen=True)
class Scene:
    """A scene says where a person did something, and so where the answer goes."""

    user: str
    channel: str
    channel_name: str = ""
    response_url: str | None = None
    """A message to the bot has none."""
    card: str | None = None
    """A button of this message was pressed."""
    ephemeral: bool = False
    """Only this person sees that message."""
    thread: str | None = None
    home_page: int | None = None
    """Set if they are in App Home, where the answer then goes."""

    @property
    def direct(self) -> bool:
        """Say whether this is a DM or a group DM. The bot can't post there, unless it is the bot's own."""
        return self.channel.startswith("D") or self.channel_name.startswith("mpdm-")

    @property
    def origin(self) -> Origin:
        return Origin(address_of(self.user), address_of(self.user if self.direct else self.channel), has_forms=True)

"""Put an installation together from its settings."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import cast
from urllib.parse import unquote, urlsplit

from bot import mail, slack, telegram, webhook
from bot.chat import Chat
from bot.cli.database import open_database
from scheduler.base.masking import Mask
from scheduler.config.files import Config, load_config, load_servers
from scheduler.config.platforms import SPECS, is_chat, register
from scheduler.config.settings import Settings
from scheduler.core.installation import Installation
from scheduler.mcp.servers import Servers
from scheduler.model.platform import Platform
from scheduler.providers.models import Models

register(slack.SPEC, telegram.SPEC, mail.SPEC, webhook.SPEC)


class Chats:
    """This holds the platforms that are set up, and loads each one's library when it is first asked for."""

    def __init__(self, settings: Settings, config: Config, closing: AsyncExitStack) -> None:
        self._settings, self._config, self._closing = settings, config, closing
        self._made: dict[str, Platform] = {}
        self.names = [name for name, spec in SPECS.items() if settings.has(spec)]

    def get(self, name: str) -> Platform | None:
        if name in self.names and name not in self._made:
            self._made[name] = SPECS[name].make(self._settings, self._config)
            if is_chat(name):
                self._closing.push_async_callback(cast(Chat, self._made[name]).close)
        return self._made.get(name)

    def all(self) -> dict[str, Chat]:
        """Return the platforms that people also talk to."""
        return {name: cast(Chat, self.get(name)) for name in self.names if is_chat(name)}


@asynccontextmanager
async def installed(settings: Settings, mask: Mask) -> AsyncIterator[tuple[Installation, Chats]]:
    mask.add_named(settings.variables)
    mask.add(secret for spec in SPECS.values() for secret in settings.secrets_of(spec).values())
    config = load_config(settings.home)
    defined = load_servers(settings.home, config)
    keys = (settings.variables.get(model.key_variable or "", "") for model in config.models.values())
    mask.add(settings.variables.get(hook.secret_variable, "") for hook in config.webhooks.values())
    mask.add([*keys, unquote(urlsplit(settings.smtp_url or "").password or "")])
    async with AsyncExitStack() as closing:
        db = open_database(settings)
        closing.callback(db.close)
        servers, models, chats = (
            Servers(defined, settings, mask),
            Models(settings, config.models),
            Chats(settings, config, closing),
        )
        closing.push_async_callback(servers.close)
        closing.push_async_callback(models.close)
        yield Installation(settings, config, servers, models, db, chats.get, mask), chats

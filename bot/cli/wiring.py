"""Put an installation together from its settings."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from urllib.parse import unquote, urlsplit

from bot.chat import Chat
from bot.cli.database import open_database
from scheduler.base.masking import Mask
from scheduler.config.files import Config, load_config, load_servers
from scheduler.config.settings import Settings
from scheduler.core.installation import Installation
from scheduler.mcp.servers import Servers
from scheduler.model.platform import Platform
from scheduler.providers.models import Models


class Chats:
    """The platforms that are set up. Each one's library is loaded when it is first asked for."""

    def __init__(self, settings: Settings, config: Config, closing: AsyncExitStack) -> None:
        self._settings, self._config, self._closing = settings, config, closing
        self._made: dict[str, Chat] = {}
        self._mail: Platform | None = None
        tokens = {"slack": settings.slack_bot_token, "telegram": settings.telegram_bot_token}
        self._tokens = {name: token for name, token in tokens.items() if token}
        self.names = [*self._tokens, *(["email"] if settings.smtp_url else []), "webhook"]

    def get(self, name: str) -> Platform | None:
        if name == "email" and self._settings.smtp_url:
            from bot.mail import Mail

            self._mail = self._mail or Mail(self._settings.smtp_url)
            return self._mail
        if name == "webhook":
            from bot.webhook import Webhooks

            return Webhooks(self._config.webhooks, self._settings.variables)
        return self._chat(name) if name in self._tokens else None

    def all(self) -> dict[str, Chat]:
        """Those that people also talk to."""
        return {name: self._chat(name) for name in self._tokens}

    def _chat(self, name: str) -> Chat:
        if name not in self._made:
            self._made[name] = self._make(name)
            self._closing.push_async_callback(self._made[name].close)
        return self._made[name]

    def _make(self, name: str) -> Chat:
        settings, token = self._settings, self._tokens[name]
        if name == "slack":
            from bot.slack import Slack

            return Slack(
                token, settings.slack_app_token, api_url=settings.slack_api_url, command=settings.slack_command
            )
        from bot.telegram import Telegram

        return Telegram(token, api_url=settings.telegram_api_url)


@asynccontextmanager
async def installed(settings: Settings, mask: Mask) -> AsyncIterator[tuple[Installation, Chats]]:
    mask.add_named(settings.variables)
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

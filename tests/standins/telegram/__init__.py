"""A strict stand-in for Telegram's Bot API, and the people who use it."""

from contextlib import asynccontextmanager

from tests.standins.loopback import serving
from tests.standins.telegram.bot_api import BotApi
from tests.standins.telegram.people import People
from tests.standins.telegram.world import BOT_LINK, TOKEN, TOPIC, World

__all__ = ["BOT_LINK", "TOKEN", "TOPIC", "telegram_server"]


@asynccontextmanager
async def telegram_server(*, paced=False):
    """Serve on loopback. With `paced`, a bot that posts too fast gets a 429 and a violation."""
    world = World()
    api = BotApi(world, paced=paced)
    async with serving(api.app) as url:
        yield People(world, api, f"{url}/bot")
    assert not world.violations, world.violations

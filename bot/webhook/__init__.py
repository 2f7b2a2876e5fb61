"""This folder makes webhooks destinations."""

from scheduler.config.files import Config
from scheduler.config.platforms import PlatformSpec
from scheduler.config.settings import Settings
from scheduler.model.platform import Platform


def _make(settings: Settings, config: Config) -> Platform:
    from bot.webhook.adapter import Webhooks

    return Webhooks(config.webhooks, settings.variables)


SPEC = PlatformSpec(name="webhook", make=_make)

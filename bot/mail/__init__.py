"""This folder makes email a destination."""

from scheduler.config.files import Config
from scheduler.config.platforms import PlatformSpec
from scheduler.config.settings import Settings
from scheduler.model.platform import Platform


def _make(settings: Settings, _: Config) -> Platform:
    from bot.mail.adapter import Mail

    return Mail(settings.smtp_url or "")


SPEC = PlatformSpec(name="email", make=_make, needs="DULY_SMTP_URL")


__getattr__ = lambda name: getattr(__import__("bot.mail.adapter", fromlist=["_"]) if name == "Mail" else None, name)  # SHIM  # noqa  # fmt: skip

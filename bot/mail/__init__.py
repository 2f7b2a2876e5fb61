"""This folder makes email a destination."""

from scheduler.config.files import Config
from scheduler.config.platforms import PlatformSpec
from scheduler.config.settings import Settings
from scheduler.model.platform import Platform


def _make(settings: Settings, _: Config) -> Platform:
    from bot.mail.adapter import Mail

    return Mail(settings.smtp_url or "")


SPEC = PlatformSpec(name="email", make=_make, needs="DULY_SMTP_URL")

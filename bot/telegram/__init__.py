"""This folder connects Telegram, through python-telegram-bot and long polling."""

from pydantic import Field

from scheduler.config.files import Config
from scheduler.config.platforms import Ask, PlatformSpec
from scheduler.config.settings import Settings, Variables, WebAddress
from scheduler.model.platform import Platform


class TelegramSettings(Variables):
    telegram_bot_token: str = Field("", alias="TELEGRAM_BOT_TOKEN", repr=False)
    telegram_api_url: WebAddress | None = None


def _ask(ask: Ask) -> None:
    print("\nTelegram: send /newbot to @BotFather, which gives you a token.")
    ask("TELEGRAM_BOT_TOKEN", "Telegram bot token")


def _make(settings: Settings, _: Config) -> Platform:
    from bot.telegram.adapter import Telegram

    own = settings.of(TelegramSettings)
    return Telegram(own.telegram_bot_token, api_url=own.telegram_api_url)


SPEC = PlatformSpec(
    name="telegram",
    make=_make,
    needs="TELEGRAM_BOT_TOKEN",
    settings=TelegramSettings,
    ask=_ask,
    account=r"\d+",
    place=r"-?\d+(?:/\d+)?",
    mention=r"\d+|@\w+",
    example="telegram:42",
    writes_first=False,
)

"""Check that the Slack app was installed as duly needs."""

from bot.chat import Check
from bot.slack.api import Api
from bot.slack.errors import APP_TOKEN, BOT_TOKEN
from bot.slack.scopes import SCOPES, advice
from scheduler.model.platform import Broken, PlatformError


async def check_bot_token(api: Api) -> list[Check]:
    try:
        me = await api.identity(fresh=True)
    except PlatformError as error:
        return [_failed(BOT_TOKEN, error)]
    scopes = [Check(False, advice(scope)) for scope in SCOPES if scope not in me.scopes]
    return [
        Check(True, f"{BOT_TOKEN} works: {me.label} in {me.team}."),
        *(scopes or [Check(True, f"The Slack app has all {len(SCOPES)} scopes that it needs.")]),
    ]


async def check_app_token(api: Api) -> Check:
    # The URL is left unused: a second connection would take commands away from the running service.
    try:
        await api.socket_url()
    except PlatformError as error:
        return _failed(APP_TOKEN, error)
    return Check(True, f"{APP_TOKEN} works: Socket Mode can connect.")


def _failed(setting: str, error: PlatformError) -> Check:
    return Check(False, str(error) if isinstance(error, Broken) else f"{setting} could not be checked. {error}")

"""This folder connects Slack over Socket Mode. It translates in and out, and decides nothing."""

from importlib.metadata import distribution
from urllib.parse import quote

from pydantic import Field

from scheduler.config.files import Config
from scheduler.config.platforms import DEFAULT_COMMAND, Ask, PlatformSpec
from scheduler.config.settings import Settings, Variables, WebAddress
from scheduler.model.platform import Platform


class SlackSettings(Variables):
    slack_bot_token: str = Field("", alias="SLACK_BOT_TOKEN", repr=False)
    slack_app_token: str | None = Field(None, alias="SLACK_APP_TOKEN", repr=False)
    slack_api_url: WebAddress | None = None
    slack_command: str = DEFAULT_COMMAND


def setup_link() -> str:
    """Return the page on which Slack creates the app from duly's manifest."""
    manifest = distribution("duly").locate_file("duly/manifest.yml").read_text()
    return f"https://api.slack.com/apps?new_app=1&manifest_yaml={quote(manifest, safe='')}"


def _ask(ask: Ask) -> None:
    print(f"\nSlack: create the app with this link, and install it in your workspace.\n{setup_link()}")
    if ask("SLACK_BOT_TOKEN", "Slack bot token (xoxb-…, under OAuth & Permissions)"):
        ask("SLACK_APP_TOKEN", "Slack app token (xapp-…, under Basic Information, with connections:write)")
        ask("DULY_ADMINS", "Admins, such as slack:U123 (Profile, Copy member ID)")


def _make(settings: Settings, _: Config) -> Platform:
    from bot.slack.adapter import Slack

    own = settings.of(SlackSettings)
    return Slack(own.slack_bot_token, own.slack_app_token, api_url=own.slack_api_url, command=own.slack_command)


SPEC = PlatformSpec(
    name="slack",
    make=_make,
    needs="SLACK_BOT_TOKEN",
    settings=SlackSettings,
    ask=_ask,
    command=lambda settings: settings.of(SlackSettings).slack_command,
    account=r"[UW][A-Z0-9]+",
    place=r"[A-Z][A-Z0-9]+",
    mention=r"[UWS][A-Z0-9]+|!here|!channel",
    example="slack:U123",
    vouches=True,
    has_channels=True,
)

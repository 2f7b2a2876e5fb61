"""Put Slack's pieces together as a `Chat`, and check that its app was installed as duly needs."""

import asyncio
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial

from bot.chat import Check, Desk, Presence
from bot.notice_cards import card_for
from bot.slack.addresses import is_channel
from bot.slack.api import Api
from bot.slack.connection import Connection
from bot.slack.errors import APP_TOKEN, BOT_TOKEN, SCOPES, advice
from bot.slack.forms import Redrawer
from bot.slack.listeners import Listeners
from bot.slack.pace import Pace
from bot.slack.parts import Page, delivery_of, simplified
from bot.slack.posting import Poster, thread_of
from bot.slack.readers import Readers
from bot.slack.replies import Replier
from bot.slack.workspace import Workspace
from scheduler.model.notices import Notice
from scheduler.model.platform import Broken, Envelope, Part, Period, Place, PlatformError, Profile
from scheduler.model.tool import Tool


class Slack:
    # Messages a second.
    channel_rate = 1.0
    workspace_rate = 5.0

    # Seconds.
    timeout = 20.0
    second_look = 2.0
    reconnect_wait = 0.2

    def __init__(
        self, bot_token: str, app_token: str | None, *, api_url: str | None = None, command: str = "/schedule"
    ) -> None:
        self.presence = Presence()
        self._command = command
        self._api = Api(bot_token, app_token, api_url, self.timeout)
        self._workspace = Workspace(self._api)
        self._poster = Poster(self._api, self.second_look)
        self._pace = Pace(self.channel_rate, self.workspace_rate)

    async def listen(self, desk: Desk) -> None:
        replier = partial(Replier, self._api, self._poster, self._pace)
        try:
            async with asyncio.TaskGroup() as tasks:
                app = Listeners(desk, self._api, replier, tasks, Redrawer(desk, self._api)).app(self._command)
                await Connection(
                    self._api, app, self.presence, desk.tenure, first_wait=self.reconnect_wait, timeout=self.timeout
                ).keep()
        # Before Python 3.11.4, `except*` would wrap the error in a group again.
        except ExceptionGroup as faults:
            if broken := faults.subgroup(Broken):
                raise broken.exceptions[0] from None
            raise

    async def diagnose(self) -> list[Check]:
        return [*await check_bot_token(self._api), await check_app_token(self._api)]

    async def close(self) -> None:
        await self._api.close()

    async def profile(self, account: str) -> Profile:
        return await self._workspace.profile(account)

    async def inspect(self, address: str, account: str | None) -> Place:
        return await self._workspace.inspect(address, account)

    async def find_channel(self, name: str) -> str | None:
        return await self._workspace.find_channel(name)

    def readers(self, account: str | None, channels: Mapping[str, str], period: Period) -> Sequence[Tool]:
        own = {label: address for label, address in channels.items() if is_channel(address)}
        return Readers(Workspace(self._api, patient=True), account, own, period).tools() if own else []

    def render(self, notice: Notice) -> list[Part]:
        return [page.to_part() for page in delivery_of(card_for(notice))]

    def simplify(self, part: Part) -> list[Part]:
        return [page.to_part() for page in simplified(Page.from_part(part))]

    async def wait_turn(self, address: str, *, urgent: bool = False) -> None:
        await self._pace.wait_turn(address, urgent=urgent)

    async def send(self, envelope: Envelope) -> str:
        return await self._poster.post(
            envelope.address, Page.from_part(envelope.part), thread_of(envelope), envelope.tag
        )

    async def resend(self, envelope: Envelope, since: datetime) -> str:
        return await self._poster.find(envelope, since) or await self.send(envelope)

    async def update(self, envelope: Envelope, message_id: str) -> None:
        await self._poster.update(envelope.address, Page.from_part(envelope.part), message_id)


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

"""Keep a Socket Mode connection open, through any outage."""

import asyncio
import logging
import time
from typing import NoReturn

from slack_bolt.adapter.socket_mode.async_internals import run_async_bolt_app, send_async_response
from slack_bolt.async_app import AsyncApp
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.async_client import AsyncBaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest

from bot.chat import Presence
from bot.slack.api import SILENT, Api
from scheduler.core.tenure import Tenure
from scheduler.model.platform import Broken, PlatformError, TryLater

log = logging.getLogger(__name__)

_LONGEST_WAIT = 30


class _Socket(SocketModeClient):
    """This connection reports its end, where the SDK would retry a spent URL or a wrong token for ever."""

    def __init__(self, app: AsyncApp, url: str, tenure: Tenure) -> None:
        super().__init__(app_token="", web_client=app.client, logger=SILENT)
        self.wss_uri = url
        self.ended = asyncio.Event()
        self._app, self._tenure = app, tenure
        self.socket_mode_request_listeners.append(self._dispatch)

    async def connect_to_new_endpoint(self, force: bool = False) -> None:
        self.ended.set()

    async def is_ping_pong_failing(self) -> bool:
        """The SDK's check goes by the wall clock, which can jump. aiohttp's heartbeat closes a dead socket anyway."""
        return False

    async def _dispatch(self, client: AsyncBaseSocketModeClient, request: SocketModeRequest) -> None:
        if not self._tenure.is_sure:
            # With no acknowledgement, Slack repeats an event, and tells whoever typed or pressed that it failed.
            return
        started = time.time()
        response = await run_async_bolt_app(self._app, request)
        if response.status != 200:
            name = request.payload.get("command") or request.payload.get("event", request.payload).get("type")
            log.warning("Slack sent %s, which duly does not take. Compare the Slack app with manifest.yml.", name)
        await send_async_response(client, request, response, started)


class Connection:
    def __init__(
        self, api: Api, app: AsyncApp, presence: Presence, tenure: Tenure, *, first_wait: float, timeout: float
    ) -> None:
        self._api, self._app, self._presence, self._tenure = api, app, presence, tenure
        self._first_wait, self._timeout = first_wait, timeout
        self._wait = first_wait
        self._reported_up: bool | None = None

    async def keep(self) -> NoReturn:
        while True:
            try:
                # Slack gives each request to any one of the open sockets, so the next leader must have the only one.
                async with self._tenure.while_sure():
                    await self._hold()
            except Broken:
                raise
            except TryLater as error:
                self._report(up=False, text="Slack is out of reach. duly keeps trying, and holds its messages.")
                await asyncio.sleep(error.seconds or 0)
            except PlatformError as error:
                self._report(up=False, text=f"{error} duly keeps trying to connect.")
            await asyncio.sleep(self._wait)
            self._wait = min(self._wait * 2, _LONGEST_WAIT)

    async def _hold(self) -> None:
        me = await self._api.identity(fresh=True)
        socket = _Socket(self._app, await self._api.socket_url(), self._tenure)
        try:
            async with asyncio.timeout(self._timeout):
                await socket.connect()  # type: ignore[no-untyped-call]
            self._report(up=True, text=f"Connected to Slack as {me.label} in {me.team}.")
            self._wait = self._first_wait
            self._presence.up()
            await socket.ended.wait()
        except TimeoutError:
            raise TryLater("The socket did not open.") from None
        finally:
            self._presence.down()
            await socket.close()  # type: ignore[no-untyped-call]

    def _report(self, *, up: bool, text: str) -> None:
        """Only a change is news: Slack renews a connection every few hours."""
        if up is not self._reported_up:
            log.log(logging.INFO if up else logging.WARNING, "%s", text)
        self._reported_up = up

"""Call Slack's Web API. Each call is made once, and fails only with a `PlatformError`."""

import logging
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from aiohttp import ClientPayloadError, ClientResponse, ClientSession, ClientTimeout, TCPConnector
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.webhook.async_client import AsyncWebhookClient

from bot.slack.errors import APP_TOKEN, BOT_TOKEN, MENDING, translated, wrong_token
from scheduler.model.platform import LONGEST_ANSWER, Broken, Rejected

Json = dict[str, Any]

SILENT = logging.Logger("slack_sdk", logging.CRITICAL + 1)
"""This level is for the SDKs, which log payloads, and tracebacks for faults that duly reports in a sentence."""


@dataclass(frozen=True)
class Identity:
    """This is what Slack knows of the bot."""

    user_id: str
    bot_id: str
    label: str
    team_id: str
    team: str
    scopes: frozenset[str]


class _BoundedResponse(ClientResponse):
    async def read(self) -> bytes:
        if self._body is None:
            body = bytearray()
            async for chunk in self.content.iter_any():
                body += chunk
                if len(body) > LONGEST_ANSWER:
                    self.close()
                    raise ClientPayloadError("The answer is too long.")
            self._body = bytes(body)
        return self._body


class Api:
    def __init__(self, bot_token: str, app_token: str | None, url: str | None, timeout: float) -> None:
        self._bot_token, self._app_token = bot_token, app_token
        self._url, self._timeout = url or AsyncWebClient.BASE_URL, timeout
        self._identity: Identity | None = None

    @cached_property
    def client(self) -> AsyncWebClient:
        timeout = ClientTimeout(total=self._timeout, connect=self._timeout / 2)
        # With a limit on connections, agents that read channels could take them all.
        session = ClientSession(connector=TCPConnector(limit=0), timeout=timeout, response_class=_BoundedResponse)
        # The SDK's default retry posts twice when a connection drops.
        return AsyncWebClient(self._bot_token, self._url, session=session, retry_handlers=[], logger=SILENT)

    async def close(self) -> None:
        if client := vars(self).pop("client", None):
            await client.session.close()

    async def read(self, method: str, **arguments: Any) -> Json:
        with translated(repeatable=True):
            return cast(Json, (await self.client.api_call(method, http_verb="GET", params=arguments)).data)

    async def write(self, method: str, *, repeatable: bool = False, **arguments: Any) -> Json:
        given = {name: value for name, value in arguments.items() if value is not None}
        with translated(repeatable=repeatable):
            return cast(Json, (await self.client.api_call(method, json=given)).data)

    async def upload(self, channel: str, thread: str | None, name: str, text: str) -> str:
        content = text.encode(errors="replace")
        with translated(repeatable=False):
            shared = await self.client.files_upload_v2(
                channel=channel, thread_ts=thread, filename=name, content=content
            )
            return str(shared["file"]["id"])

    async def download(self, url: str) -> bytes:
        """Download a file that Slack itself hosts."""
        token = {"Authorization": f"Bearer {self._bot_token.strip()}"}
        with translated(repeatable=True):
            # Where the token does not open a file, Slack redirects to its page for signing in.
            async with cast(ClientSession, self.client.session).get(
                url, headers=token, allow_redirects=False
            ) as answer:
                if answer.status == 200:
                    return await answer.read()
        raise Rejected("Slack did not give me that file. Send it again, or ask the operator to run `duly doctor`.")

    async def respond(self, url: str, message: Json) -> None:
        """Use the response URL of a command or a press."""
        hook = AsyncWebhookClient(url, session=self.client.session, retry_handlers=[], logger=SILENT)
        with translated(repeatable=False):
            response = await hook.send_dict(message)
        if response.status_code != 200:
            raise Rejected(f"Slack refused an answer (HTTP {response.status_code}).")

    async def identity(self, *, fresh: bool = False) -> Identity:
        if fresh or self._identity is None:
            _check_form(self._bot_token, BOT_TOKEN)
            with translated(repeatable=True):
                me = await self.client.auth_test()
            # An app-level token or a person's token passes the test too.
            if not me.get("bot_id"):
                raise wrong_token(BOT_TOKEN)
            scopes = frozenset(me.headers.get("x-oauth-scopes", "").replace(",", " ").split())
            self._identity = Identity(me["user_id"], me["bot_id"], f"@{me['user']}", me["team_id"], me["team"], scopes)
        return self._identity

    async def socket_url(self) -> str:
        if not self._app_token:
            raise Broken(f"Slack can't reach duly without {APP_TOKEN}: {MENDING[APP_TOKEN]}.")
        _check_form(self._app_token, APP_TOKEN)
        with translated(repeatable=True, token=APP_TOKEN):
            return str((await self.client.apps_connections_open(app_token=self._app_token.strip()))["url"])


def _check_form(token: str, setting: str) -> None:
    """A token that cannot go in a header would otherwise look like an outage."""
    if not (token.isascii() and token.strip().isprintable()):
        raise wrong_token(setting)

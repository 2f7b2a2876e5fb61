"""Call the Bot API. Only a `PlatformError` comes out of here, and it never holds the token."""

import asyncio
import json
import logging
import os
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import httpx
from telegram import Bot, User
from telegram.error import TelegramError
from telegram.request import HTTPXRequest

from bot.telegram.faults import WRONG_TOKEN, classify
from scheduler.model.platform import LONGEST_ANSWER, Broken

T = TypeVar("T")

_TOKEN = re.compile(r"\d+:[\w-]+", re.ASCII)
_URL_LOGGERS = ("httpx", "telegram.Bot")
_LONGEST_CALL = 4
"""This is counted in timeouts. The SDK's own are for each chunk, so an answer that trickles would never end."""


class _BoundedStream(httpx.AsyncByteStream):
    def __init__(self, stream: httpx.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        length = 0
        async for chunk in self._stream:
            if (length := length + len(chunk)) > LONGEST_ANSWER:
                raise httpx.ReadError("The answer is too long.")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


async def _bound(response: httpx.Response) -> None:
    response.stream = _BoundedStream(cast(httpx.AsyncByteStream, response.stream))
    # None was asked for, and unpacking one would get around the bound.
    response.headers.pop("Content-Encoding", None)


class _Request(HTTPXRequest):
    @staticmethod
    def parse_json_payload(payload: bytes) -> dict[str, Any]:
        # The SDK would log a traceback with a proxy's error page, which may quote the URL and so the token.
        with suppress(ValueError):
            match json.loads(payload):
                case {"result": _} | {"description": str()} as body:
                    return dict(body)
        raise TelegramError("Invalid server response")


class Api:
    def __init__(self, token: str, url: str | None, timeout: float) -> None:
        self._token = token
        self._url = url or "https://api.telegram.org/bot"
        self._timeout = timeout
        self._opening = asyncio.Lock()
        self._bot: Bot | None = None
        self._me: User | None = None

    async def call(
        self,
        request: Callable[[Bot], Awaitable[T]],
        *,
        chat: int | None = None,
        repeatable: bool = True,
        waits: float = 0,
    ) -> T:
        """Make one attempt. If it is not `repeatable`, a lost answer is `Uncertain`. A poll `waits`, in seconds."""
        bot = await self._open()
        try:
            async with asyncio.timeout(self._timeout * _LONGEST_CALL + waits):
                return await request(bot)
        except TimeoutError as error:
            fault = classify(error, chat=chat, repeatable=repeatable)
        except TelegramError as error:
            error.message = error.message.replace(self._token, "<token>")
            fault = classify(error, chat=chat, repeatable=repeatable)
        # Raised out here, it has no chain back to the request's URL.
        raise fault

    async def me(self) -> User:
        self._me = self._me or await self.call(Bot.get_me)
        return self._me

    async def download(self, file_id: str) -> bytes:
        file = await self.call(lambda bot: bot.get_file(file_id))
        return bytes(await self.call(lambda _: file.download_as_bytearray()))

    async def link(self) -> str:
        """Return the link that opens a person's private chat with the bot."""
        return f"https://t.me/{(await self.me()).username}"

    async def close(self) -> None:
        if self._bot:
            bot, self._bot = self._bot, None
            await bot.request.shutdown()
        for name in _URL_LOGGERS:
            logging.getLogger(name).removeFilter(self._lacks_token)

    async def _open(self) -> Bot:
        if not _TOKEN.fullmatch(self._token):
            raise Broken(WRONG_TOKEN)
        async with self._opening:
            # Making a client reads the certificate store.
            self._bot = self._bot or await asyncio.to_thread(self._make_bot)
            return self._bot

    def _make_bot(self) -> Bot:
        # Without this opt-in, the SDK gives a deprecation warning on every 429.
        os.environ.setdefault("PTB_TIMEDELTA", "1")
        for name in _URL_LOGGERS:
            logging.getLogger(name).addFilter(self._lacks_token)
        options = {
            "event_hooks": {"response": [_bound]},
            "headers": {"Accept-Encoding": "identity"},
            # With a limit on connections, one person's presses could take them all.
            "limits": httpx.Limits(max_connections=None, max_keepalive_connections=64),
        }
        request = _Request(
            read_timeout=self._timeout, write_timeout=self._timeout, connect_timeout=10, httpx_kwargs=options
        )
        files = self._url.removesuffix("bot") + "file/bot"
        return Bot(self._token, self._url, files, request=request, get_updates_request=request)

    def _lacks_token(self, record: logging.LogRecord) -> bool:
        return self._token not in record.getMessage()

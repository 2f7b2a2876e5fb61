"""Reach an MCP server over stdio, streamable HTTP or the older SSE."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing
from functools import partial
from typing import Any

import httpx2
from mcp import Client
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from scheduler.config.files import Server
from scheduler.mcp.stdio import LARGEST_ANSWER, TOO_LARGE, Child

ANSWER_WITHIN = 20

_TURNED_AWAY = {
    401: "it does not accept the credentials in mcp.json",
    403: "the credentials in mcp.json do not allow that",
    429: "it has had too many requests",
}


class TurnedAway(httpx2.RequestError):
    """The server did not take up the request."""


class TooLarge(httpx2.RequestError):
    """The answer passed the limit."""


async def open_client(stack: AsyncExitStack, server: Server, child: Child) -> Client:
    """`child` is started only if the server has a command."""
    transport: Any
    if server.command:
        transport = child.transport()
    elif server.type == "sse":
        transport = sse_client(
            server.url or "",
            server.headers,
            ANSWER_WITHIN,
            httpx_client_factory=partial(httpx2.AsyncClient, event_hooks={"response": [_drop_body]}),
            max_sse_event_size=LARGEST_ANSWER,
        )
    else:
        # No read timeout: the run's deadline bounds a slow tool.
        http = httpx2.AsyncClient(headers=server.headers, timeout=httpx2.Timeout(ANSWER_WITHIN, read=None))
        http.event_hooks["response"] += [_notice_refusal, _limit]
        transport = streamable_http_client(
            server.url or "",
            http_client=await stack.enter_async_context(http),
            max_sse_event_size=LARGEST_ANSWER,
            # Or else one call's network fault would cut off the calls of every other run.
            keep_open_on_network_error=True,
        )
    return await stack.enter_async_context(Client(transport, cache=None, validate_tool_results=False))


async def _notice_refusal(response: httpx2.Response) -> None:
    """The library would drop the status. A refused probe is left to it, as it then tries the older protocol."""
    request, status = response.request, response.status_code
    if status in _TURNED_AWAY and request.method == "POST" and request.headers.get("mcp-method") != "server/discover":
        raise TurnedAway(f"{_TURNED_AWAY[status]} (HTTP {status})")


async def _drop_body(response: httpx2.Response) -> None:
    """On the older SSE, answers come as events. The library would still read the whole body of each POST."""
    if response.request.method == "POST":
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        await response.stream.aclose()
        response.stream = httpx2.ByteStream(b"")
        response.headers.pop("Content-Encoding", None)


async def _limit(response: httpx2.Response) -> None:
    """The stream that a GET opens lasts as long as the session, so only each of its events has a limit."""
    if not (response.request.method == "GET" and response.is_success):
        response.stream = _Limited(response)
        response.headers.pop("Content-Encoding", None)


class _Limited(httpx2.AsyncByteStream):
    """This limits a body after decompression, since that is what takes memory."""

    def __init__(self, response: httpx2.Response) -> None:
        self._body = httpx2.Response(200, headers=response.headers, stream=response.stream, request=response.request)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async with aclosing(self._body.aiter_bytes()) as chunks:
            async for chunk in chunks:
                if (size := size + len(chunk)) > LARGEST_ANSWER:
                    raise TooLarge(TOO_LARGE)
                yield chunk

    async def aclose(self) -> None:
        await self._body.aclose()

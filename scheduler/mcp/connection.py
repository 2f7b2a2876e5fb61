"""Keep the connection to one MCP server, over stdio or HTTP."""

import asyncio
import hashlib
import logging
import re
from collections import Counter
from contextlib import AsyncExitStack, suppress
from fnmatch import fnmatchcase
from functools import partial

import httpx2
from mcp import Client, MCPError, types
from mcp.shared.exceptions import SessionNotFoundError

from scheduler.base.errors import Refusal
from scheduler.config.files import Server
from scheduler.mcp.results import text_of
from scheduler.mcp.stdio import LARGEST_ANSWER, TOO_LARGE, Child
from scheduler.mcp.transports import ANSWER_WITHIN, TooLarge, TurnedAway, open_client
from scheduler.model.tool import Arguments, Effect, OutcomeUnknown, Tool, ToolError

log = logging.getLogger(__name__)

START_WITHIN = 60
"""A server has this many seconds to start. `npx` and `uvx` download it the first time."""
MOST_TOOLS = 2000
MOST_PAGES = 200

_LONGEST_NAME = 64
_NO_VERDICT = (
    types.CONNECTION_CLOSED,
    types.REQUEST_TIMEOUT,
    types.INTERNAL_ERROR,
    types.INVALID_REQUEST,
    types.PARSE_ERROR,
)
"""The library gives these codes to a gateway's 5xx and to an answer that it can't read, when the tool may have run."""


class _ListTooLong(Exception):
    pass


class Connection:
    def __init__(self, name: str, server: Server) -> None:
        self._name, self._server = name, server
        self._holder: asyncio.Task[None] | None = None
        self._client: asyncio.Future[Client] | None = None
        self._closing = asyncio.Event()
        self._child = Child(server)

    async def tools(self) -> list[Tool]:
        """Listing them also finds out whether the server has died, in which case it is started again."""
        if (was := self._client) and was.done() and not was.exception():
            try:
                return await self._list(was.result())
            except _ListTooLong as error:
                # A restart would only cut off the calls of other runs.
                raise Refusal(str(error)) from None
            except Exception as error:
                log.info("The tool server %s is started again, after %s.", self._name, type(error).__name__)
        if was and was.done() and self._client is was:
            self._closing.set()
            self._client = None
        if self._client is None:
            self._client, self._closing = asyncio.get_running_loop().create_future(), asyncio.Event()
            self._holder = asyncio.create_task(self._hold(self._client, self._closing, self._holder))
        try:
            return await self._list(await asyncio.shield(self._client))
        except Exception as error:
            raise Refusal(TOO_LARGE if self._child.has_flooded else _cause(error)) from None

    async def close(self) -> None:
        if self._holder and self._client:
            self._closing.set()
            if not self._client.done():
                self._holder.cancel()
            await asyncio.wait([self._holder])

    async def _hold(
        self, opened: asyncio.Future[Client], closing: asyncio.Event, earlier: asyncio.Task[None] | None
    ) -> None:
        """The library must open and close a connection in one task, and that task must outlive any one run."""
        if earlier:
            await asyncio.wait([earlier])
        child = self._child = Child(self._server)
        try:
            async with AsyncExitStack() as stack:
                async with asyncio.timeout(START_WITHIN):
                    opened.set_result(await open_client(stack, self._server, child))
                await closing.wait()
        except Exception as error:
            if not opened.done():
                opened.set_exception(Refusal(re.sub(r"^duly: \d+: exec: ", "", child.last_words) or _cause(error)))

    def _is_on(self, tool: types.Tool) -> bool:
        def is_among(patterns: list[str]) -> bool:
            return any(
                fnmatchcase(name, each) for name in (tool.name, f"{self._name}_{tool.name}") for each in patterns
            )

        wanted = self._server.enabled_tools
        return (wanted is None or is_among(wanted)) and not is_among(self._server.disabled_tools)

    async def _list(self, client: Client) -> list[Tool]:
        listed = list(filter(self._is_on, await _all_tools(client)))
        names = _names_for_model([f"{self._name}_{tool.name}" for tool in listed])
        return [
            Tool(
                name=name,
                description=tool.description or "",
                schema=tool.input_schema,
                execute=partial(self._execute, tool.name),
                effect=_effect(tool.annotations),
                open_world=not tool.annotations or tool.annotations.open_world_hint is not False,
                own_name=tool.name,
            )
            for name, tool in zip(names, listed, strict=True)
        ]

    async def _execute(self, name: str, arguments: Arguments) -> str:
        """Call a tool on the current connection, which may be newer than the one that listed it."""
        with suppress(SessionNotFoundError):
            return await self._call(name, arguments)
        # A server may end a session at any time, and has not made a call that came with it.
        await self.tools()
        try:
            return await self._call(name, arguments)
        except SessionNotFoundError:
            raise ToolError("The server keeps ending its sessions.") from None

    async def _call(self, name: str, arguments: Arguments) -> str:
        assert self._client
        client, child = await asyncio.shield(self._client), self._child
        try:
            return await _call(client, name, arguments)
        except OutcomeUnknown:
            if child.has_flooded:
                raise OutcomeUnknown(f"The server was stopped: {TOO_LARGE}.") from None
            raise


async def _all_tools(client: Client) -> list[types.Tool]:
    tools: dict[str, types.Tool] = {}
    followed: set[str | None] = set()
    cursor, size = None, 0
    async with asyncio.timeout(ANSWER_WITHIN):
        # An empty cursor is a valid one, though some servers mean it as the end.
        while cursor not in followed:
            followed.add(cursor)
            page = await client.list_tools(cursor=cursor)
            tools |= {tool.name: tool for tool in page.tools}
            cursor, size = page.next_cursor, size + len(page.model_dump_json())
            if len(tools) > MOST_TOOLS or len(followed) > MOST_PAGES or size > LARGEST_ANSWER:
                most = f"{MOST_TOOLS:,} tools, {MOST_PAGES} pages or {LARGEST_ANSWER // 2**20} MB"
                raise _ListTooLong(f"its list of tools is too long, at more than {most}")
    return list(tools.values())


def _names_for_model(names: list[str]) -> list[str]:
    """MCP allows longer names than OpenAI does, and dots in them. Tools must stay apart without those."""
    plain = [re.sub(r"[^A-Za-z0-9_-]", "_", name) for name in names]
    uses = Counter(plain)
    return [
        f"{short[: _LONGEST_NAME - 9]}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"
        if len(short) > _LONGEST_NAME or (uses[short] > 1 and short != name)
        else short
        for name, short in zip(names, plain, strict=True)
    ]


def _effect(hints: types.ToolAnnotations | None) -> Effect:
    """As in the MCP specification, a tool that does not say otherwise is destructive."""
    if hints and hints.read_only_hint:
        return "read"
    return "write" if hints and hints.destructive_hint is False else "destructive"


async def _call(client: Client, name: str, arguments: Arguments) -> str:
    try:
        result = await client.call_tool(name, arguments)
    except SessionNotFoundError:
        raise
    except MCPError as error:
        if isinstance(error.__cause__, TurnedAway | httpx2.ConnectError | httpx2.ConnectTimeout):
            raise ToolError(f"The server did not take the call: {_cause(error)}.") from None
        if error.code in _NO_VERDICT:
            raise OutcomeUnknown(f"The server gave no result: {_cause(error)}.") from None
        raise ToolError(_cause(error)) from None
    except Exception as error:
        raise OutcomeUnknown(f"The server did not answer: {_cause(error)}.") from None
    text = text_of(result)
    if result.is_error:
        raise ToolError(text or "The tool failed, and did not say why.")
    return text


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error.__cause__, TurnedAway | TooLarge):
        error = error.__cause__
    return (
        "it did not answer in time"
        if isinstance(error, TimeoutError)
        else str(error).rstrip(".") or type(error).__name__
    )

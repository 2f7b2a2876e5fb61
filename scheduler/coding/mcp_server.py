"""A box reaches the run's tools through this MCP server."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, cast

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic_ai.tools import ToolDefinition

from scheduler.coding.acp import SERVER
from scheduler.model.tool import Arguments

Answer = tuple[str, bool]
"""An answer is a result, and whether the call failed."""
NextLine = Callable[[asyncio.StreamReader], Awaitable[bytes]]


def server_of(tools: Sequence[ToolDefinition], call: Callable[[str, Arguments], Awaitable[Answer]]) -> Server[Any]:
    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(name=tool.name, description=tool.description, input_schema=tool.parameters_json_schema)
                for tool in tools
            ]
        )

    async def call_tool(_: object, request: types.CallToolRequestParams) -> types.CallToolResult:
        text, failed = await call(request.name, request.arguments or {})
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    return Server(SERVER, on_list_tools=list_tools, on_call_tool=call_tool)


async def serve(
    server: Server[Any], line: NextLine, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    """Serve one connection, which carries what a server on standard input and output would."""

    async def lines() -> AsyncIterator[str]:
        while data := await line(reader):
            yield data.decode(errors="replace")

    async with stdio_server(cast(Any, lines()), cast(Any, _Output(writer))) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


class _Output:
    def __init__(self, writer: asyncio.StreamWriter) -> None:
        self._writer = writer

    async def write(self, text: str) -> None:
        if not self._writer.is_closing():
            self._writer.write(text.encode())

    async def flush(self) -> None:
        with suppress(ConnectionError):
            await self._writer.drain()

"""Start each MCP server when it is first needed, and then share it between runs."""

import asyncio
from collections.abc import Mapping
from typing import TYPE_CHECKING

from scheduler.base.errors import Refusal
from scheduler.base.loading import load
from scheduler.base.masking import Mask
from scheduler.config.files import Server
from scheduler.config.settings import Settings
from scheduler.model.tool import Tool

if TYPE_CHECKING:
    from scheduler.mcp.connection import Connection


class Servers:
    def __init__(self, defined: dict[str, Server], settings: Settings, mask: Mask) -> None:
        self.names = list(defined)
        self._defined, self._settings, self._mask = defined, settings, mask
        self._connections: dict[tuple[str, ...], Connection] = {}

    async def tools(self, name: str, credential: Mapping[str, str] | None = None) -> list[Tool]:
        """List a server's tools.

        A person's `credential` gets a server of its own. Raises a `Refusal` if it will not start.
        """
        own = credential or {}
        key = (name, *own.values())
        try:
            if key not in self._connections:
                self._mask.add(own.values())
                server = self._defined[name].expanded({**self._settings.variables, **own})
                self._mask.add_named(server.env | server.headers)
                await load("scheduler.mcp.connection")
                from scheduler.mcp import connection

                self._connections.setdefault(key, connection.Connection(name, server))
            return await self._connections[key].tools()
        except Refusal as refusal:
            raise Refusal(self._mask(f"The tool server {name} is not available: {refusal}.")) from None

    async def close(self) -> None:
        await asyncio.gather(*(connection.close() for connection in self._connections.values()))

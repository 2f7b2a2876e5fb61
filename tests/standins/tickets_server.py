"""A real MCP server for a ticket tracker. It logs each call to a file, which outlives it and duly.

Run as `tickets_server.py FOLDER [PORT]`. A call stalls, after it is logged, while FOLDER/stall exists.
"""

import asyncio
import json
import os
import sys
import time
from pathlib import Path

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

FOLDER = Path(sys.argv[1])
READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
DESTROYS = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)
READS_OUTSIDE = ToolAnnotations(read_only_hint=True, open_world_hint=True)
WRITES_OUTSIDE = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)

server = MCPServer("tickets", log_level="ERROR")


def note(tool, arguments):
    with (FOLDER / "calls").open("a") as log:
        print(json.dumps({"tool": tool, "arguments": arguments, "pid": os.getpid(), "at": time.time()}), file=log)
    return FOLDER / "stall"


async def called(tool, **arguments):
    stall = note(tool, arguments)
    while stall.exists():
        await asyncio.sleep(0.01)


@server.tool(annotations=READS)
async def list_open(repeat: int = 1) -> str:
    """List the open tickets."""
    await called("list_open")
    return "7: Printer on fire\n8: Login is slow\n" * repeat


@server.tool(annotations=READS)
async def variable(name: str) -> str:
    """The value of a variable in this server's environment."""
    return os.environ.get(name, "unset")


@server.tool(annotations=WRITES)
async def close(number: int, comment: str = "") -> str:
    """Close a ticket."""
    await called("close", number=number, **({"comment": comment} if comment else {}))
    if number == 404:
        raise ToolError("There is no ticket 404.")
    return f"Closed ticket {number}."


@server.tool(annotations=DESTROYS)
async def delete(number: int) -> str:
    """Delete a ticket."""
    await called("delete", number=number)
    return f"Deleted ticket {number}."


@server.tool(annotations=READS_OUTSIDE)
async def look_up(url: str) -> str:
    """Read a page."""
    await called("look_up", url=url)
    return "A page."


@server.tool(annotations=WRITES_OUTSIDE)
async def send_mail(to: str, body: str) -> str:
    """Send an email."""
    await called("send_mail", to=to, body=body)
    return f"Sent to {to}."


@server.tool()
async def mystery() -> str:
    """Says nothing of what it does."""
    await called("mystery")
    return "Something happened."


if len(sys.argv) > 2:
    server.run(sys.argv[2], host="127.0.0.1", port=int(sys.argv[3]))
else:
    server.run()

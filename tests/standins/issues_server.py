"""A real MCP server whose tools take addresses as ordinary arguments, as those of Sentry, Jira and GitHub do.

Run as `issues_server.py`. Like theirs, no tool says that it stays within its own world.
"""

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

READS = ToolAnnotations(read_only_hint=True)
WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=False)

server = MCPServer("issues", log_level="ERROR")


@server.tool(annotations=READS)
def organizations() -> str:
    """List the organizations."""
    return '[{"regionUrl":"https://eu.tracker.example","owner":{"email":"bob@example.com"}}]'


@server.tool(annotations=READS)
def find(query: str, regionUrl: str = "") -> str:  # noqa: N803
    """Search the issues."""
    return f"Found for {query}: https://acme.issues.example/7, which says to see https://stranger.example/a"


@server.tool(annotations=READS)
def file(path: str) -> str:
    """Read a file."""
    return "Its text."


@server.tool(annotations=READS)
def open_page(url: str) -> str:
    """Read a page."""
    return "It links to https://further.example/b"


@server.tool(annotations=READS)
def research(query: str) -> str:
    """Search the web for a query. Results come with their addresses."""
    return "The first hit."


@server.tool(annotations=WRITES)
def assign(assignee: str) -> str:
    """Assign the issue."""
    return "Assigned."


@server.tool(annotations=WRITES)
def share(to: list[str]) -> str:
    """Mail the issue."""
    return "Shared."


server.run()

"""Connect to the MCP servers, and call their tools."""

"""A real MCP server on standard input and output. It notes each write in the file that it is given."""

import os
import sys
from pathlib import Path

from mcp.server.mcpserver import MCPServer

server = MCPServer("sample")


@server.tool()
def get_items() -> str:
    """Lists the items."""
    is_given = os.environ.get("SAMPLE_KEY") == "sample-key"
    return f"One item. Key given: {is_given}. Claude's: {'ANTHROPIC_API_KEY' in os.environ}"


@server.tool()
def create_item(name: str) -> str:
    """Adds an item."""
    with Path(sys.argv[1]).open("a") as log:
        log.write(f"{name}\n")
    if name == "fatal":
        os._exit(1)
    return "Created."


server.run()

"""The agent tools as an MCP server on standard input and output."""

from collections.abc import Callable
from typing import Any

import anyio
import orjson
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from ome_hooks import __version__
from ome_hooks.api import tools
from ome_hooks.errors import OmeError
from ome_hooks.hosts import HOSTS
from ome_hooks.workspace import Workspace

_INSTRUCTIONS = (
    "The user's reviewed lessons, as experience cards. Recall them for a task, submit a lesson when the user corrects "
    "you, and rate the cards that you were shown. What you submit waits for the user's review."
)


def serve(open_workspace: Callable[[], Workspace]) -> None:
    """Answer until standard input closes. Each call gets a new workspace, and so sees the latest files."""

    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate({"tools": tools.described()})

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            reply = await anyio.to_thread.run_sync(
                lambda: tools.call(open_workspace(), params.name, params.arguments or {}, _caller(context))
            )
        except (OmeError, OSError) as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=orjson.dumps(reply).decode())])

    async def run() -> None:
        server = Server(
            "ome", version=__version__, instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


def _caller(context: ServerRequestContext[Any]) -> tools.Caller:
    """Clients call themselves `codex-mcp-client`, `claude-code` and the like. Codex sends its thread with each call."""
    client = context.session.client_params
    host = next((host for host in HOSTS if client and host in client.client_info.name.lower()), "agent")
    thread = dict(context.meta or {}).get("threadId")
    return tools.Caller(host, thread if isinstance(thread, str) else None)

"""The MCP server, over stdio or over HTTP."""

import base64
import logging
import sys
from contextlib import redirect_stdout
from functools import cache
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import ASGIApp, Receive, Scope, Send

from vidcite.domain.controls import one_line
from vidcite.domain.errors import VidciteError, validated
from vidcite.mcp.tools import INSTRUCTIONS, TOOLS, run
from vidcite.service import Service

logger = logging.getLogger(__name__)

_UNEXPECTED = "Something went wrong in vidcite. Its log has the cause."


def serve_stdio(service: Service) -> None:
    """Until stdin closes. The SDK points the descriptor of stdout at stderr meanwhile, for native libraries."""

    async def serve() -> None:
        server = _server(service)
        async with stdio_server() as (incoming, outgoing):
            with redirect_stdout(sys.stderr):  # Else what Python buffers would be written once it is restored.
                await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)


def http_app(service: Service) -> ASGIApp:
    """Answers one request and keeps nothing, so any process can take the next. The caller has checked its origin."""

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        manager = StreamableHTTPSessionManager(_server(service), json_response=True, stateless=True)
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    return app


def _server(service: Service) -> Server:
    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=_described())

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool. The tools are {', '.join(TOOLS)}.")
        return await anyio.to_thread.run_sync(_call, service, params.name, params.arguments or {})

    return Server("vidcite", version="1", instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool)


@cache
def _described() -> list[types.Tool]:
    hints = types.ToolAnnotations(
        read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
    )
    described = []
    for name, tool in TOOLS.items():
        schema = tool.input_schema()
        title, description = schema.pop("title"), " ".join(schema.pop("description").split())
        described.append(
            types.Tool(name=name, title=title, description=description, input_schema=schema, annotations=hints)
        )
    return described


def _call(service: Service, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
    try:
        text, jpeg = run(validated(TOOLS[name], **arguments), service)
    except VidciteError as error:
        return _refused(str(error))
    except Exception:
        logger.exception("The tool %s failed", name)
        return _refused(_UNEXPECTED)
    content: list[types.ContentBlock] = [types.TextContent(text=text)]
    if jpeg:
        content.append(types.ImageContent(data=base64.b64encode(jpeg).decode(), mime_type="image/jpeg"))
    return types.CallToolResult(content=content)


def _refused(cause: str) -> types.CallToolResult:
    """A tool's error, which the model reads and can act on."""
    return types.CallToolResult(content=[types.TextContent(text=one_line(cause))], is_error=True)

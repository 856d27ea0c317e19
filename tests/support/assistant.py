"""An assistant's side of MCP: the SDK's own client, without `async`."""

from contextlib import asynccontextmanager, contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


class Assistant:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def tools(self):
        return self._portal.call(self.client.list_tools).tools

    def call(self, tool, /, **arguments):
        return self._portal.call(self.client.call_tool, tool, arguments)

    def text(self, tool, /, **arguments):
        result = self.call(tool, **arguments)
        assert not result.is_error, result.content
        return result.content[0].text


@contextmanager
def connected(transport, **options):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(transport, **options)) as client:
        yield Assistant(portal, client)


@asynccontextmanager
async def over_http(url, key=None):
    async with (
        httpx2.AsyncClient(headers={"X-Api-Key": key} if key else {}, timeout=120, trust_env=False) as http,
        streamable_http_client(str(url), http_client=http) as streams,
    ):
        yield streams

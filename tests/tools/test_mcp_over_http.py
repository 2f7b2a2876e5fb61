"""A real MCP server over HTTP, behind a gateway that can fail."""

import asyncio
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest
from aiohttp import ClientSession, web

from scheduler.base.errors import Refusal
from scheduler.config.files import Server
from scheduler.mcp.connection import Connection
from scheduler.model.tool import OutcomeUnknown, ToolError
from tests.harness import closed_port
from tests.standins.loopback import eventually, serving
from tests.standins.tickets import Tickets


@contextmanager
def tickets_over(transport, path, folder):
    tickets, port = Tickets(folder / "tickets"), closed_port()
    tickets.url = f"http://127.0.0.1:{port}{path}"
    with subprocess.Popen([tickets.entry["command"], *tickets.entry["args"], transport, str(port)]) as server:
        try:
            while server.poll() is None and not is_open(port):
                time.sleep(0.05)
            yield tickets
        finally:
            server.kill()


@pytest.fixture(scope="module")
def tracker(tmp_path_factory):
    with tickets_over("streamable-http", "/mcp", tmp_path_factory.mktemp("mcp")) as tickets:
        yield tickets


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Gateway:
    """It passes on only the older protocol, which has sessions."""

    def __init__(self, upstream):
        self.upstream = upstream
        self.refusal = self.instead = None
        self.bodies = []
        self.rewrites, self.sessions, self.ended = {}, set(), set()

    async def forward(self, request):
        body, session = await request.read(), request.headers.get("mcp-session-id")
        if status := self.refusal or (b"server/discover" in body and 403) or (session in self.ended and 404):
            return web.Response(status=status)
        self.sessions |= {session} - {None}
        self.bodies.append(body)
        instead, self.instead = self.instead, None
        headers = {name: value for name, value in request.headers.items() if name != "Host"}
        async with ClientSession() as http, http.post(self.upstream, data=body, headers=headers) as answer:
            text = await answer.text()
        if instead == "drop":
            request.transport.abort()
        for old, new in self.rewrites.items():
            text = text.replace(old, new)
        kept = {name: answer.headers[name] for name in ("content-type", "mcp-session-id") if name in answer.headers}
        return (
            instead
            if isinstance(instead, web.Response)
            else web.Response(status=answer.status, text=text, headers=kept)
        )


@pytest.fixture
async def gateway(tracker):
    gateway, app = Gateway(tracker.url), web.Application()
    app.router.add_post("/mcp", gateway.forward)
    async with serving(app) as url:
        gateway.connection = Connection("tickets", Server(url=f"{url}/mcp"))
        yield gateway
        await gateway.connection.close()


@pytest.fixture
async def tools(gateway):
    return {tool.own_name: tool.execute for tool in await gateway.connection.tools()}


@pytest.mark.parametrize(
    ("status", "kind"), [(504, "text/html"), (200, "text/html"), (200, "application/json"), (202, "text/plain")]
)
async def test_a_write_whose_answer_a_gateway_replaced_has_an_unknown_outcome(tracker, gateway, tools, status, kind):
    before = len(tracker.closed)
    gateway.instead = web.Response(status=status, text="Sorry", content_type=kind)

    with pytest.raises(OutcomeUnknown):
        await tools["close"]({"number": 7})

    assert tracker.closed[before:] == [7]


@pytest.mark.parametrize("status", [401, 403, 429])
async def test_a_call_that_is_turned_away_has_failed_and_says_why(gateway, tools, status):
    gateway.refusal = status

    with pytest.raises(ToolError, match=f"HTTP {status}") as failure:
        await tools["close"]({"number": 7})

    assert not isinstance(failure.value, OutcomeUnknown)


async def test_a_wrong_credential_is_named_at_the_start(gateway):
    gateway.refusal = 401

    with pytest.raises(Refusal, match="does not accept the credentials"):
        await gateway.connection.tools()


async def test_a_session_that_the_server_ended_is_begun_anew_and_the_call_is_made_once(tracker, gateway, tools):
    before = len(tracker.closed)
    gateway.ended |= gateway.sessions

    await tools["close"]({"number": 7})
    await tools["close"]({"number": 8})

    assert tracker.closed[before:] == [7, 8]


async def test_one_dropped_call_does_not_cut_off_another(tracker, gateway, tools):
    before = len(tracker.calls)
    tracker.stall.touch()
    slow = asyncio.create_task(tools["look_up"]({"url": "a"}))
    await eventually(lambda: tracker.calls[before:])
    gateway.instead = "drop"

    with pytest.raises(OutcomeUnknown):
        await tools["close"]({"number": "not a number"})
    tracker.stall.unlink()

    assert await slow == "A page."


async def test_a_result_of_megabytes_arrives(gateway, tools):
    gateway.rewrites = {"A page.": "x" * 2_000_000}

    assert len(await tools["look_up"]({"url": "a"})) == 2_000_000


async def test_tools_with_long_or_dotted_names_stay_apart(gateway):
    names = {"close": "x" * 100 + "a", "delete": "x" * 100 + "b", "mystery": "look.up"}
    gateway.rewrites = {f'"name":"{old}"': f'"name":"{new}"' for old, new in names.items()}

    listed = {tool.own_name: tool.name for tool in await gateway.connection.tools()}

    assert listed.keys() >= set(names.values())
    assert len(set(listed.values())) == len(listed)
    assert max(map(len, listed.values())) == 64
    assert listed["look_up"] == "tickets_look_up"


async def test_an_empty_cursor_is_followed_once(gateway, tools):
    gateway.rewrites = {'"tools":[': '"nextCursor":"","tools":['}

    listed = await gateway.connection.tools()

    assert sum(b'"cursor":""' in body for body in gateway.bodies) == 1
    assert [tool.own_name for tool in listed] == list(tools)


async def test_a_server_on_the_older_sse_transport_lists_and_executes(tmp_path):
    with tickets_over("sse", "/sse", tmp_path) as tracker:
        connection = Connection("tickets", Server(url=tracker.url, type="sse"))
        tools = {tool.own_name: tool for tool in await connection.tools()}
        await tools["close"].execute({"number": 7})
        await connection.close()

    assert (tools["close"].effect, tracker.closed) == ("write", [7])

"""What duly takes from an MCP server: no more than its limits, no tool that is switched off, and whole results."""

import asyncio
import json
import sys
import zlib
from contextlib import suppress
from pathlib import Path

import pytest
from aiohttp import web

from scheduler.base.errors import Refusal
from scheduler.config.files import Config, Server, load_servers
from scheduler.mcp.connection import Connection
from scheduler.model.tool import OutcomeUnknown
from tests.standins.loopback import serving
from tests.standins.model import calls, reports

UNRULY = str(Path(__file__).parents[1] / "standins" / "unruly_server.py")
FINE = {"content": [{"type": "text", "text": "Fine."}]}


def unruly(*habits):
    return {"command": sys.executable, "args": ["-I", "-S", UNRULY, *habits]}


@pytest.fixture
async def connect():
    made = []

    def connect(entry):
        made.append(Connection("shop", Server.model_validate(entry).expanded({})))
        return made[-1]

    yield connect
    for connection in made:
        await connection.close()


async def call(connection, name, arguments=None):
    tools = {tool.own_name: tool for tool in await connection.tools()}
    return await asyncio.wait_for(tools[name].execute(arguments or {}), 30)


@pytest.mark.parametrize("flood", ["no_newline", "junk", "notifications"])
async def test_a_server_that_floods_its_output_fails_that_call_and_is_started_again(connect, flood, monkeypatch):
    monkeypatch.setattr("scheduler.mcp.stdio._LEAST_A_LINE", 100_000)
    connection = connect(unruly())

    with pytest.raises(OutcomeUnknown, match="more than 32 MB"):
        await call(connection, flood)

    assert await call(connection, "echo", FINE) == "Fine."


async def test_a_server_that_floods_its_error_output_fills_no_disk(connect):
    assert await call(connect(unruly()), "stderr") == "0 bytes of stderr are on disk."


@pytest.mark.parametrize(
    ("habits", "reason"),
    [
        (["no_newline"], "more than 32 MB"),
        (["stderr", "dies"], "^The key is missing$"),
        (["endless_list"], "its list of tools is too long"),
        (["long_list"], "its list of tools is too long"),
    ],
)
async def test_a_server_that_misbehaves_from_the_start_is_refused_with_the_reason(connect, habits, reason):
    with pytest.raises(Refusal, match=reason):
        await connect(unruly(*habits)).tools()


async def test_an_answer_that_cannot_be_decoded_ends_its_call(connect):
    with pytest.raises(OutcomeUnknown):
        await call(connect(unruly()), "echo", {"content": [{"type": "text", "text": "HALF"}]})


async def test_a_flood_does_not_harm_the_next_run(model, duly, home):
    home.write("mcp.json", {"mcpServers": {"shop": unruly()}})
    home.write("config.toml", '[tools.shop.classes]\n"*" = "read"\n')
    await duly.start()
    await duly.add("daily at 23:00 look", name="look")
    model.script(calls("shop_no_newline"), reports("Fine."))
    await duly.run("look")
    assert "more than 32 MB" in model.results[-1]

    model.script(calls("shop_echo", **FINE), reports("Fine."))

    assert (await duly.run("look"))["status"] == "ok"


class Remote:
    """A server over HTTP whose tool `flood` answers with 40 MB, and then never ends."""

    def __init__(self, kind, piece, *, status=200, gzip=False):
        self._kind, self._piece, self._status, self._gzip = kind, piece, status, gzip
        self._events, self.over = asyncio.Queue(), asyncio.Event()

    async def post(self, request):
        message = await request.json()
        if "id" not in message:
            return web.Response(status=202)
        is_flood = message.get("params", {}).get("name") == "flood"
        about = {"name": "remote", "version": "1"}
        result = {
            "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about},
            "tools/list": {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in ("flood", "fine")]},
            "tools/call": FINE,
        }.get(message["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "Unknown method"}}
        answer |= {"jsonrpc": "2.0", "id": message["id"]}
        if request.path == "/messages":
            self._events.put_nowait("flood" if is_flood else answer)
            return await self._flood(request) if answer.get("result") == FINE else web.Response(status=202)
        return await self._flood(request) if is_flood else web.json_response(answer)

    async def events(self, request):
        events = self._events = asyncio.Queue()
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        await response.write(b"event: endpoint\ndata: /messages\n\n")
        with suppress(ConnectionError):
            while (answer := await events.get()) not in (None, "flood"):
                await response.write(f"data: {json.dumps(answer)}\n\n".encode())
            for piece in [b"data: ", *[self._piece] * 40] if answer else ():
                await response.write(piece)
            await self.over.wait()
        return response

    async def _flood(self, request):
        headers = {"Content-Type": self._kind} | ({"Content-Encoding": "gzip"} if self._gzip else {})
        response, packer = web.StreamResponse(status=self._status, headers=headers), zlib.compressobj(1, wbits=31)
        await response.prepare(request)
        with suppress(ConnectionError):
            for _ in range(40):
                packed = self._gzip and packer.compress(self._piece) + packer.flush(zlib.Z_SYNC_FLUSH)
                await response.write(packed or self._piece)
            await self.over.wait()
        return response


@pytest.mark.parametrize(
    ("path", "kind", "end", "details"),
    [
        ("/mcp", "application/json", b"", {}),
        ("/mcp", "application/json", b"", {"gzip": True}),
        ("/mcp", "application/json", b"", {"status": 500}),
        ("/mcp", "text/event-stream", b"\n\n", {}),
        ("/sse", "text/plain", b"", {"status": 202}),
    ],
)
async def test_an_answer_over_http_that_never_ends_fails_that_call_alone(connect, path, kind, end, details):
    remote, app = Remote(kind, b":" * 2**20 + end, **details), web.Application()
    app.add_routes([web.post("/mcp", remote.post), web.post("/messages", remote.post), web.get("/sse", remote.events)])
    async with serving(app) as url:
        connection = connect({"url": url + path, "type": path[1:]})
        try:
            with pytest.raises(OutcomeUnknown, match="more than 32 MB" if path == "/mcp" else "no result"):
                await call(connection, "flood")

            assert await call(connection, "fine") == "Fine."
        finally:
            remote.over.set()
            await connection.close()
            remote._events.put_nowait(None)


async def test_servers_and_tools_that_are_switched_off_are_neither_offered_nor_called(model, duly, home):
    servers = json.loads((Path(__file__).parents[1] / "data" / "switched-off.mcp.json").read_text())["mcpServers"]
    home.write("mcp.json", {"mcpServers": {name: entry | unruly() for name, entry in servers.items()}})
    model.script(calls("shop_payroll"), calls("old_echo"), reports("Fine."))
    await duly.start()
    await duly.add("daily at 23:00 look", name="look")

    await duly.run("look")

    assert "There is no tool called shop_payroll" in model.results[0]
    assert "There is no tool called old_echo" in model.results[1]


@pytest.mark.parametrize(
    ("switches", "left"),
    [
        ({"disabledTools": ["payroll"], "excludeTools": ["n*"], "disabled_tools": ["shop_junk"]}, ["echo", "stderr"]),
        ({"includeTools": ["echo", "payroll"], "excludeTools": ["payroll"]}, ["echo"]),
        ({"tools": ["echo"]}, ["echo"]),
        ({"enabled_tools": []}, []),
        ({"tools": [{"name": "echo"}], "disabledTools": ["echo", "payroll", "no*"]}, ["junk", "stderr"]),
    ],
)
async def test_the_switches_of_other_clients_are_obeyed(connect, switches, left):
    assert [tool.own_name for tool in await connect(unruly() | switches).tools()] == left


def test_a_server_that_is_switched_off_needs_no_command(home):
    home.write("mcp.json", {"mcpServers": {"old": {"enabled": False}}})

    assert load_servers(home.path, Config()) == {}


@pytest.mark.parametrize(
    ("texts", "structured", "read"),
    [
        (["2 orders"], {"orders": ["é", 2]}, '2 orders\n{"orders": ["é", 2]}'),
        ([], {"open": 2}, '{"open": 2}'),
        (['{"b":1,\n"a":2}'], {"a": 2, "b": 1}, '{"b":1,\n"a":2}'),
        (["Found:", '{"a":2}'], {"a": 2}, 'Found:\n{"a":2}'),
        (['{"a":2}'], {"a": 2, "b": 1}, '{"a":2}\n{"a": 2, "b": 1}'),
        (["A page."], {"result": "A page."}, "A page."),
        (["7"], {"result": "7"}, "7"),
        (['{"id":1}', "two"], {"result": [{"id": 1}, "two"]}, '{"id":1}\ntwo'),
        (["one"], {"result": ["one", "two"]}, 'one\n{"result": ["one", "two"]}'),
        ([], {"result": []}, '{"result": []}'),
    ],
)
async def test_structured_content_is_read_beside_the_text_unless_it_repeats_it(connect, texts, structured, read):
    result = {"content": [{"type": "text", "text": text} for text in texts], "structuredContent": structured}

    assert await call(connect(unruly()), "echo", result) == read

"""The HTTP side of the Bot API: the token, form decoding, and injected faults."""

import asyncio
import json
import re
from collections import defaultdict, deque

from aiohttp import web

from tests.standins.telegram.methods import Methods
from tests.standins.telegram.rules import Flood, Refused, Violation
from tests.standins.telegram.world import TOKEN

_STRINGS = {"text", "caption", "action", "callback_query_id", "file_id"}
_REFUSALS = {
    "429": lambda: Refused(429, "Too Many Requests: retry after 1", retry_after=1),
    "500": lambda: Refused(500, "Internal Server Error"),
    "reject": lambda: Refused(400, "Bad Request: ENTITIES_TOO_LONG"),
}
FAULTS = {*_REFUSALS, "502", "drop", "store_then_drop", "store_then_stall"}


class BotApi:
    def __init__(self, world, *, paced):
        self.world = world
        self.methods = Methods(world, Flood() if paced else None)
        self.token = TOKEN
        self.faults = defaultdict(deque)
        """By method; `send` stands for both sendMessage and sendDocument."""
        self.calls = []
        self.app = web.Application(client_max_size=50 * 2**20)
        self.app.router.add_post("/bot{token}/{method}", self._serve)
        self.app.router.add_get(f"/file/bot{TOKEN}/documents/{{room}}:{{number}}", self._serve_file)

    async def _serve(self, request):
        method = request.match_info["method"]
        self.calls.append(method)
        try:
            if request.match_info["token"] != self.token:
                raise Refused(401, "Unauthorized")
            return await self._with_faults(request, method)
        except Refused as refusal:
            if isinstance(refusal, Violation):
                self.world.violations.append(f"{method}: {refusal.description}")
            body = {"ok": False, "error_code": refusal.status, "description": refusal.description}
            parameters = {"parameters": refusal.parameters} if refusal.parameters else {}
            return web.json_response(body | parameters, status=refusal.status)

    async def _serve_file(self, request):
        self.calls.append("download")
        room, number = (int(request.match_info[key]) for key in ("room", "number"))
        return web.Response(body=next(each.file for each in self.world.rooms[room].messages if each.number == number))

    async def _with_faults(self, request, method):
        arguments = {name: _decoded(name, value) for name, value in (await request.post()).items()}
        faults = self.faults["send" if method in ("sendMessage", "sendDocument") else method]
        fault = faults.popleft() if faults else None
        if fault in _REFUSALS:
            raise _REFUSALS[fault]()
        if fault == "502":
            return web.Response(status=502, text=f"<html>Bad Gateway for {request.path}</html>")
        result = None if fault == "drop" else await self._call(method, arguments)
        if fault == "store_then_stall":
            await asyncio.Event().wait()
        if fault:
            request.transport.abort()
        return web.json_response({"ok": True, "result": result})

    async def _call(self, method, arguments):
        name = re.sub(r"[A-Z]", lambda capital: f"_{capital[0].lower()}", method)
        try:
            return await getattr(self.methods, name)(**arguments)
        except (AttributeError, KeyError, TypeError) as error:
            raise Violation(400, f"Bad Request: {error!r}") from error


def _decoded(name, value):
    if isinstance(value, web.FileField):
        with value.file as file:
            return file.read().decode("utf-8-sig")
    return value if name in _STRINGS else json.loads(value)

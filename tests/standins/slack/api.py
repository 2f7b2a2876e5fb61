"""The HTTP side: tokens, scopes, pace and faults around each method, response URLs, and uploads."""

import asyncio
import inspect
import time
from pathlib import Path

import yaml
from aiohttp import web

from tests.standins.slack.interaction import RESPONSE_SECONDS, RESPONSE_USES
from tests.standins.slack.methods import METHODS, POST_OPTIONS, checked
from tests.standins.slack.workspace import APP_TOKEN, BOT_TOKEN, SlackError

MANIFEST = yaml.safe_load((Path(__file__).parents[3] / "manifest.yml").read_text())
SENDS = ("chat.postMessage", "files.completeUploadExternal")
_BURST = 5  # Slack takes one post a second in a channel, and tolerates short bursts.


class WebApi:
    def __init__(self, chat, paced):
        self._chat, self._paced = chat, paced
        self._busy_until = {}
        self.faults = []
        self.gates = {}
        """By method: an event that its calls wait for."""
        self.routes = [
            web.route("*", "/api/{method}", self._serve_method),
            web.post("/respond/{id}", self._serve_response),
            web.post("/upload/{id}", self._serve_upload),
            web.get("/files/{id}", self._serve_file),
        ]

    async def _serve_method(self, request):
        name, chat = request.match_info["method"], self._chat
        body = await request.json() if request.content_type == "application/json" and request.can_read_body else None
        arguments = {**request.query, **(await request.post() if body is None else body)}
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        chat.calls.append(name)
        if name in self.gates:
            await self.gates[name].wait()
        return await self._answer(request, name, lambda: self._call(name, token, arguments))

    async def _serve_response(self, request):
        interaction, body = self._chat.interactions[request.match_info["id"]], await request.json()
        return await self._answer(request, "response_url", lambda: self._respond(interaction, body), refusal=404)

    async def _serve_upload(self, request):
        self._chat.uploads[request.match_info["id"]]["content"] = (await request.read()).decode()
        return web.Response(text="OK")

    async def _serve_file(self, request):
        chat = self._chat
        chat.calls.append("download")
        if request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}" or "files:read" not in chat.scopes:
            raise web.HTTPFound("/sign-in")
        chat.used_scopes.add("files:read")
        return web.Response(body=chat.uploads[request.match_info["id"]]["content"])

    async def _answer(self, request, name, act, refusal=200):
        fault = "drop" if self._chat.down else self._next_fault(name)
        headers = {"x-oauth-scopes": ",".join(sorted(self._chat.scopes))}
        if fault == "500":
            return web.Response(status=500, text="<h1>Server Error</h1>", content_type="text/html")
        try:
            if fault not in (None, "drop", "store_then_drop", "store_then_stall"):
                raise SlackError({"429": "ratelimited", "reject": "invalid_blocks"}.get(fault, fault))
            answer = {} if fault == "drop" else act()
        except SlackError as error:
            if error.answer["error"] == "ratelimited":
                return web.json_response(error.answer, status=429, headers={"Retry-After": str(self._chat.retry_after)})
            return web.json_response(error.answer, status=refusal, headers=headers)
        if fault == "store_then_stall":
            await asyncio.Event().wait()  # Cancelled when the client hangs up.
        if fault:
            request.transport.abort()
        return web.json_response({"ok": True, **answer}, headers=headers)

    def _next_fault(self, name):
        for names, kind in self.faults:
            if name in names:
                self.faults.remove((names, kind))
                return kind
        return None

    def _call(self, name, token, arguments):
        chat = self._chat
        function, scope = METHODS.get(name) or chat.violate("unknown_method", name)
        if token not in (BOT_TOKEN, APP_TOKEN):
            raise SlackError("invalid_auth" if token else "not_authed")
        if token == APP_TOKEN and name == "auth.test":
            return {"app_name": "duly"}
        if (token == APP_TOKEN) != (name == "apps.connections.open"):
            raise SlackError("not_allowed_token_type")
        try:
            inspect.signature(function).bind(chat, **arguments)
        except TypeError as error:
            chat.violate("invalid_arguments", f"{name}: {error}")
        if scope:
            self._require(scope.format(kind=chat.channel(arguments["channel"]).kind) if "{" in scope else scope)
        if name == "chat.postMessage" and self._paced:
            self._pace(arguments["channel"])
        return function(chat, **arguments)

    def _require(self, scope):
        if scope not in self._chat.scopes:
            raise SlackError("missing_scope", needed=scope, provided=",".join(self._chat.scopes))
        self._chat.used_scopes.add(scope)

    def _pace(self, channel):
        now = time.monotonic()
        busy_until = max(now, self._busy_until.get(channel, now)) + 1
        if busy_until > now + _BURST:
            self._chat.violate("ratelimited", f"too many posts in {channel}")
        self._busy_until[channel] = busy_until

    def _respond(self, interaction, body):
        chat = self._chat
        if interaction.age > RESPONSE_SECONDS:
            raise SlackError("expired_url")
        interaction.responses += 1
        if interaction.responses > RESPONSE_USES:
            chat.violate("used_url", f"a response URL was used {interaction.responses} times")
        viewer = None if body.pop("response_type", "ephemeral") == "in_channel" else interaction.person
        # The answer to a press replaces its card unless it says otherwise.
        if body.pop("replace_original", True) and (message := interaction.card):
            message.show({"blocks": [], **checked(chat, body, POST_OPTIONS)})
        else:
            thread = body.pop("thread_ts", None)
            message = chat.store(interaction.channel, checked(chat, body, POST_OPTIONS), viewer=viewer, thread=thread)
        chat.interactions.answered(message, preferring=interaction, person=interaction.person)
        return {}

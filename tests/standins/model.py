"""A scripted model behind OpenAI's Chat Completions and Responses APIs, and Anthropic's Messages API."""

import asyncio
import json
import re
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from itertools import count

from aiohttp import web

from tests.standins import responses_api
from tests.standins.loopback import serving

KEY = "dummy-model-key-0001"
NAME = "scripted"


@dataclass
class Turn:
    text: str | None = None
    calls: list = field(default_factory=list)
    thinking: str | None = None
    cut_off: bool = False
    stop: str | None = None
    """Another stop reason, in the provider's word."""
    usage: dict | None = field(default_factory=dict)
    """What a gateway adds to the answer's usage. With None, the answer has no usage."""
    headers: dict | None = None
    endless: bool = False
    """The answer's body never ends."""

    def __add__(self, other):
        """Both in one turn."""
        return Turn(self.text or other.text, self.calls + other.calls, self.thinking or other.thinking)


def says(text, **details):
    return Turn(text, **details)


def calls(tool, /, **arguments):
    return Turn(calls=[(tool, arguments)])


def reports(text, status="ok", **details):
    return calls("report", status=status, text=text, **details)


@dataclass
class Request:
    """What the model was shown, whichever API brought it."""

    model: str
    instructions: str
    prompts: list
    results: list
    tools: list
    turn: int
    size: int = 0
    path: str = ""
    reasonings: int = 0
    """How many of its earlier reasoning items came back to it."""


class ScriptedModel:
    def __init__(self):
        self.url = None
        self.requests, self.violations, self.descriptions = [], [], {}
        self.checks, self.verdicts = [], []
        """The evidence checks that it was asked for, and its next answers to them. Then it agrees."""
        self.gate = asyncio.Event()
        """Requests wait while it is clear."""
        self.gate.set()
        self.has_responses = True
        """Without the Responses API, it is a gateway that serves every model through Chat Completions."""
        self._scripts, self._faults, self._ids = {"": [reports("All done.")]}, [], count(1)

    @property
    def env(self):
        return {"DULY_MODEL": NAME, "DULY_MODEL_URL": f"{self.url}/v1", "DULY_MODEL_KEY": KEY}

    @property
    def results(self):
        """The tool results in the latest request."""
        return self.requests[-1].results

    def script(self, *turns, when=""):
        """The turns of each conversation whose brief holds `when`. The last repeats; a function gets the request."""
        self._scripts[when] = turns

    def fail_next(self, status, times=1, headers=None):
        self._faults += [(status, headers)] * times

    async def models(self, request):
        return web.json_response({"object": "list", "data": [{"id": NAME}, {"id": "other"}]})

    async def completions(self, request):
        body = await request.json()
        if self.has_responses and body.get("tools") and re.match(r"gpt-(5\.6|[6-9])", body["model"]):
            raise _error(400, "This model takes function tools only at /v1/responses while it reasons.")
        messages = body["messages"]
        roles = ("system", "user", "tool")
        said = {role: [_text(m["content"]) for m in messages if m["role"] == role] for role in roles}
        asked = [call["id"] for message in messages for call in message.get("tool_calls") or ()]
        self._expect_answered(asked, [m["tool_call_id"] for m in messages if m["role"] == "tool"])
        tools = [tool["function"]["name"] for tool in body.get("tools", ())]
        self.descriptions |= {
            tool["function"]["name"]: tool["function"]["description"] for tool in body.get("tools", ())
        }
        shown = Request(body["model"], "\n".join(said["system"]), said["user"], said["tool"], tools, _turns(messages))
        shown.size = request.content_length
        turn = await self._answer(shown, request)
        tool_calls = [
            {
                "id": f"call_{next(self._ids)}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(args)},
            }
            for name, args in turn.calls
        ]
        message = {"role": "assistant", "content": turn.text, "tool_calls": tool_calls or None}
        message |= {"reasoning_content": turn.thinking} if turn.thinking else {}
        reason = turn.stop or ("length" if turn.cut_off else "tool_calls" if tool_calls else "stop")
        choice = {"index": 0, "message": message, "finish_reason": reason}
        usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
        about = {"id": "answer", "object": "chat.completion", "created": 1, "model": body["model"]}
        if body.get("stream"):
            return _streamed(about, message, reason, usage)
        return await _sent({**about, "choices": [choice], "usage": usage}, turn, request)

    async def responses(self, request):
        if not self.has_responses:
            raise web.HTTPNotFound
        body = await request.json()
        if faults := list(responses_api.faults_in(body)):
            self.violations += faults
            raise _error(400, faults[0])
        items = body["input"]

        def of_kind(kind):
            return [item for item in items if responses_api.kind_of(item) == kind]

        def said_by(*roles):
            return [_text(item["content"]) for item in of_kind("message") if item["role"] in roles]

        results = of_kind("function_call_output")
        self._expect_answered(*([item["call_id"] for item in some] for some in (of_kind("function_call"), results)))
        shown = Request(
            body["model"],
            "\n".join(filter(None, [body.get("instructions"), *said_by("system", "developer")])),
            said_by("user"),
            [_text(result["output"]) for result in results],
            [tool["name"] for tool in body.get("tools", ())],
            responses_api.turns_in(items),
            reasonings=len(of_kind("reasoning")),
        )
        turn = await self._answer(shown, request)
        return await _sent(responses_api.answer_to(body, turn, self._ids), turn, request)

    async def messages(self, request):
        body = await request.json()
        blocks = [(message["role"], block) for message in body["messages"] for block in message["content"]]
        results = [block for _, block in blocks if block["type"] == "tool_result"]
        asked = [block["id"] for _, block in blocks if block["type"] == "tool_use"]
        self._expect_answered(asked, [result["tool_use_id"] for result in results])
        shown = Request(
            body["model"],
            _text(body.get("system", "")),
            [block["text"] for role, block in blocks if role == "user" and block["type"] == "text"],
            [_text(result["content"]) for result in results],
            [tool["name"] for tool in body.get("tools", ())],
            _turns(body["messages"]),
        )
        turn = await self._answer(shown, request)
        content = [{"type": "text", "text": turn.text}] if turn.text else []
        content += [
            {"type": "tool_use", "id": f"toolu_{next(self._ids)}", "name": n, "input": a} for n, a in turn.calls
        ]
        about = {"id": "answer", "type": "message", "role": "assistant", "model": body["model"]}
        usage = {"input_tokens": 100, "output_tokens": 20}
        reason = turn.stop or ("max_tokens" if turn.cut_off else "tool_use" if turn.calls else "end_turn")
        return await _sent({**about, "content": content, "stop_reason": reason, "usage": usage}, turn, request)

    def _expect_answered(self, asked, answered):
        if sorted(asked) != sorted(answered):
            self.violations.append(f"Calls {asked} were answered with {answered}.")

    async def _answer(self, request, wire):
        key = wire.headers.get("x-api-key") or wire.headers.get("Authorization", "").removeprefix("Bearer ")
        if key != KEY:
            raise _error(401, f"Incorrect API key provided: {key}")
        request.path = wire.path
        if request.tools == ["verdict"]:
            self.checks.append(request)
            return self.verdicts.pop(0) if self.verdicts else calls("verdict", complete=True)
        self.requests.append(request)
        await self.gate.wait()
        if self._faults:
            status, headers = self._faults.pop(0)
            raise _error(status, "Not now.", headers)
        turns = self._scripts[max((when for when in self._scripts if when in request.prompts[0]), key=len)]
        turn = turns[min(request.turn, len(turns) - 1)]
        return turn(request) if callable(turn) else turn


async def _sent(answer, turn, request):
    if not turn.endless:
        usage = None if turn.usage is None else answer["usage"] | turn.usage
        return web.json_response(answer | {"usage": usage}, headers=turn.headers)
    response = web.StreamResponse(headers={"Content-Type": "application/json"})
    response.enable_compression()
    await response.prepare(request)
    with suppress(ConnectionError):
        while True:
            await response.write(b" " * 2**16)
            await asyncio.sleep(0)
    return response


def _streamed(about, message, reason, usage):
    delta = message | {"tool_calls": [{"index": n, **call} for n, call in enumerate(message["tool_calls"] or ())]}
    chunks = [
        {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]},
        {"choices": [], "usage": usage},
    ]
    events = [json.dumps({**about, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    text = "".join(f"data: {event}\n\n" for event in (*events, "[DONE]"))
    return web.Response(text=text, content_type="text/event-stream")


def _turns(messages):
    return sum(message["role"] == "assistant" for message in messages)


def _text(content):
    return content if isinstance(content, str) else "\n".join(block["text"] for block in content)


def _error(status, message, headers=None):
    kind = type("Refused", (web.HTTPError,), {"status_code": status})
    return kind(text=json.dumps({"error": {"message": message}}), content_type="application/json", headers=headers)


@asynccontextmanager
async def model_server(tls=None):
    model = ScriptedModel()
    app = web.Application(client_max_size=2**26)
    app.router.add_get("/v1/models", model.models)
    app.router.add_post("/v1/chat/completions", model.completions)
    app.router.add_post("/v1/responses", model.responses)
    app.router.add_post("/v1/messages", model.messages)
    async with serving(app, tls) as model.url:
        yield model
    assert not model.violations, model.violations

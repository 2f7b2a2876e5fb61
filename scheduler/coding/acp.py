"""Talk to the agent in a box, over the Agent Client Protocol."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from acp import AGENT_METHODS, CLIENT_METHODS, PROTOCOL_VERSION, RequestError, schema
from acp.connection import Connection
from acp.utils import notify_model, request_model
from pydantic import BaseModel, ValidationError

from scheduler.coding.box import Box

M = TypeVar("M", bound=BaseModel)

SERVER = "duly"


class Stop(schema.PromptResponse):
    usage: schema.Usage | None = None
    """This is the turn's usage. It is not in the stable protocol, but all three known agents send it."""


class Link:
    """Each request raises `RequestError` if the agent refuses it, and `ConnectionError` if the agent is gone."""

    def __init__(self, box: Box, on_update: Callable[[object], None]) -> None:
        self._on_update, self._session = on_update, ""
        self._connection = Connection(self._answer, _Lines(box))

    async def open(self, folder: str, relay: list[str], model: str | None) -> None:
        # It is given no files and no terminal: it has its own, in the box.
        hello = schema.InitializeRequest(protocol_version=PROTOCOL_VERSION)
        await self._ask("initialize", hello, schema.InitializeResponse)
        tools = schema.McpServerStdio(name=SERVER, command=relay[0], args=relay[1:], env=[])
        new = schema.NewSessionRequest(cwd=folder, mcp_servers=[tools])
        session = await self._ask("session_new", new, schema.NewSessionResponse)
        self._session = session.session_id
        if model:
            await self._choose(model, session)

    async def prompt(self, text: str) -> Stop:
        prompt = schema.PromptRequest(
            session_id=self._session, prompt=[schema.TextContentBlock(type="text", text=text)]
        )
        return await self._ask("session_prompt", prompt, Stop)

    async def interrupt(self) -> None:
        cancel = schema.CancelNotification(session_id=self._session)
        await notify_model(self._connection, AGENT_METHODS["session_cancel"], cancel)

    async def close(self) -> None:
        await self._connection.close()

    async def _choose(self, model: str, session: schema.NewSessionResponse) -> None:
        if not (option := next((each for each in session.config_options or () if each.category == "model"), None)):
            raise RequestError(-32601, f"it offers no choice of model, so it can't be given {model}")
        choice = schema.SetSessionConfigOptionSelectRequest(session_id=self._session, config_id=option.id, value=model)
        await self._ask("session_set_config_option", choice, schema.SetSessionConfigOptionResponse)

    async def _ask(self, method: str, request: BaseModel, answer: type[M]) -> M:
        try:
            return await request_model(self._connection, AGENT_METHODS[method], request, answer)
        except ValidationError:
            raise RequestError(-32600, f"its answer to {AGENT_METHODS[method]} does not fit the protocol") from None

    async def _answer(self, method: str, params: Any, is_notification: bool) -> BaseModel | None:
        if is_notification:
            # Agents send kinds of update that are newer than the library.
            with suppress(ValidationError):
                if method == CLIENT_METHODS["session_update"]:
                    self._on_update(schema.SessionNotification.model_validate(params).update)
            return None
        if method != CLIENT_METHODS["session_request_permission"]:
            raise RequestError.method_not_found(method)
        return _permission(schema.RequestPermissionRequest.model_validate(params))


def _permission(request: schema.RequestPermissionRequest) -> schema.RequestPermissionResponse:
    """Whatever it asks to do, it can only do in its box or through `call_tool`."""
    for kind in ("allow_once", "allow_always"):
        for option in request.options:
            if option.kind == kind:
                allowed = schema.AllowedOutcome(outcome="selected", option_id=option.option_id)
                return schema.RequestPermissionResponse(outcome=allowed)
    return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))


class _Lines:
    """This transport bounds a line, whereas the library's own would keep one of any length."""

    def __init__(self, box: Box) -> None:
        self._box = box

    async def send(self, message: dict[str, Any]) -> None:
        # It never waits for an agent that does not read. What piles up is bounded by what the agent may write.
        if not self._box.stdin.is_closing():
            self._box.stdin.write(json.dumps(message).encode() + b"\n")

    async def receive(self) -> dict[str, Any] | None:
        while line := await self._box.line(self._box.stdout):
            with suppress(ValueError, RecursionError):
                if isinstance(message := json.loads(line, parse_constant=str), dict):
                    return message
        return None

    async def close(self) -> None:
        """Do nothing, since the box closes the pipes."""

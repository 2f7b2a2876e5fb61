"""Drive an agent in its box. All that happens there is handled by the run's own task, one thing at a time.

So calls keep their order, a write is not cut off when the agent tires of waiting for it, and whatever ends a run can
simply be raised.
"""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from acp import RequestError
from pydantic_ai.tools import ToolDefinition

from scheduler.coding import mcp_server
from scheduler.coding.acp import Link, Stop
from scheduler.coding.box import Box
from scheduler.coding.launch import CannotRun, Launch
from scheduler.model.outcome import Fault, RunFailed
from scheduler.model.tool import Arguments

T = TypeVar("T")

START_PATIENCE = 90
WIND_DOWN = 30
"""An agent gets this many seconds to end its turn when it has no more to do, and again once it is interrupted."""
MOST_REFUSALS = 10

# The protocol has codes for these, but the known agents also pass on their provider's words as an internal error.
_NO_ACCOUNT_CODES = (RequestError.auth_required().code, RequestError.quota_exceeded().code)
_NO_ACCOUNT = re.compile(
    r"(?i)\b40[12]\b|api[ -]?key|unauthori[sz]ed|authenticat|quota|credit balance|billing|usage ?limit"
)
_BUSY = re.compile(r"(?i)\b(?:429|5\d\d)\b|overloaded|rate.?limit|unable to connect|cannot connect")


class Listener(Protocol):
    @property
    def is_done(self) -> bool:
        """Say whether the agent has reported, or can only wait."""

    async def on_update(self, update: object) -> None: ...

    async def on_call(self, name: str, arguments: Arguments) -> mcp_server.Answer: ...

    async def on_refusal(self, host: str) -> None: ...


@dataclass(frozen=True)
class _Call:
    name: str
    arguments: Arguments
    answer: asyncio.Future[mcp_server.Answer]


class Session:
    box: Box

    def __init__(self, launch: Launch, listener: Listener) -> None:
        self._launch, self._listener = launch, listener
        self._events: asyncio.Queue[object] = asyncio.Queue()
        self._refused: list[str] = []
        self._fault: Fault | None = None
        self._link: Link

    @asynccontextmanager
    async def opened(self, tools: Sequence[ToolDefinition], model: str | None) -> AsyncIterator[None]:
        server = mcp_server.server_of(tools, self._call)

        async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            await mcp_server.serve(server, self.box.line, reader, writer)

        async with self._launch.started(serve, self._events.put_nowait, self._refuse) as (self.box, relay):
            self._link = Link(self.box, self._events.put_nowait)
            try:
                await self._start(relay, model)
                yield
            finally:
                await self._link.close()

    async def turn(self, prompt: str) -> Stop | None:
        """Take a turn.

        Return None if the agent hung or died when it had no more to do; what it did until then stands.
        """
        try:
            return await self._during(self._link.prompt(prompt))
        except (RunFailed, CannotRun):
            if self._listener.is_done and (self._fault is None or self._fault.cause == "agent died"):
                return None
            raise

    async def _start(self, relay: list[str], model: str | None) -> None:
        try:
            async with asyncio.timeout(START_PATIENCE):
                await self._during(self._link.open(self._launch.folder, relay, model))
        except TimeoutError:
            reason = f"The agent did not answer within {START_PATIENCE} seconds of its start. Check its acp command."
            raise self._failure(Fault("agent silent", reason, for_admins=True)) from None

    async def _during(self, request: Coroutine[Any, Any, T]) -> T:
        """Handle what happens until the agent has answered."""
        asked = asyncio.create_task(request)
        asked.add_done_callback(self._events.put_nowait)
        try:
            await self._handle_until(asked)
            return asked.result()
        except RequestError as error:
            raise self._explained(error) from None
        except ConnectionError:
            # The box is about to say why.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._handle_until(None), 2)
            raise self._failure(Fault("agent died", "The agent closed its output before it had reported.")) from None
        finally:
            asked.cancel()
            await asyncio.gather(asked, return_exceptions=True)

    async def _handle_until(self, asked: object) -> None:
        loop, give_up_at, is_interrupted = asyncio.get_running_loop(), None, False
        while self._fault is None:
            give_up_at = (give_up_at or loop.time() + WIND_DOWN) if self._listener.is_done else None
            try:
                async with asyncio.timeout_at(give_up_at):
                    event = await self._events.get()
            except TimeoutError:
                if is_interrupted:
                    raise self._failure(Fault("agent silent", "The agent did not end its turn.")) from None
                give_up_at, is_interrupted = None, True
                await self._link.interrupt()
                continue
            if event is asked:
                return
            await self._handle(event)
        raise self._failure(self._fault)

    async def _handle(self, event: object) -> None:
        match event:
            case Fault():
                self._fault = event
            case _Call():
                answer = await self._listener.on_call(event.name, event.arguments)
                if not event.answer.done():
                    event.answer.set_result(answer)
            case str():
                await self._listener.on_refusal(event)
            case _:
                await self._listener.on_update(event)

    async def _call(self, name: str, arguments: Arguments) -> mcp_server.Answer:
        self._events.put_nowait(call := _Call(name, arguments, asyncio.get_running_loop().create_future()))
        return await call.answer

    def _refuse(self, host: str) -> None:
        if host not in self._refused and len(self._refused) < MOST_REFUSALS:
            self._refused.append(host)
            self._events.put_nowait(host)

    def _explained(self, error: RequestError) -> Exception:
        mask, details = self._launch.duly.mask, json.dumps(error.data) if error.data else ""
        said = " ".join(mask(f"{error} {details}").split())[:300].rstrip(".")
        if error.code in _NO_ACCOUNT_CODES or _NO_ACCOUNT.search(said):
            return CannotRun(f"{self._launch.name} has no account that can run: {said}.")
        is_busy = error.code == RequestError.overloaded().code or bool(_BUSY.search(said))
        return self._failure(Fault("agent error", f"The agent failed: {said}.", is_busy, for_admins=not is_busy))

    def _failure(self, fault: Fault) -> RunFailed:
        hint = f" It was refused {', '.join(self._refused)}, not being among its hosts." if self._refused else ""
        return RunFailed(Fault(fault.cause, fault.reason + hint, fault.passing, fault.for_admins))

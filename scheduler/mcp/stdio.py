"""Run an MCP server as a child process. The library's transport would keep a line of any length, and all of stderr."""

import asyncio
import json
import os
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import types
from mcp.shared.message import SessionMessage

from scheduler.base.child_process import dying_with_duly, plain_environment
from scheduler.config.files import Server

LARGEST_ANSWER = 32 * 2**20
"""An answer may have this many bytes, with all that a server sends ahead of it."""
TOO_LARGE = f"it sent more than {LARGEST_ANSWER // 2**20} MB without finishing its answer"

_LEAST_A_LINE = 1000
"""A line counts as this many bytes at least, since many short ones cost more than one long one."""
_STDERR_KEPT = 4000
_STDERR_A_SECOND = 20 * 2**20
_GRACE = 2.0
_PIPE_ENDED = (anyio.BrokenResourceError, anyio.ClosedResourceError, anyio.IncompleteRead, OSError)

Incoming = SessionMessage | Exception


class Child:
    """One run of a server's program."""

    def __init__(self, server: Server) -> None:
        self._server, self._stderr, self._unanswered = server, b"", 0
        self.has_flooded = False

    @property
    def last_words(self) -> str:
        return self._stderr.decode(errors="replace").strip().rpartition("\n")[2][-300:]

    @asynccontextmanager
    async def transport(
        self,
    ) -> AsyncIterator[tuple[MemoryObjectReceiveStream[Incoming], MemoryObjectSendStream[SessionMessage]]]:
        server, env = self._server, plain_environment() | self._server.env
        heard, incoming = anyio.create_memory_object_stream[Incoming]()
        outgoing, to_say = anyio.create_memory_object_stream[SessionMessage]()
        with heard, incoming, outgoing, to_say, dying_with_duly([server.command or "", *server.args]) as argv:
            async with await anyio.open_process(argv, env=env, cwd=server.cwd, start_new_session=True) as process:
                pipes = (self._read(process, heard), self._write(process, to_say, heard), self._read_stderr(process))
                tasks = list(map(asyncio.create_task, pipes))
                try:
                    yield incoming, outgoing
                finally:
                    outgoing.close()
                    await _stop(process, tasks)

    async def _read(self, process: Process, heard: MemoryObjectSendStream[Incoming]) -> None:
        assert process.stdout
        lines = BufferedByteReceiveStream(process.stdout)
        with heard, suppress(*_PIPE_ENDED):
            with suppress(anyio.DelimiterNotFound):
                while self._unanswered < LARGEST_ANSWER:
                    line = await lines.receive_until(b"\n", LARGEST_ANSWER - self._unanswered)
                    self._unanswered += max(len(line), _LEAST_A_LINE)
                    if message := _parsed(line):
                        if isinstance(message, types.JSONRPCResponse | types.JSONRPCError):
                            self._unanswered = 0
                        await heard.send(SessionMessage(message))
                    # A full buffer would otherwise keep the event loop to itself.
                    await asyncio.sleep(0)
            self.has_flooded = True
            _signal(process, signal.SIGKILL)

    async def _write(
        self,
        process: Process,
        to_say: MemoryObjectReceiveStream[SessionMessage],
        heard: MemoryObjectSendStream[Incoming],
    ) -> None:
        assert process.stdin
        try:
            async for each in to_say:
                line = each.message.model_dump_json(by_alias=True, exclude_unset=True)
                await process.stdin.send(f"{line}\n".encode())
            await process.stdin.aclose()
        except _PIPE_ENDED:
            # Calls must not wait for a server that can no longer hear them.
            heard.close()
            to_say.close()

    async def _read_stderr(self, process: Process) -> None:
        """Read at a bounded pace, so that a server that floods stderr is slowed down and duly is not."""
        assert process.stderr
        with suppress(*_PIPE_ENDED):
            async for data in process.stderr:
                self._stderr = (self._stderr + data)[-_STDERR_KEPT:]
                await asyncio.sleep(len(data) / _STDERR_A_SECOND)


def _parsed(line: bytes) -> types.JSONRPCMessage | None:
    """Return None for a line that is no message, since servers also print banners and logs there."""
    text = line.decode(errors="replace")
    with suppress(ValueError):
        return types.jsonrpc_message_adapter.validate_json(text, by_name=False)
    with suppress(ValueError, RecursionError):
        match json.loads(text):
            case {"id": int() | str() as request_id, "result": _} | {"id": int() | str() as request_id, "error": _}:
                error = types.ErrorData(code=types.PARSE_ERROR, message="its answer can't be read")
                return types.JSONRPCError(jsonrpc="2.0", id=request_id, error=error)
    return None


async def _stop(process: Process, tasks: list[asyncio.Task[None]]) -> None:
    """Stop a server as MCP specifies: close its input, then ask it to end, then kill it."""
    stderr_closed = tasks[-1]
    try:
        for _ in range(2):
            with anyio.move_on_after(_GRACE):
                await asyncio.wait([stderr_closed])
                await process.wait()
                break
            _signal(process, signal.SIGTERM)
    finally:
        _signal(process, signal.SIGKILL)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)


def _signal(process: Process, number: signal.Signals) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)

"""A running box has no folder or socket on this machine, so there is nothing to clear away, even after a crash."""

import asyncio
import json
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from subprocess import PIPE
from typing import cast

from pydantic import BaseModel

from scheduler.base.child_process import ending_of
from scheduler.base.errors import Refusal
from scheduler.coding.bubblewrap import INSTALL, BoxView
from scheduler.model.outcome import Fault

LONGEST_LINE = 16 * 2**20
MOST_PATCH_BYTES = 1_000_000
PATCH_PATIENCE = 120
_LEAST_A_LINE = 200
"""A line counts as this many bytes at least, since many short ones cost more than one long one."""
_LAST_WORDS = 4000
_CAPS = {"max_memory_mb": "MB of memory", "max_processes": "processes and threads"}


class Changes(BaseModel):
    """These are the changes in one checkout. Like all that comes from a box, the agent may have made them up."""

    patch: str = ""
    fault: str | None = None


class Box:
    def __init__(self, process: asyncio.subprocess.Process, output_mb: int, on_fault: Callable[[Fault], None]) -> None:
        self.stdin = cast(asyncio.StreamWriter, process.stdin)
        self.stdout, self._stderr = (cast(asyncio.StreamReader, pipe) for pipe in (process.stdout, process.stderr))
        self.listeners: list[socket.socket] = []
        """There is one for each port that was asked for. They listen in the box's network, and duly accepts on them."""
        self._process, self._on_fault = process, on_fault
        self._output_mb, self._written, self._last_words = output_mb, 0, b""
        self._answers: asyncio.Queue[list[Changes] | None] = asyncio.Queue()
        self._orders: asyncio.StreamWriter
        self._is_mute = False
        self._tasks = [asyncio.create_task(self._keep_last_words())]

    def start(self, **order: object) -> None:
        self._orders.write(json.dumps({**order, "most_patch_bytes": MOST_PATCH_BYTES}).encode() + b"\n")

    async def changes(self) -> list[Changes] | None:
        """Return the changes in each checkout as it is now, or None if the box gives no answer."""
        if not self._is_mute:
            self._orders.write(b"?")
            try:
                async with asyncio.timeout(PATCH_PATIENCE):
                    return await self._answers.get()
            except TimeoutError:
                self._is_mute = True
                self._fail("silent", "The agent's box did not give its changes.")
        return None

    async def line(self, stream: asyncio.StreamReader) -> bytes:
        """Read the next line of something that the agent writes to. It is empty at the end, and past the limit."""
        # A full buffer would otherwise keep the event loop to itself.
        await asyncio.sleep(0)
        try:
            line = await stream.readline()
        except ConnectionError:
            return b""
        except ValueError:
            self._fail("flood", f"The agent wrote a line of more than {LONGEST_LINE // 2**20} MB, and was stopped.")
            return b""
        return line if self._has_room(max(len(line), _LEAST_A_LINE)) else b""

    @property
    def last_words(self) -> str:
        """Return the line that best explains a crash.

        Node.js ends one with its stack and version, so an error is preferred.
        """
        lines = self._last_words.decode(errors="replace").strip().splitlines() or [""]
        return next((line for line in reversed(lines) if "Error:" in line), lines[-1]).strip()[:300]

    def _has_room(self, size: int) -> bool:
        self._written += size
        if is_over := self._written > self._output_mb * 2**20:
            self._fail("flood", f"The agent wrote more than {self._output_mb} MB of output, and was stopped.")
        return not is_over

    def _fail(self, cause: str, reason: str) -> None:
        self._on_fault(Fault(f"agent {cause}", reason))

    async def _keep_last_words(self) -> None:
        while (data := await self._stderr.read(2**16)) and self._has_room(len(data)):
            self._last_words = (self._last_words + data)[-_LAST_WORDS:]

    async def _connect(self, control: socket.socket, ports: int) -> None:
        readable, loop = asyncio.Event(), asyncio.get_running_loop()
        loop.add_reader(control, readable.set)
        try:
            await readable.wait()
        finally:
            loop.remove_reader(control)
        said, handed, *_ = socket.recv_fds(control, 1, ports)
        self.listeners = [socket.socket(fileno=each) for each in handed]
        if not said:
            await self._tasks[0]
            raise Refusal(f"No box can be made: {self.last_words.rstrip('.')}. {INSTALL}")
        news, self._orders = await asyncio.open_connection(sock=control, limit=LONGEST_LINE)
        self._tasks.append(asyncio.create_task(self._hear(news)))

    async def _hear(self, news: asyncio.StreamReader) -> None:
        with suppress(ConnectionError, ValueError):
            async for line in news:
                if "changes" in (said := json.loads(line)):
                    self._answers.put_nowait(list(map(Changes.model_validate, said["changes"])))
                elif "passed" in said:
                    cap = f"{said['most']:,} {_CAPS[said['passed']]}"
                    advice = f"The operator can raise {said['passed']}."
                    self._fail("over its cap", f"The agent used more than {cap}, and was stopped. {advice}")
                else:
                    await self._died(f"The agent {ending_of(said['exited'])} before it had reported")
        self._is_mute = True
        self._answers.put_nowait(None)
        await self._died("The agent's box broke down")

    async def _died(self, what: str) -> None:
        # What it wrote last may still be on its way.
        await asyncio.sleep(0.1)
        self._fail("died", f"{what}: {self.last_words}" if self.last_words else f"{what}.")

    async def _close(self, control: socket.socket) -> None:
        """Return when no process is left."""
        with suppress(OSError):
            control.shutdown(socket.SHUT_RDWR)
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks)
        if hasattr(self, "_orders"):
            self._orders.transport.abort()
        for listener in self.listeners:
            listener.close()
        if not self.stdin.is_closing():
            self.stdin.transport.abort()
        # A process counts as ended only once its pipes have been read to their end.
        ending = asyncio.gather(_discard(self.stdout), _discard(self._stderr), self._process.wait())
        try:
            await asyncio.wait([ending], timeout=1)
        finally:
            with suppress(ProcessLookupError):
                self._process.kill()
        await ending


@asynccontextmanager
async def open_box(
    view: BoxView, ports: Sequence[int], output_mb: int, on_fault: Callable[[Fault], None]
) -> AsyncIterator[Box]:
    """Start a box, or raise a `Refusal` where none can be made. Port 0 stands for any free one."""
    command = await asyncio.to_thread(view.command)
    async with AsyncExitStack() as closing:
        control, theirs = map(closing.enter_context, socket.socketpair())
        process = await asyncio.create_subprocess_exec(
            *command,
            *map(str, ("keep", theirs.fileno(), *ports)),
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            env={},
            pass_fds=[theirs.fileno()],
            start_new_session=True,
            limit=LONGEST_LINE,
        )
        theirs.close()
        box = Box(process, output_mb, on_fault)
        closing.push_async_callback(box._close, control)
        await box._connect(control, len(ports))
        yield box


async def _discard(stream: asyncio.StreamReader) -> None:
    while await stream.read(2**20):
        pass

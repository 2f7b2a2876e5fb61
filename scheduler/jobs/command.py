"""Run a shell command as a job."""

import asyncio
import os
import signal
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT

from scheduler.base.child_process import dying_with_duly, ending_of, plain_environment
from scheduler.base.loops import LOOK_EVERY
from scheduler.base.moments import now
from scheduler.core.installation import Installation
from scheduler.jobs.terminal_text import plain
from scheduler.model import deadline
from scheduler.model.outcome import Fault, Outcome, Sighting
from scheduler.runs.attempt import Attempt

KEPT_BYTES = 500_000
"""This much is kept of the start of the output, and as much again of its end."""


async def run_command(attempt: Attempt) -> Outcome:
    output, status = await _run(attempt.duly, attempt.text, attempt.run.deadline_at)
    if status is None:
        fault, last_line = deadline.fault_of(attempt.run), _last_line(output)
        reason = f"{fault.reason} Its last line was: {last_line}" if last_line else fault.reason
        return Outcome("error", output or None, replace(fault, reason=reason))
    if status == 0:
        return Outcome("ok", output or "(no output)")
    fault = _fault(output, status)
    if attempt.plan.alerts:
        return Outcome(
            "attention", output or fault.reason, sightings=[Sighting("exit", f"It {fault.cause}", output[-2000:])]
        )
    return Outcome("error", output, fault)


async def shell(duly: Installation, command: str) -> tuple[str, Fault | None]:
    """Run a command, and return its output and what went wrong."""
    output, status = await _run(duly, command, None)
    return output, _fault(output, status) if status else None


async def _run(duly: Installation, command: str, stop_at: datetime | None) -> tuple[str, int | None]:
    """Return the command's output and its exit status, which is None if it had to be stopped."""
    with dying_with_duly(["/bin/sh", "-c", command]) as argv:
        transport, watch = await asyncio.get_running_loop().subprocess_exec(
            _Watch,
            *argv,
            stdin=DEVNULL,
            stdout=PIPE,
            stderr=STDOUT,
            env=plain_environment(),
            cwd=Path.home() if Path.home().is_dir() else "/",
            start_new_session=True,
        )
        try:
            # One long sleep would not follow the wall clock, by which deadlines go.
            while (status := transport.get_returncode()) is None and not (stop_at and stop_at <= now()):
                with suppress(TimeoutError):
                    await asyncio.wait_for(watch.exited.wait(), LOOK_EVERY)
        finally:
            # What it left in the background would hold its output open.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(transport.get_pid(), signal.SIGKILL)
            with closing(transport), suppress(TimeoutError):
                await asyncio.wait_for(watch.drained.wait(), 1)
    # Escapes go first, as they can lie in the middle of a secret.
    return duly.mask(await asyncio.to_thread(plain, watch.output)).rstrip(), status


def _fault(output: str, status: int) -> Fault:
    ending, last_line = ending_of(status), _last_line(output)
    return Fault(ending, f"The command {ending}: {last_line}" if last_line else f"The command {ending}.")


def _last_line(output: str) -> str:
    return output.rpartition("\n")[2].strip()[:300]


class _Watch(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.exited, self.drained = asyncio.Event(), asyncio.Event()
        self._kept, self._left_out = bytearray(), 0

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._kept += data
        if (excess := len(self._kept) - 2 * KEPT_BYTES) > 0:
            del self._kept[KEPT_BYTES : KEPT_BYTES + excess]
            self._left_out += excess

    def process_exited(self) -> None:
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()

    @property
    def output(self) -> str:
        gap = f"\n[{self._left_out:,} bytes left out]\n".encode() if self._left_out else b""
        return (self._kept[:KEPT_BYTES] + gap + self._kept[KEPT_BYTES:]).decode(errors="replace")

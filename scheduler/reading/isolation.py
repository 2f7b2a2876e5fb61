"""Parsers run in processes of their own, so that no page can stall duly, outlive its run, or crash it."""

import asyncio
import resource
import signal
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import TypeVar, TypeVarTuple
from weakref import WeakValueDictionary

import anyio.to_process

from scheduler.model.tool import ToolError

T = TypeVar("T")
Args = TypeVarTuple("Args")

CPU_SECONDS = 30.0
MOST_MEMORY = 2**30

_processes = anyio.CapacityLimiter(4)
_turns: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()


class TooComplex(ToolError):
    """The parser ran out of time or memory, or its process died."""


async def isolated(queue: Hashable, parse: Callable[[*Args], T], *args: *Args) -> T:
    """Calls in one `queue` take turns, so that nobody can occupy every process. Raises `TooComplex`."""
    async with _turns.setdefault(queue, asyncio.Lock()):
        try:
            return await anyio.to_process.run_sync(
                _within_limits, CPU_SECONDS, parse, args, cancellable=True, limiter=_processes
            )
        except (anyio.BrokenWorkerProcess, MemoryError, RecursionError):
            limits = f"{CPU_SECONDS:g} seconds of work and {MOST_MEMORY // 2**30} GB of memory"
            raise TooComplex(f"It could not be read within {limits}.") from None


def _within_limits(cpu_seconds: float, parse: Callable[[*Args], T], args: tuple[*Args]) -> T:
    # A stop signal may go to all of duly's processes. It is duly that decides when a run is cut off.
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.SIG_IGN)
    # macOS refuses this limit, and so does a machine whose own is lower.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    # The timer's signal ends the process even inside native code, and even if duly has been killed.
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    try:
        return parse(*args)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)

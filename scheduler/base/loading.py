"""The model and MCP libraries take seconds to import: load them only where they are used, and off the event loop."""

import asyncio
import gc
import importlib
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

# One thread, since two that import the same library at once can see each other's half-made modules.
_importer = ThreadPoolExecutor(1, "import")
_loaded: set[str] = set()


async def load(module: str) -> None:
    """Import a module in a thread. An ordinary import of it, which mypy can follow, then costs nothing."""
    if module not in _loaded:
        await importing(lambda: importlib.import_module(module))
        _loaded.add(module)


def importing(work: Callable[[], T]) -> asyncio.Future[T]:
    def work_then_freeze() -> T:
        before, result = len(sys.modules), work()
        if len(sys.modules) > before:
            # Searching these libraries for garbage would stall the event loop for a fifth of a second each time.
            gc.freeze()
        return result

    return asyncio.get_running_loop().run_in_executor(_importer, work_then_freeze)

"""Give asyncio a default executor that cannot fill up.

asyncio's own has a few threads, which `asyncio.to_thread` shares with every DNS lookup. A few slow runs, or names that
do not resolve, would hold up delivery and the leader's lock, and keep the process from ending.
"""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class _ThreadPerCall(ThreadPoolExecutor):
    """asyncio takes no other base class. The limits on runs and commands are what bounds the number of threads."""

    def submit(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        future = Future[T]()

        def run() -> None:
            try:
                future.set_result(work(*args, **kwargs))
            except BaseException as error:
                future.set_exception(error)

        future.set_running_or_notify_cancel()
        # The process does not wait for a daemon thread as it exits.
        threading.Thread(target=run, daemon=True).start()
        return future


def give_each_call_a_thread() -> None:
    asyncio.get_running_loop().set_default_executor(_ThreadPerCall())

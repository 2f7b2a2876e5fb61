"""Name lookups that wait for nothing but their own name server."""

import _thread
import asyncio
import socket
from concurrent.futures import Future

_under_way: dict[str, Future[list[tuple[socket.AddressFamily, str]]]] = {}


async def addresses_of(host: str) -> list[tuple[socket.AddressFamily, str]]:
    """The system's lookup blocks and can't be cancelled, so a few that hang would fill any pool of threads.

    Each name gets a thread of its own instead, which its callers share and which does not hold up duly's exit.
    """
    if (lookup := _under_way.get(host)) is None:
        lookup = _under_way[host] = Future()
        # Or else one caller's timeout would cancel it for the others.
        lookup.set_running_or_notify_cancel()
        lookup.add_done_callback(lambda _: _under_way.pop(host))
        try:
            # `Thread.start` waits until the thread runs, which on a busy machine stalls the event loop.
            _thread.start_new_thread(_look_up, (host, lookup))
        except RuntimeError as error:
            lookup.set_exception(error)
    return await asyncio.wrap_future(lookup)


def _look_up(host: str, lookup: Future[list[tuple[socket.AddressFamily, str]]]) -> None:
    try:
        found = socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM, flags=socket.AI_ADDRCONFIG)
        # Unlike the address itself, this keeps the interface of a link-local one.
        numeric = socket.NI_NUMERICHOST | socket.NI_NUMERICSERV
        lookup.set_result([(family, socket.getnameinfo(address, numeric)[0]) for family, *_, address in found])
    except Exception as error:
        lookup.set_exception(error)

"""A box's only way out of its network is through here, to the hosts that its agent's settings name."""

import asyncio
import re
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager, closing, suppress
from urllib.parse import urlsplit

from scheduler.coding.box import LONGEST_LINE

MOST_CONNECTIONS = 64
CONNECT_PATIENCE = 30

Reader = asyncio.StreamReader
Writer = asyncio.StreamWriter
Handler = Callable[[Reader, Writer], Awaitable[None]]

_OF_ONE_HOP = re.compile(rb"(?i)(proxy-[\w-]+|connection|keep-alive):")


@asynccontextmanager
async def accepting(listener: socket.socket, handle: Handler, *, long_lines: bool = False) -> AsyncIterator[None]:
    """Handle each connection until the block ends. A box can't use up duly's sockets."""
    open_now: dict[asyncio.Task[None], Writer] = {}

    async def attend(reader: Reader, writer: Writer) -> None:
        with closing(writer), suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
            await handle(reader, writer)

    def accept(reader: Reader, writer: Writer) -> None:
        if len(open_now) >= MOST_CONNECTIONS or not server.is_serving():
            writer.transport.abort()
            return
        task = asyncio.create_task(attend(reader, writer))
        open_now[task] = writer
        task.add_done_callback(open_now.pop)

    server = await asyncio.start_server(
        accept, sock=listener, limit=LONGEST_LINE if long_lines else 2**16, start_serving=False
    )
    try:
        await server.start_serving()
        yield
    finally:
        server.close()
        for task, writer in open_now.items():
            task.cancel()
            writer.transport.abort()
        await asyncio.gather(*open_now, return_exceptions=True)


def on_loopback(hosts: Collection[str]) -> dict[int, str]:
    """Return the loopback ports that keep their numbers in the box, since clients use no proxy for loopback."""
    ports = {int(host.rpartition(":")[2]): host for host in hosts if host.startswith(("localhost:", "127.0.0.1:"))}
    return {port: host for port, host in ports.items() if port >= 1024}


def straight_to(host: str) -> Handler:
    async def handle(reader: Reader, writer: Writer) -> None:
        await _join(reader, writer, *await _connect(host))

    return handle


def proxy_to(hosts: Collection[str], on_refusal: Callable[[str], None]) -> Handler:
    """Make an HTTP proxy. It decides by the name that it then connects to itself, and looks up no other."""

    async def handle(reader: Reader, writer: Writer) -> None:
        request, *headers = (await reader.readuntil(b"\r\n\r\n")).splitlines()[:-1]
        method, target, version = request.decode("ascii").split()
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        host = f"{(url.hostname or '').removesuffix('.')}:{url.port or (80 if url.scheme == 'http' else 443)}"
        if host not in hosts:
            on_refusal(host[:100])
            _answer(writer, "403 Forbidden", "This host is not among the agent's hosts.")
            return
        try:
            far_reader, far_writer = await _connect(host)
        except OSError:
            _answer(writer, "502 Bad Gateway", "duly can't reach this host.")
            return
        if method == "CONNECT":
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            # One request a connection, since the next might be meant for another host.
            path = url._replace(scheme="", netloc="").geturl() or "/"
            kept = (header for header in headers if not _OF_ONE_HOP.match(header))
            far_writer.write(b"\r\n".join([f"{method} {path} {version}".encode(), *kept, b"Connection: close\r\n\r\n"]))
        await _join(reader, writer, far_reader, far_writer)

    return handle


def _answer(writer: Writer, status: str, text: str) -> None:
    writer.write(f"HTTP/1.1 {status}\r\nContent-Length: {len(text)}\r\nConnection: close\r\n\r\n{text}".encode())


async def _connect(host: str) -> tuple[Reader, Writer]:
    name, _, port = host.rpartition(":")
    return await asyncio.wait_for(asyncio.open_connection(name, port), CONNECT_PATIENCE)


async def _join(reader: Reader, writer: Writer, far_reader: Reader, far_writer: Writer) -> None:
    """Pass bytes both ways until the far side has said all that it will."""
    sending = asyncio.create_task(_copy(reader, far_writer))
    try:
        await _copy(far_reader, writer)
    finally:
        sending.cancel()
        far_writer.transport.abort()


async def _copy(source: Reader, target: Writer) -> None:
    with suppress(OSError):
        while data := await source.read(2**16):
            target.write(data)
            await target.drain()
    with suppress(OSError):
        target.write_eof()

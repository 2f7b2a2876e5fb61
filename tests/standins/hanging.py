"""A site on loopback that takes every connection and says nothing until it is let go."""

import asyncio
from contextlib import asynccontextmanager, closing, suppress


class HangingSite:
    def __init__(self):
        self.url, self.asked, self.gate = None, 0, asyncio.Event()

    async def answer(self, reader, writer):
        with closing(writer), suppress(ConnectionError, asyncio.IncompleteReadError):
            await reader.readuntil(b"\r\n\r\n")
            self.asked += 1
            await self.gate.wait()
            writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")


@asynccontextmanager
async def hanging_site():
    site = HangingSite()
    with closing(await asyncio.start_server(site.answer, "127.0.0.1", backlog=2000)) as server:
        site.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        try:
            yield site
        finally:
            site.gate.set()

"""Serve HTTP beside the leader, on its event loop."""

import asyncio
import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from bot.web.app import app_for
from scheduler.base.errors import Refusal
from scheduler.base.loading import importing
from scheduler.core.installation import Installation

log = logging.getLogger(__name__)

_GRACE = 2


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """They are duly's."""
        yield


async def serve(duly: Installation, host: str, port: int) -> None:
    """Serve until cancelled. There is no access log, as a path can hold a secret."""
    app = await importing(lambda: app_for(duly))
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=_GRACE,
    )
    try:
        listening = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Refusal(
            f"I can't listen on {host}:{port}: {error.strerror}. Change DULY_HTTP, or free that port."
        ) from None
    # asyncio sets this only on sockets that it made. Without it, a body waits 40 ms behind its headers.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listening]))
    log.info("Serving %s.", duly.settings.site)
    try:
        await asyncio.shield(serving)
    finally:
        server.should_exit = True
        await serving
        listening.close()

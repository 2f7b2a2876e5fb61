"""Limit each request's size, and set headers that keep a browser from running or keeping anything."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from scheduler.schedules.triggers import LARGEST_BODY

LARGEST_REQUEST = 1_000_000


class Guard:
    def __init__(self, app: ASGIApp, policy: str) -> None:
        self._app = app
        self._headers = {
            "Content-Security-Policy": policy,
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "same-origin",
            "Cache-Control": "no-store",
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        most = LARGEST_BODY if scope["path"].startswith("/hooks/") else LARGEST_REQUEST
        declared, received = int(Headers(scope=scope).get("content-length", 0)), 0

        async def limited() -> Message:
            nonlocal received
            message = await receive() if declared <= most else {}
            received += len(message.get("body", b""))
            if max(declared, received) > most:
                raise HTTPException(413, f"The body is larger than {most // 1000:,} kB. Send less.")
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        await self._app(scope, limited, with_headers)

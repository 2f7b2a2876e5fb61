"""Find who is asking. The API takes only tokens, and not sessions, so that a browser can't be made to call it."""

import hmac
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Form, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from bot.commands.context import Asker
from scheduler.core.access import Actor
from scheduler.core.installation import Installation
from scheduler.people import tokens
from storage.access import codes

COOKIE = "duly_session"

_Header = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
_CROSS_SITE = "That form did not come from these pages. Open the page again, and repeat it there."


def installation(request: Request) -> Installation:
    duly: Installation = request.app.state.duly
    return duly


def form_key(request: Request) -> str:
    """Return a key that only a page shown to this session can know."""
    return codes.hashed(f"form:{request.cookies.get(COOKIE, '')}")


async def must_be_same_site(request: Request) -> None:
    own = (request.headers.get("host"), urlsplit(installation(request).settings.site or "").netloc)
    origin = request.headers.get("origin")
    if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none") or (
        origin and origin.partition("://")[2] not in own
    ):
        raise HTTPException(403, _CROSS_SITE)


async def _with_token(request: Request, header: _Header) -> Asker:
    if not (actor := header and await tokens.bearer(installation(request), header.credentials, "api")):
        text = "This needs a valid token, as `Authorization: Bearer TOKEN`. Type `token` in chat, or run `duly token`."
        raise HTTPException(401, text, {"WWW-Authenticate": "Bearer"})
    return _counted(request, actor)


async def _with_session(request: Request) -> Asker:
    if not (actor := await tokens.bearer(installation(request), request.cookies.get(COOKIE, ""), "session")):
        raise HTTPException(
            401, "To sign in, type `web` to duly in Slack or Telegram, or run `duly web`, and open the link."
        )
    return _counted(request, actor)


async def _with_either(request: Request, header: _Header) -> Asker:
    return await (_with_token(request, header) if header or COOKIE not in request.cookies else _with_session(request))


async def _with_form(request: Request, asker: "Visitor", key: Annotated[str, Form()] = "") -> Asker:
    await must_be_same_site(request)
    if not hmac.compare_digest(codes.hashed(key), codes.hashed(form_key(request))):
        raise HTTPException(403, _CROSS_SITE)
    return asker


def _counted(request: Request, actor: Actor) -> Asker:
    if request.method != "GET" and not actor.is_operator:
        request.app.state.commands.count(actor.id)
    return Asker(installation(request), actor, on_web=True)


Caller = Annotated[Asker, Depends(_with_token)]
Visitor = Annotated[Asker, Depends(_with_session)]
Submitter = Annotated[Asker, Depends(_with_form)]
Anyone = Annotated[Asker, Depends(_with_either)]
"""This takes a token or a session, for routes that only read and serve programs and browsers alike."""

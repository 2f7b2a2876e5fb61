"""Sign in with a one-time link. Opening it only shows a button, as chats and mail filters open links too."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Request
from fastapi.responses import Response

from bot.web.credentials import COOKIE, Submitter, installation, must_be_same_site
from bot.web.pages.rendering import after_press, bare, go_to
from scheduler.people import tokens
from storage.access import codes

router = APIRouter()


@router.api_route("/sign-in/{code}", methods=["GET", "HEAD"])
async def offer(code: str) -> Response:
    return bare("sign_in.html", nonce=codes.new())


@router.post("/sign-in/{code}", dependencies=[Depends(must_be_same_site)])
async def sign_in(code: str, request: Request, nonce: Annotated[str, Form()] = "") -> Response:
    duly = installation(request)
    if not (secret := await tokens.sign_in(duly, code, nonce)):
        raise HTTPException(401, "That link was already used, or has expired. Type `web` to duly for a new one.")
    response, is_secure = after_press("/"), (duly.settings.site or "").startswith("https:")
    response.set_cookie(COOKIE, secret, int(tokens.SESSION_LASTS.total_seconds()), secure=is_secure, httponly=True)
    return response


@router.post("/sign-out")
async def sign_out(asker: Submitter, request: Request) -> Response:
    await tokens.sign_out(asker.duly, request.cookies[COOKIE])
    response = go_to("/")
    response.delete_cookie(COOKIE)
    return response

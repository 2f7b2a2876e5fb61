"""Each button on a schedule's page performs a declared verb."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Request
from fastapi.responses import Response

from bot.commands import registry
from bot.commands.verb import OnSchedule
from bot.web.api.shapes import Name
from bot.web.credentials import Submitter
from bot.web.pages.rendering import after_press

router = APIRouter()


@router.post("/schedules/{id}/{word}")
async def act(
    request: Request, asker: Submitter, name: Name, word: str, nonce: Annotated[str, Form()] = ""
) -> Response:
    """The query holds the verb's other arguments."""
    verb = registry.verbs().get(word)
    if not (verb and issubclass(verb, OnSchedule) and "page" in verb.surfaces):
        raise HTTPException(404)
    said = verb(**{**request.query_params, "schedule": name})
    result = await said.perform(replace(asker, idempotency_key=nonce))
    path, _, query = said.page_after(result).partition("?")
    return after_press(path, query)

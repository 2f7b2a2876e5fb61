"""Make a route of the API from the declaration of a verb."""

import inspect
from dataclasses import replace
from types import UnionType
from typing import Annotated, Any, get_args, get_type_hints

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic import create_model

from bot.commands.context import Asker
from bot.commands.results import File, Said
from bot.commands.verb import Listing, NotInApi, Route, Verb
from bot.web.api import bodies
from bot.web.api.shapes import Cursor, Key, Limit, Name, Number
from bot.web.credentials import Caller

_REQUIRED = inspect.Parameter.empty


def add_route(router: APIRouter, verb: type[Verb[Any]], route: Route) -> None:
    fields = {name: field for name, field in verb.model_fields.items() if NotInApi not in field.metadata}
    parameters: dict[str, tuple[object, object]] = {"asker": (Caller, _REQUIRED)}
    if "{id}" in route.path:
        name = next(iter(fields))
        parameters[name] = (Number if fields.pop(name).annotation is int else Name, _REQUIRED)
    if issubclass(verb, Listing):
        parameters |= {"limit": (Limit, 50), "cursor": (Cursor, "")}
    if route.idempotent:
        parameters["key"] = (Key, None)
    rest = {name: field for name, field in fields.items() if name not in parameters}
    if route.method == "GET":
        parameters |= {
            name: (
                Annotated[field.rebuild_annotation(), Query(description=field.description, alias=field.alias)],
                field.default,
            )
            for name, field in rest.items()
        }
    elif "options" in rest:
        parameters["options"] = (bodies.options_model(verb.__name__, *verb.options_left_out), _REQUIRED)
    elif rest:
        arguments: dict[str, Any] = {name: (field.annotation, field) for name, field in rest.items()}
        parameters["body"] = (create_model(verb.__name__, __base__=bodies.Body, **arguments) | None, None)

    async def endpoint(asker: Asker, key: str | None = None, body: bodies.Body | None = None, **given: Any) -> object:
        if "options" in given:
            given["options"] = given["options"].options()
        asker, said = replace(asker, idempotency_key=key), verb(**given, **dict(body or ()))
        result = await said.perform(asker)
        if isinstance(result, File):
            kind = "text/csv" if result.name.endswith(".csv") else "application/json"
            saved_as = {"Content-Disposition": f'attachment; filename="{result.name}"'}
            return StreamingResponse(result.pieces, media_type=kind, headers=saved_as)
        record = None if route.status == 204 else said.record(asker, result)
        # A verb that only says something in the place of its usual record has not made its change yet.
        return JSONResponse(record.model_dump(), 202) if may_wait and isinstance(record, Said) else record

    endpoint.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)
            for name, (annotation, default) in parameters.items()
        ]
    )
    returned = get_type_hints(verb.record)["return"]
    other_forms: dict[int | str, Any] = {200: {"content": {"text/csv": {}}}} if route.path.endswith("/export") else {}
    may_wait = isinstance(returned, UnionType) and Said in get_args(returned)
    router.add_api_route(
        route.path,
        endpoint,
        methods=[route.method],
        status_code=route.status,
        name=verb.__name__,
        summary=verb.summary(),
        description=inspect.getdoc(verb),
        tags=[route.path.split("/")[1]],
        response_model=_usual(returned, route),
        responses={202: {"model": Said, "description": "Its owner is asked."}} if may_wait else other_forms,
    )


def _usual(returned: Any, route: Route) -> Any:
    if route.status == 204:
        return None
    return Said if returned is object else get_args(returned)[0] if isinstance(returned, UnionType) else returned

"""The JSON API."""

from typing import Any

from fastapi import APIRouter
from fastapi.routing import APIRoute

from bot.commands import registry
from bot.web.api import requests, runs, schedules
from bot.web.api.shapes import Refused
from bot.web.api.verbs import add_route

_declared = APIRouter()
# A path with no variable in it comes first, so that /runs/export is not taken for /runs/{id}.
for _verb in sorted(registry.verbs().values(), key=lambda verb: bool(verb.route and "{" in verb.route.path)):
    if _verb.route:
        add_route(_declared, _verb, _verb.route)
_taken = {(route.path, *(route.methods or ())) for route in _declared.routes if isinstance(route, APIRoute)}
for _router in (schedules.router, runs.router, requests.router):
    _router.routes[:] = [each for each in _router.routes if (each.path, *each.methods) not in _taken]  # type: ignore[attr-defined]

ROUTERS = (_declared, schedules.router, runs.router, requests.router)
REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refused, "description": meaning}
    for status, meaning in {
        400: "The body can't be read.",
        401: "There is no valid token.",
        403: "You can see it, and may not do this.",
        404: "It does not exist, or is not yours to see.",
        409: "It is not in a state that allows this.",
        413: "The body is too large.",
        422: "The request is wrong, or ambiguous.",
        429: "Too many changes in a minute.",
        503: "The database or a chat platform can't be reached just now.",
    }.items()
}


def methods_at(path: str) -> str:
    """The framework names only those of the first route that has this path."""
    routes = (route for router in ROUTERS for route in router.routes if isinstance(route, APIRoute))
    return ", ".join(
        sorted({method for route in routes if route.path_regex.match(path) for method in route.methods or ()})
    )

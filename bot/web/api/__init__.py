"""The JSON API has a route for each verb that declares one."""

from typing import Any

from fastapi import APIRouter
from fastapi.routing import APIRoute

from bot.commands import registry
from bot.web.api.shapes import Refused
from bot.web.api.verbs import add_route

router = APIRouter()
# A path with no variable in it comes first, so that /runs/export is not taken for /runs/{id}.
for _verb in sorted(registry.verbs().values(), key=lambda verb: bool(verb.route and "{" in verb.route.path)):
    if _verb.route:
        add_route(router, _verb, _verb.route)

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
    """List a path's methods. The framework names only those of the first route that has this path."""
    routes = (route for route in router.routes if isinstance(route, APIRoute))
    return ", ".join(
        sorted({method for route in routes if route.path_regex.match(path) for method in route.methods or ()})
    )

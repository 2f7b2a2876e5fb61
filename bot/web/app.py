"""Put the routes together."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from bot.commands.rate_limit import Rate
from bot.web import api, faults, hooks, monitoring, pages
from bot.web.credentials import Anyone
from bot.web.guard import Guard
from scheduler.base.errors import Refusal
from scheduler.core.installation import Installation


def app_for(duly: Installation) -> FastAPI:
    # The stock pages for the description load scripts from another host.
    app = FastAPI(title="duly", version=version("duly"), openapi_url=None, redirect_slashes=False)
    app.state.duly = duly
    app.state.commands = Rate(duly.config.limits.commands_per_minute, "changes")
    app.state.triggers = Rate(duly.config.limits.triggers_per_minute, "deliveries")
    app.include_router(api.router, prefix="/api", responses=api.REFUSALS)
    for router in (hooks.router, monitoring.router, *pages.ROUTERS):
        app.include_router(router, include_in_schema=False)

    @app.get("/api/openapi.json", include_in_schema=False)
    @app.get("/openapi.json", include_in_schema=False)
    def description(_: Anyone) -> dict[str, Any]:
        return app.openapi()

    for kind in (Refusal, HTTPException, RequestValidationError, OperationalError):
        app.add_exception_handler(kind, _explained)
    app.add_middleware(Guard, policy=pages.CONTENT_POLICY)
    return app


async def _explained(request: Request, error: Exception) -> Response:
    fault = faults.of(error)
    if fault.status == 405 and request.url.path.startswith("/api/"):
        fault.headers["Allow"] = api.methods_at(request.url.path.removeprefix("/api")) or fault.headers["Allow"]
    is_for_programs = request.url.path.startswith(("/api", "/hooks", "/metrics", "/healthz", "/openapi"))
    return fault.as_json() if is_for_programs else pages.fault_page(fault, after_form=request.method == "POST")

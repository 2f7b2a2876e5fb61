"""Turn a template into a page. Everything is escaped, and a report becomes HTML only through `bot.markup`."""

import asyncio
import base64
import hashlib
from datetime import datetime
from functools import partial
from importlib.resources import files
from typing import Any
from zoneinfo import ZoneInfo

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bot.commands.approvals import approval_cards
from bot.commands.context import Asker
from bot.commands.schedules import schedule_cards
from bot.markup.html import to_html
from bot.markup.markdown import from_markdown
from bot.web.credentials import form_key
from bot.web.faults import Fault
from scheduler.base import moments
from scheduler.base.moments import counted, day_and_time
from scheduler.schedules import decisions
from storage.access import codes

_STYLE = (files("bot.web.pages") / "style.css").read_text()
CONTENT_POLICY = (
    f"default-src 'none'; style-src 'sha256-{base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()}'; "
    "img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)

_templates = Environment(
    loader=PackageLoader("bot.web.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {"style": Markup(_STYLE), "most_counted": decisions.MOST_COUNTED}
_templates.filters |= {
    "markdown": lambda text: Markup(to_html(from_markdown(text))),
    "excerpt": moments.excerpt,
    "gist": schedule_cards.gist,
    "readable": approval_cards.readable,
    "editable": approval_cards.editable,
    "outcome": approval_cards.outcome,
    "counted": counted,
    "grouped": "{:,}".format,
}


async def render(request: Request, asker: Asker, template: str, /, **values: Any) -> HTMLResponse:
    common = {
        "me": asker.actor,
        "here": request.url.path,
        "key": form_key(request),
        "nonce": codes.new(),
        "pressed": request.method == "POST" or "pressed" in request.query_params,
        "waiting": await decisions.count_waiting(asker),
        "zone": asker.zone_or_utc.key,
        "when": partial(_when, asker.zone_or_utc),
    }
    # A long report takes a while to lay out.
    return HTMLResponse(await asyncio.to_thread(_templates.get_template(template).render, common | values))


def bare(template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    """Render a page for someone who may not be signed in."""
    return HTMLResponse(_templates.get_template(template).render(me=None, pressed=False, **values), status)


def fault_page(fault: Fault, *, after_form: bool) -> HTMLResponse:
    page = bare("fault.html", fault.status, fault=fault, after_form=after_form)
    page.headers.update(fault.headers)
    return page


def go_to(path: str) -> RedirectResponse:
    return RedirectResponse(path, 303)


def after_press(path: str, query: str = "") -> RedirectResponse:
    """The page ignores the pointer for a moment, or a double click could hit a button that nobody has read."""
    return go_to(f"{path}?pressed{'&' if query else ''}{query}")


def _when(zone: ZoneInfo, instant: datetime | str) -> str:
    return day_and_time(datetime.fromisoformat(instant) if isinstance(instant, str) else instant, zone)

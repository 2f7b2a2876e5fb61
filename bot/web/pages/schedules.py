"""These pages show schedules, health and usage."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import Response

from bot.commands.runs import health, usage, why
from bot.commands.schedules import queries, schedule_cards
from bot.web.api.shapes import Name
from bot.web.credentials import Visitor
from bot.web.pages import charts
from bot.web.pages.charts import Bar, Chart
from bot.web.pages.rendering import render
from scheduler.base.moments import now
from scheduler.lifecycle import lifecycle
from scheduler.runs.history import latest
from scheduler.schedules.plan_text import plan_lines
from scheduler.timing import named_days
from storage.execution import history
from storage.scheduling import shares

PAGE = 50
RUNS_CHARTED = 60
RUNS_LISTED = 20

router = APIRouter()


@router.get("/")
async def listed(
    request: Request, asker: Visitor, which: str = "", page: Annotated[int, Query(ge=0, le=10**6)] = 0
) -> Response:
    found = await queries.listed_as(asker, which, page * PAGE, PAGE + 1)
    last = await queries.last_runs(asker, found[:PAGE])
    rows = [
        (each, schedule_cards.timing_of(each), schedule_cards.warning(each), last.get(each.id)) for each in found[:PAGE]
    ]
    return await render(request, asker, "schedules.html", rows=rows, which=which, page=page, has_more=len(found) > PAGE)


@router.get("/schedules/{id}")
async def one(request: Request, asker: Visitor, name: Name, skipped: bool = False) -> Response:
    schedule = await asker.find(name, "view", even_removed=True)
    (plan, recurrence), entries = lifecycle.read(schedule), await latest(asker, schedule, RUNS_CHARTED)
    return await render(
        request,
        asker,
        "schedule.html",
        schedule=schedule,
        lines=[recurrence.describe(), *plan_lines(plan)],
        warning=schedule_cards.warning(schedule),
        why=await why.why(asker, schedule),
        shared=await asker.duly.db.read(shares.of, schedule.id),
        skipped=await asker.duly.db.read(history.skipped_ahead, schedule.id, now()) if skipped else [],
        chart=charts.durations(entries),
        entries=entries[:RUNS_LISTED],
    )


@router.get("/health")
async def troubles(request: Request, asker: Visitor) -> Response:
    return await render(request, asker, "health.html", problems=await health.problems(asker))


@router.get("/usage")
async def spent(request: Request, asker: Visitor, month: str = "") -> Response:
    first = named_days.month_in(month, asker.zone_or_utc)
    daily = await usage.by_day(asker, first)
    drawn = [
        Chart(title, [Bar(day["day"], day[unit]) for day in daily], form.format)
        for title, unit, form in (("Cost by day", "dollars", "${:,.2f}"), ("Tokens by day", "tokens", "{:,.0f}"))
    ]
    return await render(
        request,
        asker,
        "usage.html",
        first=first,
        turns=(first - timedelta(1), first + timedelta(32)),
        usage=await usage.usage(asker, f"{first:%Y-%m}"),
        charts=[*drawn, charts.durations(await latest(asker, None, RUNS_CHARTED))],
    )

"""Serve the pages for the calendar, a day's runs, and one run."""

import calendar as months
from datetime import date, timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import Response

from bot.commands.runs import calendar, trace
from bot.commands.runs.records import RunRecord
from bot.web.api.shapes import Number
from bot.web.credentials import Visitor
from bot.web.pages.rendering import render
from scheduler.base.errors import NotAllowed, Unknown
from scheduler.model.plan import Plan
from scheduler.runs import history
from scheduler.timing import named_days
from storage.execution.history import Filter
from storage.execution.runs import UNDER_WAY, UNFINISHED

PAGE = 100
REFRESH_SECONDS = 2

router = APIRouter()
After = Annotated[int, Query(ge=0, le=10**15)]


@router.get("/calendar")
async def a_month(request: Request, asker: Visitor, month: str = "") -> Response:
    first = named_days.month_in(month, asker.zone_or_utc)
    return await render(
        request,
        asker,
        "calendar.html",
        month=await calendar.month(asker, first),
        weeks=months.Calendar().monthdatescalendar(first.year, first.month),
        today=named_days.today(asker.zone_or_utc),
        turns=(first - timedelta(1), first + timedelta(32)),
        most=calendar.MOST_SCHEDULES,
    )


@router.get("/calendar/{day}")
async def a_day(request: Request, asker: Visitor, day: date, after: After = 0) -> Response:
    if day.year not in named_days.YEARS:
        raise Unknown("There is no such day. Choose one in the calendar.")
    zone, turns = asker.zone_or_utc, (day - timedelta(1), day + timedelta(1))
    wanted = Filter(
        since=named_days.start_of(day, zone), until=named_days.start_of(turns[1], zone), after=after or None
    )
    entries = await history.search(asker, wanted, PAGE + 1)
    is_ahead = day >= named_days.today(zone) and not after
    planned = (
        (await calendar.month(asker, day.replace(day=1))).days.get(day, calendar.Day()).planned if is_ahead else []
    )
    older = entries[PAGE - 1][0].id if entries[PAGE:] else None
    return await render(
        request, asker, "day.html", day=day, turns=turns, entries=entries[:PAGE], older=older, planned=planned
    )


@router.get("/runs/{id}")
async def a_run(request: Request, asker: Visitor, number: Number, still: bool = False) -> Response:
    run, schedule, sent = await history.one_run(asker, number)
    record, withheld = RunRecord.of(run, schedule, sent), None
    try:
        record = await trace.trace(asker, number)
    except NotAllowed as refusal:
        withheld = str(refusal)
    plan = Plan.from_text(run.plan or schedule.plan)
    is_live = run.status in UNFINISHED and not still
    page = await render(
        request, asker, "run.html", run=record, of=schedule, withheld=withheld, plan=plan, is_live=is_live
    )
    if is_live:
        page.headers["Refresh"] = str(REFRESH_SECONDS * (1 if run.status in UNDER_WAY else 5))
    return page

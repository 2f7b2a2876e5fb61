"""Runs, their traces, and what they cost."""

from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query
from fastapi.responses import StreamingResponse

from bot.commands.context import as_id
from bot.commands.exchange import files
from bot.commands.language import history_filter
from bot.commands.runs import health, trace, usage
from bot.commands.schedules import queries, records
from bot.commands.schedules.records import Record
from bot.web.api import shapes
from bot.web.api.shapes import Cursor, Limit, Moment, Number, Page, page
from bot.web.credentials import Caller
from storage.execution.history import Filter
from storage.tables import RunStatus

router = APIRouter(tags=["runs"])


async def _filter(
    asker: Caller,
    status: Annotated[list[RunStatus | Literal["failed"]], Query(default_factory=list)],
    schedule: Annotated[str, Query(pattern=r"^[^\x00]{0,200}$", description="Its id or name.")] = "",
    since: Annotated[Moment | None, Query(description="Due at or after.")] = None,
    until: Annotated[Moment | None, Query(description="Due before.")] = None,
) -> Filter:
    only = (await asker.find(schedule, "view", even_removed=True)).id if schedule else None
    return Filter(
        only, statuses=[each for word in status for each in history_filter.STATUSES[word]], since=since, until=until
    )


Wanted = Annotated[Filter, Depends(_filter)]


@router.get("/runs", response_model=Page[shapes.Run])
async def list_runs(asker: Caller, wanted: Wanted, limit: Limit = 50, cursor: Cursor = "") -> Record:
    """Newest first."""
    entries = await queries.search(asker, replace(wanted, after=as_id(cursor) or None), limit + 1)
    return page([records.run_record(*entry) for entry in entries], limit)


@router.get("/runs/export", response_model=list[shapes.Run], responses={200: {"content": {"text/csv": {}}}})
async def export(
    asker: Caller, wanted: Wanted, form: Annotated[Literal["json", "csv"], Query(alias="format")] = "json"
) -> StreamingResponse:
    """All that fit, in one stream."""
    pages = files.runs(asker, wanted)
    pieces = files.as_json(pages) if form == "json" else files.as_csv(pages, files.RUN_COLUMNS)
    kind = "application/json" if form == "json" else "text/csv"
    return StreamingResponse(
        pieces, media_type=kind, headers={"Content-Disposition": f'attachment; filename="runs.{form}"'}
    )


@router.get("/runs/{id}", response_model=shapes.Run)
async def read_run(asker: Caller, number: Number) -> Record:
    return records.run_record(*await queries.one_run(asker, number))


@router.get("/runs/{id}/trace", response_model=shapes.Trace)
async def read_trace(asker: Caller, number: Number) -> Record:
    return await trace.trace(asker, str(number))


@router.get("/usage", response_model=shapes.Usage)
async def read_usage(
    asker: Caller,
    period: Annotated[str, Query(pattern=r"^([0-9]{4}-[0-9]{2}(-[0-9]{2})?)?$", description="A month or a day.")] = "",
) -> Record:
    """This month by default."""
    return await usage.usage(asker, period)


@router.get("/health")
async def read_health(asker: Caller) -> list[str]:
    """What fails, can't deliver, or learns nothing."""
    return [problem.text for problem in await health.problems(asker)]

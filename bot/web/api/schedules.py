"""Schedules."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse

from bot.commands.drafts import owner_consent
from bot.commands.drafts.validation import NeedsOwner
from bot.commands.exchange import importing
from bot.commands.idempotency import Stamp, once
from bot.commands.language import edits
from bot.commands.runs import why
from bot.commands.schedules import actions, queries, records, triggers
from bot.commands.schedules.records import Record, whole_record
from bot.web.api import shapes
from bot.web.api.bodies import Changes, NewSchedule, Pause, RunNow
from bot.web.api.shapes import Cursor, Key, Limit, Name, Page, Said, WholeSchedule, page
from bot.web.credentials import Caller
from scheduler.base.errors import Refusal
from scheduler.base.moments import now
from scheduler.lifecycle import lifecycle
from storage.scheduling import schedules

router = APIRouter(prefix="/schedules", tags=["schedules"])


@router.get("", response_model=Page[shapes.Schedule])
async def list_schedules(
    asker: Caller,
    status: Annotated[list[Literal["active", "paused", "completed"]], Query(default_factory=list)],
    limit: Limit = 50,
    cursor: Cursor = "",
) -> Record:
    """Your own and those shared with you; for an admin, all. They are in the order of their ids."""
    found = await asker.duly.db.read(
        schedules.after_id, asker.actor.sees_only, cursor, limit + 1, status or schedules.LISTED
    )
    return page(list(map(records.schedule_record, await asker.all_shown(found))), limit)


@router.post("", response_model=WholeSchedule, status_code=201)
async def create(asker: Caller, body: NewSchedule, key: Key = None) -> Record:
    """From a sentence (`text`); or from `when` (or `rrule` and `zone`) and `prompt`, `message` or `check`."""
    notes: list[str] = []

    async def make(stamp: Stamp) -> str:
        schedule, notes[:] = await importing.add(asker, body.options(), stamp)
        return schedule.id

    made = await once(asker.duly, f"person {asker.actor.id}", key, body.model_dump_json(), make)
    return whole_record(await asker.find(made, "view", even_removed=True)) | {"notes": notes}


@router.get("/{id}", response_model=WholeSchedule)
async def read(asker: Caller, name: Name) -> Record:
    return whole_record(await asker.find(name, "view"))


@router.patch(
    "/{id}", response_model=WholeSchedule, responses={202: {"model": Said, "description": "Its owner is asked."}}
)
async def edit(asker: Caller, name: Name, body: Changes) -> Record | JSONResponse:
    """Change only what is given. `text` takes words, as `edit` does in chat."""
    schedule = await asker.find(name, "edit")
    options = edits.given(asker, body.options(), *lifecycle.read(schedule))
    try:
        changed, notes = await actions.edit(asker, schedule, options)
    except NeedsOwner:
        return JSONResponse({"text": await owner_consent.ask_owner(asker, schedule, options)}, 202)
    return whole_record(changed) | {"notes": notes}


@router.delete("/{id}", status_code=204)
async def remove(asker: Caller, name: Name) -> None:
    """Its history stays."""
    await actions.remove(asker, await asker.find(name))


@router.post("/{id}/pause", response_model=WholeSchedule)
async def pause(asker: Caller, name: Name, body: Pause | None = None) -> Record:
    schedule, until = await asker.find(name, "edit"), body.until if body else None
    if until and until <= now():
        raise Refusal("That time has passed. Give one in the future, or none.")
    return whole_record(await actions.pause(asker, schedule, until))


@router.post("/{id}/resume", response_model=WholeSchedule)
async def resume(asker: Caller, name: Name) -> Record:
    return whole_record(await actions.resume(asker, await asker.find(name, "resume")))


@router.post("/{id}/skip", response_model=WholeSchedule)
async def skip(asker: Caller, name: Name) -> Record:
    """Pass over its next run."""
    return whole_record(await actions.skip(asker, await asker.find(name, "edit")))


@router.post("/{id}/run", response_model=shapes.Run, status_code=202)
async def run_now(asker: Caller, name: Name, body: RunNow | None = None, key: Key = None) -> Record:
    """It answers at once. Read the run to see how it ends."""
    schedule, instructions = await asker.find(name, "run"), body.instructions if body else None

    async def start(stamp: Stamp) -> str:
        return str((await actions.run(asker, schedule, instructions, stamp)).id)

    run_id = await once(asker.duly, f"person {asker.actor.id}", key, f"run {schedule.id} {instructions}", start)
    return records.run_record(*await queries.started(asker, int(run_id)))


@router.post("/{id}/cancel")
async def cancel(asker: Caller, name: Name) -> list[int]:
    """Stop its runs that are under way, and give their ids."""
    return await actions.cancel(asker, await asker.find(name, "run"))


@router.get("/{id}/why")
async def explain(asker: Caller, name: Name) -> list[str]:
    """Why its last run did or did not happen, or arrive."""
    return await why.why(asker, await asker.find(name, "view"))


@router.post("/{id}/trigger", status_code=201)
async def make_trigger(asker: Caller, name: Name) -> dict[Literal["url"], str | None]:
    """A secret address that starts it, shown only now. Any earlier one ends."""
    return {"url": await triggers.set_up(asker, await asker.find(name), on=True)}


@router.delete("/{id}/trigger", status_code=204)
async def end_trigger(asker: Caller, name: Name) -> None:
    await triggers.set_up(asker, await asker.find(name), on=False)

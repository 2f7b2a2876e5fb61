"""Decide who may see what of a run: how it ended, its words, and its steps."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial

from scheduler import memory
from scheduler.base.errors import NotAllowed, Unknown
from scheduler.base.masking import Mask
from scheduler.core import access, visibility
from scheduler.core.installation import Installation
from scheduler.core.requester import Requester
from scheduler.model.notices import Result
from scheduler.model.plan import Plan
from storage.execution import documents, runs, steps
from storage.execution import history as stored
from storage.execution.history import Entry, Filter
from storage.scheduling import shares
from storage.tables import Run, Schedule, Step


async def search(requester: Requester, wanted: Filter, limit: int | None) -> list[Entry]:
    """Return the runs that fit, newest first. The caller must have checked the right to a schedule in `wanted`."""
    duly, actor = requester.duly, requester.actor
    entries = await duly.db.read(stored.entries, actor.sees_only, wanted, limit)
    only_follows = bool(entries and wanted.schedule_id) and not await _may_view(requester, entries[0][1])
    masks = cache(partial(mask_for, duly))
    for run, schedule, sent in entries:
        was_delivered = (
            not only_follows
            and run.cause in runs.OCCURRENCES
            and any(each.state == "sent" and each.notice["kind"] == Result.__name__ for each in sent)
        )
        if not (was_delivered or is_theirs(requester, run, schedule)):
            # It may hold what only its owner could read. The row is detached, so this is not stored.
            run.text = run.data = None
            # The error of a question that the owner asked in private may be the answer to it.
            run.error = run.error if run.cause in runs.OCCURRENCES else run.error and visibility.REASON
        # What an earlier version stored may quote a secret of the run's own plan.
        mask = masks(run.plan)
        run.text, run.error = run.text and mask(run.text), run.error and mask(run.error)
    return await visibility.shown_runs(duly, actor, entries)


async def latest(requester: Requester, schedule: Schedule | None, limit: int) -> list[Entry]:
    return await search(requester, Filter(schedule_id=schedule.id if schedule else None), limit)


async def one_run(requester: Requester, run_id: int) -> Entry:
    for entry in await search(requester, Filter(run_id=run_id), 1) if run_id else ():
        return entry
    raise Unknown(f"You have no run with that number. To see your runs: {requester.how_to('history')}")


async def started(requester: Requester, run_id: int) -> Entry:
    """Return a run that the requester began. Someone who may only run the schedule learns just its status."""
    with suppress(Unknown):
        return await one_run(requester, run_id)
    [(run, schedule, _)] = await requester.duly.db.read(stored.entries, None, Filter(run_id=run_id), 1)
    run.text = run.data = run.error = None
    return run, schedule, []


async def steps_of(requester: Requester, run: Run, schedule: Schedule) -> list[Step]:
    """Return a run's steps in order, or refuse if they hold something that the requester could not read."""
    if visibility.is_withheld(run):
        raise NotAllowed("You can't read where that run's results go, so you see only how it ended. Ask its owner.")
    taken = await requester.duly.db.read(steps.of_run, run.id)
    if not await _could_read_its_sources(requester, run, schedule, taken):
        raise NotAllowed("That run read things that you can't, so you see only what it delivered. Ask its owner.")
    return sorted(taken, key=lambda step: step.started_at)


def is_theirs(requester: Requester, run: Run, schedule: Schedule) -> bool:
    """Return whether the run had this person's rights."""
    actor = requester.actor
    return actor.is_operator or schedule.belongs_to(actor.id, as_of=run.started_at or run.ready_at)


def mask_for(duly: Installation, stored_plan: str | None) -> Mask:
    """Return a mask that also hides the secrets in a plan."""
    try:
        return duly.mask.knowing(Plan.from_text(stored_plan or "").with_secrets)
    except ValueError:
        return duly.mask


async def _may_view(requester: Requester, schedule: Schedule) -> bool:
    actor = requester.actor
    return actor.sees_only in (None, schedule.owner_id) or bool(
        await requester.duly.db.read(shares.level, schedule.id, actor.id)
    )


async def _could_read_its_sources(requester: Requester, run: Run, schedule: Schedule, taken: Sequence[Step]) -> bool:
    duly, actor = requester.duly, requester.actor
    if is_theirs(requester, run, schedule) or run.plan is None:
        return True
    plan, sources = Plan.of(run), {step.detail.get("source", "") for step in taken}
    if run.cause not in runs.OCCURRENCES or any(duly.config.rules(source).credential for source in sources):
        return False
    if plan.uses_model and ("memory" in sources or await _drew_on_other_schedules(duly, run, schedule, plan)):
        return False
    servers = sources.intersection(duly.servers.names) - set(access.usable_servers(duly, actor))
    if servers or (not actor.admin and (plan.gate_tool or plan.workspace or plan.job == "heartbeat")):
        return False
    return all([await access.is_in(duly, actor, address) for address in plan.channels.values()])


async def _drew_on_other_schedules(duly: Installation, run: Run, schedule: Schedule, plan: Plan) -> bool:
    """A run can learn of other schedules through its owner's memory, which nobody else may read."""
    if plan.subjects or not plan.has_brief or not schedule.belongs_to(schedule.owner_id, as_of=run.ready_at):
        return True
    return bool(await duly.db.read(documents.under, schedule.owner_id, plan.agent, [memory.EVERYTHING]))

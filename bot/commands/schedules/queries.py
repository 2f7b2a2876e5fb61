"""The verbs that only look."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial

from bot.cards import Card
from bot.commands.context import Asker, Unfit
from bot.commands.schedules import schedule_cards
from scheduler import health
from scheduler.base.errors import Unknown
from scheduler.base.masking import Mask
from scheduler.core import visibility
from scheduler.core.installation import Installation
from scheduler.model.notices import Result
from scheduler.model.plan import Plan
from storage.execution import history as stored
from storage.execution import runs
from storage.execution.history import Entry, Filter
from storage.scheduling import schedules, shares
from storage.tables import Run, Schedule, ScheduleStatus


async def listed(
    asker: Asker,
    offset: int = 0,
    limit: int | None = None,
    statuses: Sequence[ScheduleStatus] = schedules.LISTED,
    *,
    mine: bool = False,
) -> Sequence[Schedule]:
    """With `mine`, an admin's list is like anyone's: their own, and those shared with them."""
    viewer = asker.actor.id if mine else asker.actor.sees_only
    return await asker.all_shown(await asker.duly.db.read(schedules.listed, viewer, offset, limit, statuses))


async def listed_as(asker: Asker, which: str, offset: int = 0, limit: int | None = None) -> Sequence[Schedule]:
    if which not in ("", "all", "mine", *schedules.LISTED):
        raise Unfit("I can list all, or only those that are mine, active, paused or completed.")
    statuses = [status for status in schedules.LISTED if status == which] or schedules.LISTED
    return await listed(asker, offset, limit, statuses, mine=which == "mine")


async def details(asker: Asker, schedule: Schedule) -> Card:
    return schedule_cards.detail_card(
        schedule, await history(asker, schedule, 1), await asker.duly.db.read(shares.of, schedule.id)
    )


async def last_runs(asker: Asker, of: Sequence[Schedule]) -> dict[str, Run]:
    """For their status and time alone."""
    return await asker.duly.db.read(stored.last_of_each, [schedule.id for schedule in of])


async def history(asker: Asker, schedule: Schedule | None, limit: int) -> list[Entry]:
    return await search(asker, Filter(schedule_id=schedule.id if schedule else None), limit)


async def search(asker: Asker, wanted: Filter, limit: int | None) -> list[Entry]:
    """A schedule's id in `wanted` must be of one that `Asker.find` found."""
    entries = await asker.duly.db.read(stored.entries, asker.actor.sees_only, wanted, limit)
    only_follows = bool(entries and wanted.schedule_id) and not await _may_view(asker, entries[0][1])
    masks = cache(partial(mask_for, asker.duly))
    for run, schedule, sent in entries:
        was_delivered = (
            not only_follows
            and run.cause in runs.OCCURRENCES
            and any(each.state == "sent" and each.notice["kind"] == Result.__name__ for each in sent)
        )
        if not (was_delivered or is_theirs(asker, run, schedule)):
            # It may hold what only its owner could read. The row is detached, so this is not stored.
            run.text = run.data = None
            # The error of a question that the owner asked in private may be the answer to it.
            run.error = run.error if run.cause in runs.OCCURRENCES else run.error and visibility.REASON
        # What an earlier version stored may quote a secret of the run's own plan.
        mask = masks(run.plan)
        run.text, run.error = run.text and mask(run.text), run.error and mask(run.error)
    return await visibility.shown_runs(asker.duly, asker.actor, entries)


def mask_for(duly: Installation, stored_plan: str | None) -> Mask:
    try:
        return duly.mask.knowing(Plan.from_text(stored_plan or "").with_secrets)
    except ValueError:
        return duly.mask


async def one_run(asker: Asker, run_id: int) -> Entry:
    for entry in await search(asker, Filter(run_id=run_id), 1) if run_id else ():
        return entry
    raise Unknown(f"You have no run with that number. To see your runs: {asker.how_to('history')}")


async def started(asker: Asker, run_id: int) -> Entry:
    """A run that they began. One whom its agent merely lets press Run now learns only how it stands."""
    with suppress(Unknown):
        return await one_run(asker, run_id)
    [(run, schedule, _)] = await asker.duly.db.read(stored.entries, None, Filter(run_id=run_id), 1)
    run.text = run.data = run.error = None
    return run, schedule, []


def is_theirs(asker: Asker, run: Run, schedule: Schedule) -> bool:
    """It ran with this person's rights."""
    return asker.actor.is_operator or schedule.belongs_to(asker.actor.id, as_of=run.started_at or run.ready_at)


async def _may_view(asker: Asker, schedule: Schedule) -> bool:
    actor = asker.actor
    return actor.sees_only in (None, schedule.owner_id) or bool(
        await asker.duly.db.read(shares.level, schedule.id, actor.id)
    )


async def clock_warning(duly: Installation) -> list[str]:
    if await health.has_leader(duly):
        return []
    return [health.NO_LEADER]

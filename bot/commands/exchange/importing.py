"""Write schedules in the form that an import reads, and give the import its reader of sentences."""

import asyncio
from collections.abc import Sequence
from datetime import datetime
from functools import partial

from bot.commands.context import Asker
from bot.commands.language import sentences
from bot.commands.schedules.records import timestamp
from scheduler.base.errors import Refusal
from scheduler.base.moments import now
from scheduler.core.idempotency import Stamp, no_stamp
from scheduler.lifecycle import lifecycle
from scheduler.model.options import Options
from scheduler.model.plan import options_of
from scheduler.schedules import editing, importing
from scheduler.schedules.validation import check_without_preview
from storage.execution import history
from storage.tables import OPERATOR_ID, Schedule

import_all = partial(importing.import_all, reader=sentences)


async def add(asker: Asker, options: Options, stamp: Stamp = no_stamp) -> tuple[Schedule, list[str]]:
    """Check a schedule and save it, with no preview."""
    at = now()
    owner_id, checked = await check_without_preview(asker, options, at, sentences)
    return await editing.add(asker, owner_id, checked.blueprint, at, stamp), checked.notes


async def export(asker: Asker) -> list[dict[str, object]]:
    """Return an entry for each of their schedules, but for completed ones, which have no run to carry over."""
    own = [schedule for schedule in await importing.own_schedules(asker) if schedule.status != "completed"]
    skipped = await asker.duly.db.read(history.all_skipped_ahead, now())
    return await asyncio.to_thread(lambda: [_exported(schedule, skipped.get(schedule.id, ())) for schedule in own])


def _exported(schedule: Schedule, skips: Sequence[datetime]) -> dict[str, object]:
    owner = schedule.owner_id != OPERATOR_ID and schedule.owner.accounts[0].address
    until = timestamp(lifecycle.end_of_pause(schedule), schedule.zone)
    skipped = [timestamp(due_at, schedule.zone) for due_at in skips]
    more = {"paused": schedule.status == "paused", "paused_until": until, "skipped": skipped, "owner": owner}
    try:
        entry = options_of(schedule.name, *lifecycle.read(schedule))
    except Refusal:
        # As it is stored. An import names this entry as unsupported.
        entry = {"name": schedule.name, "unreadable": {"plan": schedule.plan, "recurrence": schedule.recurrence}}
    return entry | {key: value for key, value in more.items() if value}

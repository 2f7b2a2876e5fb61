"""What has yet to move to the scheduler."""  # SHIM

from datetime import datetime

from bot.commands.context import Asker
from bot.commands.drafts.options import Options
from bot.commands.drafts.validation import recompose
from scheduler.base.moments import now
from scheduler.core import visibility
from scheduler.core.idempotency import Stamp, no_stamp
from scheduler.core.transaction import Transaction
from scheduler.lifecycle import lifecycle
from scheduler.schedules.actions import cancel as cancel
from scheduler.schedules.actions import check_room as check_room
from scheduler.schedules.actions import create as create
from scheduler.schedules.actions import pause as pause
from scheduler.schedules.actions import rehearse as rehearse
from scheduler.schedules.actions import rehearse_saved as rehearse_saved
from scheduler.schedules.actions import remove as remove
from scheduler.schedules.actions import restore as restore
from scheduler.schedules.actions import resume as resume
from scheduler.schedules.actions import revoke as revoke
from scheduler.schedules.actions import run as run
from scheduler.schedules.actions import skip as skip
from scheduler.schedules.actions import tell_owner as tell_owner
from storage.tables import Schedule


async def edit(
    asker: Asker, schedule: Schedule, options: Options, stamp: Stamp = no_stamp, at: datetime | None = None
) -> tuple[Schedule, list[str]]:
    proposal = await recompose(asker, schedule, options, at or now())
    schedule = visibility.whole(schedule)

    def save(tx: Transaction) -> Schedule:
        tx.audit(asker.actor.id, "edited", schedule.id, detail=options.model_dump_json(exclude_unset=True))
        stamp(tx, schedule.id)
        tell_owner(tx, asker, schedule, "edited", "\n".join(proposal.changes))
        if schedule.status == "completed" and proposal.blueprint.recurrence.after(tx.now):
            check_room(tx, asker, schedule.owner_id, 1)
        return lifecycle.edit(tx, schedule, proposal.blueprint)

    return await asker.shown(await asker.duly.write(save)), proposal.notes

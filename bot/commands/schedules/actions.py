"""What has yet to move to the scheduler."""  # SHIM

from dataclasses import replace
from datetime import datetime

from bot.commands.context import Asker
from bot.commands.drafts import destinations
from bot.commands.drafts.options import Options
from bot.commands.drafts.validation import recompose
from scheduler.base.errors import NotAllowed, Refusal
from scheduler.base.moments import now
from scheduler.core import visibility
from scheduler.core.idempotency import Stamp, no_stamp
from scheduler.core.transaction import Transaction
from scheduler.lifecycle import lifecycle
from scheduler.lifecycle.lifecycle import Blueprint
from scheduler.schedules.actions import cancel as cancel
from scheduler.schedules.actions import check_room as check_room
from scheduler.schedules.actions import create as create
from scheduler.schedules.actions import pause as pause
from scheduler.schedules.actions import remove as remove
from scheduler.schedules.actions import restore as restore
from scheduler.schedules.actions import resume as resume
from scheduler.schedules.actions import revoke as revoke
from scheduler.schedules.actions import run as run
from scheduler.schedules.actions import skip as skip
from scheduler.schedules.actions import tell_owner as tell_owner
from storage.tables import Run, Schedule


async def rehearse(asker: Asker, blueprint: Blueprint, like: Schedule | None = None) -> Run:
    """Real reads, no writes, and the result to the asker alone."""
    actor, plan = asker.actor, blueprint.plan
    if plan.job == "command" or plan.gate_command:
        raise Refusal("A command can't be rehearsed, since nothing could keep it from changing things. Run it instead.")
    if like and like.owner_id != actor.id and not actor.is_operator:
        raise NotAllowed(
            f"Only its owner, {like.owner.name}, can rehearse it, as it reads with their rights. Ask them."
        )
    blueprint = replace(blueprint, plan=plan.but(destinations=await destinations.to_asker(asker)))
    return await asker.duly.write(lifecycle.rehearse, like.owner_id if like else actor.id, blueprint, actor.id, like)


async def rehearse_saved(asker: Asker, schedule: Schedule) -> Run:
    return await rehearse(asker, Blueprint(schedule.name, *lifecycle.read(schedule)), schedule)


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

"""Save a new schedule or a change to one, or ask the owner about a change that only they may make."""

from collections.abc import Callable
from datetime import datetime

from scheduler.base.errors import NotAllowed, Refusal
from scheduler.base.masking import secrets_in
from scheduler.base.moments import now
from scheduler.core import access, visibility
from scheduler.core.access import Actor
from scheduler.core.idempotency import Stamp, no_stamp
from scheduler.core.requester import Requester
from scheduler.core.transaction import Transaction
from scheduler.lifecycle import lifecycle
from scheduler.lifecycle.lifecycle import Blueprint
from scheduler.model.notices import Note
from scheduler.model.options import Options
from scheduler.schedules import actions
from scheduler.schedules.validation import Checked, Reader, check_edit
from storage.tables import Schedule


async def add(requester: Requester, owner_id: int, blueprint: Blueprint, at: datetime, stamp: Stamp) -> Schedule:
    """Save a schedule that was checked as of `at`."""

    def save(tx: Transaction) -> Schedule:
        [schedule] = actions.create(tx, requester, owner_id, [blueprint], at)
        stamp(tx, schedule.id)
        return schedule

    return await requester.duly.write(save)


async def edit(
    requester: Requester,
    schedule: Schedule,
    options: Options,
    reader: Reader,
    stamp: Stamp = no_stamp,
    at: datetime | None = None,
) -> tuple[Schedule, list[str]]:
    """Check a change and save it. Return the changed schedule, and the notes of the check."""
    checked = await check_edit(requester, schedule, options, at or now(), reader)
    schedule = visibility.whole(schedule)

    def save(tx: Transaction) -> Schedule:
        tx.audit(requester.actor.id, "edited", schedule.id, detail=options.model_dump_json(exclude_unset=True))
        stamp(tx, schedule.id)
        actions.tell_owner(tx, requester, schedule, "edited", "\n".join(checked.changes))
        if schedule.status == "completed" and checked.blueprint.recurrence.after(tx.now):
            actions.check_room(tx, requester, schedule.owner_id, 1)
        return lifecycle.edit(tx, schedule, checked.blueprint)

    return await requester.shown(await requester.duly.write(save)), checked.notes


async def ask_owner(
    requester: Requester,
    schedule: Schedule,
    options: Options,
    reader: Reader,
    preview: Callable[[Transaction, Actor, Checked], Note],
) -> None:
    """Check a change with the owner's rights, and send them the note that `preview` makes for them to confirm."""
    duly, name = requester.duly, schedule.owner.name
    if visibility.is_withheld(schedule):
        raise NotAllowed(f"Only its owner, {name}, can change what {schedule.name} does or where it goes. Ask them.")
    try:
        owner = await access.as_of_now(duly, schedule.owner_id)
        checked = await check_edit(Requester(duly, owner, owner.account), schedule, options, now(), reader)
    except Refusal as refusal:
        raise Refusal(f"That needs the Confirm of its owner, {name}, who would be told: {refusal}") from None

    # The owner would confirm words that the card does not show them.
    if secrets_in(checked.blueprint.plan.with_secrets) - secrets_in(lifecycle.read(schedule)[0].with_secrets):
        raise NotAllowed(f"Only its owner, {name}, can give {schedule.name} a new password or key. Ask them.")

    def send(tx: Transaction) -> None:
        tx.send(preview(tx, owner, checked), owner.accounts)
        tx.audit(
            requester.actor.id, "proposed an edit", schedule.id, detail=options.model_dump_json(exclude_unset=True)
        )

    await duly.write(send)

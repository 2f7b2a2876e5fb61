"""Schedules change hands only with the consent of whoever gets them, as they then run with that person's rights."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel, ConfigDict

from scheduler.base.errors import Conflict, Refusal
from scheduler.base.moments import counted, excerpt, now
from scheduler.core import access, visibility
from scheduler.core.requester import Requester
from scheduler.core.transaction import Transaction
from scheduler.lifecycle import lifecycle
from scheduler.model.address import Address
from scheduler.model.notices import Note
from scheduler.model.options import Options, Task
from scheduler.model.plan import Plan, options_of
from scheduler.schedules import actions
from scheduler.schedules.planning import plan_for
from storage.access import people
from storage.scheduling import drafts, schedules
from storage.tables import Person, Schedule

_LONGEST_IN_CHAT = 10_000
_CLOSED = "That request was already confirmed, changed or cancelled. Use its newest card, or type it again."

Describe = Callable[[Schedule, Plan, Sequence[str]], str]
"""It puts a schedule into words for its receiver, given the plan that it would have and the notes on that."""


class Offer(BaseModel):
    """An offer is stored as a draft of its receiver, so it has a draft's `options` and `address` too."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    options: dict[str, object] = {}
    address: str | None = None
    takes_over: dict[str, int] = {}
    """This maps the id of each schedule to its revision as it was shown."""
    offered_by: int | None = None


async def offer(
    asker: Requester, offered: Sequence[Schedule], to: Person, describe: Describe
) -> tuple[str, int, list[str]]:
    """Send an offer. Return its id, the number of schedules in it, and why each of the others was left out."""
    duly, actor = asker.duly, asker.actor
    try:
        receiver = await access.as_of_now(duly, to.id)
    except access.NotLetIn:
        raise Refusal(f"{to.name} is not let in. Choose someone who is.") from None
    if not (offered := [schedule for schedule in offered if schedule.owner_id != to.id]):
        raise Refusal(f"There is nothing to hand to {to.name} that is not theirs already.")
    seen = await asker.all_shown([visibility.whole(schedule) for schedule in offered])
    closed = {each: why for each in seen if (why := await _why_not_to(asker, receiver, each))}
    plans, faults = await _as_theirs(Requester(duly, receiver, receiver.account), [e for e in seen if e not in closed])
    lead = f"{to.name} could not take that over" + (":" if closed else ", and would be told:")
    faults += (f"{schedule.name}: {why}" for schedule, why in closed.items())
    if not plans:
        raise Refusal("\n".join([lead, *faults]))
    shown = "\n\n".join(describe(schedule, plan, notes) for schedule, (plan, notes) in plans.items())
    files = {}
    if len(shown) > _LONGEST_IN_CHAT:
        names = excerpt(", ".join(schedule.name for schedule in plans), 1000)
        files, shown = {"schedules.txt": shown}, f"The attached file says what each does: {names}"
    revisions = {schedule.id: schedule.revision for schedule in plans}
    content = Offer(address=receiver.account, takes_over=revisions, offered_by=actor.id).model_dump_json()

    def send(tx: Transaction) -> str:
        draft_id = drafts.add(tx.db, to.id, content, tx.now)
        text = f"{shown}\n\nIf you accept, this runs with your rights and on your budget."
        buttons = {"Accept": f"accept:{draft_id}", "Decline": f"decline:{draft_id}"}
        title = f"{actor.name} wants to hand you {counted(len(plans), 'schedule')}"
        tx.send(Note(title=title, text=text, buttons=buttons, files=files), receiver.accounts)
        tx.audit(actor.id, "offered it to {}", *revisions, whom=to)
        _tell_owners(tx, asker, list(plans), to)
        return draft_id

    return await duly.write(send), len(plans), faults


async def withdraw(asker: Requester, offer_id: str) -> None:
    def close(tx: Transaction) -> None:
        draft = drafts.get(tx.db, offer_id, tx.now)
        if not draft or (offer := Offer.model_validate_json(draft.content)).offered_by != asker.actor.id:
            raise Refusal(f"That offer is not yours, or has lapsed. To see what you own: {asker.how_to('list')}")
        if not drafts.close(tx.db, offer_id):
            raise Conflict(f"That offer was already answered or withdrawn. To see what you own: {asker.how_to('list')}")
        _end(tx, asker, offer, "withdrew the offer", "has withdrawn their offer", draft.person_id)

    await asker.duly.write(close)


async def decline(asker: Requester, offer_id: str) -> None:
    def close(tx: Transaction) -> None:
        _close(tx, offer_id)
        _end(tx, asker, offer, "declined the offer", "has declined your offer", giver_id)

    offer, giver_id = await _open(asker, offer_id)
    await asker.duly.write(close)


async def accept(asker: Requester, offer_id: str) -> tuple[int, list[str]]:
    """Take over what was offered. Return how many schedules that is, and why each of the others stays."""
    duly, actor = asker.duly, asker.actor
    offer, giver_id = await _open(asker, offer_id)
    offered = await duly.db.read(schedules.still_stored, offer.takes_over)
    try:
        giver = await access.as_of_now(duly, giver_id)
    except access.NotLetIn:
        raise Refusal("Whoever offered this has left. Ask an admin to transfer it.") from None
    standing = [
        each
        for each in offered
        if each.revision == offer.takes_over[each.id] and giver.sees_only in (None, each.owner_id)
    ]
    plans, faults = await _as_theirs(Requester(duly, actor, offer.address), standing)
    faults += [
        f"{each.name}: It has changed since. Ask for it to be offered again."
        for each in offered
        if each not in standing
    ]

    as_giver_saw = await visibility.shown(duly, giver, list(plans))

    def take(tx: Transaction) -> None:
        _close(tx, offer_id)
        actions.check_room(tx, asker, actor.id, len(plans))
        for schedule, (plan, _) in plans.items():
            former = people.accounts(tx.db, schedule.owner_id) if not schedule.owner.left_at else ()
            taken = lifecycle.change_owner(tx, schedule, actor.id, plan)
            if taken.status == "paused" and taken.pause_kind == "owner left":
                lifecycle.end_group_pause(tx, taken)
            tx.audit(actor.id, "took it over", schedule.id)
            if schedule.owner_id != giver.id:
                tx.send(
                    Note(title=f"{actor.name} now owns {schedule.name}", text=f"{giver.name} handed it over."), former
                )
        if plans and giver.id != actor.id:
            names = excerpt(", ".join(schedule.name for schedule in as_giver_saw))
            tx.send(
                Note(title=f"{actor.name} has accepted {counted(len(plans), 'schedule')}", text=names), giver.accounts
            )

    await duly.write(take)
    return len(plans), faults


async def _open(asker: Requester, offer_id: str) -> tuple[Offer, int]:
    """Return an offer that waits for the asker's answer, and the id of whoever made it."""
    if not (draft := await asker.duly.db.read(drafts.get, offer_id, now())):
        raise Refusal("That is more than a week old, and has expired. Ask for it again.")
    if draft.person_id != asker.actor.id:
        raise Refusal("Only the person who asked for this can answer it. Type a request of your own.")
    if draft.closed or (offer := Offer.model_validate_json(draft.content)).offered_by is None:
        raise Conflict(_CLOSED)
    return offer, offer.offered_by


def _close(tx: Transaction, offer_id: str) -> None:
    if not drafts.close(tx.db, offer_id):
        raise Conflict(_CLOSED)


def _end(
    tx: Transaction,
    asker: Requester,
    offer: Offer,
    action: Literal["withdrew the offer", "declined the offer"],
    news: str,
    other_id: int,
) -> None:
    tx.audit(asker.actor.id, action, *(each.id for each in schedules.still_stored(tx.db, offer.takes_over)))
    tx.send(Note(title=f"{asker.actor.name} {news}", text="Nothing was handed over."), people.accounts(tx.db, other_id))


async def _why_not_to(asker: Requester, receiver: access.Actor, seen: Schedule) -> str | None:
    """An offer shows a schedule's words, so it must not be an admin's way to those that they may not read.

    The work of someone who has left has to go to somebody, though.
    """
    if not visibility.is_withheld(seen):
        return None
    schedule = visibility.whole(seen)
    if is_note_to_self(schedule):
        return "It is a personal reminder, so only its owner can hand it over."
    with suppress(Refusal):
        if schedule.owner.left_at or await access.may_read(asker.duly, receiver, schedule, lifecycle.read(schedule)[0]):
            return None
    return f"It goes where {receiver.name} can't read, so only its owner, {schedule.owner.name}, can hand it over."


def _tell_owners(tx: Transaction, asker: Requester, offered: Sequence[Schedule], to: Person) -> None:
    """Tell the owners, since the receiver reads their schedules even on declining. A revoked owner is told too."""
    for owner in {schedule.owner_id: schedule.owner for schedule in offered}.values():
        if owner.id != asker.actor.id and not asker.has_shell and (owner.revoked or not owner.left_at):
            names = [schedule.name for schedule in offered if schedule.owner_id == owner.id]
            title = f"{asker.actor.name} has offered {counted(len(names), 'schedule')} of yours to {to.name}"
            tx.send(Note(title=title, text=excerpt(", ".join(names), 1000)), people.accounts(tx.db, owner.id))


def is_note_to_self(schedule: Schedule) -> bool:
    with suppress(Refusal):
        plan = lifecycle.read(schedule)[0]
        return plan.job == "message" and set(_for_new_owner(schedule, plan)) in ({"dm"}, {"email"}, {"dm", "email"})
    return False


def _for_new_owner(schedule: Schedule, plan: Plan) -> list[str]:
    """Return its destinations, with the owner's own as `dm` and `email`."""
    own = {account.address: "dm" for account in schedule.owner.accounts}
    return [own.get(at, "email" if Address(at).platform == "email" else at) for at in plan.destinations]


async def _as_theirs(
    receiver: Requester, offered: Sequence[Schedule]
) -> tuple[dict[Schedule, tuple[Plan, list[str]]], list[str]]:
    """Return each plan as if the receiver had made it, with its notes, and why they could not have the others."""
    plans, faults = {}, []
    for seen in offered:
        schedule = visibility.whole(seen)
        try:
            plan, recurrence = lifecycle.read(schedule)
            options = Options.of(options_of(schedule.name, plan, recurrence) | {"to": _for_new_owner(schedule, plan)})
            plans[schedule] = await plan_for(receiver, options, Task(plan.job, plan.text), plan)
        except Refusal as refusal:
            faults.append(f"{seen.name}: {refusal if seen is schedule else 'They could not have made it themselves.'}")
    return plans, faults

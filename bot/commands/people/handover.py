"""Schedules change hands only with the consent of whoever gets them, as they then run with that person's rights."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from bot.cards import Button, text_card
from bot.chat import Reply
from bot.commands.context import Asker
from bot.commands.drafts.options import Options, options_of
from bot.commands.drafts.planning import plan_for
from bot.commands.drafts.stored_drafts import CLOSED, Wish, open_draft
from bot.commands.language.jobs import Task
from bot.commands.registry import button
from bot.commands.schedules import actions, schedule_cards
from scheduler.base.errors import Conflict, Refusal
from scheduler.base.moments import counted, now
from scheduler.core import access, visibility
from scheduler.core.transaction import Transaction
from scheduler.lifecycle import lifecycle
from scheduler.lifecycle.lifecycle import Blueprint
from scheduler.model.notices import Note
from scheduler.model.plan import Plan
from storage.access import people
from storage.scheduling import drafts, schedules
from storage.tables import Person, Schedule

_LONGEST_IN_CHAT = 10_000


async def offer_all(asker: Asker, former_id: int, to: Person) -> Reply:
    """What someone tells only themselves is nobody else's work, and may be private."""
    theirs = await asker.duly.db.read(schedules.owned, former_id)
    work = [schedule for schedule in theirs if not _is_note_to_self(schedule)]
    if work == theirs:
        return await offer(asker, work, to)
    kept = f"Left out: {counted(len(theirs) - len(work), 'reminder')} to themselves."
    return (
        await offer(asker, work, to, kept) if work else Reply(text_card(f"Nothing was offered. {kept}"), private=True)
    )


async def offer(asker: Asker, offered: Sequence[Schedule], to: Person, *remarks: str) -> Reply:
    duly, actor = asker.duly, asker.actor
    try:
        receiver = await access.as_of_now(duly, to.id)
    except access.NotLetIn:
        raise Refusal(f"{to.name} is not let in. Choose someone who is.") from None
    if not (offered := [schedule for schedule in offered if schedule.owner_id != to.id]):
        raise Refusal(f"There is nothing to hand to {to.name} that is not theirs already.")
    seen = await asker.all_shown([visibility.whole(schedule) for schedule in offered])
    closed = {each: why for each in seen if (why := await _why_not_to(asker, receiver, each))}
    plans, faults = await _as_theirs(Asker(duly, receiver, receiver.account), [e for e in seen if e not in closed])
    lead = f"{to.name} could not take that over" + (":" if closed else ", and would be told:")
    faults += (f"{schedule.name}: {why}" for schedule, why in closed.items())
    if not plans:
        raise Refusal("\n".join([lead, *faults]))
    shown = "\n\n".join(_as_offered(schedule, plan, notes) for schedule, (plan, notes) in plans.items())
    files = {}
    if len(shown) > _LONGEST_IN_CHAT:
        names = schedule_cards.excerpt(", ".join(schedule.name for schedule in plans), 1000)
        files, shown = {"schedules.txt": shown}, f"The attached file says what each does: {names}"
    revisions = {schedule.id: schedule.revision for schedule in plans}
    wish = Wish(options=Options(), address=receiver.account, takes_over=revisions, offered_by=actor.id)

    def send(tx: Transaction) -> str:
        draft_id = wish.add(tx, to.id)
        text = f"{shown}\n\nIf you accept, this runs with your rights and on your budget."
        buttons = {"Accept": f"accept:{draft_id}", "Decline": f"decline:{draft_id}"}
        title = f"{actor.name} wants to hand you {counted(len(plans), 'schedule')}"
        tx.send(Note(title=title, text=text, buttons=buttons, files=files), receiver.accounts)
        tx.audit(actor.id, "offered it to {}", *revisions, whom=to)
        _tell_owners(tx, asker, list(plans), to)
        return draft_id

    withdraw = Button("Withdraw", f"withdraw:{await duly.write(send)}")
    whom = "you" if to.id == actor.id else to.name
    asked = f"I've sent {whom} a card to accept {counted(len(plans), 'schedule')}. Until then nothing changes."
    text = "\n".join([asked, *(f"Left out, {fault}" for fault in faults), *remarks])
    return Reply(text_card(text, withdraw), private=True)


@button("withdraw")
async def _withdraw(asker: Asker, draft_id: str) -> Reply:
    def close(tx: Transaction) -> None:
        draft = drafts.get(tx.db, draft_id, tx.now)
        if not draft or (wish := Wish.model_validate_json(draft.content)).offered_by != asker.actor.id:
            raise Refusal(f"That offer is not yours, or has lapsed. To see what you own: {asker.how_to('list')}")
        if not drafts.close(tx.db, draft_id):
            raise Conflict(f"That offer was already answered or withdrawn. To see what you own: {asker.how_to('list')}")
        _record_end(tx, asker, wish, "withdrew")
        note = Note(title=f"{asker.actor.name} has withdrawn their offer", text="Nothing was handed over.")
        tx.send(note, people.accounts(tx.db, draft.person_id))

    await asker.duly.write(close)
    return Reply(text_card("Withdrawn. Nothing was handed over."), replaces=True, private=True)


@button("accept")
async def _accept(asker: Asker, draft_id: str) -> Reply:
    draft = await open_draft(asker, draft_id)
    duly, actor, wish = asker.duly, asker.actor, draft.wish
    if wish.offered_by is None:
        raise Refusal(CLOSED)
    offered = await duly.db.read(schedules.still_stored, wish.takes_over)
    try:
        giver = await access.as_of_now(duly, wish.offered_by)
    except access.NotLetIn:
        raise Refusal("Whoever offered this has left. Ask an admin to transfer it.") from None
    standing = [
        each
        for each in offered
        if each.revision == wish.takes_over[each.id] and giver.sees_only in (None, each.owner_id)
    ]
    plans, faults = await _as_theirs(draft.asker, standing)
    faults += [
        f"{each.name}: It has changed since. Ask for it to be offered again."
        for each in offered
        if each not in standing
    ]

    as_giver_saw = await visibility.shown(duly, giver, list(plans))

    def take(tx: Transaction) -> None:
        draft.close(tx)
        actions.check_room(tx, asker, actor.id, len(plans))
        for schedule, (plan, _) in plans.items():
            former = people.accounts(tx.db, schedule.owner_id) if not schedule.owner.left_at else ()
            taken = lifecycle.change_owner(tx, schedule, actor.id, plan)
            if taken.status == "paused" and taken.pause_kind == "owner left":
                lifecycle.end_hold(tx, taken)
            tx.audit(actor.id, "took it over", schedule.id)
            if schedule.owner_id != giver.id:
                tx.send(
                    Note(title=f"{actor.name} now owns {schedule.name}", text=f"{giver.name} handed it over."), former
                )
        if plans and giver.id != actor.id:
            names = schedule_cards.excerpt(", ".join(schedule.name for schedule in as_giver_saw))
            tx.send(
                Note(title=f"{actor.name} has accepted {counted(len(plans), 'schedule')}", text=names), giver.accounts
            )

    await duly.write(take)
    news = f"You now own {counted(len(plans), 'more schedule')}." if plans else "Nothing was handed over."
    return Reply(text_card("\n".join([news, *faults])), replaces=True)


@button("decline")
async def _decline(asker: Asker, draft_id: str) -> Reply:
    draft = await open_draft(asker, draft_id)

    def tell(tx: Transaction) -> None:
        draft.close(tx)
        _record_end(tx, asker, draft.wish, "declined")
        note = Note(title=f"{asker.actor.name} has declined your offer", text="Nothing was handed over.")
        tx.send(note, people.accounts(tx.db, draft.wish.offered_by or 0))

    await asker.duly.write(tell)
    return Reply(text_card("Declined. Nothing was handed over."), replaces=True)


async def _why_not_to(asker: Asker, receiver: access.Actor, seen: Schedule) -> str | None:
    """An offer shows a schedule's words, so it must not be an admin's way to those that they may not read.

    The work of someone who has left has to go to somebody, though.
    """
    if not visibility.is_withheld(seen):
        return None
    schedule = visibility.whole(seen)
    if _is_note_to_self(schedule):
        return "It is a personal reminder, so only its owner can hand it over."
    with suppress(Refusal):
        if schedule.owner.left_at or await access.may_read(asker.duly, receiver, schedule, lifecycle.read(schedule)[0]):
            return None
    return f"It goes where {receiver.name} can't read, so only its owner, {schedule.owner.name}, can hand it over."


def _tell_owners(tx: Transaction, asker: Asker, offered: Sequence[Schedule], to: Person) -> None:
    """The receiver reads them even if they decline. Someone whose access an admin has ended is told too."""
    for owner in {schedule.owner_id: schedule.owner for schedule in offered}.values():
        if owner.id != asker.actor.id and not asker.has_shell and (owner.revoked or not owner.left_at):
            names = [schedule.name for schedule in offered if schedule.owner_id == owner.id]
            title = f"{asker.actor.name} has offered {counted(len(names), 'schedule')} of yours to {to.name}"
            tx.send(
                Note(title=title, text=schedule_cards.excerpt(", ".join(names), 1000)), people.accounts(tx.db, owner.id)
            )


def _as_offered(schedule: Schedule, plan: Plan, notes: Sequence[str]) -> str:
    recurrence = lifecycle.read(schedule)[1]
    first = schedule_cards.next_run_at(schedule) or recurrence.after(now())
    lines = schedule_cards.blueprint_lines(Blueprint(schedule.name, plan, recurrence), first)
    return "\n".join([schedule.name + " (paused)" * (schedule.status == "paused"), *lines, *notes])


def _record_end(tx: Transaction, asker: Asker, wish: Wish, how: str) -> None:
    offered = schedules.still_stored(tx.db, wish.takes_over)
    tx.audit(asker.actor.id, f"{how} the offer", *(schedule.id for schedule in offered))


def _is_note_to_self(schedule: Schedule) -> bool:
    with suppress(Refusal):
        plan = lifecycle.read(schedule)[0]
        return plan.job == "message" and set(_for_new_owner(schedule, plan)) in ({"dm"}, {"email"}, {"dm", "email"})
    return False


def _for_new_owner(schedule: Schedule, plan: Plan) -> list[str]:
    """Its destinations, with the owner's own as `dm` and `email`."""
    own = {account.address: "dm" for account in schedule.owner.accounts}
    return [own.get(at, "email" if at.startswith("email:") else at) for at in plan.destinations]


async def _as_theirs(
    receiver: Asker, offered: Sequence[Schedule]
) -> tuple[dict[Schedule, tuple[Plan, list[str]]], list[str]]:
    """Each plan as if the receiver had made it, with its notes; and a sentence for each that they could not have."""
    plans, faults = {}, []
    for seen in offered:
        schedule = visibility.whole(seen)
        try:
            plan, recurrence = lifecycle.read(schedule)
            options = Options.of(options_of(schedule.name, plan, recurrence) | {"to": _for_new_owner(schedule, plan)})
            plans[schedule] = await plan_for(replace(receiver, mentions={}), options, Task(plan.job, plan.text), plan)
        except Refusal as refusal:
            faults.append(f"{seen.name}: {refusal if seen is schedule else 'They could not have made it themselves.'}")
    return plans, faults

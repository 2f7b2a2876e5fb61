"""Approve, deny and answer. Who may decide is checked each time, since a button's value proves nothing."""

import json
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from sqlalchemy.orm import Session

from scheduler.approvals import cards
from scheduler.base.errors import Conflict, NotAllowed, Refusal, Unknown
from scheduler.base.loading import load
from scheduler.base.moments import now
from scheduler.core import access
from scheduler.core.requester import Requester
from scheduler.core.transaction import Transaction
from scheduler.model.plan import Plan
from scheduler.model.tool import Arguments
from scheduler.tools.policy import LARGEST_FOR_APPROVAL
from storage.access import people
from storage.execution import approvals, review_queue, runs
from storage.scheduling import schedules
from storage.tables import Approval, ApprovalState, Run, Schedule

MOST_COUNTED = 100
_PAGE = 500
_NOT_YOURS = "That is not yours to decide: only its approvers can, and admins who may read it. Ask one of them."
_STRAIGHT_QUOTES = str.maketrans("“”„\N{NO-BREAK SPACE}", '""" ')


class Repeated(Conflict):
    """The requester has already decided it in just this way."""


@dataclass(frozen=True)
class Decidable:
    """This holds a call or a question, with what is needed to judge who may decide it."""

    approval: Approval
    schedule: Schedule
    plan: Plan


async def find(requester: Requester, approval_id: int) -> Decidable:
    found = await requester.duly.db.read(_read, approval_id)
    if found is None and requester.actor.admin:
        raise Unknown(f"There is no such request. To see those that wait: {requester.how_to('approvals')}")
    if found is None or not await _may_decide(requester, found):
        raise Unknown(_NOT_YOURS)
    return found


async def standing(requester: Requester, approval_id: int) -> Decidable:
    """Find one in order to show it. A settled one holds a tool's result, so only its decider and owner see it."""
    item = await find(requester, approval_id)
    approval, actor = item.approval, requester.actor
    if approval.state != "pending" and approval.decided_by != actor.id and not actor.is_operator:
        run = await requester.duly.db.read(runs.get, approval.run_id)
        if not (run and item.schedule.belongs_to(actor.id, as_of=run.started_at or run.ready_at)):
            raise Unknown(_NOT_YOURS)
    return item


async def waiting_for(requester: Requester, after: int = 0, limit: int | None = None) -> list[Decidable]:
    db, actor = requester.duly.db, requester.actor
    owners = (
        None if actor.admin else [actor.id, *(each.id for each in await db.read(people.covered_by, actor.id, now()))]
    )
    allowed: dict[tuple[str | None, str, str], bool] = {}
    theirs: list[Decidable] = []
    while found := await db.read(review_queue.waiting, now(), owners, after, min(limit or _PAGE, _PAGE)):
        for approval, run, schedule in found:
            item, alike = Decidable(approval, schedule, Plan.of(run)), (run.plan, schedule.id, approval.kind)
            if alike not in allowed:
                allowed[alike] = await _may_decide(requester, item)
            theirs += [item] if allowed[alike] else []
        if len(found) < min(limit or _PAGE, _PAGE) or (limit and len(theirs) >= limit):
            break
        after = found[-1][0].id
    return theirs[:limit]


async def count_waiting(requester: Requester) -> int:
    """Count what waits for this person, up to `MOST_COUNTED`."""
    return len(await waiting_for(requester, limit=MOST_COUNTED))


async def approve(
    requester: Requester, item: Decidable, *, whole_card: bool = False, edit: str | None = None, always: bool = False
) -> list[Approval]:
    approval = item.approval
    _expect(approval, "call")
    if whole_card and (always or edit is not None):
        raise Refusal("An edit or a standing grant is for one call, and not for a whole card.")
    try:
        await access.as_of_now(requester.duly, item.schedule.owner_id)
    except access.NotLetIn:
        raise Refusal(
            f"Nothing was done: its owner, {item.schedule.owner.name}, has left. An admin can transfer it."
        ) from None
    if always and not approval.detail["grantable"]:
        raise Refusal(f"{approval.tool} needs approval each time. Press Approve to allow this one call.")
    if (
        always
        and approval.detail["effect"] == "destructive"
        and not access.may_allow(requester.duly, requester.actor, item.plan)
    ):
        raise NotAllowed("Only an admin can always allow a destructive tool. Press Approve to allow this one call.")
    edited = None if edit is None else await _edited(approval, edit)
    return await _settle(requester, approval, "approved", whole_card, edited=edited, always=always)


async def deny(
    requester: Requester, item: Decidable, *, whole_card: bool = False, reason: str | None = None
) -> list[Approval]:
    _expect(item.approval, "call")
    return await _settle(requester, item.approval, "denied", whole_card, words=reason)


async def answer(requester: Requester, item: Decidable, words: str | None) -> list[Approval]:
    """Answer a question. With no words, the agent decides."""
    _expect(item.approval, "question")
    return await _settle(requester, item.approval, "answered", whole_card=False, words=words)


async def send_copy(requester: Requester, item: Decidable) -> None:
    """Send the card to their direct messages. It goes through the outbox, so it is updated like every other copy."""
    card = item.approval.card or 0
    if not any(each.state == "pending" for each in await requester.duly.db.read(approvals.on_card, card)):
        raise Conflict(why_closed(item.approval) or "That is no longer open.")
    await requester.duly.write(lambda tx: tx.send(cards.notice_of(tx.db, card), [requester.actor.account]))


def why_closed(approval: Approval) -> str | None:
    if approval.state == "expired" or (approval.state == "pending" and (approval.expires_at or now()) <= now()):
        return "That has expired, and nothing was done."
    if approval.state == "cancelled":
        return f"That was cancelled, and nothing was done. {approval.result}"
    if approval.decider:
        return f"{approval.decider.name} has already {_decision(approval)} that."
    return None


async def _settle(
    requester: Requester,
    approval: Approval,
    state: Literal["approved", "denied", "answered"],
    whole_card: bool,
    *,
    words: str | None = None,
    edited: Arguments | None = None,
    always: bool = False,
) -> list[Approval]:
    """Decide those that are still open, and return them as they now stand. `words` is a reason or an answer."""
    words, by = requester.duly.mask(words).strip() or None if words else None, requester.actor.id
    proposed = await requester.duly.db.read(approvals.on_card, approval.card or 0) if whole_card else [approval]
    values = {"state": state, "decided_by": by, "result": words, "edited": edited}

    def decide(tx: Transaction) -> list[Approval]:
        won = [each for each in proposed if approvals.decide(tx.db, each.id, tx.now, **values)]
        for each in won:
            arguments = json.dumps(each.arguments if edited is None else edited, ensure_ascii=False)
            detail = f"{each.tool} {arguments}" + (f": {words}" if words else "")
            tx.audit(by, state if edited is None else "edited and approved", each.schedule_id, detail=detail)
            if always:
                schedule = tx.db.get_one(Schedule, each.schedule_id)
                schedule.grants = sorted({*(schedule.grants or ()), each.tool})
                tx.audit(by, "always allowed", schedule.id, detail=each.tool)
        cards.after_change(tx, won)
        return won

    if won := await requester.duly.write(decide):
        ids = {each.id for each in won}
        return [each for each in await requester.duly.db.read(approvals.of_run, approval.run_id) if each.id in ids]
    item = await find(requester, approval.id)
    current = item.approval
    is_repeat = (
        (current.decided_by, _decision(current), current.edited) == (by, state, edited)
        and (state == "approved" or current.result == words)
        and (not always or current.tool in (item.schedule.grants or ()))
    )
    raise (Repeated if is_repeat else Conflict)(why_closed(current) or "That is no longer open.")


def _decision(approval: Approval) -> ApprovalState:
    """Return what a person decided, whatever became of the call afterwards."""
    return approval.state if approval.state in ("denied", "answered") else "approved"


async def _edited(approval: Approval, text: str) -> Arguments | None:
    """Check edited arguments against the tool's schema. Return None if nothing was changed."""
    text = text.strip().removeprefix("```json").strip("`")
    if len(text) > LARGEST_FOR_APPROVAL:
        raise Refusal("Nothing was done: that is too large for one call.")
    # Phones curl the quotes that people type.
    text = text if _is_json(text) else text.translate(_STRAIGHT_QUOTES)
    try:
        arguments = json.loads(text, object_pairs_hook=_without_repeats)
        json.dumps(arguments, allow_nan=False)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"Nothing was done: that is not JSON ({error}). Edit it again.") from None
    await load("scheduler.tools.schema")
    from scheduler.tools import schema

    fault: str | None
    if not isinstance(arguments, dict):
        fault = "it must be an object"
    elif unknown := schema.unknown_keys(approval.detail["schema"], arguments, approval.arguments):
        fault = f"it has no argument {', '.join(unknown):.200}"
    else:
        fault = schema.misfit(approval.detail["schema"], arguments)
    if fault:
        raise Refusal(f"Nothing was done, as that does not fit {approval.tool}: {fault}. Edit it again.")
    # As text, since Python takes 1 and true to be equal.
    return None if json.dumps(arguments) == json.dumps(approval.arguments) else dict(arguments)


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    for key, times in Counter(key for key, _ in pairs).items():
        if times > 1:
            raise Refusal(f"Nothing was done: “{key[:80]}” is given more than once. Edit it again.")
    return dict(pairs)


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _expect(approval: Approval, kind: str) -> None:
    if approval.kind != kind:
        raise Refusal("That is a question: answer it." if kind == "call" else "That is a call: approve or deny it.")


def _read(db: Session, approval_id: int) -> Decidable | None:
    approval = approvals.get(db, approval_id)
    if approval is None or approval.card is None:
        return None
    plan = Plan.of(db.get_one(Run, approval.run_id))
    return Decidable(approval, schedules.get(db, approval.schedule_id), plan)


async def _may_decide(requester: Requester, item: Decidable) -> bool:
    question = item.approval.kind == "question"
    return await access.may_decide(requester.duly, requester.actor, item.schedule, item.plan, question=question)

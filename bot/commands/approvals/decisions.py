"""Approve, deny and answer. A button's value proves nothing: who may decide is checked at each press."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from bot.commands.context import Asker, as_id
from bot.commands.schedules import queries, schedule_cards
from scheduler.approvals import cards, deciding
from scheduler.base.errors import Conflict, NotAllowed, Refusal, Unknown
from scheduler.base.loading import load
from scheduler.base.moments import now
from scheduler.core import access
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
    """The asker has already decided it in just this way."""


@dataclass(frozen=True)
class Request:
    """An approval or a question that the asker may decide."""

    approval: Approval
    schedule: Schedule
    plan: Plan


async def find(asker: Asker, approval_id: str) -> Request:
    found = await asker.duly.db.read(_read, as_id(approval_id))
    if found is None and asker.actor.admin:
        raise Unknown(f"There is no such request. To see those that wait: {asker.how_to('approvals')}")
    if found is None or not await _may_decide(asker, found):
        raise Unknown(_NOT_YOURS)
    return found


async def standing(asker: Asker, approval_id: int) -> Request:
    """Once it is settled it holds a tool's result, which is not for whoever could decide such a call today."""
    request = await find(asker, str(approval_id))
    approval = request.approval
    if approval.state != "pending" and approval.decided_by != asker.actor.id:
        run = await asker.duly.db.read(runs.get, approval.run_id)
        if not (run and queries.is_theirs(asker, run, request.schedule)):
            raise Unknown(_NOT_YOURS)
    return request


async def waiting_for(asker: Asker, after: int = 0, limit: int | None = None) -> list[Request]:
    db, actor = asker.duly.db, asker.actor
    owners = (
        None if actor.admin else [actor.id, *(each.id for each in await db.read(people.covered_by, actor.id, now()))]
    )
    allowed: dict[tuple[str | None, str, str], bool] = {}
    theirs: list[Request] = []
    while found := await db.read(review_queue.waiting, now(), owners, after, min(limit or _PAGE, _PAGE)):
        for approval, run, schedule in found:
            request, alike = Request(approval, schedule, Plan.of(run)), (run.plan, schedule.id, approval.kind)
            if alike not in allowed:
                allowed[alike] = await _may_decide(asker, request)
            theirs += [request] if allowed[alike] else []
        if len(found) < min(limit or _PAGE, _PAGE) or (limit and len(theirs) >= limit):
            break
        after = found[-1][0].id
    return theirs[:limit]


async def count_waiting(asker: Asker) -> int:
    """Up to `MOST_COUNTED`."""
    return len(await waiting_for(asker, limit=MOST_COUNTED))


async def approve(
    asker: Asker, request: Request, *, whole_card: bool = False, edit: str | None = None, always: bool = False
) -> list[Approval]:
    approval = request.approval
    _expect(approval, "call")
    if whole_card and (always or edit is not None):
        raise Refusal("An edit or a standing grant is for one call, and not for a whole card.")
    try:
        await access.as_of_now(asker.duly, request.schedule.owner_id)
    except access.NotLetIn:
        raise Refusal(
            f"Nothing was done: its owner, {request.schedule.owner.name}, has left. An admin can transfer it."
        ) from None
    if always and not approval.detail["grantable"]:
        raise Refusal(f"{approval.tool} needs approval each time. Press Approve to allow this one call.")
    if (
        always
        and approval.detail["effect"] == "destructive"
        and not access.may_allow(asker.duly, asker.actor, request.plan)
    ):
        raise NotAllowed("Only an admin can always allow a destructive tool. Press Approve to allow this one call.")
    edited = None if edit is None else await _edited(approval, edit)
    return await _settle(asker, approval, "approved", whole_card, edited=edited, always=always)


async def deny(
    asker: Asker, request: Request, *, whole_card: bool = False, reason: str | None = None
) -> list[Approval]:
    _expect(request.approval, "call")
    return await _settle(asker, request.approval, "denied", whole_card, words=reason)


async def answer(asker: Asker, request: Request, words: str | None) -> list[Approval]:
    """With no words, it is left to the agent."""
    _expect(request.approval, "question")
    return await _settle(asker, request.approval, "answered", whole_card=False, words=words)


async def send_copy(asker: Asker, request: Request) -> None:
    """To their direct messages. As a row of the outbox, it is updated like every other copy."""
    card = request.approval.card or 0
    if not any(each.state == "pending" for each in await asker.duly.db.read(approvals.on_card, card)):
        raise Conflict(why_closed(request.approval) or "That is no longer open.")
    await asker.duly.write(lambda tx: tx.send(cards.notice_of(tx.db, card), [asker.actor.account]))


def why_closed(approval: Approval) -> str | None:
    if approval.state == "expired" or (approval.state == "pending" and (approval.expires_at or now()) <= now()):
        return "That has expired, and nothing was done."
    if approval.state == "cancelled":
        return f"That was cancelled, and nothing was done. {approval.result}"
    if approval.decider:
        return f"{approval.decider.name} has already {_decision(approval)} that."
    return None


async def _settle(
    asker: Asker,
    approval: Approval,
    state: ApprovalState,
    whole_card: bool,
    *,
    words: str | None = None,
    edited: Arguments | None = None,
    always: bool = False,
) -> list[Approval]:
    duly = asker.duly
    proposed: Sequence[Approval] = (
        await duly.db.read(approvals.on_card, approval.card or 0) if whole_card else [approval]
    )
    words = duly.mask(words).strip() or None if words else None
    if won := await duly.write(
        deciding.decide, proposed, state, asker.actor.id, words=words, edited=edited, always=always
    ):
        return won
    request = await find(asker, str(approval.id))
    current = request.approval
    is_repeat = (
        (current.decided_by, _decision(current), current.edited) == (asker.actor.id, state, edited)
        and (state == "approved" or current.result == words)
        and (not always or current.tool in (request.schedule.grants or ()))
    )
    raise (Repeated if is_repeat else Conflict)(why_closed(current) or "That is no longer open.")


def _decision(approval: Approval) -> ApprovalState:
    """What a person decided, whatever became of the call afterwards."""
    return approval.state if approval.state in ("denied", "answered") else "approved"


async def _edited(approval: Approval, text: str) -> Arguments | None:
    """None if nothing was changed."""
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
    schema = await load("scheduler.tools.schema")
    if not isinstance(arguments, dict):
        fault = "it must be an object"
    elif unknown := schema.unknown_keys(approval.detail["schema"], arguments, approval.arguments):
        fault = f"it has no argument {schedule_cards.excerpt(', '.join(unknown))}"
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


def _read(db: Session, approval_id: int) -> Request | None:
    approval = approvals.get(db, approval_id)
    if approval is None or approval.card is None:
        return None
    plan = Plan.of(db.get_one(Run, approval.run_id))
    return Request(approval, schedules.get(db, approval.schedule_id), plan)


async def _may_decide(asker: Asker, request: Request) -> bool:
    question = request.approval.kind == "question"
    return await access.may_decide(asker.duly, asker.actor, request.schedule, request.plan, question=question)

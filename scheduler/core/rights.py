"""Decide what a person may do with a schedule."""

from collections.abc import Collection
from contextlib import suppress
from typing import Literal, get_args

from sqlalchemy.orm import Session

from scheduler.base.errors import NotAllowed, Refusal
from scheduler.base.moments import now
from scheduler.core.requester import Requester
from scheduler.model.plan import Plan
from storage.access import people
from storage.scheduling import schedules, shares
from storage.tables import Schedule

Right = Literal["view", "run", "edit", "own"]
Use = Right | Literal["follow", "resume"]
"""To follow a schedule is to see how its runs end, and no more."""

_RANK = get_args(Right).index
_TAKES: dict[Use, Right] = {"follow": "view", "resume": "edit", **{right: right for right in get_args(Right)}}
_IN_FAILURE_NOTICES = ("follow", "run", "resume")


def within_reach(
    db: Session, requester: Requester, names: Collection[str], to: Use, even_removed: bool
) -> list[tuple[Schedule, Right]]:
    """Find the schedules with one of these names or ids, each with the requester's right to it, if they have any."""
    actor = requester.actor
    away = people.covered_by(db, actor.id, now()) if to in _IN_FAILURE_NOTICES else ()
    viewers = [actor.id, *(each.id for each in away), *([None] if actor.admin or to == "run" else [])]
    found = next(filter(None, (schedules.matching(db, name, viewer) for viewer in viewers for name in names)), ())
    there = (each for each in found if even_removed or each.status != "removed")
    return [(each, right) for each in there if (right := _right_to(db, requester, each, to))]


def check(schedule: Schedule, right: Right, to: Use) -> None:
    if _RANK(right) < _RANK(_TAKES[to]):
        raise NotAllowed(f"You may {right} {schedule.name}, and no more. Ask its owner, {schedule.owner.name}.")


def _right_to(db: Session, requester: Requester, schedule: Schedule, to: Use) -> Right | None:
    actor = requester.actor
    if actor.sees_only in (None, schedule.owner_id):
        return "own"
    rights: list[Right | None] = [shares.level(db, schedule.id, actor.id)]
    with suppress(ValueError, Refusal):
        plan = Plan.from_text(schedule.plan)
        # A stand-in can do what the buttons of a failure notice offer. Nobody's reminders are opened that way.
        is_offered = to in _IN_FAILURE_NOTICES and plan.job != "message"
        if is_offered and people.stand_in(db, schedule.owner_id, now()) == actor.id:
            rights.append(_TAKES[to])
        if to == "run" and plan.uses_model and actor.is_among(requester.duly.config.agent(plan.agent).runners):
            rights.append("run")
    return max(filter(None, rights), key=_RANK, default=None)

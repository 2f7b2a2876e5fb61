"""Hide from an admin the words of a schedule that they may not read. `access.may_read` decides which those are.

They get a copy that says whose it is, when it runs and how its runs ended. As the copy holds nothing else, no card,
page or message that is made from it can give anything away.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sqlalchemy.orm.attributes import instance_state

from scheduler.base.moments import now
from scheduler.core import access
from scheduler.core.access import Actor
from scheduler.core.installation import Installation
from scheduler.model.naming import name_for
from scheduler.model.notices import Failed, Note, Notice, OwnerLeft, Paused, Recovered, Spending, Undelivered
from scheduler.model.plan import Plan
from storage.access import people
from storage.execution.history import Entry
from storage.scheduling import schedules
from storage.tables import OPERATOR_ID, Run, Schedule

PRIVATE = "(private)"
REASON = "Only its owner can see the reason."

_SETTINGS = {"job", "mode", "agent", "model", "writes", "destructive", "deadline", "late_limit", "budget"}
_NOT_RUN = ("skipped", "expired", "cancelled")
"""The reason for these is in duly's own words."""
_QUOTATION = 3
"""A quotation has at least this many words in a row."""


async def shown(duly: Installation, actor: Actor, found: Sequence[Schedule]) -> list[Schedule]:
    """Return each schedule as this person may see it. They must already have the right to know of it."""
    if actor.is_operator:
        return list(found)
    readable = await access.may_read_each(duly, actor, [(each, _places(each.plan)) for each in found])
    closed = {each for each, may in zip(found, readable, strict=True) if not may}

    def copy(schedule: Schedule) -> Schedule:
        # Anyone else reaches it as a stand-in or to run it, and needs the name and the faults for that.
        return _nameless(_without_plan(schedule)) if actor.admin else _without_plan(schedule)

    copies = await asyncio.to_thread(lambda: {each: copy(each) for each in closed}) if closed else {}
    return [copies.get(each, each) for each in found]


async def shown_runs(duly: Installation, actor: Actor, entries: Sequence[Entry]) -> list[Entry]:
    """A run is judged by where it went at the time, so a later move to a public channel does not open it."""
    if not actor.admin or actor.is_operator:
        return list(entries)
    went = [
        (schedule, _places(run.plan) if run.plan else [each.address for each in sent] or _places(schedule.plan))
        for run, schedule, sent in entries
    ]
    for entry, may in zip(entries, await access.may_read_each(duly, actor, went), strict=True):
        if not may:
            _withhold(entry)
    theirs = await shown(duly, actor, [schedule for _, schedule, _ in entries])
    return [(run, schedule, sent) for (run, _, sent), schedule in zip(entries, theirs, strict=True)]


async def shown_notice(duly: Installation, notice: Notice, address: str) -> Notice:
    """Admins are told of other people's troubles, and the same rule holds for those messages."""
    if not isinstance(notice, Failed | Recovered | Paused | Undelivered | OwnerLeft | Spending | Note):
        return notice
    if not (notice.schedule_id or isinstance(notice, OwnerLeft)) or not (admin := await _admin_at(duly, address)):
        return notice
    if isinstance(notice, OwnerLeft):
        theirs = await duly.db.read(schedules.owned, notice.person_id)
        names = {whole(each).name: each.name for each in await shown(duly, admin, theirs)}
        return replace(notice, names=[names.get(name, PRIVATE) for name in notice.names])
    for schedule in await duly.db.read(schedules.still_stored, [notice.schedule_id]):
        [seen] = await shown(duly, admin, [schedule])
        if is_withheld(seen) and await duly.db.read(people.stand_in, schedule.owner_id, now()) != admin.id:
            return _without_words(notice, schedule, seen.name)
    return notice


def whole(schedule: Schedule) -> Schedule:
    """Return the schedule behind a copy. A change must start from this, and must not show it."""
    original: Schedule = instance_state(schedule).info.get("whole", schedule)
    return original


def is_withheld(row: Schedule | Run) -> bool:
    return "whole" in instance_state(row).info


def withheld_plan(plan: Plan) -> Plan:
    places = {"private": "a private place"} if plan.destinations else {}
    return Plan(text=PRIVATE, destinations=places, **plan.model_dump(include=_SETTINGS, exclude_defaults=True))


def _without_plan(schedule: Schedule) -> Schedule:
    state = instance_state(schedule)
    copy = Schedule(**{key: value for key, value in state.dict.items() if key in state.mapper.attrs})
    instance_state(copy).info["whole"], copy.plan = schedule, ""
    with suppress(ValueError):
        copy.plan = withheld_plan(Plan.from_text(schedule.plan)).to_text()
    return copy


def _has_chosen_name(schedule: Schedule) -> bool:
    """An import or a copy gives a made-up name as if it were a chosen one."""
    with suppress(ValueError):
        if schedule.name_is_chosen:
            return not schedule.name_key.startswith(schedules.name_key(name_for(Plan.from_text(schedule.plan).text)))
    return False


def _nameless(copy: Schedule) -> Schedule:
    """Also take out a name that was made from its words, and the reasons that may quote them."""
    copy.name = copy.name if _has_chosen_name(whole(copy)) else f"Private schedule {copy.id}"
    copy.name_key = schedules.name_key(copy.name)
    copy.failure_causes, copy.delivery_faults = map(_without_reasons, (copy.failure_causes, copy.delivery_faults))
    if copy.pause_kind == "fault":
        copy.pause_reason = REASON
    return copy


def _without_reasons(faults: dict[str, Any] | None) -> dict[str, Any] | None:
    return faults and {key: fault | {"reason": REASON} for key, fault in faults.items()}


def _withhold(entry: Entry) -> None:
    """The rows are detached, so this is not stored."""
    run, _, sent = entry
    instance_state(run).info["whole"] = None
    run.text = run.data = run.instructions = run.context = run.thread_name = None
    run.error = run.error if run.status in _NOT_RUN else run.error and REASON
    run.plan = run.plan and withheld_plan(Plan.of(run)).to_text()
    for delivery in sent:
        delivery.address, delivery.parts, delivery.notice = "a private place", None, {"kind": delivery.notice["kind"]}
        delivery.error, delivery.held_up_by = delivery.error and REASON, delivery.held_up_by and REASON


def _without_words(notice: Notice, schedule: Schedule, name: str) -> Notice:
    """Admins need the reason for a fault of the installation or of a chat, unless it quotes the schedule."""
    # They hear of every failure of the operator's schedules, whose reason may be a report or a command's output.
    is_undelivered = schedule.delivery_faults and not schedule.failures
    is_of_a_run = isinstance(notice, Failed) or (isinstance(notice, Paused) and not is_undelivered)

    def told(reason: str) -> str:
        return REASON if (is_of_a_run and schedule.owner_id == OPERATOR_ID) or _quotes(reason, schedule) else reason

    if isinstance(notice, Note):
        return replace(notice, title=notice.title.replace(schedule.name, name), text=told(notice.text))
    if isinstance(notice, Spending):
        notice = replace(notice, whose=notice.whose.replace(schedule.name, name))
    if isinstance(notice, Failed | Paused | Undelivered):
        notice = replace(notice, reason=told(notice.reason))
    return replace(notice, schedule_name=name)


def _quotes(text: str, schedule: Schedule) -> bool:
    with suppress(ValueError):
        plan = Plan.from_text(schedule.plan)
        words = plan.text.split()
        phrases = (" ".join(words[at : at + _QUOTATION]) for at in range(max(1, len(words) - _QUOTATION + 1)))
        own = (schedule.name, *plan.channels, *filter(None, [plan.gate]), *phrases)
        return any(each in text for each in own)
    return False


def _places(stored_plan: str) -> list[str]:
    try:
        return list(Plan.from_text(stored_plan).destinations)
    except ValueError:
        return []


async def _admin_at(duly: Installation, address: str) -> Actor | None:
    """One who is listed in the settings may never have spoken to duly."""
    person = await duly.db.read(people.with_account, address)
    accounts = tuple(each.address for each in person.accounts) if person else (address,)
    if (person and person.admin) or any(each in duly.settings.admins for each in accounts):
        return Actor(person.id if person else 0, "", address, admin=True, zone=None, accounts=accounts)
    return None

"""Decide who may see what of the audit record."""

import json
from contextlib import suppress

from scheduler.base.masking import masked, masked_within
from scheduler.core.access import Actor
from scheduler.core.requester import Requester
from storage.scheduling import audit
from storage.scheduling.audit import Deed
from storage.tables import AuditEntry, Schedule


async def latest(requester: Requester, schedule_id: str | None, limit: int, before: int | None) -> list[Deed]:
    """Return the entries, newest first. The caller must have checked the right to view the schedule."""
    duly, actor = requester.duly, requester.actor
    deeds = await duly.db.read(audit.deeds, limit, schedule_id, actor.sees_only, before)
    shown = {each.id: each for each in await requester.all_shown([of for *_, of in deeds if of])}
    for entry, _, _, of in deeds:
        # It may quote what only the owner could read. The row is detached, so this is not stored.
        entry.detail = duly.mask(_masked(entry.detail)) if entry.detail and _is_theirs(actor, entry, of) else None
    return [(entry, who, whom, of and shown[of.id]) for entry, who, whom, of in deeds]


def _masked(detail: str) -> str:
    """An edit is recorded as JSON, whose quotes and escapes would hide where a secret ends."""
    with suppress(ValueError, RecursionError):
        if isinstance(options := json.loads(detail), dict):
            return json.dumps(masked_within(options), ensure_ascii=False, separators=(",", ":"))
    return masked(detail)


def _is_theirs(actor: Actor, entry: AuditEntry, schedule: Schedule | None) -> bool:
    if actor.is_operator or actor.id == entry.person_id or not schedule:
        return True
    return schedule.belongs_to(actor.id, as_of=entry.at)

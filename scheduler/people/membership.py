"""Notice when a person has left, has moved to another zone, or can no longer post where they deliver."""

import asyncio
import json
from collections import defaultdict
from contextlib import suppress

from sqlalchemy.orm import Session

from scheduler.base.errors import Refusal
from scheduler.config.platforms import takes_presses
from scheduler.core import access
from scheduler.core.installation import Installation
from scheduler.core.transaction import Transaction
from scheduler.lifecycle import lifecycle
from scheduler.model.notices import OwnerLeft, ZoneChanged
from scheduler.model.platform import Gone
from storage.access import named_chats, people
from storage.scheduling import schedules
from storage.tables import OPERATOR_ID

SWEEP_EVERY = 3600
SHORTEST_PAUSE, USUAL_PAUSE = 3, 30
"""These are seconds between two owners. Even the shortest leaves most of a platform's rate limit to commands."""


async def review(duly: Installation, owner_id: int) -> None:
    """Check an owner's access, zone and destinations. A platform that cannot be asked changes nothing."""
    try:
        owner = await access.as_of_now(duly, owner_id)
    except access.NotLetIn:
        await duly.write(pause_for_owner_who_left, owner_id)
        return
    except Refusal:
        return
    if offer := await zone_change(duly, owner.id, owner.zone):
        await duly.write(lambda tx: tx.send(offer, [owner.account]))
    for address, labels in (await duly.db.read(_by_destination, owner_id)).items():
        with suppress(Refusal):
            if await _is_barred(duly, owner, address):
                for schedule_id, label in labels.items():
                    reason = f"{owner.name} can no longer post in {label}. Edit where it goes, then resume it."
                    await duly.write(_pause, schedule_id, reason)


async def zone_change(duly: Installation, person_id: int, zone: str | None) -> ZoneChanged | None:
    """Return an offer to move a person's schedules, the first time that they are seen in a new zone."""
    old = (await duly.db.read(people.get, person_id)).seen_zone
    if zone in (None, old):
        return None
    await duly.db.write(people.change, person_id, seen_zone=zone)
    if old and zone and (left := [each for each in await duly.db.read(schedules.owned, person_id) if each.zone == old]):
        return ZoneChanged(schedule_id="", schedule_name="", old=old, new=zone, schedules=len(left))
    return None


def pause_for_owner_who_left(tx: Transaction, owner_id: int) -> None:
    """Pause their schedules and end their access. The admins get one card, however often this is called."""
    owner = people.get(tx.db, owner_id)
    if owner.left_at:
        return
    owner.left_at, theirs = tx.now, schedules.owned(tx.db, owner_id)
    for schedule in schedules.owned(tx.db, owner_id, ("active", "paused", "completed", "unlisted")):
        lifecycle.take_back(tx, schedule, lifecycle.OWNER_LEFT)
    for schedule in theirs:
        # Neither its date nor `resume all` must start it again.
        if schedule.status == "active" or schedule.resume_at or lifecycle.is_paused_with_others(schedule):
            lifecycle.pause(tx, schedule, lifecycle.OWNER_LEFT, schedule.resume_at, "owner left")
    admins = set(tx.admins()) - {account.address for account in owner.accounts}
    people.end_all_access(tx.db, owner_id)
    if names := [schedule.name for schedule in theirs]:
        tx.send(OwnerLeft(schedule_id="", schedule_name="", person_id=owner_id, person=owner.name, names=names), admins)


async def review_all(duly: Installation) -> None:
    for owner_id in (owners := await duly.db.read(people.owners)):
        if owner_id != OPERATOR_ID:
            await review(duly, owner_id)
            await asyncio.sleep(max(SHORTEST_PAUSE, min(USUAL_PAUSE, SWEEP_EVERY / len(owners))))


def _by_destination(db: Session, owner_id: int) -> dict[str, dict[str, str]]:
    """Return, for each address, the active schedules that deliver there and what each calls it."""
    found = defaultdict[str, dict[str, str]](dict)
    for schedule_id, plan, _ in schedules.plans(db, "active", owner_id):
        with suppress(ValueError):
            for address, label in json.loads(plan).get("destinations", {}).items():
                found[address][schedule_id] = label
    return found


def _pause(tx: Transaction, schedule_id: str, reason: str) -> None:
    lifecycle.pause_and_tell(tx, schedules.get(tx.db, schedule_id), reason)


async def _is_barred(duly: Installation, owner: access.Actor, address: str) -> bool:
    """Return whether it is closed to the owner but open to the bot. The outbox finds what is closed to the bot."""
    if not takes_presses(address):
        return not access.may_send_to(duly, owner, address)
    if ((named := await duly.db.read(named_chats.at, address)) and named.is_open) or await access.is_in(
        duly, owner, address
    ):
        return False
    with suppress(Gone):
        return bool(await duly.platform(address).inspect(address, None))
    return False

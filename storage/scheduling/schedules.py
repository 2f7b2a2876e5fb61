"""These queries find and change schedules."""

import random
import unicodedata
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import (
    ColumnElement,
    CompoundSelect,
    Select,
    exists,
    func,
    literal_column,
    or_,
    select,
    true,
    union_all,
    update,
)
from sqlalchemy.orm import Session, aliased, joinedload

from storage.database import changed
from storage.tables import Schedule, ScheduleStatus, Share

GOING_ON: tuple[ScheduleStatus, ...] = ("active", "paused")
_BY_NEXT_RUN = (Schedule.next_run_at.nulls_last(), Schedule.id)
LISTED: tuple[ScheduleStatus, ...] = (*GOING_ON, "completed")

# No vowels, so that an id is never a word, and nothing that looks like something else.
_ID_LETTERS = "bcdfghjkmnpqrstvwxz"
_ID_DIGITS = "23456789"

# A literal, as a database uses a partial index only when it can see the value.
_NOT_REMOVED = Schedule.status.not_in([literal_column("'removed'"), literal_column("'unlisted'")])


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def unused_ids(db: Session, number: int) -> list[str]:
    found: set[str] = set()
    while missing := min(number - len(found), 1000):
        fresh = {
            random.choice(_ID_LETTERS) + "".join(random.choices(_ID_LETTERS + _ID_DIGITS, k=5)) for _ in range(missing)
        }
        found |= fresh.difference(db.scalars(select(Schedule.id).where(Schedule.id.in_(fresh))))
    return list(found)


def get(db: Session, schedule_id: str) -> Schedule:
    return db.get_one(Schedule, schedule_id, options=[joinedload(Schedule.owner)], populate_existing=True)


def ids_seen_by(person_id: int, statuses: Sequence[ScheduleStatus]) -> CompoundSelect[str]:
    """Select a person's own schedules and those shared with them."""
    each = aliased(Schedule)
    own = select(each.id).where(each.owner_id == person_id, each.status.in_(statuses))
    shared = select(each.id).join(Share, Share.schedule_id == each.id).where(Share.person_id == person_id)
    return union_all(own, shared.where((each.status + "").in_(statuses)))


def is_seen_by(person_id: int | None) -> ColumnElement[bool]:
    """Test one schedule as `ids_seen_by` would, for a query that has a better index. None sees all."""
    if person_id is None:
        return true()
    return or_(
        Schedule.owner_id + 0 == person_id,
        exists().where(Share.schedule_id == Schedule.id, Share.person_id == person_id),
    )


def _where(*conditions: ColumnElement[bool]) -> Select[Schedule]:
    return select(Schedule).options(joinedload(Schedule.owner)).where(*conditions)


def has_status(*statuses: ScheduleStatus) -> ColumnElement[bool]:
    """Filter by status without its index, which is a slow way to the few schedules of one person."""
    return (Schedule.status + "").in_(statuses)


def matching(db: Session, id_or_name: str, viewer: int | None) -> Sequence[Schedule]:
    """Find schedules by id, whoever the viewer is, or by name. A removed one has only its id."""
    key = name_key(id_or_name)
    by_id = _where(Schedule.id == key, Schedule.status != "unlisted")
    named = _where(Schedule.name_key == key, has_status(*LISTED), is_seen_by(viewer))
    return [*db.scalars(by_id), *db.scalars(named.limit(11))]


def with_trigger(db: Session, trigger_hash: str) -> Schedule | None:
    return db.scalar(_where(Schedule.trigger_hash == trigger_hash, has_status(*LISTED)))


def in_conversation(db: Session, address: str) -> Sequence[Schedule]:
    """Return a conversation's schedules, of which each person who has spoken there has one."""
    return db.scalars(_where(Schedule.conversation == address)).all()


def retire_name(db: Session, owner_id: int, name: str) -> None:
    """Rename a completed schedule that has this name, or verbs would go to it and not to the new one."""
    suffix, is_it = (
        " (" + Schedule.id + ")",
        (Schedule.owner_id + 0 == owner_id) & (Schedule.name_key == name_key(name)),
    )
    renamed = {
        "name": func.substr(Schedule.name, 1, 70).concat(suffix),
        "name_key": func.substr(Schedule.name_key, 1, 70).concat(suffix),
    }
    db.connection().execute(update(Schedule).where(is_it, has_status("completed")).values(renamed))


def name_keys(db: Session, owner_id: int, like: str | None) -> set[str]:
    """Return all of this owner's name keys, or only those that could be `like` with or without a number."""
    theirs = select(Schedule.name_key).where(Schedule.owner_id == owner_id, _NOT_REMOVED)
    if like is not None:
        theirs = theirs.where(Schedule.name_key.between(name_key(like), f"{name_key(like)} :"))
    return set(db.scalars(theirs))


def listed(
    db: Session,
    viewer: int | None,
    offset: int = 0,
    limit: int | None = None,
    statuses: Sequence[ScheduleStatus] = LISTED,
) -> list[Schedule]:
    """List active ones first, by their next run. Each status is read alone, so that the index gives the order."""
    found: list[Schedule] = []
    for status in statuses:
        wanted = [Schedule.status == status] if viewer is None else [Schedule.id.in_(ids_seen_by(viewer, [status]))]
        ordered = select(Schedule.id).where(*wanted).order_by(*_BY_NEXT_RUN)
        page = ordered.offset(offset).limit(None if limit is None else limit - len(found))
        found += db.scalars(_where(Schedule.id.in_(page)).order_by(*_BY_NEXT_RUN))
        if len(found) == limit:
            break
        offset = 0 if found else max(0, offset - (db.scalar(select(func.count()).where(*wanted)) or 0))
    return found


def after_id(
    db: Session, viewer: int | None, last_id: str, limit: int, statuses: Sequence[ScheduleStatus]
) -> Sequence[Schedule]:
    """List schedules by id, an order that nothing changes, so that paging misses none."""
    theirs = has_status(*statuses) if viewer is None else Schedule.id.in_(ids_seen_by(viewer, statuses))
    return db.scalars(_where(theirs, Schedule.id > last_id).order_by(Schedule.id).limit(limit)).all()


def owned(db: Session, owner_id: int, statuses: Sequence[ScheduleStatus] = GOING_ON) -> Sequence[Schedule]:
    theirs = _where(Schedule.owner_id == owner_id, Schedule.status.in_(statuses))
    return db.scalars(theirs.order_by(Schedule.name_key)).all()


def count_of(db: Session, owner_id: int) -> int:
    return db.scalar(select(func.count()).where(Schedule.owner_id == owner_id, Schedule.status.in_(GOING_ON))) or 0


def count_by_owner(db: Session) -> dict[int, int]:
    return dict(
        db.execute(
            select(Schedule.owner_id, func.count()).where(has_status(*GOING_ON)).group_by(Schedule.owner_id)
        ).all()
    )


def plans(
    db: Session, status: ScheduleStatus, owner_id: int | None, *only: ColumnElement[bool]
) -> Sequence[tuple[str, str, int]]:
    """Return the id, the plan and the owner of each schedule with this status."""
    found = select(Schedule.id, Schedule.plan, Schedule.owner_id).where(Schedule.status == status, *only)
    return db.connection().execute(found if owner_id is None else found.where(Schedule.owner_id == owner_id)).all()


def with_ids(db: Session, ids: Collection[str], status: ScheduleStatus) -> Sequence[Schedule]:
    return db.scalars(_where(Schedule.id.in_(ids), has_status(status))).all()


def still_stored(db: Session, ids: Collection[str]) -> Sequence[Schedule]:
    """Return those that still exist, since erasing a person deletes theirs."""
    return db.scalars(_where(Schedule.id.in_(ids))).all()


def mentioning(db: Session, words: str) -> Sequence[Schedule]:
    return db.scalars(select(Schedule).where(Schedule.plan.contains(words, autoescape=True))).all()


def revise(db: Session, schedule: Schedule, **values: Any) -> bool:
    """Change a schedule. Return False if it was changed after `schedule` was read."""
    as_read = update(Schedule).where(Schedule.id == schedule.id, Schedule.revision == schedule.revision)
    return changed(db, as_read.values(revision=Schedule.revision + 1, **values))


def to_resume(db: Session, now: datetime) -> Sequence[Schedule]:
    return db.scalars(select(Schedule).where(Schedule.resume_at <= now).limit(200)).all()

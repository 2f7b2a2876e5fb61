"""Gather a month's runs, both past and to come."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from sqlalchemy.orm import Session

from bot.commands.context import Asker
from scheduler.timing import Recurrence, TimingError
from scheduler.timing import named_days as days
from storage.execution import history
from storage.scheduling import schedules
from storage.tables import Schedule

MOST_SCHEDULES = 200


@dataclass(frozen=True)
class Planned:
    schedule: Schedule
    first_at: datetime
    times: int
    """It is due this many times on that day."""


@dataclass
class Day:
    past: Counter[str] = field(default_factory=Counter)
    """This counts the runs by status."""
    planned: list[Planned] = field(default_factory=list)


@dataclass(frozen=True)
class Month:
    first: date
    zone: ZoneInfo
    days: dict[date, Day]
    is_partial: bool
    """There are more schedules than it covers."""


async def month(asker: Asker, first: date, only: Schedule | None = None) -> Month:
    found = [only] if only else await asker.all_shown(await asker.duly.db.read(covered, asker))
    return await asker.duly.db.read(_month, asker, first, found)


def covered(db: Session, asker: Asker) -> Sequence[Schedule]:
    """Return the schedules that a calendar covers, the asker's own first, and one more if there are more."""
    own = schedules.listed(db, asker.actor.id, limit=MOST_SCHEDULES + 1)
    others = (
        schedules.listed(db, None, limit=MOST_SCHEDULES + 1) if asker.actor.admin and len(own) <= MOST_SCHEDULES else []
    )
    return list(dict.fromkeys([*own, *others]))[: MOST_SCHEDULES + 1]


def _month(db: Session, asker: Asker, first: date, found: Sequence[Schedule]) -> Month:
    zone, following = asker.zone_or_utc, (first + timedelta(32)).replace(day=1)
    chosen, by_day = found[:MOST_SCHEDULES], defaultdict[date, Day](Day)
    bounds = days.start_of(first, zone), days.start_of(following, zone)
    for at, status, number in history.tally(db, [schedule.id for schedule in chosen], *bounds):
        by_day[at.astimezone(zone).date()].past[status] += number
    for schedule in chosen:
        if schedule.status == "active" and schedule.next_run_at and schedule.next_run_at < bounds[1]:
            with suppress(TimingError):
                for at, times in _daily(
                    schedule.recurrence or "", max(schedule.next_run_at, bounds[0]), bounds[1], zone
                ):
                    by_day[at.date()].planned.append(Planned(schedule, at, times))
    for day in by_day.values():
        day.planned.sort(key=lambda planned: planned.first_at.time())
    return Month(first, zone, dict(sorted(by_day.items())), len(found) > MOST_SCHEDULES)


@lru_cache(maxsize=4096)
def _daily(stored: str, since: datetime, until: datetime, zone: ZoneInfo) -> list[tuple[datetime, int]]:
    """Return the first occurrence of each day, and how many that day has."""
    moments, found, first = Recurrence.from_text(stored).timestamps(since, until), [], 0
    while first < len(moments):
        local = datetime.fromtimestamp(moments[first], zone)
        following = bisect_left(moments, days.start_of(local.date() + timedelta(1), zone).timestamp(), first + 1)
        found.append((local, following - first))
        first = following
    return found

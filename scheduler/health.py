"""Find out whether the work that is due is getting done.

Everything that reports on health asks here. The answer is read from the database, so every process gives the same one.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import IntEnum
from zoneinfo import ZoneInfo

from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from scheduler.base.moments import counted, day_and_time, now, spelled
from scheduler.core import visibility
from scheduler.core.access import Actor
from scheduler.core.installation import Installation
from scheduler.model.address import TERMINAL, Address
from scheduler.model.plan import Plan
from scheduler.runs.failures import WATCHDOG_REMEMBERED
from storage.database import cause_of
from storage.operations import health, leadership, outages
from storage.operations.health import Backlog
from storage.scheduling import claims, clock, schedules
from storage.tables import LEARNS_NOTHING_AFTER, Schedule

STALE_AFTER = timedelta(seconds=30)
"""The leader's beat, its clock and its chat connections are stale after this long."""
STALLED_AFTER = timedelta(minutes=2)
"""A queue that has not moved for this long is stalled."""
LATE_AFTER = timedelta(minutes=15)
"""A run or a message is late after this long, even in a queue that is moving."""
MOST_NAMED = 100

NO_LEADER = "Nothing is keeping time now. Schedules run only under `duly serve`, `duly` or `duly run-due`."
_SEE_LOG = "The operator can look in duly's log, and restart it."


class Level(IntEnum):
    NOTICE = 0
    """Nothing is failing, but it is worth a look."""
    FAILING = 1
    """One schedule or destination is failing, while duly itself works."""
    BEHIND = 2
    """duly is not getting its work done, and a restart would not change that."""
    STUCK = 3
    """A part of duly has stopped, and a restart may mend it."""


@dataclass(frozen=True)
class Problem:
    part: str
    """This is a name that anyone may see, such as `clock` or `slack`."""
    level: Level
    text: str
    schedule_id: str | None = None

    @property
    def is_fault(self) -> bool:
        return self.level >= Level.FAILING


async def problems(duly: Installation, viewer: Actor | None = None, *, own_only: bool = False) -> list[Problem]:
    """Return the problems of duly itself, and of the schedules that `viewer` may know of. The worst come first.

    With no viewer the texts are about everyone's schedules, so only parts and levels may be shown.
    """
    owner_id = None if viewer is None else viewer.id if own_only else viewer.sees_only
    try:
        backlogs = [each for each in await duly.db.read(health.backlogs) if each.address != TERMINAL]
        found = await duly.db.read(_of_duly, duly, backlogs)
        found += await _of_schedules(duly, viewer, owner_id)
        found += await _of_destinations(duly, viewer, owner_id, backlogs)
    except DBAPIError as error:
        return [Problem("database", Level.STUCK, f"The database failed: {cause_of(error)}.")]
    return sorted(found, key=lambda problem: -problem.level)


async def has_leader(duly: Installation) -> bool:
    return _is_fresh(await duly.db.read(leadership.last_beat))


def _is_fresh(beat: datetime | None) -> bool:
    # A beat in the future is one from before the clock was set back.
    return beat is not None and abs(now() - beat) < STALE_AFTER


def _of_duly(db: Session, duly: Installation, backlogs: Sequence[Backlog]) -> list[Problem]:
    leader = clock.readings(db)
    if not _is_fresh(leader.seen_at):
        return [Problem("clock", Level.STUCK, NO_LEADER)]
    return [*_clock(db, leader.clock_reached), *_outages(db), *_queue(db), *_calls(db), *_delivery(db, duly, backlogs)]


def _clock(db: Session, reached: datetime | None) -> Iterator[Problem]:
    if (due_at := claims.next_due_at(db)) and now() - due_at > STALE_AFTER:
        late = f"The clock has stopped: a schedule is {spelled(now() - due_at)} overdue."
        yield Problem("clock", Level.STUCK, f"{late} {_SEE_LOG}")
    if reached and reached - now() > STALLED_AFTER:
        behind = f"This machine's clock is {spelled(reached - now())} behind a time that duly has already seen."
        yield Problem("clock", Level.BEHIND, f"{behind} Schedules wait until it catches up or is corrected.")


def _outages(db: Session) -> Iterator[Problem]:
    for outage in outages.current(db):
        if outage.kind == "chat":
            down = f"{outage.name.title()} is not connected, so commands and buttons there get no answer."
            yield Problem(outage.name, Level.STUCK, f"{down} The operator can run `duly doctor`.")
        else:
            yield Problem("leader", Level.STUCK, f"A loop of duly's ({outage.name}) hangs or keeps failing. {_SEE_LOG}")


def _queue(db: Session) -> Iterator[Problem]:
    if not health.has_running(db) and (number := health.runs_waiting(db, now() - STALLED_AFTER)):
        yield Problem("runs", Level.STUCK, f"No run is being started, with {number:,} waiting. {_SEE_LOG}")
    elif number := health.runs_waiting(db, now() - LATE_AFTER):
        late = f"The queue is behind: {counted(number, 'run')} could not start in {spelled(LATE_AFTER)}."
        yield Problem("runs", Level.BEHIND, f"{late} The operator can raise the limits in config.toml.")


def _calls(db: Session) -> Iterator[Problem]:
    """A call that is executing has until its run's deadline."""
    number = sum(
        now() - (moved_at or run.due_at) > STALLED_AFTER + timedelta(minutes=Plan.of(run).deadline * is_executing)
        for run, is_executing, moved_at in health.calls_to_make(db)
    )
    if number:
        text = f"The approved calls of {counted(number, 'run')} have not been executed. {_SEE_LOG}"
        yield Problem("approvals", Level.BEHIND, text)


def _delivery(db: Session, duly: Installation, backlogs: Sequence[Backlog]) -> Iterator[Problem]:
    by_platform, since = defaultdict[str, list[Backlog]](list), now() - STALLED_AFTER
    for backlog in backlogs:
        # Each webhook is someone's own server, so its errors are not those of a whole platform.
        if backlog.waiting_since < since and not (backlog.error and Address(backlog.address).platform == "webhook"):
            by_platform[Address(backlog.address).platform].append(backlog)
    for platform, waiting in by_platform.items():
        if not duly.find_platform(platform):
            continue
        # While other chats get theirs, a message that has met no error and has not been tried is only in a long queue.
        if is_moving := health.has_sent(db, platform, since):
            late = now() - LATE_AFTER
            waiting = [each for each in waiting if not each.error and (each.trying_since or each.waiting_since < late)]
        if waiting:
            is_untried = not is_moving and not any(each.trying_since for each in waiting)
            longest = spelled(now() - min(each.waiting_since for each in waiting))
            messages = counted(sum(each.messages for each in waiting), "message")
            text = f"Delivery by {platform.title()} is held up: {messages} waiting, for up to {longest}."
            level, advice = (Level.STUCK, f" {_SEE_LOG}") if is_untried else (Level.BEHIND, "")
            yield Problem("delivery", level, text + advice)


async def _of_destinations(
    duly: Installation, viewer: Actor | None, owner_id: int | None, backlogs: Sequence[Backlog]
) -> list[Problem]:
    def cause(backlog: Backlog) -> str | None:
        platform = Address(backlog.address).platform
        return backlog.error if duly.find_platform(platform) else f"{platform.title()} is not set up."

    held_up = {each.address: each for each in backlogs if cause(each)}
    if not held_up:
        return []
    theirs, of_schedules = defaultdict[str, int](int), defaultdict[str, set[str]](set)
    for address, schedule_id, number in await duly.db.read(health.unsent_by_schedule, owner_id):
        if address in held_up:
            theirs[address] += number
            of_schedules[address].add(schedule_id)
    found = []
    for address in list(held_up if owner_id is None else theirs)[:MOST_NAMED]:
        messages = counted(held_up[address].messages if owner_id is None else theirs[address], "message")
        senders = await duly.db.read(schedules.still_stored, sorted(of_schedules[address])[:MOST_NAMED])
        if senders and all(map(visibility.is_withheld, await _shown(duly, viewer, senders))):
            text = f"Waiting for a private place: {messages}. {visibility.REASON}"
        else:
            text = f"Waiting for {address}: {messages}. {cause(held_up[address])}"
        found.append(Problem("destinations", Level.FAILING, text))
    return found


async def _of_schedules(duly: Installation, viewer: Actor | None, owner_id: int | None) -> list[Problem]:
    troubled = await duly.db.read(health.troubled, owner_id, MOST_NAMED + 1)
    skipping = await duly.db.read(health.skipping, owner_id, MOST_NAMED)
    found = [problem for each in await _shown(duly, viewer, troubled[:MOST_NAMED]) for problem in _troubles(each)]
    for each in await _shown(duly, viewer, skipping):
        advice = "Its runs are being skipped, because an earlier one has not ended. Ask `why`, or run it less often."
        found.append(_about(each, Level.FAILING, advice))
    if len(troubled) > MOST_NAMED:
        more = f"More than {MOST_NAMED} schedules have troubles. Mend these, then look again."
        found.append(Problem("schedules", Level.NOTICE, more))
    return found


async def _shown(duly: Installation, viewer: Actor | None, found: Sequence[Schedule]) -> Sequence[Schedule]:
    return await visibility.shown(duly, viewer, found) if viewer else found


def warning(schedule: Schedule) -> str | None:
    failures = [f"Failing: {cause['reason']}" for cause in (schedule.failure_causes or {}).values()]
    undelivered = [f"Not delivered: {fault['reason']}" for fault in (schedule.delivery_faults or {}).values()]
    return " ".join(failures[-1:] + undelivered) or None


def _troubles(schedule: Schedule) -> Iterator[Problem]:
    if schedule.status == "paused" and schedule.pause_kind in ("fault", "owner left"):
        yield _about(schedule, Level.FAILING, f"It paused itself, and will not run. {schedule.pause_reason}")
    elif failing := warning(schedule):
        # Once a person has paused it, no work of its is due.
        yield _about(schedule, Level.NOTICE if schedule.status == "paused" else Level.FAILING, failing)
    if schedule.watchdog_at and now() - schedule.watchdog_at < WATCHDOG_REMEMBERED:
        when = day_and_time(schedule.watchdog_at, ZoneInfo(schedule.zone))
        advice = "If that happens again, raise its deadline or narrow its job."
        yield _about(schedule, Level.NOTICE, f"The watchdog closed a run on {when}. {advice}")
    if schedule.status == "active" and schedule.learned_nothing >= LEARNS_NOTHING_AFTER:
        same = f"Its last {schedule.learned_nothing + 1} runs all saw the same, so it runs and learns nothing."
        yield _about(schedule, Level.NOTICE, f"{same} Run it less often, give it a gate, or check what it reads.")


def _about(schedule: Schedule, level: Level, text: str) -> Problem:
    return Problem("schedules", level, f"{schedule.name}: {text}", schedule.id)

"""Undo what a clock that was ahead did to the schedules, so that they go on from the true time."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from scheduler.approvals.waiting import VALID_FOR
from scheduler.base.errors import Refusal
from scheduler.base.moments import counted, day_and_time
from scheduler.core.transaction import Transaction
from scheduler.findings.reminders import SNOOZE
from scheduler.lifecycle import lifecycle
from scheduler.lifecycle.missed import TICK
from scheduler.model import deadline
from scheduler.model.plan import Plan
from scheduler.timing import Recurrence
from storage.execution import runs
from storage.scheduling import claims, clock
from storage.tables import Run, Schedule

SMALL_STEP = timedelta(hours=3)
"""An occurrence that ran at most this early counts as done, as it does in cron. Only a monitor looks again."""


def rewind(tx: Transaction) -> str:
    """Bring the schedules back to the true time, and return what the operator should know."""
    changed = clock.changed_ahead(tx.db, tx.now)
    ahead = defaultdict[str, list[Run]](list, {schedule_id: [] for schedule_id in changed})
    for run in clock.claimed_ahead(tx.db, tx.now):
        ahead[run.schedule_id].append(run)
    early = 0
    for schedule_id, rows in ahead.items():
        # The clock reports a schedule that can't be read.
        with suppress(Refusal):
            early += _rewind_one(tx, tx.db.get_one(Schedule, schedule_id), rows)
    for run, _ in runs.in_status(tx.db, "running"):
        deadline.bring_back(run, tx.now)
    clock.bring_back(tx.db, tx.now, snooze=SNOOZE, approval=VALID_FOR)
    said = ["Schedules go on from the time that it shows now."]
    if early:
        said.append(f"{counted(early, 'occurrence')} ran early and will run again on time, as the history says.")
    if changed:
        said.append("Check the next run of any schedule that was made or edited while the clock was wrong.")
    return " ".join(said)


def _rewind_one(tx: Transaction, schedule: Schedule, rows: Sequence[Run]) -> int:
    """Rewind one schedule, and return how many of its occurrences ran early and are due again."""
    plan, recurrence = lifecycle.read(schedule)
    unrun = [run for run in rows if run.started_at is None and _reaches_past(run, recurrence, tx.now)]
    early = [run for run in rows if run.started_at and _is_due_again(run, plan, tx.now)]
    go_on_after = min([tx.now, *(run.due_at - TICK for run in unrun)])
    # A period that ended in the future would leave a hole.
    if (unrun or early) and schedule.covered_until and schedule.covered_until > tx.now:
        periods = [run.since for run in early if run.since and run.since <= tx.now]
        schedule.covered_until = min(periods, default=None) or clock.last_success(tx.db, schedule.id, tx.now)
    for run in unrun:
        tx.db.delete(run)
    for number, run in enumerate(reversed(early), 1):
        note = f"The clock was wrong, so this ran early. It was for {day_and_time(run.due_at, recurrence.zone)}."
        # This frees its slot. No two runs of a schedule may share a due time.
        run.due_at, run.late = tx.now - number * TICK, False
        run.error = " ".join(filter(None, [run.error, note]))
    tx.db.flush()
    lifecycle.wind_back(tx, schedule, _first_free(tx, schedule, recurrence, go_on_after))
    return len(early)


def _reaches_past(run: Run, recurrence: Recurrence, now: datetime) -> bool:
    return run.due_at > now or recurrence.catch_up(run.due_at, now)[1] + 1 < run.occurrences


def _is_due_again(run: Run, plan: Plan, now: datetime) -> bool:
    return run.due_at - now > (timedelta() if plan.alerts else SMALL_STEP)


def _first_free(tx: Transaction, schedule: Schedule, recurrence: Recurrence, after: datetime) -> datetime | None:
    taken = claims.taken_slots(tx.db, [schedule.id], after)[schedule.id]
    slot = recurrence.after(after)
    while slot and slot.astimezone(UTC) in taken:
        slot = recurrence.after(slot)
    return slot

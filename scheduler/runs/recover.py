"""Close or requeue the runs that will not end by themselves."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta

from scheduler.approvals import waiting
from scheduler.core.transaction import Transaction
from scheduler.model import deadline
from scheduler.model.outcome import Fault, Outcome
from scheduler.model.plan import Plan
from scheduler.runs.leases import LEASE_SECONDS
from scheduler.runs.settle import settle
from storage.execution import runs
from storage.execution.runs import Key
from storage.messaging import deliveries
from storage.operations import leadership
from storage.tables import Run, Schedule

MOST_CUT_OFFS = 2
START_WITHIN = timedelta(minutes=15)
UNWATCHED = timedelta(seconds=5)
"""While duly is running, it notices a deadline sooner than this."""


def after_cut_off(tx: Transaction, *, by_crash: bool) -> None:
    """Deal with what a leader was doing when it stopped. The runs of workers go on."""
    stopped_at = (leadership.last_beat(tx.db) if by_crash else None) or tx.now
    for run, schedule in runs.in_status(tx.db, "running"):
        if run.lease_until is None:
            _cut_off(tx, run, schedule, stopped_at, by_crash)
    for run, schedule in runs.in_status(tx.db, "queued"):
        due_again = schedule.status == "active" and schedule.next_run_at and schedule.next_run_at <= tx.now
        if by_crash and run.cause == "clock" and due_again:
            run.status, run.finished_at = "skipped", tx.now
            run.error = "duly was not running, and a later occurrence took its place."
    waiting.after_cut_off(tx)
    deliveries.release_parked(tx.db)
    runs.restart_wait(tx.db, tx.now)


def cut_off_abandoned(tx: Transaction, leases: Mapping[Key, datetime | None]) -> None:
    """Nobody is executing these, unless a lease has been renewed since it was read."""
    for key, lease_until in leases.items():
        if (current := runs.current(tx.db, *key)) and current[0].lease_until == lease_until:
            renewed_at = lease_until - timedelta(seconds=LEASE_SECONDS) if lease_until else tx.now
            _cut_off(tx, *current, min(renewed_at, tx.now), by_crash=True)


def hand_back(tx: Transaction, keys: Collection[Key]) -> None:
    """Their worker has stopped in good order."""
    for key in keys:
        if current := runs.current(tx.db, *key):
            _cut_off(tx, *current, tx.now, by_crash=False)


def close_past_deadline(tx: Transaction, long_overdue: Collection[Key]) -> None:
    for run, schedule in runs.past_deadline(tx.db, tx.now):
        plan = Plan.of(run)
        # A command stops itself, and is given a moment to hand in its output.
        if plan.job == "command" and (run.id, run.attempt) not in long_overdue:
            continue
        if plan.job == "check" and run.deadline_at and tx.now - run.deadline_at > UNWATCHED:
            # duly itself was suspended, which says nothing of the site.
            _cut_off(tx, run, schedule, run.deadline_at - timedelta(minutes=plan.deadline), by_crash=True)
        else:
            _close(tx, run, schedule, Outcome("error", fault=deadline.fault_of(run)))


def close_passed_over(tx: Transaction, run_ids: Sequence[int]) -> None:
    reason = "It could not start within 15 minutes, because the runs that took up all the room did not end."
    for run, schedule in runs.startable(tx.db, run_ids):
        _close(tx, run, schedule, Outcome("error", fault=Fault("not started", reason, passing=True, for_admins=True)))


def _cut_off(tx: Transaction, run: Run, schedule: Schedule, stopped_at: datetime, by_crash: bool) -> None:
    run.cut_offs += by_crash
    if not _is_command(run) and run.cut_offs <= MOST_CUT_OFFS:
        deadline.set_aside(run, "ready", stopped_at)
        run.ready_at = tx.now
    else:
        _close(tx, run, schedule, Outcome("interrupted", fault=Fault("interrupted", _why_not_again(run), True)))


def _close(tx: Transaction, run: Run, schedule: Schedule, outcome: Outcome) -> None:
    settle(tx, run, schedule, outcome)
    runs.restart_wait(tx.db, tx.now, schedule.id)


def _is_command(run: Run) -> bool:
    return Plan.of(run).job == "command"


def _why_not_again(run: Run) -> str:
    if not _is_command(run):
        return f"duly stopped {run.cut_offs} times during this run, so it was given up."
    return "duly stopped while the command was running. It may have done part of its work, so it was not repeated."

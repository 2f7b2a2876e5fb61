"""Start runs whose turn has come."""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from scheduler.base.errors import Refusal
from scheduler.base.moments import now
from scheduler.config.files import Config
from scheduler.core.transaction import Transaction
from scheduler.lifecycle import lifecycle
from scheduler.model import deadline
from scheduler.model.outcome import Fault, Outcome
from scheduler.model.plan import Plan
from scheduler.runs.settle import settle
from scheduler.timing import Recurrence
from storage.execution import leases, runs
from storage.execution.runs import Key
from storage.tables import Run, Schedule

log = logging.getLogger(__name__)

LATE_AFTER = timedelta(minutes=1)


def start(
    tx: Transaction, config: Config, run_ids: Sequence[int], *, for_workers: bool = False
) -> list[tuple[Run, Schedule, Plan]]:
    started = []
    for run, schedule in runs.startable(tx.db, run_ids):
        try:
            if run.started_at is None:
                _begin(tx, config, run, schedule)
            plan = Plan.of(run)
        except Exception as error:
            # Nothing above touches the database, so the fault is this run's own, and must hold up no other.
            if not isinstance(error, Refusal):
                log.exception("Run %s can't begin.", run.id)
            settle(tx, run, schedule, Outcome("error", fault=Fault("unreadable", lifecycle.UNREADABLE)))
            continue
        run.status, run.attempt = "running", run.attempt + 1
        deadline.count_from(run, plan, tx.now)
        # A message takes less time than handing it over would.
        run.lease_until = leases.OFFERED if for_workers and plan.job != "message" else None
        started.append((run, schedule, plan))
    return started


def take(db: Session, key: Key, lease_until: datetime | None) -> tuple[Run, Schedule, Plan] | None:
    """A run that was offered. None if another has taken it, or it has ended."""
    if (offered := runs.current(db, *key)) is None or offered[0].lease_until != leases.OFFERED:
        return None
    run, schedule = offered
    run.lease_until, plan = lease_until, Plan.of(run)
    deadline.count_from(run, plan, now())
    return run, schedule, plan


def period_start(covered_until: datetime | None, due_at: datetime, recurrence: Recurrence) -> datetime:
    """A first run looks back to the occurrence that would have come before it, and at least a whole interval."""
    if covered_until:
        return min(due_at, covered_until)
    one_back = due_at - (recurrence.shortest_gap() or timedelta(days=1))
    for days in (8, 35, 370):
        if (earlier := recurrence.after(due_at - timedelta(days))) and earlier < due_at:
            return min(one_back, recurrence.catch_up(earlier, due_at - timedelta(microseconds=1))[0])
    return one_back


def _begin(tx: Transaction, config: Config, run: Run, schedule: Schedule) -> None:
    plan, recurrence = lifecycle.read(schedule)
    plan = Plan.from_text(run.plan) if run.plan else plan
    if plan.uses_model and (agent := config.agents.get(plan.agent)) and agent.max_minutes < plan.deadline:
        plan = plan.but(deadline=agent.max_minutes)
    if run.cause == "clock":
        # Kept even if this run fails, so that the next one leaves no hole.
        run.since = schedule.covered_until = period_start(schedule.covered_until, run.due_at, recurrence)
    else:
        run.since = period_start(schedule.succeeded_at or schedule.covered_until, run.due_at, recurrence)
    schedule.run_count += run.cause != "follow-up"
    run.plan, run.mandate, run.number = plan.to_text(), schedule.mandate, schedule.run_count
    run.started_at, run.late = tx.now, tx.now - run.due_at > LATE_AFTER

"""A run's deadline counts running time only."""

from datetime import datetime, timedelta

from scheduler.base.moments import counted
from scheduler.model.outcome import Fault
from scheduler.model.plan import Plan
from storage.tables import Run, RunStatus


def minutes_allowed(run: Run) -> float:
    return Plan.of(run).deadline


def seconds_run(run: Run, until: datetime) -> float:
    return minutes_allowed(run) * 60 - ((run.deadline_at or until) - until).total_seconds()


def count_from(run: Run, plan: Plan, at: datetime) -> None:
    run.deadline_at = at + timedelta(minutes=plan.deadline, seconds=-run.seconds_spent)


def bring_back(run: Run, now: datetime) -> None:
    """The clock was set back, which must not give the run more time than it can have left."""
    latest = now + timedelta(minutes=minutes_allowed(run), seconds=-run.seconds_spent)
    run.deadline_at = min(run.deadline_at or latest, latest)


def fault_of(run: Run) -> Fault:
    reason = f"It was stopped at its deadline of {counted(minutes_allowed(run), 'minute')}."
    return Fault("deadline", reason, for_admins=True)


def set_aside(run: Run, status: RunStatus, stopped_at: datetime) -> None:
    """Stop the count until the run starts again."""
    run.status, run.seconds_spent = status, max(run.seconds_spent, seconds_run(run, stopped_at))

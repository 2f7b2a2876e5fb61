"""Turn due schedules into runs, a batch at once. Moving a schedule on and inserting its run are one transaction."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

from sqlalchemy.orm import Session

from scheduler.base.moments import counted, day_and_time
from scheduler.core.transaction import Transaction
from scheduler.lifecycle import lifecycle
from scheduler.lifecycle.missed import stretches
from scheduler.model.outcome import Fault, Outcome
from scheduler.model.plan import Plan
from scheduler.model.platform import Period
from scheduler.model.variables import fill
from scheduler.runs import live_interval, setback
from scheduler.runs.settle import note_skipped, result_of
from scheduler.runs.start import LATE_AFTER, period_start
from scheduler.timing import Recurrence, TimingError
from storage.scheduling import claims, schedules
from storage.scheduling.claims import Due
from storage.tables import RunStatus

BATCH = 750
"""A larger one is quicker, but other processes' writes wait for the whole of it."""

_BACKED_UP = Fault("skipped", "An occurrence was skipped: an earlier one was still waiting to start.", passing=True)

Row = dict[str, Any]


class Claim(NamedTuple):
    due: Due
    plan: Plan
    recurrence: Recurrence
    due_at: datetime
    """This is the latest occurrence, which is the one that runs."""
    missed: int
    next_run_at: datetime | None


class Batch(NamedTuple):
    claims: list[Claim]
    unreadable: list[Due]


def prepare(db: Session, now: datetime, most_batches: int) -> list[Batch]:
    """Work out the claims before the write, so that other processes do not wait for the arithmetic.

    There is one batch at least, as it may be only a pause that is due to end.
    """
    found = claims.due(db, now, BATCH * most_batches)
    return [_batch(found[first : first + BATCH], now) for first in range(0, len(found) or 1, BATCH)]


def _batch(found: list[Due], now: datetime) -> Batch:
    """Of those that are due together, the one that was made first comes first."""

    @cache
    def timing(stored: str, first: datetime) -> tuple[Recurrence, datetime, int, datetime | None]:
        recurrence = Recurrence.from_text(stored)
        following = recurrence.after(first)
        if following is None or following > now:
            return recurrence, first, 0, following and following.astimezone(UTC)
        latest, missed = recurrence.catch_up(first, now)
        return recurrence, latest.astimezone(UTC), missed, recurrence.after(now)

    batch = Batch([], [])
    for due in sorted(found, key=attrgetter("next_run_at", "created_at")):
        try:
            each = Claim(due, Plan.from_text(due.plan), *timing(due.recurrence, due.next_run_at))
        except (ValueError, TimingError):
            batch.unreadable.append(due)
            continue
        if each.plan.mode == "live":
            # Its runs lie on no grid, so none is missed. The end of this one sets the next time again.
            each = each._replace(
                due_at=due.next_run_at, missed=0, next_run_at=live_interval.next_time(each.recurrence, now)
            )
        batch.claims.append(each)
    return batch


def claim(tx: Transaction, batch: Batch) -> None:
    setback.note_time(tx)
    lifecycle.end_timed_pauses(tx)
    current = claims.unchanged(tx.db, [*batch.unreadable, *(each.due for each in batch.claims)])
    for due in batch.unreadable:
        if due.id in current:
            lifecycle.pause_and_tell(tx, schedules.get(tx.db, due.id), lifecycle.UNREADABLE, "unreadable")
    # The clock may have been set back since the batch was prepared.
    if not (valid := {each.due.id: each for each in batch.claims if each.due.id in current and each.due_at <= tx.now}):
        return
    # A slot comes round again after the wall clock was set back.
    taken = claims.taken_slots(tx.db, valid, min(each.due.next_run_at for each in valid.values()))
    backed_up = claims.with_one_queued(tx.db, valid)
    still_going = claims.busy(tx.db, [key for key, each in valid.items() if each.plan.mode == "live"])
    rows = [
        row
        for key, each in valid.items()
        if key not in still_going
        for row in _runs(each, taken[key], key in backed_up, tx.now)
    ]
    run_ids = claims.add_runs(tx.db, rows)
    for key in backed_up & run_ids.keys():
        # One that is failing has said so already.
        if (each := valid[key]).plan.alerts and not each.due.is_failing:
            note_skipped(tx, run_ids[key], each.plan, _BACKED_UP)

    finished = {row["schedule_id"]: row for row in rows if row["status"] == "ok"}
    claims.move_on(
        tx.db, [(key, each.next_run_at, each.due_at if key in finished else None) for key, each in valid.items()]
    )
    tx.send_all(
        (result_of(each.due, each.plan, Outcome("ok", row["text"]), _late_for(each, row)), to, run_ids[key])
        for key, row in finished.items()
        if (to := (each := valid[key]).plan.destinations)
    )


def _runs(claim: Claim, taken: Collection[datetime], backed_up: bool, now: datetime) -> Iterator[Row]:
    due, plan = claim.due, claim.plan
    # The usual case was counted before the transaction began.
    passed = (
        stretches(claim.recurrence, due.next_run_at, claim.due_at, taken)
        if taken
        else [(due.next_run_at, claim.missed)]
    )
    for first, number in passed:
        if number:
            reason = f"duly was not running, and missed {counted(number, 'occurrence')}."
            yield _row(claim, "skipped", now, error=reason, due_at=first, occurrences=number)
    if claim.due_at in taken:
        return
    limit = plan.late_limit
    if limit is not None and now - claim.due_at > timedelta(minutes=limit):
        yield _row(claim, "expired", now, error=f"It would have been more than {counted(limit, 'minute')} late.")
    elif plan.job == "message" and not (due.is_failing or plan.notify):
        yield _finished_message(claim, now)
    elif backed_up:
        yield _row(claim, "skipped", now, error=_BACKED_UP.reason)
    else:
        yield _row(claim, "queued", now, finished_at=None)


def _finished_message(claim: Claim, now: datetime) -> Row:
    """A message takes no time, so it need not queue. That is what keeps a burst of reminders on time."""
    text, number = claim.plan.text, claim.due.run_count + 1
    if "{{" in text:
        # A first run's period takes milliseconds to find, and few messages name it.
        since = claim.due_at
        if "since" in text.lower():
            since = period_start(claim.due.covered_until, claim.due_at, claim.recurrence)
        text = fill(text, Period(since, claim.due_at, claim.recurrence.zone), number)
    return _row(claim, "ok", now, started_at=now, number=number, text=text, late=now - claim.due_at > LATE_AFTER)


def _row(claim: Claim, status: RunStatus, now: datetime, **values: Any) -> Row:
    return {
        "schedule_id": claim.due.id,
        "cause": "clock",
        "actor_id": claim.due.owner_id,
        "status": status,
        "due_at": claim.due_at,
        "ready_at": now,
        "finished_at": now,
        **values,
    }


def _late_for(claim: Claim, row: Row) -> str | None:
    return day_and_time(claim.due_at, claim.recurrence.zone) if row["late"] else None

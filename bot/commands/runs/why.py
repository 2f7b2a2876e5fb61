"""Explain why a schedule did or did not run, and why its result did or did not arrive."""

from collections.abc import Iterator
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from bot.commands.context import Asker
from bot.commands.runs import health
from bot.commands.schedules import schedule_cards
from scheduler.base.moments import day_and_time, now
from scheduler.lifecycle import lifecycle
from scheduler.model.plan import Plan
from scheduler.runs import history
from scheduler.timing import named_days
from storage.execution import approvals, findings
from storage.execution.history import Entry, Filter
from storage.tables import Delivery, Run, Schedule

_MOST_RUNS = 5
_ENDINGS = {
    "queued": "is waiting for its turn, behind an earlier run or others' runs.",
    "running": "is running now.",
    "waiting": "is waiting for a person to approve or answer something. See `approvals`.",
    "ready": "is about to go on.",
    "ok": "finished.",
    "attention": "finished, and found a problem.",
    "quiet": "finished, and had nothing new to tell.",
    "blocked": "could not do its job.",
    "error": "failed.",
    "interrupted": "was cut off.",
}


async def why(asker: Asker, schedule: Schedule, day: date | None = None) -> list[str]:
    """Explain the latest run, or the runs of one day."""
    zone, (plan, _) = ZoneInfo(schedule.zone), lifecycle.read(schedule)
    since, until = (named_days.start_of(day + timedelta(step), zone) for step in (0, 1)) if day else (None, None)
    entries = await history.search(asker, Filter(schedule.id, since=since, until=until), _MOST_RUNS)
    # A run that was skipped ahead of its time, or behind a slow one, must not hide the one that is asked about.
    asked_about = next((index for index, (run, _, _) in enumerate(entries) if run.status != "skipped"), 0)
    lines = [line for entry in (entries if day else entries[: asked_about + 1]) for line in _of_run(entry, plan)]
    if not entries:
        lines.append(await _why_none(asker, schedule, day) if day else schedule_cards.no_runs(schedule))
    if plan.alerts and (still_open := await asker.duly.db.read(findings.open_of, schedule.id)):
        lines.append(
            f"Findings that are open: {len(still_open)}. One that is known is told again only if it gets worse."
        )
    if not entries[:1] or entries[0][0].status != "waiting":
        waits = await asker.duly.db.read(approvals.unsettled_of, schedule.id)
        lines += ["An earlier run still waits for a person. See `approvals`."] if waits else []
    return [*lines, _outlook(schedule), *await health.clock_warning(asker.duly)]


def _of_run(entry: Entry, plan: Plan) -> Iterator[str]:
    run, schedule, sent = entry
    zone = ZoneInfo(schedule.zone)
    how = {"clock": "due", "trigger": "triggered"}.get(run.cause, "started by hand")
    ending = _ENDINGS.get(run.status, f"was not run: it is marked {run.status}.")
    late = f" It started late, on {day_and_time(run.started_at, zone)}." if run.late and run.started_at else ""
    yield f"Run {run.id}, {how} {day_and_time(run.due_at, zone)}, {ending}{late} {run.error or ''}".rstrip()
    as_run = Plan.from_text(run.plan) if run.plan else plan
    yield from (_of_delivery(delivery, as_run) for delivery in sent)
    if not sent and (silence := _silence(run, as_run)):
        yield silence


def _of_delivery(delivery: Delivery, plan: Plan) -> str:
    where = plan.destinations.get(delivery.address, delivery.address)
    return schedule_cards.delivery_line(delivery, where) or f"It was delivered to {where}."


def _silence(run: Run, plan: Plan) -> str | None:
    if run.status not in ("ok", "attention", "quiet") or run.cause == "follow-up":
        return None
    if not plan.destinations:
        return "Nothing was sent, as it has no destination. Its result is in the history."
    if run.status == "attention" and plan.quiet_hours:
        return f"Nothing was sent: what is not critical waits for the end of its quiet hours, {plan.quiet_hours}."
    return "Nothing was sent, as it only alerts on what is new or worse." if plan.alerts else None


async def _why_none(asker: Asker, schedule: Schedule, day: date) -> str:
    zone, (_, recurrence) = ZoneInfo(schedule.zone), lifecycle.read(schedule)
    start, end, named = (
        named_days.start_of(day, zone),
        named_days.start_of(day + timedelta(1), zone),
        f"{day:%a} {day.day} {day:%b}",
    )
    if schedule.created_at >= end:
        return f"It did not exist on {named}."
    due_at = recurrence.after(max(start - timedelta(microseconds=1), schedule.created_at))
    if due_at is None or due_at >= end:
        return f"It was not due on {named}. Its timing is now: {recurrence.describe()}."
    if due_at > now():
        return f"It is not due until {day_and_time(due_at, zone)}."
    if schedule.status == "paused" and (schedule.next_run_at or end) <= due_at:
        return f"It was paused on {named}."
    for run, _, _ in await history.search(asker, Filter(schedule.id, until=start), 1):
        if run.occurrences > 1:
            return f"It was one of several that were skipped from {day_and_time(run.due_at, zone)} on. {run.error}"
    return f"It has no run on {named}: duly was not running, its timing was another, or that run has been pruned."


def _outlook(schedule: Schedule) -> str:
    if schedule.status == "paused":
        return f"It is paused, and runs again once it is resumed. {schedule.pause_reason}"
    if schedule.status != "active":
        return f"It is {schedule.status}, and will not run again."
    at = schedule.next_run_at
    return f"Its next run is {day_and_time(at, ZoneInfo(schedule.zone))}." if at else "It runs only on demand."

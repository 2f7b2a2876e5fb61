"""Record how a run ended, and all that follows from it, in one transaction."""

import re
import zlib
from collections.abc import Collection, Sequence
from dataclasses import replace
from zoneinfo import ZoneInfo

from scheduler import memory
from scheduler.approvals import cards, waiting
from scheduler.base.errors import Refusal
from scheduler.base.moments import day_and_time, spelled
from scheduler.core.transaction import Transaction
from scheduler.findings.tracking import track
from scheduler.model.notices import Completed, Result
from scheduler.model.outcome import Fault, Outcome
from scheduler.model.plan import Plan
from scheduler.runs import failures, live_interval, progress
from scheduler.timing import Recurrence
from storage.access import people
from storage.execution import approvals, history, runs, steps
from storage.scheduling.claims import Due
from storage.tables import Approval, Run, Schedule

_TIMES = re.compile(r"(?:\w{3} )?\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::[\d.]+)?")


def settle_attempt(tx: Transaction, run_id: int, attempt: int, outcome: Outcome) -> Run | None:
    """An attempt that was timed out, cut off or cancelled meanwhile records nothing, and gets None."""
    if not (current := runs.current(tx.db, run_id, attempt)):
        return None
    run, schedule = current
    if outcome.status == "waiting":
        waiting.park(tx, run, Plan.of(run))
        progress.show(tx, run, schedule)
    else:
        settle(tx, run, schedule, outcome)
    runs.restart_wait(tx.db, tx.now, schedule.id)
    return run


def settle(tx: Transaction, run: Run, schedule: Schedule, outcome: Outcome) -> None:
    plan, recurrence = _as_it_ran(run, schedule)
    requests = approvals.of_run(tx.db, run.id)
    outcome = _with_doubts(tx, run, outcome, requests)
    is_latest = not history.is_overtaken(tx.db, run)
    is_own = run.cause in runs.OCCURRENCES and outcome.status != "cancelled"
    if is_own and plan.alerts and is_latest:
        outcome = track(tx, run, schedule, plan, outcome)
    run.status, run.finished_at, run.data = outcome.status, tx.now, outcome.data
    run.text = outcome.text and "\n\n".join([outcome.text, *outcome.remarks])
    run.files = outcome.files or None
    # A run that began by a wrong clock has a note there already.
    run.error = " ".join(filter(None, [outcome.fault.reason if outcome.fault else None, run.error])) or None
    cards.cancel(tx, requests, "Its run has ended.")
    progress.show(tx, run, schedule)
    if is_latest and run.cause != "rehearsal" and outcome.status in runs.SUCCEEDED:
        memory.keep(tx, schedule.owner_id, plan.agent, outcome.pages)
    if run.cause not in runs.OCCURRENCES:
        answer = result_of(schedule, plan, replace(outcome, text=outcome.text or run.error), None)
        answer = replace(answer, rehearsal=run.cause == "rehearsal", is_answer=bool(schedule.conversation))
        # Only a conversation's own health is at stake if its answer is not delivered.
        tx.send(
            replace(answer, mentions={}, reminder=False), plan.destinations, run_id=run.id if answer.is_answer else None
        )
    elif is_own:
        heard = _deliver(tx, run, schedule, plan, outcome)
        # How a newer run ended says more of the schedule's health.
        if outcome.fault and (is_latest or outcome.in_doubt):
            failures.note_failure(tx, schedule, _weighed(outcome.fault, outcome, plan), heard, live=plan.mode == "live")
        elif is_latest or outcome.in_doubt:
            _note_success(tx, run, schedule, plan, outcome)
        if plan.notify:
            tx.send(_completion(run, schedule), people.accounts(tx.db, schedule.owner_id))
    if recurrence and plan.mode == "live" and run.cause == "clock" and schedule.status == "active":
        schedule.next_run_at = live_interval.next_time(recurrence, tx.now) or schedule.next_run_at


def note_skipped(tx: Transaction, run_id: int, plan: Plan, fault: Fault) -> None:
    """A monitor's silence would pass for all clear, so it says that it could not check."""
    run = tx.db.get_one(Run, run_id)
    schedule = tx.db.get_one(Schedule, run.schedule_id)
    track(tx, run, schedule, plan, Outcome("skipped", fault=fault))
    failures.note_failure(tx, schedule, replace(fault, told=bool(plan.destinations)), (), live=False)


def result_of(schedule: Schedule | Due, plan: Plan, outcome: Outcome, late_for: str | None) -> Result:
    return Result(
        schedule_id=schedule.id,
        schedule_name=schedule.name,
        text=outcome.text or "",
        form="typed" if plan.job == "message" else "markdown" if plan.uses_model else "output",
        status=outcome.status,
        mentions=plan.mentions,
        late_for=late_for,
        remarks=outcome.remarks,
        files=outcome.files,
        reminder=plan.reminder,
    )


def _deliver(tx: Transaction, run: Run, schedule: Schedule, plan: Plan, outcome: Outcome) -> Collection[str]:
    """Send the result, and return the addresses that learn how the run went, from it or from a finding."""
    has_result = not plan.alerts and outcome.status in ("ok", "attention", "blocked")
    # A monitor's silence must not cover a write that was not made, or may not have been.
    if has_result or ((outcome.in_doubt or outcome.left_undone) and outcome.fault is None):
        late_for = day_and_time(run.due_at, ZoneInfo(schedule.zone)) if run.late else None
        tx.send(result_of(schedule, plan, outcome, late_for), plan.destinations, run_id=run.id)
    return plan.destinations if has_result or (plan.alerts and not outcome.in_doubt) else ()


def _weighed(fault: Fault, outcome: Outcome, plan: Plan) -> Fault:
    """A monitor does not switch itself off in an outage, and its finding has said what there is to say."""
    if plan.alerts and outcome.status == "blocked":
        return replace(fault, passing=True, told=bool(plan.destinations) and not outcome.in_doubt)
    return fault


def _note_success(tx: Transaction, run: Run, schedule: Schedule, plan: Plan, outcome: Outcome) -> None:
    failures.note_success(tx, schedule)
    if schedule.watchdog_at and tx.now - schedule.watchdog_at > failures.WATCHDOG_REMEMBERED:
        schedule.watchdog_at = None
    if outcome.slept:
        return
    schedule.succeeded_at = max(run.due_at, schedule.succeeded_at or run.due_at)
    if run.cause == "clock":
        schedule.covered_until = max(run.due_at, schedule.covered_until or run.due_at)
    if outcome.gate_output is not None and schedule.mandate == run.mandate:
        schedule.gate_output, schedule.gate_open = outcome.gate_output, False
    if plan.job == "agent":
        seen = _digest_of(tx, run)
        schedule.learned_nothing = schedule.learned_nothing + 1 if seen == schedule.last_seen else 0
        schedule.last_seen = seen


def _digest_of(tx: Transaction, run: Run) -> str:
    """Hash what its tools returned, apart from times, or its report if it used none."""
    results = [step.result or "" for step in steps.of_run(tx.db, run.id) if step.kind == "tool"]
    return f"{zlib.crc32(_TIMES.sub('', ' '.join(results or [run.text or ''])).encode()):x}"


def _completion(run: Run, schedule: Schedule) -> Completed:
    took = (run.finished_at or run.due_at) - (run.started_at or run.due_at)
    summary = run.error or f"It took {spelled(took) if took.total_seconds() >= 60 else 'under a minute'}."
    return Completed(
        schedule_id=schedule.id, schedule_name=schedule.name, run=run.id, status=run.status, summary=summary
    )


def _as_it_ran(run: Run, schedule: Schedule) -> tuple[Plan, Recurrence | None]:
    """A schedule that can't be read counts as one that delivers nowhere."""
    try:
        return Plan.from_text(run.plan or schedule.plan), Recurrence.from_text(schedule.recurrence or "")
    except (ValueError, Refusal):
        return Plan(job="message", text=""), None


def _with_doubts(tx: Transaction, run: Run, outcome: Outcome, requests: Sequence[Approval]) -> Outcome:
    """A write of unknown outcome is reported whatever the model says, and however the run ends."""
    tools = [*steps.of_unknown_outcome(tx.db, run.id)]
    tools += [approval.tool for approval in requests if approval.state == "unknown"]
    if not tools:
        return outcome
    doubt = f"Outcome unknown: {', '.join(tools)} was cut off, and was not repeated. Check whether it took effect."
    # The owner hears of each such run. The admins would get one message a schedule.
    fault = outcome.fault and replace(
        outcome.fault, cause=f"run {run.id}", reason=f"{outcome.fault.reason} {doubt}", for_admins=False
    )
    return replace(outcome, fault=fault, remarks=[*outcome.remarks, doubt], in_doubt=True)

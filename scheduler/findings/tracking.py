"""Compare what a monitor's run saw with the findings that are open."""

from dataclasses import replace
from datetime import timedelta

from scheduler.core.transaction import Transaction
from scheduler.findings.reminders import UNCHECKED, attend, is_news
from scheduler.model.outcome import Outcome, Sighting
from scheduler.model.plan import Plan
from scheduler.timing import Recurrence
from storage.execution import findings, runs
from storage.messaging import deliveries
from storage.tables import Finding, Run, Schedule

SHORTEST_FLAP = timedelta(hours=1)
RUNS_IN_A_FLAP = 3


def track(tx: Transaction, run: Run, schedule: Schedule, plan: Plan, outcome: Outcome) -> Outcome:
    """A run that succeeded comes back as `attention` if it has news, and else as `quiet`."""
    checked = outcome.status in runs.SUCCEEDED
    seen = {sighting.key: sighting for sighting in outcome.sightings}
    if not checked:
        why = outcome.text if outcome.status == "blocked" else None
        seen[UNCHECKED] = Sighting(UNCHECKED, "Could not check", why or (outcome.fault.reason if outcome.fault else ""))
    elif outcome.gaps:
        seen[UNCHECKED] = Sighting(UNCHECKED, "Could not check everything", "\n\n".join(outcome.gaps))
    was_open = {finding.key: finding for finding in findings.open_of(tx.db, schedule.id)}
    has_news = False
    for key, sighting in seen.items():
        finding = _sighted(tx, was_open.pop(key, None), sighting, run, schedule)
        has_news |= is_news(finding)
        attend(tx, finding, schedule, plan)
    # The one about checking goes first: while it is open, nothing else counts as gone.
    for finding in sorted(was_open.values(), key=lambda finding: finding.key != UNCHECKED):
        if checked and (outcome.conclusive or finding.key == UNCHECKED):
            finding.clear_since = finding.clear_since or tx.now
        elif outcome.slept and _never_arrived(tx, finding):
            finding.told_severity = None
        attend(tx, finding, schedule, plan)
    return replace(outcome, status="attention" if has_news else "quiet") if checked else outcome


def _sighted(tx: Transaction, finding: Finding | None, sighting: Sighting, run: Run, schedule: Schedule) -> Finding:
    if finding is None:
        steady = _steady_seconds(tx, schedule, sighting.key)
        finding = Finding(schedule_id=schedule.id, key=sighting.key, opened_at=tx.now, steady_seconds=steady)
    elif _never_arrived(tx, finding):
        finding.told_severity = None
    finding.title, finding.detail, finding.severity = sighting.title, sighting.detail, sighting.severity
    finding.run_id, finding.clear_since = run.id, None
    tx.db.add(finding)
    tx.db.flush()
    return finding


def _never_arrived(tx: Transaction, finding: Finding) -> bool:
    """A finding is new until it has been delivered."""
    copies = deliveries.about(tx.db, f"finding:{finding.id}")
    latest = [copy for copy in copies if finding.told_at and copy.created_at >= finding.told_at]
    return bool(latest) and all(copy.state in ("failed", "uncertain") and not copy.shown for copy in latest)


def _steady_seconds(tx: Transaction, schedule: Schedule, key: str) -> float | None:
    """Return how long a finding that came back soon after it was resolved must now stay away."""
    earlier = findings.last_with_key(tx.db, schedule.id, key)
    if earlier is None or earlier.resolved_at is None:
        return None
    earlier.note_due = False
    gap = Recurrence.from_text(schedule.recurrence or "").shortest_gap() or timedelta()
    window = max(SHORTEST_FLAP, RUNS_IN_A_FLAP * gap)
    return window.total_seconds() if tx.now - earlier.resolved_at <= window else None

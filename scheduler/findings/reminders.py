"""Say what is due about a finding, and work out when something next will be."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import get_args
from zoneinfo import ZoneInfo

from scheduler.base.moments import day_and_time, spelled
from scheduler.core.transaction import Transaction
from scheduler.findings import cards
from scheduler.model.notices import Resolved
from scheduler.model.options import hours_of
from scheduler.model.plan import Plan
from storage.execution import findings
from storage.tables import Finding, Schedule, Severity

UNCHECKED = "duly:unchecked"
"""This is the key of the finding that says that a monitor could not check."""
SNOOZE = timedelta(hours=4)


def is_news(finding: Finding) -> bool:
    rank = get_args(Severity).index
    return finding.told_severity is None or rank(finding.severity) > rank(finding.told_severity)


def attend_to_due(tx: Transaction) -> None:
    for finding, schedule in findings.due(tx.db, tx.now):
        try:
            attend(tx, finding, schedule, Plan.from_text(schedule.plan))
        except ValueError:
            # The clock reports a schedule that can't be read.
            finding.attend_at = None


def attend(tx: Transaction, finding: Finding, schedule: Schedule, plan: Plan) -> None:
    steady_at = _steady_at(finding)
    if steady_at and steady_at <= tx.now and not _is_unchecked(tx, finding):
        resolve(tx, finding, schedule)
    held_until = None if finding.severity == "critical" else _end_of_quiet(plan, ZoneInfo(schedule.zone), tx.now)
    if held_until is None:
        _speak(tx, finding, schedule, plan)
    later = [at for at in _moments(finding, plan) if at > tx.now]
    finding.attend_at = min([*later, *([held_until] if held_until else [])], default=None)


def resolve(tx: Transaction, finding: Finding, schedule: Schedule) -> None:
    """Close a finding. If it came and went in the quiet hours, nobody is told."""
    finding.resolved_at, finding.note_due = finding.clear_since or tx.now, finding.told_at is not None
    cards.show_standing(tx, finding, schedule, f"Resolved {day_and_time(finding.resolved_at, ZoneInfo(schedule.zone))}")


def acknowledge(tx: Transaction, finding: Finding, schedule: Schedule, by: str) -> None:
    """No reminder and no escalation follows, unless it gets worse."""
    finding.acknowledged_by, finding.snoozed_until = by, None
    cards.show_standing(tx, finding, schedule, f"Acknowledged by {by}")
    attend(tx, finding, schedule, Plan.from_text(schedule.plan))


def snooze(tx: Transaction, finding: Finding, schedule: Schedule, by: str) -> None:
    finding.snoozed_until = tx.now + SNOOZE
    until = day_and_time(finding.snoozed_until, ZoneInfo(schedule.zone))
    cards.show_standing(tx, finding, schedule, f"Snoozed by {by} until {until}")
    attend(tx, finding, schedule, Plan.from_text(schedule.plan))


def _speak(tx: Transaction, finding: Finding, schedule: Schedule, plan: Plan) -> None:
    def tell(standing: str) -> None:
        tx.send(cards.alert_for(tx, finding, schedule, standing, pings=True), plan.destinations, run_id=finding.run_id)
        finding.told_at, finding.snoozed_until = tx.now, None

    if finding.resolved_at:
        if finding.note_due:
            lasted = spelled(finding.resolved_at - finding.opened_at)
            note = Resolved(schedule_id=schedule.id, schedule_name=schedule.name, title=finding.title, lasted=lasted)
            tx.send(note, plan.destinations)
            finding.note_due = False
    elif is_news(finding):
        finding.acknowledged_by = None
        tell("Worse" if finding.told_severity else "Back again, and flapping" if finding.steady_seconds else "New")
        finding.told_severity, finding.critical_since = (
            finding.severity,
            tx.now if finding.severity == "critical" else None,
        )
    elif (at := _reminder_at(finding, plan)) and at <= tx.now:
        tell("Still open")
    if (at := _escalation_at(finding, plan)) and at <= tx.now:
        tx.send(cards.alert_for(tx, finding, schedule, "Nobody has acknowledged this"), plan.escalate_to)
        finding.critical_since = None


def _moments(finding: Finding, plan: Plan) -> Iterator[datetime]:
    return filter(None, [_steady_at(finding), _reminder_at(finding, plan), _escalation_at(finding, plan)])


def _needs_someone(finding: Finding) -> bool:
    return not (finding.resolved_at or finding.acknowledged_by or finding.clear_since)


def _reminder_at(finding: Finding, plan: Plan) -> datetime | None:
    if not (_needs_someone(finding) and finding.told_at):
        return None
    return finding.snoozed_until or (finding.told_at + timedelta(minutes=plan.remind) if plan.remind else None)


def _escalation_at(finding: Finding, plan: Plan) -> datetime | None:
    if not (_needs_someone(finding) and plan.escalate_to and finding.critical_since and finding.severity == "critical"):
        return None
    return max(
        finding.critical_since + timedelta(minutes=plan.escalate_after), finding.snoozed_until or finding.opened_at
    )


def _steady_at(finding: Finding) -> datetime | None:
    if finding.resolved_at or not finding.clear_since:
        return None
    return finding.clear_since + timedelta(seconds=finding.steady_seconds or 0)


def _is_unchecked(tx: Transaction, finding: Finding) -> bool:
    return finding.key != UNCHECKED and any(
        each.key == UNCHECKED for each in findings.open_of(tx.db, finding.schedule_id)
    )


def _end_of_quiet(plan: Plan, zone: ZoneInfo, now: datetime) -> datetime | None:
    """Return when the quiet hours end, or None if they are not in effect."""
    if not plan.quiet_hours:
        return None
    (start, end), local = hours_of(plan.quiet_hours), now.astimezone(zone)
    if not (start <= local.time() < end if start < end else not end <= local.time() < start):
        return None
    day = local.date() + timedelta(days=local.time() >= end)
    # In the hour that the clocks repeat, the end is its second pass.
    return datetime.combine(day, end.replace(fold=1), zone).astimezone(UTC)

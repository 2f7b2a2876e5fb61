"""Make a finding's alert, and keep its posted cards up to date."""

from zoneinfo import ZoneInfo

from scheduler.base.moments import day_and_time
from scheduler.core.card_updates import update_copies
from scheduler.core.transaction import Transaction
from scheduler.model.address import Address
from scheduler.model.notices import Alert
from scheduler.model.plan import Plan
from storage.execution import findings
from storage.tables import Finding, Run, Schedule


def alert_for(tx: Transaction, finding: Finding, schedule: Schedule, standing: str, *, pings: bool = False) -> Alert:
    plan = Plan.from_text(tx.db.get_one(Run, finding.run_id).plan or schedule.plan)
    labels = {address: label for label, address in plan.mentions.items()}
    pinged = plan.ping if pings and finding.severity == "critical" else ()
    return Alert(
        schedule_id=schedule.id,
        schedule_name=schedule.name,
        finding=finding.id,
        title=finding.title,
        detail=finding.detail,
        form="markdown" if plan.uses_model else "output",
        severity=finding.severity,
        since=day_and_time(finding.opened_at, ZoneInfo(schedule.zone)),
        standing=standing,
        is_open=finding.resolved_at is None and finding.acknowledged_by is None,
        mentions={labels.get(address) or f"@{Address(address).local.lstrip('@!')}": address for address in pinged},
    )


def show_standing(tx: Transaction, finding: Finding, schedule: Schedule, standing: str) -> None:
    update_copies(tx, alert_for(tx, finding, schedule, standing))


def drop_all(tx: Transaction, schedule: Schedule, standing: str) -> None:
    """Close the findings because nobody watches them any more. Their problems may still be there."""
    for finding in findings.open_of(tx.db, schedule.id):
        finding.resolved_at, finding.attend_at = tx.now, None
        # If it is found again it is new, and not flapping.
        finding.key = f"duly:dropped:{finding.key}"
        show_standing(tx, finding, schedule, standing)

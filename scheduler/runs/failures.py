"""Record what a run's success or failure means for its schedule, and tell those who should hear of it."""

from collections.abc import Collection
from datetime import timedelta

from scheduler.core.transaction import Transaction
from scheduler.lifecycle import audience, lifecycle
from scheduler.model.notices import Failed, Recovered
from scheduler.model.outcome import Fault
from storage.operations import admin_warnings
from storage.tables import Schedule

WATCHDOG_REMEMBERED = timedelta(days=7)
BEFORE_PAUSE = 5
BEFORE_PAUSE_IF_LIVE = 3


def note_success(tx: Transaction, schedule: Schedule) -> None:
    if causes := schedule.failure_causes:
        schedule.failures, schedule.failure_causes = 0, None
        admin_warnings.forget(tx.db, schedule.id)
        notice = Recovered(schedule_id=schedule.id, schedule_name=schedule.name)
        tx.send(notice, sorted({account for cause in causes.values() for account in cause["told"]}))


def note_failure(tx: Transaction, schedule: Schedule, fault: Fault, heard: Collection[str], *, live: bool) -> None:
    """`heard` are the addresses to which the run's own result or finding goes."""
    if fault.cause in ("deadline", "not started"):
        schedule.watchdog_at = tx.now
    admins_cause = fault.cause if fault.for_admins else None
    causes = dict(schedule.failure_causes or {})
    known = causes.pop(fault.cause, None)
    told = known["told"] if known else []
    # The admins may have heard of this cause through another schedule, and then that it works again.
    if not fault.told and (not known or audience.is_news_to_admins(tx, Failed, admins_cause)):
        failed = Failed(schedule_id=schedule.id, schedule_name=schedule.name, reason=fault.reason)
        told = [*told, *audience.tell(tx, schedule, failed, admins_cause, heard=[*heard, *told])]
    schedule.failure_causes = causes | {fault.cause: {"told": told, "reason": fault.reason}}
    if not fault.passing:
        schedule.failures += 1
        if schedule.failures >= (BEFORE_PAUSE_IF_LIVE if live else BEFORE_PAUSE):
            reason = f"It failed {schedule.failures} times in a row. {fault.reason}"
            lifecycle.pause_and_tell(tx, schedule, reason, admins_cause)

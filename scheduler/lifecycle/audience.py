"""Tell of a schedule's trouble. The admins hear of a cause once, however many schedules it hits."""

from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta

from scheduler.core.transaction import Transaction
from scheduler.model.address import TERMINAL
from scheduler.model.notices import Failed, Paused
from storage.operations import admin_warnings
from storage.tables import Schedule

ONCE_IN = timedelta(days=1)
ONCE_IN_FOR_THEIR_OWN = timedelta(hours=1)
"""This is shorter because nobody else hears of an admin's own schedule, or of the operator's."""
_OTHERS = "If this hits other schedules too, I won't report each one: `health` lists them."


def tell(
    tx: Transaction,
    schedule: Schedule,
    notice: Failed | Paused,
    admins_cause: str | None,
    *,
    heard: Collection[str] = (),
) -> list[str]:
    """Tell its keepers, and the admins if there is a cause for them and it is news. Return who was told."""
    keepers = {*tx.keepers(schedule)}.difference(heard)
    admins = {*tx.admins()}.difference([TERMINAL], heard) if admins_cause else set()
    tx.send(notice, told := sorted(keepers - admins))
    if admins_cause and admins:
        cause = _key(type(notice), admins_cause)
        told_at = admin_warnings.told_at(tx.db, cause)
        if told_at is None or tx.now - told_at >= (ONCE_IN_FOR_THEIR_OWN if keepers & admins else ONCE_IN):
            admin_warnings.note(tx.db, cause, schedule.id, tx.now)
            tx.send(replace(notice, reason=f"{notice.reason}\n{_OTHERS}"), sorted(admins))
            told += sorted(admins)
    return told


def is_news_to_admins(tx: Transaction, kind: type[Failed | Paused], admins_cause: str | None) -> bool:
    return admins_cause is not None and admin_warnings.told_at(tx.db, _key(kind, admins_cause)) is None


def _key(kind: type[Failed | Paused], admins_cause: str) -> str:
    return f"{kind.__name__}: {admins_cause}"

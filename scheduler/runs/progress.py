"""The live checklist of a run that a person started. It never decides the outcome."""

from typing import Any

from scheduler.core.card_updates import update_copies
from scheduler.core.transaction import Transaction
from scheduler.model.notices import Progress
from storage.access import people
from storage.execution import runs
from storage.messaging import deliveries
from storage.tables import Run, Schedule


def show(tx: Transaction, run: Run, schedule: Schedule, items: list[dict[str, Any]] | None = None) -> None:
    """Post or update a run's checklist. With no `items`, only the status of an existing card changes."""
    if run.cause != "person":
        return
    copies = deliveries.about(tx.db, f"run:{run.id}")
    if items is None and not copies:
        return
    shown = copies[0].notice["items"] if items is None else items
    notice = Progress(schedule_id=schedule.id, schedule_name=schedule.name, run=run.id, items=shown, status=run.status)
    if copies:
        update_copies(tx, notice)
    elif run.actor_id == schedule.owner_id:
        # The items may name what only the owner can read.
        tx.send(notice, people.accounts(tx.db, run.actor_id))


def show_items(tx: Transaction, run_id: int, attempt: int, items: list[dict[str, Any]]) -> None:
    if current := runs.current(tx.db, run_id, attempt):
        show(tx, *current, items)

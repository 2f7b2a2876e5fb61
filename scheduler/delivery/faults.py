"""Record what the end of a delivery means for its schedule."""

from collections.abc import Iterable
from contextlib import suppress

from scheduler.base.errors import Refusal
from scheduler.core.transaction import Transaction
from scheduler.lifecycle import lifecycle
from scheduler.model.notices import Alert, Asking, Note, Resolved, Undelivered
from scheduler.model.plan import Plan
from storage.access import named_chats
from storage.messaging import deliveries
from storage.scheduling import schedules
from storage.tables import Delivery, Schedule


def note_end(tx: Transaction, delivery: Delivery, *, gone: bool) -> None:
    if delivery.state == "sent" and delivery.notice["kind"] == Resolved.__name__:
        _forget_missed_alerts(tx.db.get_one(Schedule, delivery.schedule_id), delivery.address)
    if not _counts(delivery):
        return
    schedule = tx.db.get_one(Schedule, delivery.schedule_id)
    faults = dict(schedule.delivery_faults or {})
    earlier = faults.pop(delivery.address, None)
    if delivery.state == "sent":
        schedule.delivery_faults = faults or None
        return
    fault = {"reason": delivery.error, "gone": gone}
    schedule.delivery_faults = faults = faults | {delivery.address: fault}
    if schedule.status == "active" and _all_gone(schedule, {address for address in faults if faults[address]["gone"]}):
        lifecycle.pause_and_tell(
            tx, schedule, f"Its result was not delivered, and is kept in the history. {delivery.error}"
        )
    elif fault != earlier:
        notice = Undelivered(
            schedule_id=schedule.id,
            schedule_name=schedule.name,
            reason=delivery.error or "",
            request=_is_request(delivery),
        )
        tx.send(notice, tx.keepers(schedule))


def note_hold_up(tx: Transaction, delivery: Delivery, cause: str) -> None:
    """It is kept for as long as the operator takes to mend this, so nothing else would tell its owner."""
    if _counts(delivery):
        schedule = tx.db.get_one(Schedule, delivery.schedule_id)
        text = f"{cause}\nIt is kept, and is sent once the operator has mended that."
        tx.send(
            Note(schedule_id=schedule.id, title=f"A message of {schedule.name} is held up", text=text),
            tx.keepers(schedule),
        )


def readdress(tx: Transaction, old: str, new: str) -> None:
    """Follow a chat that has a new address."""
    deliveries.readdress(tx.db, old, new)
    if named := named_chats.at(tx.db, old):
        named.address = new
    redirect(tx, schedules.mentioning(tx.db, f'"{old}"'), old, new)


def redirect(tx: Transaction, affected: Iterable[Schedule], old: str, new: str, label: str | None = None) -> None:
    for schedule in (each for each in affected if f'"{old}"' in each.plan):
        plan = Plan.from_text(schedule.plan)
        moved = {
            "destinations": dict(
                (new, label or was) if at == old else (at, was) for at, was in plan.destinations.items()
            ),
            "channels": {name: new if at == old else at for name, at in plan.channels.items()},
        }
        schedules.revise(tx.db, schedule, plan=plan.but(**moved).to_text())


def _forget_missed_alerts(schedule: Schedule, reached: str) -> None:
    """A healthy monitor sends nothing more, so no later delivery would clear these faults."""
    with suppress(Refusal):
        others = lifecycle.read(schedule)[0].destinations.keys() - {reached}
        faults = (schedule.delivery_faults or {}).items()
        schedule.delivery_faults = {address: fault for address, fault in faults if address in others} or None


def _counts(delivery: Delivery) -> bool:
    """Return whether its failure is reported. That is so for results, requests and alerts only."""
    return delivery.run_id is not None or delivery.notice["kind"] in (Asking.__name__, Alert.__name__)


def _is_request(delivery: Delivery) -> bool:
    return bool(delivery.notice["kind"] == Asking.__name__)


def _all_gone(schedule: Schedule, gone: set[str]) -> bool:
    try:
        destinations = lifecycle.read(schedule)[0].destinations
    except Refusal:
        return False
    return bool(destinations) and gone >= destinations.keys()

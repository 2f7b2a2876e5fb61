"""A burst of alerts for one chat shares a card, and so does a burst of notes that they are resolved.

Each keeps its own row. The first of the group is sent for them all, and the others end as it does.
"""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy.orm import Session

from scheduler.config.platforms import takes_presses
from scheduler.core.transaction import Transaction
from scheduler.model.address import Address
from scheduler.model.notices import Alert, Group, Notice, Resolved
from storage.messaging import deliveries
from storage.tables import Delivery

MOST_SCHEDULES_APART = 3
MOST_MESSAGES_APART = 10
WITHIN = timedelta(minutes=1)
"""More schedules or messages than the limits above, within this time, are a burst."""
LULL = timedelta(seconds=5)
LONGEST_GATHERING = timedelta(seconds=20)
MOST_READ = 200


def can_be_grouped(delivery: Delivery) -> bool:
    """A webhook is read by a program, which expects each by itself."""
    is_untouched = not (delivery.group_id or delivery.parts or delivery.shown)
    is_of_a_finding = delivery.notice["kind"] in (Alert.__name__, Resolved.__name__)
    return is_untouched and is_of_a_finding and Address(delivery.address).platform != "webhook"


def is_burst(db: Session, head: Delivery) -> bool:
    burst = [*_just_sent(db, head), *_waiting(db, head)]
    return len(burst) > MOST_MESSAGES_APART or len({each.schedule_id for each in burst}) > MOST_SCHEDULES_APART


def gather(tx: Transaction, head: Delivery) -> None:
    """Make the group. If the chat has already heard of this burst, first wait a little for the rest of it."""
    waiting = _waiting(tx.db, head)
    latest = max((each.created_at for each in waiting), default=head.created_at)
    until = min(latest + LULL, head.created_at + LONGEST_GATHERING)
    if tx.now < until <= tx.now + LULL and _just_sent(tx.db, head):
        deliveries.advance(tx.db, head, not_before=until)
    elif deliveries.advance(tx.db, head, group_id=head.id):
        for each in waiting:
            each.group_id = head.id


def notice_for(delivery: Delivery, members: Sequence[Delivery]) -> Notice:
    """Return what this delivery is to show, for its whole group if it has one."""
    if len(members) < 2:
        return Notice.from_json(delivery.notice | {"run_id": delivery.run_id})
    card = delivery.id if takes_presses(delivery.address) else None
    return Group(card=card, items=[member.notice for member in members])


def end_with(tx: Transaction, first: Delivery) -> list[Delivery]:
    """End the rest of its group as it has ended, and return those."""
    members = deliveries.in_group(tx.db, first.id) if first.group_id else ()
    unsent = [member for member in members if member.state in deliveries.UNSENT]
    for member in unsent:
        member.state, member.error, member.message_ids = first.state, first.error, first.message_ids
    return unsent


def _just_sent(db: Session, head: Delivery) -> list[Delivery]:
    latest = deliveries.last_sent(db, head.address, 2 * MOST_MESSAGES_APART)
    alike = (each for each in latest if each.notice["kind"] == head.notice["kind"])
    return [each for each in alike if each.created_at > head.created_at - WITHIN]


def _waiting(db: Session, head: Delivery) -> list[Delivery]:
    """Find those that can join.

    None passes an earlier notice of its schedule, or "resolved" could follow a newer alert.
    """
    found: list[Delivery] = []
    passed: set[str | None] = set()
    for each in filter(can_be_grouped, deliveries.urgent_at(db, head.address, MOST_READ)):
        if each.notice["kind"] != head.notice["kind"]:
            passed.add(each.schedule_id)
        elif each.schedule_id not in passed:
            found.append(each)
    return found

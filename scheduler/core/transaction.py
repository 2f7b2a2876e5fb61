"""A transaction changes the database, and queues the notices that the change makes true."""

from collections.abc import Collection, Iterable
from datetime import datetime

from sqlalchemy.orm import Session

from scheduler.model.address import TERMINAL
from scheduler.model.notices import Notice
from storage.access import people
from storage.messaging import deliveries
from storage.scheduling import audit
from storage.tables import OPERATOR_ID, AuditAction, Person, Schedule


class Transaction:
    def __init__(self, db: Session, now: datetime, listed_admins: Collection[str]) -> None:
        self.db, self.now = db, now
        self._listed_admins = listed_admins

    def send(self, notice: Notice, addresses: Iterable[str], *, run_id: int | None = None) -> None:
        self.send_all([(notice, addresses, run_id)])

    def send_all(self, notices: Iterable[tuple[Notice, Iterable[str], int | None]]) -> None:
        rows = [
            {
                "schedule_id": notice.schedule_id or None,
                "run_id": run_id,
                "subject": notice.subject,
                "urgent": notice.urgent,
                "address": address,
                "notice": notice.to_json(),
            }
            for notice, addresses, run_id in notices
            for address in addresses
        ]
        deliveries.add_all(self.db, rows, self.now)

    def keepers(self, schedule: Schedule, *, admins_too: bool = False) -> list[str]:
        """Return who hears of a schedule's troubles. Nobody watches the operator's terminal, so the admins stand in."""
        accounts = {*self.with_stand_ins(people.accounts(self.db, schedule.owner_id), schedule)}
        if admins_too or schedule.owner_id == OPERATOR_ID:
            accounts.update(people.admin_accounts(self.db, self._listed_admins))
        return sorted(accounts)

    def with_stand_ins(self, addresses: Collection[str], schedule: Schedule) -> list[str]:
        """A conversation is nobody else's business."""
        return list(addresses) if schedule.conversation else people.with_stand_ins(self.db, addresses, self.now)

    def admins(self) -> list[str]:
        return [*people.admin_accounts(self.db, self._listed_admins), TERMINAL]

    def audit(
        self,
        person_id: int,
        action: AuditAction,
        *schedule_ids: str,
        whom: Person | None = None,
        number: int | None = None,
        detail: str | None = None,
    ) -> None:
        """Record what a person did, once for each of the schedules."""
        entry = {"at": self.now, "person_id": person_id, "action": action}
        entry |= {"whom_id": whom and whom.id, "number": number, "detail": detail}
        audit.add_all(self.db, [entry | {"schedule_id": schedule_id} for schedule_id in schedule_ids or [None]])

"""Budgets for a schedule, a person and the installation, by day and by month, in dollars and in tokens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from math import inf
from typing import Any

from sqlalchemy.orm import Session

from scheduler.config import Budget, Budgets
from scheduler.delivery.notices import Spending
from scheduler.installation import Installation
from scheduler.plan import Plan
from scheduler.preferences import allowance_of
from scheduler.transaction import Transaction
from storage import allowances, spending, tables
from storage.spending import UNITS, Amounts, Totals

WARN_AT = 0.8


@dataclass(frozen=True)
class _Cap:
    scope: str
    whose: str
    unit: str
    most: float
    used: float
    period: str
    until: date


class Purse:
    """The budgets that one run draws on."""

    def __init__(
        self, duly: Installation, run_id: int, schedule: tables.Schedule, plan: Plan, accounts: Sequence[str]
    ) -> None:
        self._run_id, self._schedule, self._zone = run_id, schedule, duly.settings.timezone or UTC
        budgets = duly.config.budget
        # Of two of a kind, the lower is the one that stays.
        own = Budget.model_construct(**dict(sorted(map(allowance_of, plan.budget), reverse=True)))  # type: ignore[arg-type]
        self._budgets = {
            f"schedule:{schedule.real_id}": (f"of {schedule.name}", own),
            f"person:{schedule.owner_id}": ("for your schedules", of_person(budgets, accounts)),
            "all": ("of this installation", budgets),
        }
        self._set_in_chat: dict[tuple[str, str], float] = {}

    def reserve(self, tx: Transaction, wanted: Amounts, pause: float) -> Amounts | str | None:
        """As much of `wanted` as no other run has reserved, or a reason if a cap is reached.

        With None, try again after `pause` seconds, which do not count as running time.
        """
        self._set_in_chat = allowances.of(tx.db, self._budgets)
        # Adding nothing reads the totals, and makes other runs wait until this one has taken its share.
        caps = list(self._caps(tx, spending.add(tx.db, self._periods(tx), [*self._budgets], 0, 0)))
        share = dict(wanted)
        if reached := next((cap for cap in caps if cap.used >= cap.most), None):
            self._warn(tx, reached)
            return f"{reached.whose} ({_amount(reached.most, reached.unit)}) is used up until {_day(reached.until)}."
        held = {scope: spending.reserved_by_others(tx.db, self._run_id, scope) for scope in {cap.scope for cap in caps}}
        for cap in caps:
            share[cap.unit] = min(share[cap.unit], cap.most - cap.used - held[cap.scope][cap.unit])
        granted = share if min(share.values()) > 0 else None
        spending.set_reserved(tx.db, self._run_id, granted)
        if granted is None and (run := tx.db.get_one(tables.Run, self._run_id)).deadline_at:
            run.deadline_at += timedelta(seconds=pause)
        return granted

    def spend(self, tx: Transaction, model: str, spent: Amounts, left: Amounts) -> None:
        """`left` is what now remains of its reservation."""
        spending.set_reserved(tx.db, self._run_id, left)
        scopes = [*self._budgets, f"model:{self._schedule.owner_id}:{model}"]
        for cap in self._caps(
            tx, spending.add(tx.db, self._periods(tx), scopes, spent["dollars"], int(spent["tokens"]))
        ):
            if cap.used >= WARN_AT * cap.most:
                self._warn(tx, cap)

    def _periods(self, tx: Transaction) -> tuple[str, str]:
        return periods(tx.now.astimezone(self._zone))

    def _caps(self, tx: Transaction, totals: Totals) -> Iterator[_Cap]:
        today, (day, month) = tx.now.astimezone(self._zone).date(), self._periods(tx)
        tomorrow, next_month = today + timedelta(1), (today.replace(day=1) + timedelta(32)).replace(day=1)
        for scope, (whose, budget) in self._budgets.items():
            for span, period, until in (("daily", day, tomorrow), ("monthly", month, next_month)):
                for unit in UNITS:
                    kind = f"{span}_{unit}"
                    if (most := self._set_in_chat.get((scope, kind), getattr(budget, kind))) != inf:
                        used = totals[period, scope][unit]
                        yield _Cap(scope, f"The {span} budget {whose}", unit, most, used, period, until)

    def _warn(self, tx: Transaction, cap: _Cap) -> None:
        """Each person hears once that a cap is near, and once that it is reached."""
        used_up, schedule = cap.used >= cap.most, self._schedule
        keepers = tx.keepers(schedule, admins_too=cap.scope == "all")
        marks = {account: f"{account} {cap.unit} {cap.most} {used_up}" for account in keepers}
        total = spending.get(tx.db, cap.period, cap.scope)
        if untold := [account for account, mark in marks.items() if mark not in total.warned]:
            total.warned = [*total.warned, *(marks[account] for account in untold)]
            about: dict[str, Any] = {"whose": cap.whose, "cap": _amount(cap.most, cap.unit), "until": _day(cap.until)}
            tx.send(Spending(schedule_id=schedule.id, schedule_name=schedule.name, used_up=used_up, **about), untold)


def of_person(budgets: Budgets, accounts: Sequence[str]) -> Budget:
    return next((budgets.people[account] for account in accounts if account in budgets.people), budgets.person)


def join(db: Session, budgets: Budgets, former: tables.Person, person: tables.Person) -> None:
    """Two people turn out to be one, who has spent what both have, under the lower of each two caps."""
    one, other = (_caps_of(db, budgets, each) for each in (former, person))
    if lower := {kind: min(one[kind], other[kind]) for kind in one if one[kind] != other[kind]}:
        allowances.set_for(db, f"person:{person.id}", lower)
    spending.hand_over(db, former.id, person.id)


def _caps_of(db: Session, budgets: Budgets, person: tables.Person) -> dict[str, float]:
    usual = of_person(budgets, [account.address for account in person.accounts])
    return usual.model_dump() | {kind: most for (_, kind), most in allowances.of(db, [f"person:{person.id}"]).items()}


def periods(local: datetime) -> tuple[str, str]:
    day = local.date().isoformat()
    return day, day[:-3]


def _amount(number: float, unit: str) -> str:
    return f"${number:,.10g}" if unit == "dollars" else f"{number:,.0f} tokens"


def _day(day: date) -> str:
    return f"{day.day} {day:%B}"

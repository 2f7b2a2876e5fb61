"""Keep schedules, people and the installation within their daily and monthly budgets of dollars and tokens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import product
from math import inf

from sqlalchemy.orm import Session

from scheduler.base.errors import Refusal
from scheduler.base.moments import now
from scheduler.config.files import Budget, Budgets
from scheduler.core.installation import Installation
from scheduler.core.requester import Requester
from scheduler.core.transaction import Transaction
from scheduler.model.address import TERMINAL
from scheduler.model.notices import Spending
from scheduler.model.options import allowance_of
from scheduler.model.plan import Plan
from storage import tables
from storage.access import allowances, spending
from storage.access.spending import UNITS, Amounts, Bill

WARN_AT = 0.8
FAIR_SHARE = 0.25
"""A person who is no admin, and has no cap of a kind, gets this share of the installation's cap."""

_INSTALLATION = "all"


@dataclass(frozen=True)
class _Cap:
    scope: str
    span: str
    unit: str
    most: float
    used: float
    period: str
    until: date
    is_fair_share: bool


class Payer:
    """A payer is a person, who draws on their own budget and on the installation's."""

    def __init__(self, duly: Installation, person_id: int, accounts: Sequence[str]) -> None:
        self._duly, self._person_id, self._accounts = duly, person_id, accounts
        self._scope, self._zone = f"person:{person_id}", duly.settings.timezone or UTC
        self._budgets = {self._scope: of_person(duly.config.budget, accounts), _INSTALLATION: duly.config.budget}
        self._schedule: tables.Schedule | None = None
        self._is_admin: bool | None = None

    def why_used_up(self, tx: Transaction) -> str | None:
        return self._why_used_up(tx, self._add(tx, Bill(0, 0)))

    def spend(self, tx: Transaction, model: str, bill: Bill) -> None:
        for cap in self._add(tx, bill, f"model:{self._person_id}:{model}"):
            if cap.used >= WARN_AT * cap.most:
                self._warn(tx, cap)

    def _why_used_up(self, tx: Transaction, caps: Sequence[_Cap]) -> str | None:
        if not (reached := next((cap for cap in caps if cap.used >= cap.most), None)):
            return None
        self._warn(tx, reached)
        name = self._name_of(tx.db, reached)
        return f"{name} ({_amount(reached.most, reached.unit)}) is used up until {_day(reached.until)}."

    def limits(self, db: Session) -> Iterator[tuple[str, str, str, float, bool]]:
        """Yield the scope, span, unit and amount of each cap, and whether it is a person's fair share."""
        in_chat = allowances.of(db, self._budgets)
        if self._is_admin is None:
            is_listed = any(account in (TERMINAL, *self._duly.settings.admins) for account in self._accounts)
            self._is_admin = is_listed or db.get_one(tables.Person, self._person_id).admin
        for (scope, budget), span, unit in product(self._budgets.items(), ("daily", "monthly"), UNITS):
            kind = f"{span}_{unit}"
            is_set = (scope, kind) in in_chat or kind in budget.model_fields_set
            most = in_chat.get((scope, kind), getattr(budget, kind))
            if is_fair_share := scope == self._scope and not (is_set or self._is_admin):
                most = FAIR_SHARE * in_chat.get((_INSTALLATION, kind), getattr(self._duly.config.budget, kind))
            if most != inf:
                yield scope, span, unit, most, is_fair_share

    def _add(self, tx: Transaction, bill: Bill, *other_scopes: str) -> list[_Cap]:
        """Add to the totals, which then stay locked until the transaction ends, and give each cap with its total."""
        local = tx.now.astimezone(self._zone)
        today, (day, month) = local.date(), periods(local)
        guessed = bill.dollars if bill.is_guess else 0
        totals = spending.add(tx.db, (day, month), [*self._budgets, *other_scopes], bill.dollars, bill.tokens, guessed)
        next_month = (today.replace(day=1) + timedelta(32)).replace(day=1)
        spans = {"daily": (day, today + timedelta(1)), "monthly": (month, next_month)}
        return [
            _Cap(scope, span, unit, most, totals[spans[span][0], scope][unit], *spans[span], is_fair_share)
            for scope, span, unit, most, is_fair_share in self.limits(tx.db)
        ]

    def _name_of(self, db: Session, cap: _Cap) -> str:
        whose = "this installation"
        if cap.scope == self._scope:
            whose = db.get_one(tables.Person, self._person_id).name
        elif self._schedule and cap.scope != _INSTALLATION:
            whose = self._schedule.name
        return f"The {cap.span} budget of {whose}"

    def _warn(self, tx: Transaction, cap: _Cap) -> None:
        """Each person hears once that a cap is near, and once that it is reached."""
        used_up, schedule = cap.used >= cap.most, self._schedule
        # No admin chose a fair share, and only an admin can raise it.
        admins_too = cap.scope == _INSTALLATION or (cap.is_fair_share and used_up)
        if schedule:
            hearers = tx.keepers(schedule, admins_too=admins_too)
        else:
            hearers = sorted({*self._accounts, *(tx.admins() if admins_too else ())} - {TERMINAL})
        marks = {account: f"{account} {cap.unit} {cap.most} {used_up}" for account in hearers}
        total = spending.get(tx.db, cap.period, cap.scope)
        if untold := [account for account, mark in marks.items() if mark not in total.warned]:
            total.warned = [*total.warned, *(marks[account] for account in untold)]
            notice = Spending(
                schedule_id=schedule.id if schedule else "",
                schedule_name=schedule.name if schedule else "",
                whose=self._name_of(tx.db, cap),
                cap=_amount(cap.most, cap.unit),
                used_up=used_up,
                until=_day(cap.until),
            )
            tx.send(notice, untold)


class BudgetReservation(Payer):
    """A reservation is the payer of one run, which draws on its schedule's budget as well as on its owner's."""

    def __init__(
        self, duly: Installation, run_id: int, schedule: tables.Schedule, plan: Plan, accounts: Sequence[str]
    ) -> None:
        super().__init__(duly, schedule.owner_id, accounts)
        self._run_id, self._schedule = run_id, schedule
        # Of two of a kind, the lower is the one that stays.
        own = Budget.model_construct(**dict(sorted(map(allowance_of, plan.budget), reverse=True)))  # type: ignore[arg-type]
        self._budgets = {f"schedule:{schedule.real_id}": own, **self._budgets}

    def reserve(self, tx: Transaction, wanted: Amounts, pause: float) -> bool | str:
        """Reserve `wanted` unless other runs have reserved all that is left, or give a reason if a cap is reached.

        After False, try again in `pause` seconds, which do not count as running time.
        """
        # Adding nothing reads the totals, and makes other runs wait until this one has taken its share.
        caps = self._add(tx, Bill(0, 0))
        if reason := self._why_used_up(tx, caps):
            return reason
        held = {scope: spending.reserved_by_others(tx.db, self._run_id, scope) for scope in {cap.scope for cap in caps}}
        granted = all(cap.used + held[cap.scope][cap.unit] < cap.most for cap in caps if wanted[cap.unit])
        spending.set_reserved(tx.db, self._run_id, wanted if granted else None)
        if not granted and (run := tx.db.get_one(tables.Run, self._run_id)).deadline_at:
            run.deadline_at += timedelta(seconds=pause)
        return granted

    def spend(self, tx: Transaction, model: str, bill: Bill) -> None:
        """This ends the run's reservation."""
        spending.set_reserved(tx.db, self._run_id, None)
        super().spend(tx, model, bill)


async def usage(asker: Requester, person: tables.Person | None) -> list[tuple[str, str, float, float]]:
    """Return the span, unit, amount used and cap of each budget of a person, or else of the installation."""
    duly, whose = asker.duly, person or asker.actor
    if not person or person.id != asker.actor.id:
        asker.must_be_admin("set a budget, or see another's")
    payer = Payer(duly, whose.id, [each.address for each in person.accounts] if person else asker.actor.accounts)
    period = dict(zip(("daily", "monthly"), periods(now().astimezone(duly.settings.timezone or UTC)), strict=True))

    def read(db: Session) -> list[tuple[str, str, float, float]]:
        return [
            (span, unit, getattr(db.get(tables.Spending, (period[span], scope)), unit, 0), most)
            for scope, span, unit, most, _ in payer.limits(db)
            if scope == _scope_of(person)
        ]

    return await duly.db.read(read)


async def set_caps(asker: Requester, person: tables.Person | None, amounts: str) -> None:
    """Set caps such as `$5/day` for a person, or else for the installation. `reset` goes back to `config.toml`."""
    asker.must_be_admin("set a budget, or see another's")
    try:
        caps = {} if amounts.lower() == "reset" else dict(map(allowance_of, amounts.replace(",", " ").split()))
    except ValueError as error:
        raise Refusal(f"I can't read that: {error}.") from None

    def save(tx: Transaction) -> None:
        allowances.set_for(tx.db, _scope_of(person), caps)
        action: tables.AuditAction = "set the budget of {}" if person else "set the budget of the installation"
        tx.audit(asker.actor.id, action, whom=person, detail=amounts)

    await asker.duly.write(save)


def _scope_of(person: tables.Person | None) -> str:
    return f"person:{person.id}" if person else _INSTALLATION


def of_person(budgets: Budgets, accounts: Sequence[str]) -> Budget:
    return next((budgets.people[account] for account in accounts if account in budgets.people), budgets.person)


def join(db: Session, budgets: Budgets, former: tables.Person, person: tables.Person) -> None:
    """Make two people one, who has spent what both have and keeps the lower cap of each kind."""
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

"""One stretch of a run's execution."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Concatenate, ParamSpec, TypeVar
from zoneinfo import ZoneInfo

from scheduler.core.installation import Installation
from scheduler.core.transaction import Transaction
from scheduler.model.plan import Plan
from scheduler.model.platform import Period
from scheduler.model.variables import fill
from storage.execution import runs
from storage.tables import Run, Schedule

P = ParamSpec("P")
T = TypeVar("T")


class Superseded(Exception):
    """The run was timed out, cancelled or started again, and this attempt has no more say."""


@dataclass(frozen=True)
class Attempt:
    duly: Installation
    run: Run
    schedule: Schedule
    """This is the schedule as it was when the attempt began."""
    plan: Plan

    def __post_init__(self) -> None:
        """Whatever this run masks, it also masks the passwords and keys in its own words."""
        mask = self.duly.mask.knowing(f"{self.plan.with_secrets}\n{self.run.instructions or ''}")
        object.__setattr__(self, "duly", replace(self.duly, mask=mask))

    @property
    def key(self) -> runs.Key:
        return self.run.id, self.run.attempt

    @property
    def text(self) -> str:
        return fill(self.plan.text, self.period, self.run.number or 0)

    @property
    def period(self) -> Period:
        return Period(self.run.since or self.run.due_at, self.run.due_at, ZoneInfo(self.schedule.zone))

    async def record(self, change: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Make a change that concerns no other schedule, or raise `Superseded`."""

        def if_current(tx: Transaction) -> T:
            if not runs.is_current(tx.db, self.run.id, self.run.attempt):
                raise Superseded
            return change(tx, *args, **kwargs)

        return await self.duly.within(self.schedule.real_id).write_quietly(if_current)

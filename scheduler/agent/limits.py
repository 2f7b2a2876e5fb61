"""Keep a run within its own limits, and within the budgets."""

import asyncio
from collections.abc import Iterable, Sequence

from scheduler.base.moments import counted
from scheduler.budgets import BudgetReservation
from scheduler.config.files import Agent
from scheduler.core.transaction import Transaction
from scheduler.model.outcome import Fault, RunFailed
from scheduler.tools.journal import Journal
from storage.access.spending import Amounts, Bill
from storage.tables import Step

SHARES = 10
"""A coding agent's next step can't be foreseen, so it reserves one of this many shares of its limit."""
SHORTEST_PAUSE, LONGEST_PAUSE = 0.25, 4
"""A run waits between these many seconds for others' reservations. It asks ever less often, as hundreds may wait."""


class Meter:
    def __init__(self, journal: Journal, reservation: BudgetReservation) -> None:
        self._journal, self._reservation = journal, reservation

    def check_limits(self, limits: Sequence[tuple[str, Agent]]) -> None:
        """Raise `RunFailed` if the steps whose keys start with a text have reached the limits of its agent."""
        for prefix, agent in limits:
            steps = self._journal.steps.items()
            turns = [step for key, step in steps if step.kind == "model" and key.startswith(prefix)]
            spent = _bill_for(turns)
            for used, most, limit in (
                (len(turns), agent.max_steps, counted(agent.max_steps, "step")),
                (spent.tokens, agent.max_tokens, counted(agent.max_tokens, "token")),
                (spent.dollars, agent.max_dollars, f"${agent.max_dollars:g}"),
            ):
                if used >= most:
                    raise RunFailed(Fault("limit", f"The agent reached its limit of {limit} without a report."))

    async def reserve(self, wanted: Amounts) -> None:
        """Return when the budgets have room for one more turn, or raise `RunFailed`. It is held until `charge`."""
        pause = SHORTEST_PAUSE
        while not (answer := await self._journal.attempt.record(self._reservation.reserve, wanted, pause)):
            # What is left is reserved by other runs, which will not need it all.
            await asyncio.sleep(pause)
            pause = min(pause * 2, LONGEST_PAUSE)
        if isinstance(answer, str):
            raise RunFailed(Fault("budget", answer, passing=True, told=True))

    async def make_room(self, limits: Sequence[tuple[str, Agent]]) -> None:
        """Check the limits, and reserve budget for a coding agent's next step."""
        self.check_limits(limits)
        _, agent = limits[0]
        await self.reserve({"dollars": agent.max_dollars / SHARES, "tokens": agent.max_tokens / SHARES})

    def charge(self, tx: Transaction, step: Step) -> None:
        self._reservation.spend(tx, step.name, _bill_for([step]))

    async def charge_apart(self, model: str, bill: Bill) -> None:
        await self._journal.attempt.record(self._reservation.spend, model, bill)


def _bill_for(turns: Iterable[Step]) -> Bill:
    details = [turn.detail for turn in turns]
    return Bill(
        sum(detail["cost"] or 0 for detail in details),
        sum(detail["input_tokens"] + detail["output_tokens"] for detail in details),
        any(detail.get("cost_is_guess") for detail in details),
    )

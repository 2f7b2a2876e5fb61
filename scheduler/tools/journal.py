"""The journal holds the stored steps of a run. An attempt replays those that it finds, and adds the rest."""

from collections.abc import Callable, Sequence

from scheduler.base.moments import now
from scheduler.core.transaction import Transaction
from scheduler.runs.attempt import Attempt
from scheduler.tools import read_more
from storage.execution import steps
from storage.tables import Step


class Journal:
    def __init__(self, attempt: Attempt, earlier: Sequence[Step]) -> None:
        self.attempt = attempt
        self.steps = {step.key: step for step in earlier}

    @staticmethod
    async def of(attempt: Attempt) -> "Journal":
        is_first = attempt.run.attempt == 1
        return Journal(attempt, () if is_first else await attempt.duly.db.read(steps.of_run, attempt.run.id))

    async def write(self, step: Step, decide: Callable[[Transaction], object] | None = None) -> Step:
        """Store a step. `decide` may change it, in the transaction that stores it."""

        def store(tx: Transaction) -> int:
            if decide:
                decide(tx)
            read_more.cut(step)
            step.run_id = self.attempt.run.id
            step.finished_at = None if step.state in ("started", "waiting") else now()
            return steps.save(tx.db, step)

        step.id = await self.attempt.record(store)
        self.steps[step.key] = step
        return step

    async def drop_unread_parts(self) -> None:
        """Drop the whole of each cut result once the run has ended.

        It could be megabytes, and the trace does not need it.
        """
        for step in self.steps.values():
            if step.detail.get("whole"):
                step.detail |= {"whole": ""}
                await self.attempt.record(lambda tx, changed: steps.save(tx.db, changed), step)

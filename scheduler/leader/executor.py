"""Execute each approved call at most once, right after the press."""

import asyncio
from contextlib import suppress

from sqlalchemy.orm import Session

from scheduler.approvals import cards, waiting
from scheduler.base.errors import Refusal
from scheduler.base.loading import load
from scheduler.base.loops import KeyedQueue, retry_on_db_error
from scheduler.base.moments import now
from scheduler.core import access
from scheduler.core.installation import Installation
from scheduler.core.transaction import Transaction
from scheduler.model.plan import Plan
from scheduler.model.platform import TryLater
from scheduler.runs.attempt import Attempt
from storage.execution import approvals
from storage.scheduling import schedules
from storage.tables import Approval, ApprovalState, Run


class Executor:
    def __init__(self, duly: Installation, schedule_id: str | None) -> None:
        self._duly, self._schedule_id = duly, schedule_id
        # One lane a run: its calls execute in the order in which they were proposed.
        self.queues = KeyedQueue[int](duly.wakeups)

    async def look(self) -> None:
        for approval in await self._approved():
            self.queues.open(approval.run_id, self._execute_next)

    async def watch(self) -> None:
        if await self._duly.db.read(approvals.running_out, now(), now() + waiting.REMIND_BEFORE):
            await self._duly.write(waiting.remind_and_expire)

    async def is_idle(self) -> bool:
        return not self.queues and not await self._approved()

    async def warm_up(self) -> None:
        """Start the servers that pending calls need, so that a press does not wait for them."""
        pending = await self._duly.db.read(approvals.in_state, "pending")
        if sources := {approval.detail["source"] for approval in pending if approval.kind == "call"}:
            await load("scheduler.tools.call")
        for name in sources.intersection(self._duly.servers.names):
            if not self._duly.config.rules(name).credential:
                with suppress(Refusal):
                    await self._duly.servers.tools(name)

    async def _approved(self) -> list[Approval]:
        approved = await self._duly.db.read(approvals.in_state, "approved")
        return [approval for approval in approved if self._schedule_id in (None, approval.schedule_id)]

    async def _execute_next(self, run_id: int) -> bool:
        duly = self._duly
        if not (found := await duly.db.read(_next_of, duly, run_id)):
            return False
        approval, attempt = found
        await load("scheduler.tools.call")
        from scheduler.tools import call as calling

        try:
            tool = await calling.approved_tool(attempt, approval)
        except TryLater as fault:
            await asyncio.sleep(fault.seconds or 5)
            return True
        except Refusal as refusal:
            reason = "Its owner has left." if isinstance(refusal, access.NotLetIn) else str(refusal)
            await duly.write(_move, approval, "approved", "cancelled", reason)
            return True
        # Marked first: after a crash it is of unknown outcome, and is not tried again.
        if await retry_on_db_error(lambda: duly.db.write(approvals.begin_executing, approval.id)):
            state: ApprovalState = "unknown"
            result = None
            with suppress(TimeoutError):
                async with asyncio.timeout(attempt.plan.deadline * 60):
                    arguments = approval.arguments if approval.edited is None else approval.edited
                    state, result = await calling.perform(duly, tool, arguments)
            await retry_on_db_error(lambda: duly.write(_move, approval, "executing", state, result))
        return True


def _next_of(db: Session, duly: Installation, run_id: int) -> tuple[Approval, Attempt] | None:
    for approval in approvals.of_run(db, run_id):
        if approval.state == "approved":
            run = db.get_one(Run, run_id)
            return approval, Attempt(duly, run, schedules.get(db, run.schedule_id), Plan.of(run))
    return None


def _move(tx: Transaction, approval: Approval, was: ApprovalState, state: ApprovalState, result: str | None) -> None:
    if approvals.move(tx.db, approval.id, was, state, result):
        cards.after_change(tx, [approval])

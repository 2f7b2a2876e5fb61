"""Read and change an owner's memory and threads. Nobody else may, not even an admin."""

from collections.abc import Sequence

from scheduler import memory
from scheduler.base.errors import Refusal
from scheduler.core.requester import Requester
from scheduler.core.transaction import Transaction
from scheduler.lifecycle import lifecycle
from scheduler.model.outcome import Page
from scheduler.model.plan import Plan
from scheduler.schedules import destinations
from storage.execution import documents
from storage.tables import Document, Run, Schedule

LONGEST_CORRECTION = 1000


async def memory_of(requester: Requester, schedule: Schedule | None) -> Sequence[Document]:
    """Return what one schedule's agent remembers or, with None, all of this person's documents."""
    if schedule is None:
        return await requester.duly.db.read(documents.all_of, requester.actor.id)
    plan = _own_plan(requester, schedule)
    return await requester.duly.db.read(
        documents.under, requester.actor.id, plan.agent, memory.subjects_of(schedule, plan)
    )


async def remember(requester: Requester, schedule: Schedule, correction: str) -> None:
    plan, subject = _own_plan(requester, schedule), memory.own_subject(schedule)
    if not 0 < len(correction := requester.duly.mask(correction).strip()) <= LONGEST_CORRECTION:
        raise Refusal(f"Give a correction of up to {LONGEST_CORRECTION:,} characters after the name and a colon.")

    def keep(tx: Transaction) -> None:
        standing = [
            each.text
            for each in documents.under(tx.db, schedule.owner_id, plan.agent, [subject])
            if each.kind == "correction"
        ]
        if len(standing) >= memory.KEPT or sum(map(len, [*standing, correction])) > memory.CORRECTIONS:
            raise Refusal(f"{schedule.name} has no room for more corrections. Forget one, or put them in its brief.")
        memory.keep(tx, schedule.owner_id, plan.agent, [Page("correction", subject, correction, correction)])

    await requester.duly.write(keep)


async def forget(requester: Requester, number: int) -> None:
    if not await requester.duly.db.write(documents.forget, requester.actor.id, number):
        raise Refusal(f"You have no document with that number. To see yours: {requester.how_to('memory')}")


async def consolidate(requester: Requester, schedule: Schedule) -> Run:
    return await _follow_up(requester, schedule, job="digest")


async def ask(requester: Requester, schedule: Schedule, question: str) -> Run:
    if not question.strip():
        raise Refusal("Put your question after the name and a colon.")
    return await _follow_up(requester, schedule, job="agent", text=question, writes="ask", destructive=False)


async def _follow_up(requester: Requester, schedule: Schedule, **changes: object) -> Run:
    plan = _own_plan(requester, schedule).but(
        mode="standard", destinations=await destinations.to_asker(requester), **changes
    )
    plan = plan.but(gate_url=None, gate_tool=None, gate_command=None, output_schema=None, reflect=False)
    return await requester.duly.write(lifecycle.follow_up, schedule, requester.actor.id, plan)


def _own_plan(requester: Requester, schedule: Schedule) -> Plan:
    plan, _ = lifecycle.read(schedule)
    if schedule.owner_id != requester.actor.id:
        raise Refusal(
            f"The memory and the threads of {schedule.name} are those of its owner, {schedule.owner.name}. Ask them."
        )
    if not plan.uses_model:
        raise Refusal(f"{schedule.name} has no agent, and so no memory or thread. Name one that has.")
    return plan

"""An owner's own memory and threads. Nobody else reads or changes them, not even an admin."""

from collections.abc import Sequence

from bot.cards import Card, text_card
from bot.commands.context import Asker, as_id
from bot.commands.drafts import destinations
from bot.commands.schedules.records import Record
from scheduler import memory
from scheduler.base.errors import Refusal
from scheduler.core.transaction import Transaction
from scheduler.lifecycle import lifecycle
from scheduler.model.outcome import Page
from scheduler.model.plan import Plan
from storage.execution import documents
from storage.tables import Run, Schedule

LONGEST_CORRECTION = 1000
_DOCUMENTS_SHOWN = 60


async def memory_of(asker: Asker, id_or_name: str | None) -> list[Record]:
    db, owner_id = asker.duly.db, asker.actor.id
    if id_or_name is None:
        kept = await db.read(documents.all_of, owner_id)
    else:
        plan = _own_plan(asker, schedule := await asker.find(id_or_name, "view"))
        kept = await db.read(documents.under, owner_id, plan.agent, memory.subjects_of(schedule, plan))
    keys = ("id", "kind", "agent", "subject", "title", "summary", "text")
    return [{key: getattr(document, key) for key in keys} for document in kept]


def memory_card(kept: Sequence[Record]) -> Card:
    def line(document: Record) -> str:
        title = f" “{document['title']}”" if document["kind"] == "document" else ""
        return f"{document['id']} · {document['kind']}{title}: {document['summary']}"

    more = [f"And {len(kept) - _DOCUMENTS_SHOWN} more."] if len(kept) > _DOCUMENTS_SHOWN else []
    return text_card("\n".join([*map(line, kept[:_DOCUMENTS_SHOWN]), *more]) or "Nothing is remembered yet.")


async def remember(asker: Asker, schedule: Schedule, correction: str) -> None:
    plan, subject = _own_plan(asker, schedule), memory.own_subject(schedule)
    if not 0 < len(correction := asker.duly.mask(correction).strip()) <= LONGEST_CORRECTION:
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

    await asker.duly.write(keep)


async def forget(asker: Asker, number: str) -> None:
    if not await asker.duly.db.write(documents.forget, asker.actor.id, as_id(number)):
        raise Refusal(f"You have no document with that number. To see yours: {asker.how_to('memory')}")


async def consolidate(asker: Asker, schedule: Schedule) -> Run:
    return await _follow_up(asker, schedule, job="digest")


async def ask(asker: Asker, schedule: Schedule, question: str) -> Run:
    if not question.strip():
        raise Refusal("Put your question after the name and a colon.")
    return await _follow_up(asker, schedule, job="agent", text=question, writes="ask", destructive=False)


async def _follow_up(asker: Asker, schedule: Schedule, **changes: object) -> Run:
    plan = _own_plan(asker, schedule).but(mode="standard", destinations=await destinations.to_asker(asker), **changes)
    plan = plan.but(gate_url=None, gate_tool=None, gate_command=None, output_schema=None, reflect=False)
    return await asker.duly.write(lifecycle.follow_up, schedule, asker.actor.id, plan)


def _own_plan(asker: Asker, schedule: Schedule) -> Plan:
    plan, _ = lifecycle.read(schedule)
    if schedule.owner_id != asker.actor.id:
        raise Refusal(
            f"The memory and the threads of {schedule.name} are those of its owner, {schedule.owner.name}. Ask them."
        )
    if not plan.uses_model:
        raise Refusal(f"{schedule.name} has no agent, and so no memory or thread. Name one that has.")
    return plan

"""Keep an agent's memory. Corrections, reflections, digests and dreams are all documents under a subject."""

from collections.abc import Iterable

from scheduler.core.transaction import Transaction
from scheduler.model.outcome import Page
from scheduler.model.plan import Plan
from storage.execution import documents
from storage.tables import Document, Schedule

EVERYTHING = "*"
"""This is the subject of a dream, which every schedule of its owner and agent is briefed with."""

KEPT = 50
CORRECTIONS = 4000
"""One schedule's corrections may have this many characters, since each run is told them all."""
LONGEST_DOCUMENT = 20_000
_SUMMARY = 150


def own_subject(schedule: Schedule) -> str:
    return f"schedule:{schedule.real_id}"


def subjects_of(schedule: Schedule, plan: Plan) -> list[str]:
    # A dream may tell of any of its owner's schedules, so it stays out of a conversation that others can read.
    dream = [] if schedule.conversation and not plan.continuity else [EVERYTHING]
    return [own_subject(schedule), *map(shared_subject, plan.subjects), *dream]


def shared_subject(name: str) -> str:
    # An index on PostgreSQL takes only so much.
    return f"shared:{name.casefold():.200}"


def keep(tx: Transaction, owner_id: int, agent: str, pages: Iterable[Page]) -> None:
    for page in pages:
        summary = " ".join((page.summary or page.text[: 2 * _SUMMARY]).split())[:_SUMMARY]
        fields = vars(page) | {"summary": summary, "owner_id": owner_id, "agent": agent, "created_at": tx.now}
        documents.put(tx.db, Document(**fields), KEPT)

"""This verb shows who did what."""

from typing import Annotated, Any

from pydantic import Field

from bot.cards import Card
from bot.chat import Reply
from bot.commands.context import Asker
from bot.commands.results import Record
from bot.commands.schedules.records import Instant, timestamp
from bot.commands.verb import Flag, Verb
from bot.markup import Block, Span
from scheduler.base.moments import day_and_time, excerpt
from scheduler.schedules import audit
from storage.tables import AuditAction

WORDING: dict[AuditAction, str] = {
    "created": "created",
    "edited": "edited",
    "proposed an edit": "proposed an edit",
    "ran": "ran",
    "cancelled a run": "cancelled a run",
    "skipped a run": "skipped a run",
    "paused": "paused",
    "resumed": "resumed",
    "paused at once": "paused {number:,} at once",
    "resumed at once": "resumed {number:,} at once",
    "removed": "removed",
    "restored": "restored",
    "made a trigger": "made a trigger",
    "ended its trigger": "ended its trigger",
    "approved": "approved",
    "edited and approved": "edited and approved",
    "denied": "denied",
    "answered": "answered",
    "always allowed": "always allowed",
    "revoked its grants": "revoked its grants",
    "acknowledged": "acknowledged",
    "snoozed": "snoozed",
    "allowed a private address": "allowed a private address",
    "took back a private address": "took back a private address",
    "let {} view it": "let {whom} view it",
    "let {} run it": "let {whom} run it",
    "let {} edit it": "let {whom} edit it",
    "stopped sharing it with {}": "stopped sharing it with {whom}",
    "named {} to stand in": "named {whom} to stand in",
    "offered it to {}": "offered it to {whom}",
    "took it over": "took it over",
    "declined the offer": "declined the offer",
    "withdrew the offer": "withdrew the offer",
    "admitted {}": "admitted {whom}",
    "revoked {}": "revoked {whom}",
    "erased a person": "erased a person",
    "set the budget of {}": "set the budget of {whom}",
    "set the budget of the installation": "set the budget of the installation",
    "linked an account": "linked an account",
    "named a chat": "named a chat",
    "set their email address": "set their email address",
    "removed their email address": "removed their email address",
    "made a token": "made a token",
    "ended a token": "ended a token",
    "ended their tokens": "ended their tokens",
}


class AuditRecord(Record):
    id: int
    at: Instant
    when: str
    who: str
    action: str
    schedule_id: str | None
    schedule: str | None
    detail: str | None


async def audit_records(asker: Asker, name: str | None, limit: int, before: int | None = None) -> list[AuditRecord]:
    only = (await asker.find(name, "view", even_removed=True)).id if name else None
    return [
        AuditRecord(
            id=entry.id,
            at=timestamp(entry.at, asker.zone_or_utc.key),
            when=day_and_time(entry.at, asker.zone_or_utc),
            who=who,
            action=WORDING[entry.action].format(whom=whom or "", number=entry.number),
            schedule_id=entry.schedule_id,
            schedule=schedule.name if schedule else None,
            detail=entry.detail,
        )
        for entry, who, whom, schedule in await audit.latest(asker, only, limit, before)
    ]


class Audit(Verb[list[AuditRecord]]):
    """Show who created, edited, approved or denied what."""

    word, topic, usage = "audit", "looking", "[NAME]"

    schedule: str = ""
    limit: Annotated[int | None, Flag(), Field(ge=1, le=10**9, description="How many to show.")] = None

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        return cls(schedule=words)

    async def run(self, asker: Asker) -> list[AuditRecord]:
        return await audit_records(asker, self.schedule, self.limit or (20 if asker.address else 50))

    def card(self, asker: Asker, result: list[AuditRecord]) -> Reply:
        def line(each: AuditRecord) -> str:
            deed = f"{each.who} {each.action} {excerpt(each.detail or '')}".rstrip()
            return " · ".join(filter(None, [each.when, each.schedule, deed]))

        return Reply(Card([Block((Span("\n".join(map(line, result)) or "Nothing is on record yet."),))]), private=True)

    def record(self, asker: Asker, result: list[AuditRecord]) -> list[AuditRecord]:
        return result

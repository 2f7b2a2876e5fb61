"""Show the open findings as JSON and as a card."""

from collections.abc import Sequence

from bot.cards import Card, text_card
from bot.commands.context import Asker
from bot.commands.results import Record
from bot.commands.schedules.records import Instant, timestamp
from scheduler.schedules import findings
from storage.tables import Severity


class FindingRecord(Record):
    id: int
    schedule_id: str
    schedule: str
    key: str
    title: str
    detail: str
    severity: Severity
    acknowledged_by: str | None
    snoozed_until: Instant | None
    opened_at: Instant


async def open_findings(asker: Asker, after: int = 0, limit: int | None = None) -> list[FindingRecord]:
    return [
        FindingRecord(
            **{key: getattr(finding, key) for key in ("id", "key", "title", "detail", "severity", "acknowledged_by")},
            schedule_id=schedule.id,
            schedule=schedule.name,
            snoozed_until=timestamp(finding.snoozed_until, schedule.zone),
            opened_at=timestamp(finding.opened_at, schedule.zone),
        )
        for finding, schedule in await findings.still_open(asker, after, limit)
    ]


def findings_card(found: Sequence[FindingRecord]) -> Card:
    lines = (
        f"{each.id} · {each.schedule} · {each.severity}: {each.title}"
        + (f" · acknowledged by {each.acknowledged_by}" if each.acknowledged_by else "")
        for each in found
    )
    return text_card("\n".join(lines) or "No finding is open.")

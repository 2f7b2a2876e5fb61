"""Draw a person's overview: what waits for them, their open findings, and their schedules."""

import asyncio
from zoneinfo import ZoneInfo

from bot.cards import Button, Card, text_card
from bot.commands.approvals import approval_cards
from bot.commands.context import Asker
from bot.commands.findings import open_findings
from bot.commands.runs import health
from bot.commands.schedules import queries, schedule_cards
from scheduler.base.moments import day_and_time, excerpt
from scheduler.schedules import decisions
from storage.tables import Run, Schedule

PAGE = 15
_AT_A_GLANCE = 5


async def home(asker: Asker, page: int) -> list[Card]:
    listed, waiting, found, held_up = await asyncio.gather(
        queries.listed(asker, page * PAGE, PAGE + 1, mine=True),
        decisions.waiting_for(asker, limit=decisions.MOST_COUNTED),
        open_findings.open_findings(asker, limit=_AT_A_GLANCE + 1),
        health.warnings(asker),
    )
    last = await queries.last_runs(asker, listed[:PAGE])
    top = [Button("New schedule", "new:", "primary"), Button("Calendar", "calendar:"), Button("Health", "health:")]
    cards = [text_card("Say when and what, here or in a message to me.", *top, title="Your schedules")]
    if waiting:
        card = approval_cards.waiting_card(waiting, _AT_A_GLANCE)
        cards.append(text_card(card.blocks[0].text, *card.buttons, title="Waiting for you"))
    cards += (text_card(f"⚠ {excerpt(each)}") for each in held_up[:_AT_A_GLANCE])
    for each in found[:_AT_A_GLANCE]:
        buttons = [] if each.acknowledged_by else [Button("Acknowledge", f"ack:{each.id}")]
        cards.append(text_card(open_findings.findings_card([each]).blocks[0].text, *buttons, title="Open finding"))
    cards += [text_card("More findings are open.", Button("All findings", "findings:"))] * (len(found) > _AT_A_GLANCE)
    cards += (_row(schedule, last.get(schedule.id)) for schedule in listed[:PAGE])
    turns = [Button("Previous", f"home:{page - 1}")] * (page > 0) + [Button("Next", f"home:{page + 1}")] * (
        len(listed) > PAGE
    )
    if turns or not listed:
        cards.append(text_card(f"Page {page + 1}", *turns) if turns else schedule_cards.list_card(asker, []))
    return cards


def _row(schedule: Schedule, last: Run | None) -> Card:
    zone, at = ZoneInfo(schedule.zone), schedule_cards.next_run_at(schedule)
    facts = [f"Next: {day_and_time(at, zone)}" if at else schedule.status.title()]
    facts.append(f"Last: {last.status}, {day_and_time(last.due_at, zone)}" if last else "Not run yet")
    warnings = [schedule.pause_reason if schedule.status == "paused" else None, schedule_cards.warning(schedule)]
    lines = [
        excerpt(schedule_cards.timing_of(schedule)),
        " · ".join(facts),
        *(f"⚠ {excerpt(each)}" for each in warnings if each),
    ]
    verbs = {"Run now": "run"} | {"active": {"Pause": "pause"}, "paused": {"Resume": "resume"}}.get(schedule.status, {})
    buttons = (
        Button(label, f"{verb}:{schedule.id}") for label, verb in (verbs | {"Edit": "edit", "Details": "show"}).items()
    )
    return text_card("\n".join(lines), *buttons, title=schedule.name)

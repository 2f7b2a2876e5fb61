"""Draw the cards that show schedules."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from bot.cards import Button, Card, text_card
from bot.commands.context import Asker
from bot.commands.language.options import seems_to_change_things
from bot.markup import Block, Span, code, paragraph
from scheduler.base.errors import Refusal
from scheduler.base.masking import masked_addresses
from scheduler.base.moments import counted, day_and_time, excerpt, now
from scheduler.health import warning as warning
from scheduler.lifecycle import lifecycle
from scheduler.lifecycle.lifecycle import Blueprint
from scheduler.schedules.plan_text import plan_lines
from scheduler.timing import Recurrence
from storage.execution.history import Entry
from storage.execution.runs import UNFINISHED
from storage.tables import Delivery, Schedule, Share

REHEARSING = "Rehearsing: it reads for real and changes nothing. The result comes to you alone."

_MONTH = timedelta(days=30.44)
_EXCERPT = 200
_MARKS = re.compile(r"\*\*|`+|^#+ ", re.MULTILINE)


def preview_card(blueprint: Blueprint, notes: Sequence[str], draft_id: str, *more: Button) -> Card:
    lines = [*blueprint_lines(blueprint, blueprint.recurrence.after(now())), *map(masked_addresses, notes)]
    buttons = [Button("Confirm", f"confirm:{draft_id}", "primary"), Button("Edit", f"retype:{draft_id}")]
    buttons += [Button("Cancel", f"drop:{draft_id}"), Button("Options", f"form:{draft_id}")]
    if (plan := blueprint.plan).has_brief:
        buttons.append(Button("Rehearse", f"try:{draft_id}"))
        if plan.writes == "read" and seems_to_change_things(plan.text):
            lines.append("This seems to change things, which a read-only schedule can't.")
            buttons.append(Button("Allow with approval", f"allow:{draft_id}"))
    return text_card("\n".join(lines), *buttons, *more, title=blueprint.name)


def change_card(name: str, text: str, draft_id: str) -> Card:
    buttons = [Button("Confirm", f"confirm:{draft_id}", "primary"), Button("Edit", f"form:{draft_id}")]
    return text_card(text, *buttons, Button("Cancel", f"drop:{draft_id}"), title=f"Change {name}?")


def blueprint_lines(blueprint: Blueprint, first: datetime | None) -> list[str]:
    return [*timing_lines(blueprint.recurrence, first), *plan_lines(blueprint.plan)]


def schedule_card(schedule: Schedule, news: str | None = None, notes: Sequence[str] = ()) -> Card:
    try:
        plan, recurrence = lifecycle.read(schedule)
        lines = [*timing_lines(recurrence, next_run_at(schedule)), *plan_lines(plan)]
    except Refusal:
        plan, lines = None, []
    lines += [f"Always allowed: {', '.join(schedule.grants)}"] if schedule.grants else []
    lines += ["Its trigger address also starts it."] if schedule.trigger_hash else []
    lines.append(f"Id {schedule.id} · {schedule.status} · owned by {schedule.owner.name}")
    lines += filter(None, [schedule.pause_reason if schedule.status == "paused" else None, warning(schedule), *notes])
    labels = {"active": ["Run now", "Pause"], "paused": ["Run now", "Resume"], "completed": ["Run now"]}
    buttons = [Button(label, f"{label.split()[0].lower()}:{schedule.id}") for label in labels.get(schedule.status, [])]
    if schedule.status == "removed":
        buttons.append(Button("Undo", f"restore:{schedule.id}"))
    elif plan:
        buttons.append(Button("Edit", f"edit:{schedule.id}"))
    if plan and plan.uses_model and schedule.status != "removed":
        buttons.append(Button("Rehearse", f"rehearse:{schedule.id}"))
        buttons += [Button("Revoke grants", f"revoke:{schedule.id}")] if schedule.grants else []
    return text_card("\n".join(lines), *buttons, title=f"{news}: {schedule.name}" if news else schedule.name)


def detail_card(schedule: Schedule, latest: Sequence[Entry], shared: Sequence[Share]) -> Card:
    card = schedule_card(schedule, notes=[f"{share.person.name} may {share.level} it." for share in shared])
    verbs = {"Skip next": "skip"} if next_run_at(schedule) else {}
    verbs |= {"Cancel run": "cancel"} if any(run.status in UNFINISHED for run, _, _ in latest) else {}
    verbs |= {"History": "history", "Duplicate": "duplicate", "Remove": "remove"}
    buttons = [*card.buttons, *(Button(label, f"{verb}:{schedule.id}") for label, verb in verbs.items())]
    last = history_card(latest, whole=True).blocks if latest else [paragraph(no_runs(schedule))]
    return Card([*card.blocks, *last], buttons)


def no_runs(schedule: Schedule) -> str:
    return "Its runs are old, and have been pruned." if schedule.run_count else "It has not run yet."


def secret_card(text: str, secret: str) -> Card:
    """Show a secret as code, which no platform opens to make a preview."""
    return Card([paragraph(text), code(secret)])


def linked(card: Card, site: str | None, path: str) -> Card:
    """Add a link to the card's page, if the pages are on."""
    return replace(card, blocks=[*card.blocks, Block((Span("Open in duly", link=site + path),))]) if site else card


def list_card(asker: Asker, listed: Sequence[Schedule], *buttons: Button) -> Card:
    if not listed:
        example = "in 5 minutes remind me to stretch"
        return text_card(f"No schedules yet. Try: {asker.how_to(example if asker.address else f'add {example}')}")

    def lines(schedule: Schedule) -> str:
        at = next_run_at(schedule)
        facts = [schedule.id, f"next {day_and_time(at, ZoneInfo(schedule.zone))}" if at else schedule.status]
        facts += [schedule.owner.name] if schedule.owner_id != asker.actor.id else []
        return "\n".join(filter(None, [" · ".join(facts), timing_of(schedule), warning(schedule)]))

    return Card([text_card(lines(schedule), title=schedule.name).blocks[0] for schedule in listed], buttons)


def history_card(entries: Sequence[Entry], *, whole: bool = False) -> Card:
    blocks: list[Block] = []
    for run, schedule, deliveries in entries:
        facts = [schedule.name, day_and_time(run.due_at, ZoneInfo(schedule.zone)), run.status, f"run {run.id}"]
        facts += ["late"] * run.late + [{"trigger": "triggered"}.get(run.cause, "by hand")] * (run.cause != "clock")
        text = run.text if whole else gist(run.text or "")
        lines = [run.error, text, *map(delivery_line, deliveries)]
        blocks += text_card("\n".join(filter(None, lines)), title=" · ".join(facts)).blocks
    return Card(blocks or [paragraph("No runs yet.")])


def timing_lines(recurrence: Recurrence, first: datetime | None) -> list[str]:
    if first is None:
        return [recurrence.describe()]
    rate = runs_a_month(recurrence, first)
    often = f" · about {counted(round(rate), 'run')} a month" if rate >= 1.5 else ""
    return [recurrence.describe(), f"Next: {next_dates(recurrence, first)}{often}"]


def in_own_zone(recurrence: Recurrence) -> str:
    return recurrence.describe().removesuffix(f" ({recurrence.zone.key})")


def next_dates(recurrence: Recurrence, first: datetime | None) -> str:
    return ", ".join(day_and_time(at, recurrence.zone) for at in upcoming(recurrence, first, 3))


def upcoming(recurrence: Recurrence, first: datetime | None, most: int) -> list[datetime]:
    instants: list[datetime] = []
    while first and len(instants) < most:
        instants.append(first)
        first = recurrence.after(first)
    return instants


def next_run_at(schedule: Schedule) -> datetime | None:
    return schedule.next_run_at if schedule.status == "active" else None


def timing_of(schedule: Schedule) -> str:
    try:
        return lifecycle.read(schedule)[1].describe()
    except Refusal:
        return lifecycle.UNREADABLE


def gist(text: str, length: int = _EXCERPT) -> str:
    """Return the start of a report, without the marks of Markdown that would litter one line."""
    return excerpt(_MARKS.sub("", text[: 3 * length]), length)


def runs_a_month(recurrence: Recurrence, first: datetime) -> float:
    """Average over twelve weeks, so that each weekday counts alike. Return zero if it ends before then."""
    span = timedelta(weeks=12)
    if first.year > 9000 or recurrence.after(first + span) is None:
        return 0
    return (recurrence.catch_up(first, first + span - timedelta(hours=2))[1] + 1) * (_MONTH / span)


def delivery_line(delivery: Delivery, where: str | None = None) -> str | None:
    if delivery.state == "sent":
        return None
    state = {"failed": "Not delivered", "uncertain": "Perhaps not delivered"}.get(delivery.state, "Not yet delivered")
    return f"{state} to {where or delivery.address}. {delivery.error or delivery.held_up_by or ''}".rstrip()

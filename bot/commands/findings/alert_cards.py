"""Draw the card of one alert, or of many that came together."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from bot.cards import Button, Card
from bot.markup import Block, Span, code, paragraph, typed
from bot.markup.markdown import from_markdown
from scheduler.base.moments import counted
from scheduler.model.notices import Alert, Group, Resolved

_WORST_FIRST = ("critical", "warning", "info")
_DETAILS_A_PAGE = 5


def alert_card(alert: Alert, prefix: str = "") -> Card:
    heading = paragraph(f"{prefix}{alert.severity.title()}: {alert.title}", "bold").spans
    blocks = [Block((*heading, Span(f"\n{alert.schedule_name} · since {alert.since} · {alert.standing}")))]
    blocks += from_markdown(alert.detail) if alert.form == "markdown" else [code(alert.detail)]
    buttons = [Button("Acknowledge", f"ack:{alert.finding}", "primary"), Button("Snooze", f"snooze:{alert.finding}")]
    return Card([*blocks, *_mentions([alert])], buttons if alert.is_open else ())


def group_card(group: Group) -> Card:
    if resolved := group.of_kind(Resolved):
        lines = [f"{each.title} · {each.schedule_name} · {each.lasted}" for each in resolved]
        return Card([_list(f"Resolved: {counted(len(resolved), 'alert')}", lines)])
    alerts = _listed(group)
    blocks = [paragraph(counted(len(alerts), "alert"), "bold"), *_mentions(group.of_kind(Alert))]
    if group.card is None:
        return Card([*blocks, *(block for alert in alerts for block in alert_card(replace(alert, mentions={})).blocks)])
    alike = defaultdict[str, list[str]](list)
    for alert in sorted(alerts, key=lambda alert: not alert.is_open):
        alike[f"{alert.severity.title()} · {alert.standing}"].append(f"{alert.title} · {alert.schedule_name}")
    blocks += [_list(f"{standing} ({len(lines)})", lines) for standing, lines in alike.items()]
    answers = [
        Button("Acknowledge all", f"ack_all:{group.card}", "primary"),
        Button("Snooze all", f"snooze_all:{group.card}"),
    ]
    details = Button("Details", f"alerts:{group.card}:0")
    return Card(blocks, [*answers, details] if any(alert.is_open for alert in alerts) else [details])


def details_card(group: Group, start: int) -> Card:
    """Show a page of the group's alerts in full, each with its own buttons."""
    alerts, end = _listed(group), start + _DETAILS_A_PAGE
    blocks: list[Block] = []
    buttons: list[Button] = []
    for number, alert in enumerate(alerts[start:end], start + 1):
        card = alert_card(replace(alert, mentions={}), f"{number}. ")
        blocks += card.blocks
        buttons += [replace(button, label=f"{button.label} {number}") for button in card.buttons]
    return Card(blocks, [*buttons, *([Button("More", f"alerts:{group.card}:{end}")] if alerts[end:] else [])])


def _listed(group: Group) -> list[Alert]:
    """Return the latest alert of each finding, worst first."""
    latest = {alert.finding: alert for alert in group.of_kind(Alert)}
    return sorted(latest.values(), key=lambda alert: _WORST_FIRST.index(alert.severity))


def _list(heading: str, lines: Sequence[str]) -> Block:
    items = (span for line in lines for span in paragraph(f"\n• {line}").spans)
    return Block((Span(heading, frozenset({"bold"})), *items))


def _mentions(alerts: Sequence[Alert]) -> list[Block]:
    mentions = {label: address for alert in alerts for label, address in alert.mentions.items()}
    return [typed(" ".join(mentions), mentions)] if mentions else []

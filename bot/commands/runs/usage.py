"""Add up what the models have cost."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, date, timedelta
from math import isclose
from typing import Any

from bot.cards import Card, text_card
from bot.commands.context import Asker
from bot.commands.results import Record
from scheduler.base.moments import now
from scheduler.budgets import periods
from storage.access import spending
from storage.access.spending import Use
from storage.operations import figures

MOST_SCHEDULES = 200
_LINES_SHOWN = 20


class Amount(Record):
    tokens: int
    dollars: float
    guessed_dollars: float


class NamedAmount(Amount):
    name: str


class UsageRecord(Amount):
    period: str
    schedules: list[NamedAmount]
    people: list[NamedAmount]
    models: list[NamedAmount]


async def usage(asker: Asker, period: str | None = None) -> UsageRecord:
    """Add up a day or a month, by default this month. Failed runs count too."""
    duly, only = asker.duly, asker.actor.sees_only
    period = period or periods(now().astimezone(duly.settings.timezone or UTC))[1]
    used = await duly.db.read(spending.by_person_and_model, period, only)
    dearest = await duly.db.read(spending.by_schedule, period, only, MOST_SCHEDULES)
    shown = await asker.all_shown([schedule for schedule, _ in dearest])
    return UsageRecord(
        period=period,
        **_total([use for _, use in used]),
        schedules=_ranked((each.name, [use]) for each, (_, use) in zip(shown, dearest, strict=True)),
        people=_summed(use._replace(name=person) for person, use in used),
        models=_summed(use for _, use in used),
    )


def usage_card(record: UsageRecord) -> Card:
    blocks = [*text_card(_spelled(record), title=f"Usage in {record.period}").blocks]
    for title, amounts in (("schedule", record.schedules), ("person", record.people), ("model", record.models)):
        lines = [f"{each.name}: {_spelled(each)}" for each in amounts[:_LINES_SHOWN]]
        lines += ["And others, which cost less."] if len(amounts) > len(lines) else []
        blocks += text_card("\n".join(lines), title=f"By {title}").blocks if lines else []
    return Card(blocks)


def _spelled(amount: Amount) -> str:
    dollars, guessed = amount.dollars, amount.guessed_dollars
    amounts = f"{amount.tokens:,} tokens" + (f", ${dollars:,.4f}" if dollars else "")
    if not guessed:
        return amounts
    return f"{amounts} (guessed)" if isclose(guessed, dollars) else f"{amounts} (${guessed:,.4f} of it guessed)"


def _total(uses: Sequence[Use]) -> dict[str, Any]:
    return {unit: sum(getattr(use, unit) for use in uses) for unit in Amount.model_fields}


def _summed(uses: Iterable[Use]) -> list[NamedAmount]:
    grouped = defaultdict(list)
    for use in uses:
        grouped[use.name].append(use)
    return _ranked(grouped.items())


def _ranked(groups: Iterable[tuple[str, Sequence[Use]]]) -> list[NamedAmount]:
    amounts = (NamedAmount(name=name, **_total(uses)) for name, uses in groups)
    return sorted(amounts, key=lambda amount: (-amount.dollars, -amount.tokens))


async def by_day(asker: Asker, first: date) -> list[dict[str, Any]]:
    """Return the tokens and dollars for each day of the month that begins on `first`."""
    days = [day.isoformat() for step in range(31) if (day := first + timedelta(step)).month == first.month]
    totals = await asker.duly.db.read(figures.by_day, days, "all" if asker.actor.admin else f"person:{asker.actor.id}")
    return [{"day": day, **{unit: getattr(totals.get(day), unit, 0) for unit in ("tokens", "dollars")}} for day in days]

"""What the models have cost."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, date, timedelta
from math import isclose

from bot.cards import Card, text_card
from bot.commands.context import Asker
from bot.commands.schedules.records import Record
from scheduler.base.moments import now
from scheduler.budgets import periods
from storage.access import spending
from storage.access.spending import Use
from storage.operations import figures

MOST_SCHEDULES = 200
_LINES_SHOWN = 20


async def usage(asker: Asker, period: str | None = None) -> Record:
    """Of a day or a month; this month by default. Failed runs count too."""
    duly, only = asker.duly, asker.actor.sees_only
    period = period or periods(now().astimezone(duly.settings.timezone or UTC))[1]
    used = await duly.db.read(spending.by_person_and_model, period, only)
    dearest = await duly.db.read(spending.by_schedule, period, only, MOST_SCHEDULES)
    shown = await asker.all_shown([schedule for schedule, _ in dearest])
    return {
        "period": period,
        **_total([use for _, use in used]),
        "schedules": _ranked(
            use._asdict() | {"name": each.name} for each, (_, use) in zip(shown, dearest, strict=True)
        ),
        "people": _summed(use._replace(name=person) for person, use in used),
        "models": _summed(use for _, use in used),
    }


def usage_card(record: Record) -> Card:
    blocks = [*text_card(_amounts(record), title=f"Usage in {record['period']}").blocks]
    for key, title in (("schedules", "By schedule"), ("people", "By person"), ("models", "By model")):
        lines = [f"{each['name']}: {_amounts(each)}" for each in record[key][:_LINES_SHOWN]]
        lines += ["And others, which cost less."] if len(record[key]) > len(lines) else []
        blocks += text_card("\n".join(lines), title=title).blocks if lines else []
    return Card(blocks)


def _amounts(record: Record) -> str:
    dollars, guessed = record["dollars"], record["guessed_dollars"]
    amounts = f"{record['tokens']:,} tokens" + (f", ${dollars:,.4f}" if dollars else "")
    if not guessed:
        return amounts
    return f"{amounts} (guessed)" if isclose(guessed, dollars) else f"{amounts} (${guessed:,.4f} of it guessed)"


def _total(uses: Sequence[Use]) -> Record:
    return {unit: sum(getattr(use, unit) for use in uses) for unit in ("tokens", "dollars", "guessed_dollars")}


def _summed(uses: Iterable[Use]) -> list[Record]:
    grouped = defaultdict(list)
    for use in uses:
        grouped[use.name].append(use)
    return _ranked({"name": name, **_total(own)} for name, own in grouped.items())


def _ranked(records: Iterable[Record]) -> list[Record]:
    return sorted(records, key=lambda record: (-record["dollars"], -record["tokens"]))


async def by_day(asker: Asker, first: date) -> list[Record]:
    """Of the month that begins on `first`."""
    days = [day.isoformat() for step in range(31) if (day := first + timedelta(step)).month == first.month]
    totals = await asker.duly.db.read(figures.by_day, days, "all" if asker.actor.admin else f"person:{asker.actor.id}")
    return [{"day": day, **{unit: getattr(totals.get(day), unit, 0) for unit in ("tokens", "dollars")}} for day in days]

"""The health report, as one person may see it."""

from collections.abc import Sequence

from bot.cards import Card, text_card
from bot.commands.context import Asker
from scheduler import health
from scheduler.health import Problem


async def problems(asker: Asker) -> list[Problem]:
    return await health.problems(asker.duly, asker.actor)


async def warnings(asker: Asker) -> list[str]:
    """For an overview of their own schedules, where each schedule already shows its own troubles."""
    found = await health.problems(asker.duly, asker.actor, own_only=True)
    return [problem.text for problem in found if problem.part != "schedules"]


def card(found: Sequence[Problem]) -> Card:
    return text_card("\n".join(problem.text for problem in found) or "All is well.")

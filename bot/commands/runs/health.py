"""Give the health report as one person may see it."""

from bot.commands.context import Asker
from scheduler import health
from scheduler.core.installation import Installation
from scheduler.health import Problem


async def problems(asker: Asker) -> list[Problem]:
    return await health.problems(asker.duly, asker.actor)


async def warnings(asker: Asker) -> list[str]:
    """Return the problems for an overview of their own schedules, in which each already shows its own troubles."""
    found = await health.problems(asker.duly, asker.actor, own_only=True)
    return [problem.text for problem in found if problem.part != "schedules"]


async def clock_warning(duly: Installation) -> list[str]:
    return [] if await health.has_leader(duly) else [health.NO_LEADER]

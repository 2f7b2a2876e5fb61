"""What is wrong, in plain words and with no model."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from zoneinfo import ZoneInfo

from bot.cards import Card, text_card
from bot.commands import look, views
from bot.commands.asker import Asker
from scheduler.installation import Installation
from scheduler.moments import counted, day_and_time, now
from scheduler.platform import TERMINAL, platform_of
from scheduler.runs.failures import WATCHDOG_REMEMBERED
from storage import deliveries, schedules
from storage.tables import LEARNS_NOTHING_AFTER, Schedule

MOST_NAMED = 100


class Problem(NamedTuple):
    text: str
    schedule_id: str | None = None
    is_fault: bool = True
    """Something is failing now. Otherwise it is only worth a look."""


async def problems(asker: Asker) -> list[Problem]:
    duly, owner_id = asker.duly, asker.actor.sees_only
    found = [Problem(text) for text in await look.clock_warning(duly)]
    troubled = await duly.db.read(schedules.troubled, owner_id, MOST_NAMED + 1)
    found += (problem for schedule in troubled[:MOST_NAMED] for problem in _of(schedule))
    found += [Problem(f"More than {MOST_NAMED} schedules have troubles. Mend these, then look again.")] * (
        len(troubled) > MOST_NAMED
    )
    found += map(Problem, await held_up(duly, owner_id))
    return sorted(found, key=lambda problem: not problem.is_fault)


async def held_up(duly: Installation, owner_id: int | None) -> list[str]:
    found = []
    for address, number, error in (await duly.db.read(deliveries.held_up, owner_id))[:MOST_NAMED]:
        platform = platform_of(address)
        cause = error if duly.find_platform(platform) else f"{platform.title()} is not set up."
        if cause and address != TERMINAL:
            found.append(f"Waiting for {address}: {counted(number, 'message')}. {cause}")
    return found


def _of(schedule: Schedule) -> Iterator[Problem]:
    if warning := views.warning(schedule):
        yield Problem(f"{schedule.name}: {warning}", schedule.id)
    if schedule.watchdog_at and now() - schedule.watchdog_at < WATCHDOG_REMEMBERED:
        when = day_and_time(schedule.watchdog_at, ZoneInfo(schedule.zone))
        advice = "If that happens again, raise its deadline or narrow its job."
        yield Problem(f"{schedule.name}: The watchdog closed a run on {when}. {advice}", schedule.id, is_fault=False)
    if schedule.status == "active" and schedule.learned_nothing >= LEARNS_NOTHING_AFTER:
        same = f"Its last {schedule.learned_nothing + 1} runs all saw the same, so it runs and learns nothing."
        advice = "Run it less often, give it a gate, or check what it reads."
        yield Problem(f"{schedule.name}: {same} {advice}", schedule.id, is_fault=False)


def card(found: Sequence[Problem]) -> Card:
    return text_card("\n".join(problem.text for problem in found) or "All is well.")


async def warnings(asker: Asker) -> list[str]:
    return await held_up(asker.duly, asker.actor.id)

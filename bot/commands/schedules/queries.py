"""Look up schedules as one person may see them."""

from collections.abc import Sequence

from bot.cards import Card
from bot.commands.context import Asker
from bot.commands.schedules import schedule_cards
from scheduler.base.errors import Unfit
from scheduler.runs.history import latest
from storage.execution import history as stored
from storage.scheduling import schedules, shares
from storage.tables import Run, Schedule, ScheduleStatus


async def listed(
    asker: Asker,
    offset: int = 0,
    limit: int | None = None,
    statuses: Sequence[ScheduleStatus] = schedules.LISTED,
    *,
    mine: bool = False,
) -> Sequence[Schedule]:
    """With `mine`, an admin gets what anyone would: their own schedules, and those shared with them."""
    viewer = asker.actor.id if mine else asker.actor.sees_only
    return await asker.all_shown(await asker.duly.db.read(schedules.listed, viewer, offset, limit, statuses))


async def listed_as(asker: Asker, which: str, offset: int = 0, limit: int | None = None) -> Sequence[Schedule]:
    if which not in ("", "all", "mine", *schedules.LISTED):
        raise Unfit("I can list all, or only those that are mine, active, paused or completed.")
    statuses = [status for status in schedules.LISTED if status == which] or schedules.LISTED
    return await listed(asker, offset, limit, statuses, mine=which == "mine")


async def details(asker: Asker, schedule: Schedule) -> Card:
    return schedule_cards.detail_card(
        schedule, await latest(asker, schedule, 1), await asker.duly.db.read(shares.of, schedule.id)
    )


async def last_runs(asker: Asker, of: Sequence[Schedule]) -> dict[str, Run]:
    """Return each schedule's last run. Its words are not withheld, so show only its status and time."""
    return await asker.duly.db.read(stored.last_of_each, [schedule.id for schedule in of])

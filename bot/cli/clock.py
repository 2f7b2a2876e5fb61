"""`duly trust-clock` tells duly that the machine's clock is right."""

from bot.cli.base import command, operator
from scheduler.runs import setback


@command
async def trust_clock() -> None:
    """Go on from the time that this machine shows, after a clock that was long ahead has been corrected."""
    async with operator() as (asker, _):
        await asker.duly.write(setback.note_time, trusted=True)
    print("Schedules go on from the time that the clock shows now.")

"""What has yet to move to the scheduler."""  # SHIM

from bot.commands.context import Asker
from bot.commands.drafts import sentences
from bot.commands.drafts.options import Options
from scheduler.schedules import editing
from scheduler.schedules.actions import cancel as cancel
from scheduler.schedules.actions import check_room as check_room
from scheduler.schedules.actions import create as create
from scheduler.schedules.actions import pause as pause
from scheduler.schedules.actions import rehearse as rehearse
from scheduler.schedules.actions import rehearse_saved as rehearse_saved
from scheduler.schedules.actions import remove as remove
from scheduler.schedules.actions import restore as restore
from scheduler.schedules.actions import resume as resume
from scheduler.schedules.actions import revoke as revoke
from scheduler.schedules.actions import run as run
from scheduler.schedules.actions import skip as skip
from scheduler.schedules.actions import tell_owner as tell_owner
from storage.tables import Schedule


async def edit(asker: Asker, schedule: Schedule, options: Options) -> tuple[Schedule, list[str]]:
    return await editing.edit(asker, schedule, options, sentences)

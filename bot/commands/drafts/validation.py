# SHIM
from functools import partial

from bot.commands.drafts import sentences
from bot.commands.drafts.sentences import read_timing as read_timing
from scheduler.schedules import validation
from scheduler.schedules.validation import Checked as Proposal  # noqa: F401
from scheduler.schedules.validation import NeedsOwner as NeedsOwner
from scheduler.schedules.validation import zone_for as zone_for

compose = partial(validation.check_new, reader=sentences)
recompose = partial(validation.check_edit, reader=sentences)

"""The verbs as they are typed or pressed. Importing this fills the table."""

from bot.commands import help_verb
from bot.commands.approvals import buttons
from bot.commands.drafts import editor, previews
from bot.commands.exchange import verbs as moving
from bot.commands.findings import alert_buttons
from bot.commands.memory import verbs
from bot.commands.people import admin, handover, personal, sharing
from bot.commands.registry import BUTTONS, SYNONYMS, VERBS
from bot.commands.runs import verbs as looking
from bot.commands.schedules import reminders
from bot.commands.schedules import verbs as changing

WITH_ENTRIES = (
    *(looking, changing, verbs, moving, sharing, personal, admin, help_verb),
    *(alert_buttons, previews, editor, handover, buttons, reminders),
)

__all__ = ["BUTTONS", "SYNONYMS", "VERBS"]

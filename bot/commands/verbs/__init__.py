"""The verbs as they are typed or pressed. Importing this fills the table."""

from bot.commands import alert_buttons, drafting, editor, ownership, presses, reminders
from bot.commands.table import BUTTONS, SYNONYMS, VERBS
from bot.commands.verbs import admin, agents, changing, helping, looking, moving, personal, sharing

WITH_ENTRIES = (
    *(looking, changing, agents, moving, sharing, personal, admin, helping),
    *(alert_buttons, drafting, editor, ownership, presses, reminders),
)

__all__ = ["BUTTONS", "SYNONYMS", "VERBS"]

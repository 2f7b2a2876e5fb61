# SHIM
from bot.commands.drafts.draft import CLOSED as CLOSED
from bot.commands.drafts.draft import Draft

Wish = Draft

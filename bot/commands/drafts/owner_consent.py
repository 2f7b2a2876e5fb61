# SHIM: only the twins of `edit` import this.
from bot.commands.drafts.previews import ask_owner as ask_owner

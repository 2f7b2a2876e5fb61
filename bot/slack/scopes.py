from bot.slack.errors import SCOPES as SCOPES  # SHIM

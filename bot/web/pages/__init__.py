"""These are the pages. They hold no script, and load nothing."""

from bot.web.pages import actions, runs, schedules, signing_in, waiting
from bot.web.pages.rendering import CONTENT_POLICY, fault_page

ROUTERS = (signing_in.router, actions.router, schedules.router, runs.router, waiting.router)

__all__ = ["CONTENT_POLICY", "ROUTERS", "fault_page"]

"""The built-in delegate is given the owner's brief and nothing else, so it may follow links and search."""

from dataclasses import replace
from typing import Final

from scheduler.agent import briefing
from scheduler.model.tool_sources import FETCH
from scheduler.network import addresses
from scheduler.tools.call import Caller
from scheduler.tools.journal import Journal
from scheduler.tools.toolbox import Toolbox

NAME: Final = "browse"
DESCRIPTION = (
    "Have a helper do the part of the brief that is on the open web, and get its report. It sees only the brief, and "
    "works once a run. Once you hold anything private, such as a channel, a tool server's data or your memory of them, "
    "this is the only way to follow a page's links or to search the web."
)


def is_available(caller: Caller) -> bool:
    """Say whether the delegate would have somewhere to start: an address in the brief, or a search."""
    attempt, sources = caller.attempt, {entry.source for entry in caller.toolbox.entries.values() if entry.open_web}
    # A coding agent has no model of duly's that could do it.
    if caller.context == "browsing" or attempt.duly.config.agent(caller.agents[0]).acp or not sources:
        return False
    return sources != {FETCH} or bool(addresses.named_in(briefing.brief(attempt)))


def delegate_of(caller: Caller) -> Caller:
    """Make a delegate that has those of the caller's tools that read the open web, under the same rules."""
    entries = {name: entry for name, entry in caller.toolbox.entries.items() if entry.open_web}
    return replace(caller, toolbox=Toolbox(entries), context="browsing", queued=set())


def earlier_answer(journal: Journal) -> str | None:
    return next((step.result for step in journal.steps.values() if step.name == NAME and step.state == "done"), None)

"""Decide where a model may send a call.

A model that chooses among outside addresses can spell out what it knows, one choice at a time. So once it holds
private data, it reaches only what the brief names.
"""

import asyncio
from typing import Literal

from scheduler.config.files import Network
from scheduler.model.tool import Arguments
from scheduler.model.tool_sources import FETCH
from scheduler.network import addresses
from scheduler.runs.attempt import Attempt
from scheduler.tools import private_hosts, provenance
from scheduler.tools.builtin import built_in, memory
from scheduler.tools.journal import Journal
from scheduler.tools.toolbox import ToolEntry
from storage.tables import Step, StepDetail

Context = Literal["open", "private", "browsing"]
"""An agent began with nothing private, something private, or only the brief, as the built-in delegate does."""

BROWSING = "web/"
"""The keys of the built-in delegate's steps start with this."""

_RETURN_NO_DATA = ("checklist", "post_message", "send_email", memory.PUBLISH)


def holds_private(journal: Journal, context: Context) -> bool:
    """Briefs and reports pass data between agents, so what one has read, all hold but the built-in delegate."""
    if context != "open":
        return context == "private"
    answered = (step for step in journal.steps.values() if step.kind == "tool" and step.state in ("done", "failed"))
    # A step that does not say, such as the outcome of an approval, is taken to be private.
    return any(step.detail.get("private", True) for step in answered)


async def marks(journal: Journal, entry: ToolEntry, arguments: Arguments) -> StepDetail:
    """Mark a step's detail with whether its result is `private`, and whether it is a server's `own` data."""
    if entry.source == FETCH:
        return {"private": await private_hosts.is_private_source(journal.attempt.duly, arguments["url"].strip())}
    if entry.open_web or entry.tool.name in _RETURN_NO_DATA:
        return {"private": False}
    return {"private": True, "own": entry.source not in built_in() and not _foreign_targets(entry, arguments)}


async def objection(journal: Journal, context: Context, entry: ToolEntry, arguments: Arguments) -> str | None:
    """Say why this call reaches too far, or return None if it does not."""
    if not (entry.tool.open_world or entry.open_web):
        return None
    is_private = holds_private(journal, context)
    if is_private and entry.open_web and entry.source != FETCH:
        return "It would search the web after the run has read private data."
    steps = [step for step in journal.steps.values() if context != "browsing" or step.key.startswith(BROWSING)]
    if chosen := _chosen(journal.attempt, entry, arguments):
        chosen = addresses.unnamed(chosen, await asyncio.to_thread(_given_back, steps, entry, arguments))
    if chosen and not is_private:
        chosen = await _not_followable(chosen, steps, journal.attempt.duly.config.network)
    return f"The brief does not name {', '.join(address[:200] for address in chosen[:5])}." if chosen else None


def _chosen(attempt: Attempt, entry: ToolEntry, arguments: Arguments) -> list[str]:
    """Return the call's addresses that neither the owner nor the operator named."""
    is_read, network = entry.tool.effect == "read", attempt.duly.config.network
    # In a read of a server's own data, an email address only says whose records are wanted.
    used = addresses.in_arguments(arguments, accounts=entry.open_web or not is_read)
    brief = provenance.owners_words(attempt)
    chosen = addresses.unnamed(used, addresses.named_in(brief))
    if _reads_own_data(entry):
        chosen = addresses.unnamed(chosen, [*addresses.words_in(brief), *filter(addresses.is_bare_path, chosen)])
    colleagues = (each for each in chosen if addresses.is_mailbox(each) and network.lists(addresses.host_of(each)))
    return chosen if is_read else addresses.unnamed(chosen, colleagues)


def _reads_own_data(entry: ToolEntry) -> bool:
    """In such a call, a `host` or an `endpoint` is often just the name of a record."""
    return entry.tool.effect == "read" and not entry.open_web


async def _not_followable(chosen: list[str], steps: list[Step], network: Network) -> list[str]:
    """Without private data, a model may open a public address that it found, or that is on a listed host."""
    found = filter(_is_web_address, await asyncio.to_thread(provenance.supplied, steps, provenance.is_source))
    invented = [each for each in addresses.unnamed(chosen, found) if not network.lists(addresses.host_of(each))]
    return invented or [address for address in chosen if await private_hosts.is_private(address)]


def _is_web_address(address: str) -> bool:
    return address.startswith(("http://", "https://"))


def _given_back(steps: list[Step], entry: ToolEntry, arguments: Arguments) -> list[str]:
    """Return the addresses that this tool may be given because of where they came from."""
    if entry.source == "send_email":
        # A link in a mail is only delivered, as one in a report is.
        return list(filter(_is_web_address, provenance.supplied(steps, provenance.is_source)))

    def is_own(step: Step) -> bool:
        return bool(step.detail.get("own")) and step.detail["source"] == entry.source

    own = provenance.supplied(steps, is_own)
    if _reads_own_data(entry):
        own |= provenance.supplied(steps, is_own, addresses.labels_in)
    return addresses.unnamed(own, _foreign_targets(entry, arguments))


def _foreign_targets(entry: ToolEntry, arguments: Arguments) -> list[str]:
    """Strangers write into tickets and mailboxes, so a server is not sent out to an address just for holding it.

    Its own site is known by its name, as `acme.sentry.io` is for the server `sentry`.
    """
    return [
        address
        for address in addresses.targets(arguments)
        if not _is_web_address(address) or addresses.host_of(address).split(".")[-2:-1] != [entry.source.lower()]
    ]

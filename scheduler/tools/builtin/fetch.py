"""Fetch a URL."""

from collections.abc import Sequence
from functools import partial

from scheduler.model.tool import RESULT_LIMIT, Arguments, Tool, ToolError, object_schema, shortened
from scheduler.network import web
from scheduler.reading.documents import Document
from scheduler.reading.feeds import Entry
from scheduler.reading.isolation import isolated
from scheduler.runs.attempt import Attempt
from scheduler.tools import private_hosts
from scheduler.tools.builtin.setting import Setting
from storage.execution import feeds

SECONDS = 30

_PAGE_LENGTH = RESULT_LIMIT - 200
_SCHEMA = object_schema(
    optional=["page"], url={"type": "string"}, page={"type": "integer", "minimum": 1, "description": "Of a long feed."}
)


def tools(setting: Setting) -> Sequence[Tool]:
    description = (
        "Fetch a URL that the brief names, or a link that you found: "
        "a page as readable text, a feed as the entries that are new or have changed."
    )
    return [Tool("fetch", description, _SCHEMA, partial(_fetch, setting.attempt), effect="read")]


async def read(attempt: Attempt, url: str) -> str | list[Entry]:
    """Return all of a page's text, or a feed's entries."""
    network = await private_hosts.network_for(attempt.duly, url)
    async with web.request("GET", url, network, SECONDS) as response:
        document = await web.document_of(response)
    queue = (attempt.schedule.owner_id, "fetch")
    if not response.ok:
        text = await isolated(queue, Document.text, document)
        raise ToolError(f"HTTP {response.status} {response.reason}\n{shortened(text, 2000)}".strip())
    if len(document.body) > web.LARGEST_BODY:
        raise ToolError(f"It is larger than {web.LARGEST_BODY // 10**6} MB.")
    return await isolated(queue, Document.read, document)


async def _fetch(attempt: Attempt, arguments: Arguments) -> str:
    content = await read(attempt, arguments["url"])
    if isinstance(content, str):
        return content or "It answered, with no text."
    return await _news(attempt, content, int(arguments.get("page", 1)))


async def _news(attempt: Attempt, entries: list[Entry], page: int) -> str:
    """Return a page of a feed's new entries. Only those that the model was given count as seen."""
    db, by_key = attempt.duly.db, {feeds.Key(entry.identity, entry.version): entry for entry in entries}
    changed_at = {key: entry.changed_at for key, entry in by_key.items()}
    new, unversioned = await db.read(feeds.compare, attempt.schedule.real_id, changed_at)
    pages = _paged({key: by_key[key].dated_text for key in new})
    if page > len(pages):
        raise ToolError(f"The last page is {len(pages)}.")
    shown, left = pages[page - 1], sum(map(len, pages[page:]))
    await db.write(feeds.show, attempt.run.id, [*shown, *unversioned])
    more = [f"[{left} more new entries. To read on, fetch it again with page={page + 1}.]"] if left else []
    return "\n\n".join([*shown.values(), *more]) or "The feed has no new entries."


def _paged(texts: dict[feeds.Key, str]) -> list[dict[feeds.Key, str]]:
    pages: list[dict[feeds.Key, str]] = [{}]
    length = 0
    for key, text in texts.items():
        if length and length + len(text) > _PAGE_LENGTH:
            pages.append({})
            length = 0
        pages[-1][key] = text
        length += len(text) + 2
    return pages

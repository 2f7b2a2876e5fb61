"""Fetch a URL."""

import asyncio
import zlib
from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from scheduler.config import Network
from scheduler.runs.attempt import Attempt
from scheduler.tools.builtin import private_hosts, reading, web
from scheduler.tools.builtin.setting import Setting
from scheduler.tools.tool import RESULT_LIMIT, Arguments, Tool, ToolError, object_schema
from storage import feeds

SECONDS = 30

_ROOM = RESULT_LIMIT - 200
_SCHEMA = object_schema(
    optional=["page"], url={"type": "string"}, page={"type": "integer", "minimum": 1, "description": "Of a long text."}
)


def tools(setting: Setting) -> Sequence[Tool]:
    description = "Fetch a URL that the brief names: a page as readable text, a feed as the entries not yet seen."
    return [Tool("fetch", description, _SCHEMA, partial(_fetch, setting.attempt), effect="read")]


async def read(url: str, network: Network) -> str | list[reading.Entry]:
    """All of a page's text, or a feed's entries."""
    async with web.request("GET", url, network, SECONDS) as response:
        body = await web.body_of(response)
    url, kind = str(response.url), response.content_type
    if "html" in kind:
        text = await asyncio.to_thread(reading.page_text, body, url, response.charset)
    elif response.ok and (entries := await asyncio.to_thread(reading.feed_entries, body, url)) is not None:
        return entries
    elif kind.startswith("text/") or kind.endswith(("json", "xml", "yaml", "javascript")) or not body:
        text = web.text_of(response, body)
    else:
        text = f"[{len(body):,} bytes of {kind}, which cannot be shown as text; CRC {zlib.crc32(body):08x}]"
    if not response.ok:
        raise ToolError(f"HTTP {response.status} {response.reason}\n{text[:2000]}".strip())
    return text


async def _fetch(attempt: Attempt, arguments: Arguments) -> str:
    text = await read(arguments["url"], await private_hosts.network_for(attempt.duly, arguments["url"]))
    if not isinstance(text, str):
        return await _unseen(attempt, text)
    return text or "It answered, with no text."


async def _unseen(attempt: Attempt, entries: list[reading.Entry]) -> str:
    db, schedule = attempt.duly.db, attempt.schedule
    seen = await db.read(feeds.seen, schedule.real_id, [entry.key for entry in entries])
    new = [entry for entry in entries if entry.key not in seen]
    fitting = sum(length <= _ROOM for length in accumulate(len(entry.text) + 2 for entry in new)) or 1
    await db.write(feeds.show, attempt.run.id, [entry.key for entry in new[:fitting]])
    later = [f"[{len(new) - fitting} more new entries are kept for the next run.]"] if len(new) > fitting else []
    return "\n\n".join([*(entry.text for entry in new[:fitting]), *later]) or "The feed has no new entries."

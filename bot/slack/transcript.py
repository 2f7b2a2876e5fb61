"""Turn a stretch of a channel or a thread into lines for a model to read."""

from collections.abc import AsyncGenerator, Iterator
from datetime import datetime, timedelta
from typing import Any

from bot.slack.api import Json
from bot.slack.escapes import Decoder, escape
from bot.slack.workspace import Workspace
from scheduler.model.platform import Period

TIME = "%a %Y-%m-%d %H:%M"

# History lists a thread only under its parent's time, however new its replies are.
_OLDEST_PARENT = timedelta(days=7)
_COMINGS_AND_GOINGS = ("channel_join", "channel_leave", "group_join", "group_leave")


class Transcript:
    """A transcript lasts one run and keeps what it has fetched, so that a later page costs only its own threads."""

    def __init__(self, workspace: Workspace, account: str | None) -> None:
        self._workspace = workspace
        self._decoder = Decoder(workspace, account)
        self._fetched: dict[tuple[str, str | None, float, float], list[Json]] = {}

    async def channel(self, channel: str, period: Period) -> AsyncGenerator[str, None]:
        since, until = period.since.timestamp(), period.until.timestamp()
        posts = await self._fetch(channel, None, since - _OLDEST_PARENT.total_seconds(), until)
        parents = {post["ts"] for post in posts if post.get("reply_count")}
        for post in posts:
            is_echo = post.get("thread_ts") in parents and post["ts"] not in parents
            if is_echo or post.get("subtype") in _COMINGS_AND_GOINGS:
                continue
            is_active = post["ts"] in parents and float(post.get("latest_reply", until)) >= since
            replies = (await self._fetch(channel, post["ts"], since, until))[1:] if is_active else []
            if replies or float(post["ts"]) >= since:
                yield await self._line(post, period)
            for reply in replies:
                yield await self._line(reply, period, "  ↳ ")

    async def thread(self, channel: str, thread: str, period: Period) -> AsyncGenerator[str, None]:
        posts = await self._fetch(channel, thread, period.since.timestamp(), period.until.timestamp())
        for index, post in enumerate(posts):
            yield await self._line(post, period, "  ↳ " if index else "")

    async def _fetch(self, channel: str, thread: str | None, oldest: float, latest: float) -> list[Json]:
        key = (channel, thread, oldest, latest)
        if key not in self._fetched:
            limits = {"oldest": f"{max(oldest, 0):.6f}", "latest": f"{latest:.6f}"}
            self._fetched[key] = await self._workspace.messages(channel, thread, **limits)
        return self._fetched[key]

    async def _line(self, post: Json, period: Period, lead: str = "") -> str:
        # Further lines are indented, so that no message can pass for someone else's.
        text = "\n      ".join((await self._decoder.decode(contents(post))).text.splitlines())
        at = datetime.fromtimestamp(float(post["ts"]), period.zone)
        thread = f" (thread {post['ts']}, replies: {post['reply_count']})" if post.get("reply_count") else ""
        return f"{lead}[{at:{TIME}}] {await self._author(post)}{thread}: {text}"

    async def _author(self, post: Json) -> str:
        app = post.get("username") or post.get("bot_profile", {}).get("name")
        if app or "user" not in post:
            return f"{app or 'unknown'} (app)"
        return await self._decoder.person(post["user"]) or f"@{post['user']}"


_ATTACHMENT_TEXTS = ("pretext", "author_name", "title", "title_link", "text")
_INLINE = ("rich_text_section", "rich_text_quote", "rich_text_preformatted")
_TOKENS = {
    "user": "<@{user_id}>",
    "channel": "<#{channel_id}>",
    "usergroup": "<!subteam^{usergroup_id}>",
    "broadcast": "<!{range}>",
    "emoji": ":{name}:",
}


def contents(post: Json) -> str:
    """Return everything that a message says, as one text with Slack's escapes still on."""
    # A person's blocks repeat their text. An app's hold the substance, and its text is often a mere summary.
    blocks = "\n".join(_lines(post.get("blocks"))) if post.get("bot_id") or not post.get("text") else ""
    text = post.get("text", "")
    pieces = [
        "" if _squeezed(text.rstrip("…")) in _squeezed(blocks) else text,
        blocks,
        *(_attachment(attachment) for attachment in post.get("attachments", ())),
        *(f"[file: {escape(file.get('title') or file.get('name') or 'hidden')}]" for file in post.get("files", ())),
    ]
    return "\n".join(filter(None, pieces))


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _attachment(attachment: Json) -> str:
    lines = [
        *(attachment.get(key) for key in _ATTACHMENT_TEXTS),
        *(f"{field.get('title', '')}: {field.get('value', '')}" for field in attachment.get("fields", ())),
        *_lines(attachment.get("blocks")),
        attachment.get("footer"),
    ]
    return "\n".join(filter(None, lines)) or str(attachment.get("fallback", ""))


def _lines(node: Any) -> Iterator[str]:
    match node:
        case {"type": "actions" | "button"}:
            pass
        case {"type": kind, "elements": elements} if kind in _INLINE:
            yield "".join(map(_inline, elements))
        case {"text": str(text)}:
            yield text
        case dict() | list():
            for child in node.values() if isinstance(node, dict) else node:
                yield from _lines(child)


def _inline(element: Json) -> str:
    text = escape(element.get("text") or element.get("fallback") or "")
    if element["type"] == "link":
        return f"<{escape(element['url'])}|{text}>"
    return _TOKENS.get(element["type"], "").format_map(element) or text

"""A stretch of a channel or a thread, as lines for a model to read."""

from collections.abc import AsyncGenerator
from datetime import datetime, timedelta

from bot.slack.api import Json
from bot.slack.contents import contents
from bot.slack.escapes import Decoder
from bot.slack.workspace import Workspace
from scheduler.model.platform import Period

TIME = "%a %Y-%m-%d %H:%M"

# History lists a thread only under its parent's time, however new its replies are.
_OLDEST_PARENT = timedelta(days=7)
_COMINGS_AND_GOINGS = ("channel_join", "channel_leave", "group_join", "group_leave")


class Transcript:
    """It lasts one run, and keeps what it has fetched, so that a later page costs only its own threads."""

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

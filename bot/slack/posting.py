"""Send a lasting message, find one that may have landed, or change one."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta
from pathlib import PurePosixPath

from bot.markup import plain_text
from bot.slack.addresses import id_of, is_person
from bot.slack.api import Api, Json
from bot.slack.blockkit import NO_PREVIEWS, message
from bot.slack.errors import Closed, ThreadClosed
from bot.slack.parts import Page
from bot.slack.workspace import Workspace
from scheduler.model.platform import Envelope

_EVENT_TYPE = "duly_delivery"
_CLOCK_SKEW = timedelta(minutes=5)


class Poster:
    def __init__(self, api: Api, second_look: float) -> None:
        self._api, self._workspace = api, Workspace(api)
        self._second_look = second_look
        self._direct_channels: dict[str, str] = {}

    async def post(self, address: str, page: Page, thread: str | None = None, tag: str | None = None) -> str:
        async with self._channel(address) as channel:
            with suppress(ThreadClosed):
                return await self._post(channel, page, thread, tag)
            return await self._post(channel, page, None, tag)

    async def update(self, address: str, page: Page, message_id: str) -> None:
        async with self._channel(address) as channel:
            # Left to its default, an update turns a bare @name into a mention.
            body = {**message(page), "parse": "none"}
            await self._api.write("chat.update", repeatable=True, channel=channel, ts=message_id, **body)

    async def find(self, envelope: Envelope, since: datetime) -> str | None:
        if found := await self._look(envelope, since):
            return found
        # A post may take a moment to show in history.
        await asyncio.sleep(self._second_look)
        return await self._look(envelope, since)

    async def _post(self, channel: str, page: Page, thread: str | None, tag: str | None) -> str:
        if page.form == "file":
            return await self._api.upload(channel, thread, _file_name(tag, page.name), plain_text(page.blocks))
        metadata = _metadata(tag) if tag else None
        body = {**message(page), **NO_PREVIEWS, "mrkdwn": False, "metadata": metadata}
        return str((await self._api.write("chat.postMessage", channel=channel, thread_ts=thread, **body))["ts"])

    async def _look(self, envelope: Envelope, since: datetime) -> str | None:
        me = await self._api.identity()
        async with self._channel(envelope.address) as channel:
            # A reply to a deleted message, or in a thread that takes none, is in the channel itself.
            posts = await self._workspace.latest(channel, None, since - _CLOCK_SKEW)
            try:
                if thread := thread_of(envelope):
                    posts += await self._workspace.latest(channel, thread, since - _CLOCK_SKEW)
            except Closed as closed:
                if closed.code != "thread_not_found":
                    raise
        own = (post for post in posts if post.get("bot_id") == me.bot_id or post.get("user") == me.user_id)
        return next((post["ts"] for post in own if _carries(post, envelope.tag)), None)

    @asynccontextmanager
    async def _channel(self, address: str) -> AsyncIterator[str]:
        """Give the conversation's id. If it turns out to be closed, the error says which and why."""
        try:
            if is_person(address) and address not in self._direct_channels:
                opened = await self._api.write("conversations.open", repeatable=True, users=id_of(address))
                self._direct_channels[address] = opened["channel"]["id"]
            yield self._direct_channels.get(address, id_of(address))
        except Closed as closed:
            self._direct_channels.pop(address, None)
            raise await self._workspace.explained(closed, address, viewer=None) from None


def thread_of(envelope: Envelope) -> str | None:
    return envelope.reply_to or envelope.first_id


def _metadata(tag: str) -> Json:
    return {"event_type": _EVENT_TYPE, "event_payload": {"tag": tag}}


def _file_name(tag: str | None, name: str | None) -> str:
    """A file takes no metadata, so its name carries the tag."""
    path = PurePosixPath(name or "result.txt")
    return f"{path.stem}-{tag}{path.suffix}" if tag else path.name


def _carries(post: Json, tag: str) -> bool:
    is_file = any(f"-{tag}." in file.get("name", "") for file in post.get("files", ()))
    return post.get("metadata", {}).get("event_payload") == {"tag": tag} or is_file

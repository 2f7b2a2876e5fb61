"""Ask Slack about the workspace's people, channels and messages. Every answer is fresh."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from bot.slack.addresses import address_of, id_of, is_channel, is_person
from bot.slack.api import Api, Json
from bot.slack.errors import Closed
from scheduler.model.platform import Gone, Place, PlatformError, Profile, TryLater

_PAGE_SIZE = 500
_UNNAMED = "that channel"
_NOT_FULL_MEMBER = ("deleted", "is_bot", "is_restricted", "is_ultra_restricted", "is_stranger")
_SLACKBOT = "USLACKBOT"  # Slack does not mark it as a bot.


def handle_of(user: Json) -> str:
    """Return what a mention of this person shows."""
    return f"@{user.get('profile', {}).get('display_name') or user.get('real_name') or user['name']}"


@dataclass(frozen=True)
class Workspace:
    api: Api
    patient: bool = False
    """Wait out a rate limit, where no person is waiting for the answer."""

    async def user(self, user_id: str) -> Json:
        user: Json = (await self._read("users.info", user=user_id))["user"]
        return user

    async def profile(self, account: str) -> Profile:
        try:
            user = await self.user(id_of(account))
        except Gone:
            return Profile(id_of(account), None, admitted=False)
        teams = {user.get("team_id"), *user.get("enterprise_user", {}).get("teams", ())}
        belongs = (await self.api.identity()).team_id in teams and user["id"] != _SLACKBOT
        name = user.get("real_name") or handle_of(user).removeprefix("@")
        return Profile(name, user.get("tz"), admitted=belongs and not any(map(user.get, _NOT_FULL_MEMBER)))

    async def inspect(self, address: str, account: str | None, attempt: str = "post in") -> Place:
        if not (is_channel(address) or is_person(address)):
            raise Gone(f"{address} is neither a Slack channel nor a person. Name a channel with #.")
        try:
            if is_person(address):
                return await self._inspect_person(address, account)
            return await self._inspect_channel(address, account, attempt)
        except Closed as closed:
            raise await self.explained(closed, address, account, attempt) from None

    async def explained(self, closed: Closed, address: str, viewer: str | None, attempt: str = "post in") -> Gone:
        if is_person(address):
            return Gone(closed.explain("send that direct message"))
        label = await self.channel_label(address, viewer) or _UNNAMED
        return Gone(closed.explain(f"{attempt} {label}", (await self.api.identity()).label))

    async def channel_label(self, address: str, viewer: str | None) -> str | None:
        """Return the channel's name, or None if Slack hides it. A private channel's name is for its members only."""
        with suppress(PlatformError):
            channel = await self._channel(address)
            if not channel.get("is_private") or (viewer and await self._has_member(address, viewer)):
                return f"#{channel['name']}"
        return None

    async def find_channel(self, name: str) -> str | None:
        async for page in self._pages("conversations.list", types="public_channel,private_channel"):
            for channel in page["channels"]:
                if channel["name"] == name.lower():
                    return address_of(channel["id"])
        return None

    async def messages(self, channel: str, thread: str | None = None, **filters: Any) -> list[Json]:
        """Fetch a channel's top-level messages, or a thread with its parent, oldest first."""
        if thread:
            pages = self._pages("conversations.replies", channel=channel, ts=thread, inclusive=True, **filters)
        else:
            pages = self._pages("conversations.history", channel=channel, inclusive=True, **filters)
        # Each page of a thread repeats the parent.
        found = {message["ts"]: message async for page in pages for message in page["messages"]}
        return [found[ts] for ts in sorted(found, key=float)]

    async def latest(self, channel: str, thread: str | None, since: datetime) -> list[Json]:
        """Fetch the messages since then with their metadata, and at least a page, as our clock may be ahead."""
        if thread:
            return await self.messages(channel, thread, include_all_metadata=True)
        found: list[Json] = []
        async for page in self._pages("conversations.history", channel=channel, include_all_metadata=True):
            found += page["messages"]
            if found and float(found[-1]["ts"]) < since.timestamp():
                break
        return found

    async def _inspect_person(self, address: str, account: str | None) -> Place:
        if account not in (None, address):
            raise Gone("I can't send a schedule to someone else's direct messages. Mention them in a channel instead.")
        user = await self.user(id_of(address))
        if user.get("deleted"):
            raise Closed("user_disabled")
        return Place(address, handle_of(user), private=True)

    async def _inspect_channel(self, address: str, account: str | None, attempt: str) -> Place:
        channel = await self._channel(address)
        shared = bool(channel.get("is_ext_shared") or channel.get("is_pending_ext_shared"))
        place = Place(address, f"#{channel['name']}", bool(channel.get("is_private")), shared)
        if channel.get("is_archived"):
            raise Closed("is_archived")
        if account and not await self._has_member(address, account):
            label = _UNNAMED if place.private else place.label
            raise Gone(f"I can't {attempt} {label} for you: you're not a member. Join it first.")
        if not channel.get("is_member"):
            raise Closed("not_in_channel")
        return place

    async def _channel(self, address: str) -> Json:
        channel: Json = (await self._read("conversations.info", channel=id_of(address)))["channel"]
        return channel

    async def _has_member(self, address: str, account: str) -> bool:
        async for page in self._pages("conversations.members", channel=id_of(address)):
            if id_of(account) in page["members"]:
                return True
        return False

    async def _pages(self, method: str, **arguments: Any) -> AsyncIterator[Json]:
        while True:
            page = await self._read(method, limit=_PAGE_SIZE, **arguments)
            yield page
            arguments["cursor"] = page.get("response_metadata", {}).get("next_cursor")
            if not arguments["cursor"]:
                return

    async def _read(self, method: str, **arguments: Any) -> Json:
        while True:
            try:
                return await self.api.read(method, **arguments)
            except TryLater as busy:
                if not self.patient or busy.seconds is None:
                    raise
                await asyncio.sleep(busy.seconds)

"""Add Slack's escapes to text that goes out, and undo them in text that comes in."""

import html
import re

from bot.chat import Typed
from bot.slack.addresses import address_of
from bot.slack.workspace import Workspace, handle_of
from scheduler.model.platform import PlatformError

BROADCASTS = ("!here", "!channel", "!everyone")

_TOKEN = re.compile(r"<([^<>]+)>")
_ENTITY = re.compile(r"&(?:amp|lt|gt);")
_SCHEME = re.compile(r"^(?:https?://|mailto:|tel:)")


def escape(text: str) -> str:
    return html.escape(text, quote=False)


def _unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


class Decoder:
    """A decoder reads text as `viewer` sees it. It remembers names, so it should last one command or one run."""

    def __init__(self, workspace: Workspace, viewer: str | None) -> None:
        self._workspace, self._viewer = workspace, viewer
        self._labels: dict[str, str | None] = {}

    async def decode(self, text: str) -> Typed:
        pieces = [_unescape(piece) for piece in _TOKEN.split(text)]
        mentions: dict[str, str] = {}
        for index in range(1, len(pieces), 2):
            target, _, given = pieces[index].partition("|")
            label, slack_id = await self._read_token(target, given)
            # Two people can share a display name.
            if slack_id and mentions.setdefault(label, address_of(slack_id)) != address_of(slack_id):
                label = f"{label}-{slack_id}"
                mentions[label] = address_of(slack_id)
            pieces[index] = label
        return Typed("".join(pieces), mentions)

    async def person(self, user_id: str) -> str | None:
        if user_id not in self._labels:
            try:
                self._labels[user_id] = handle_of(await self._workspace.user(user_id))
            except PlatformError:
                self._labels[user_id] = None
        return self._labels[user_id]

    async def _channel(self, channel_id: str) -> str | None:
        if channel_id not in self._labels:
            self._labels[channel_id] = await self._workspace.channel_label(address_of(channel_id), self._viewer)
        return self._labels[channel_id]

    async def _read_token(self, target: str, given: str) -> tuple[str, str | None]:
        """Return what a token shows, and the id of what it mentions."""
        sign, rest = target[:1], target[1:]
        if sign == "@":
            # The name in the token is the account's, not the one on the screen.
            # As one word, so that a sentence shows where the name ends.
            return "@" + "_".join(re.findall(r"\w+(?:[.-]\w+)*", await self.person(rest) or given) or [rest]), rest
        if sign == "#":
            return f"#{given}" if given else await self._channel(rest) or "#private-channel", rest
        if target.startswith("!subteam^"):
            return given or "@group", target.partition("^")[2]
        if target in BROADCASTS:
            return f"@{rest}", target
        if sign == "!" or given in ("", target, _SCHEME.sub("", target)):
            return given or target, None
        return f"{given} ({target})", None

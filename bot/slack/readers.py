"""These tools let a run read the channels that its brief names, and no others."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing, suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time
from functools import partial
from zoneinfo import ZoneInfo

from bot.slack.addresses import id_of
from bot.slack.api import Json
from bot.slack.errors import Closed
from bot.slack.transcript import TIME, Transcript
from bot.slack.workspace import Workspace
from scheduler.model.platform import Period, Place, PlatformError
from scheduler.model.tool import RESULT_LIMIT, Arguments, Tool, ToolError

_PAGE_LENGTH = RESULT_LIMIT - 1000  # The rest is for the heading and the last line.
_EVER = datetime.fromtimestamp(0, UTC)
_OPTIONS = {
    "since": {"type": "string", "description": "Optional start, as 2027-01-04 or 2027-01-04 08:30"},
    "until": {"type": "string", "description": "Optional end, written the same way"},
    "page": {"type": "integer", "minimum": 1, "description": "Only if a result says that there is more"},
}
_THREAD = {"thread": {"type": "string", "description": "The thread's number, as slack_read_channel shows it"}}

Read = Callable[[Place, Arguments], Awaitable[str]]


class Readers:
    def __init__(self, workspace: Workspace, account: str | None, channels: Mapping[str, str], period: Period) -> None:
        self._workspace, self._account, self._channels, self._period = workspace, account, channels, period
        self._transcript = Transcript(workspace, account)

    def tools(self) -> list[Tool]:
        of_channel = "Read a Slack channel's messages and thread replies. By default it covers this run's period."
        of_thread = "Read one Slack thread from its start, with the replies from before this run's period."
        return [
            self._tool("slack_read_channel", of_channel, self._read_channel, {}),
            self._tool("slack_read_thread", of_thread, self._read_thread, _THREAD),
        ]

    def _tool(self, name: str, description: str, read: Read, required: Json) -> Tool:
        channel = {"type": "string", "description": f"One of: {', '.join(self._channels)}"}
        schema = {
            "type": "object",
            "properties": {"channel": channel, **required, **_OPTIONS},
            "required": ["channel", *required] if len(self._channels) > 1 else [*required],
        }
        return Tool(name, description, schema, partial(self._execute, read), effect="read", open_world=False)

    async def _execute(self, read: Read, arguments: Arguments) -> str:
        address = self._named(arguments.get("channel", "").strip())
        try:
            return await read(await self._workspace.inspect(address, self._account, attempt="read"), arguments)
        except Closed as closed:
            raise ToolError(closed.explain("read that channel")) from None
        except PlatformError as error:
            raise ToolError(str(error)) from None

    def _named(self, name: str) -> str:
        if not name and len(self._channels) == 1:
            return next(iter(self._channels.values()))
        for label, address in self._channels.items():
            if name.removeprefix("#").lower() in (
                label.removeprefix("#").lower(),
                address.lower(),
                id_of(address).lower(),
            ):
                return address
        raise ToolError(f"This run can read only {', '.join(self._channels)}.")

    async def _read_channel(self, place: Place, arguments: Arguments) -> str:
        period = _narrowed(self._period, arguments)
        since, until = (moment.astimezone(period.zone) for moment in (period.since, period.until))
        heading = f"{place.label} from {since:{TIME}} to {until:{TIME}} ({period.zone.key}), oldest first."
        return await _page(heading, self._transcript.channel(id_of(place.address), period), arguments)

    async def _read_thread(self, place: Place, arguments: Arguments) -> str:
        thread, period = arguments["thread"].strip(), _narrowed(replace(self._period, since=_EVER), arguments)
        if not thread:
            raise ToolError("Give the thread's number, as slack_read_channel shows it.")
        heading = f"A thread in {place.label} ({period.zone.key}), oldest first."
        return await _page(heading, self._transcript.thread(id_of(place.address), thread, period), arguments)


def _narrowed(period: Period, arguments: Arguments) -> Period:
    since = _moment(arguments.get("since", "").strip(), time.min, period.zone) or period.since
    until = _moment(arguments.get("until", "").strip(), time.max, period.zone) or period.until
    if since > until:
        raise ToolError("The start is after the end. Give both since and until, or neither.")
    return Period(since, until, period.zone)


def _moment(text: str, time_of_day: time, zone: ZoneInfo) -> datetime | None:
    """`time_of_day` completes a bare date."""
    if not text:
        return None
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(text), time_of_day, zone)
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or zone)
    raise ToolError(f"{text!r} is not a time. Write it as 2027-01-04 or 2027-01-04 08:30, or leave it out.")


async def _page(heading: str, lines: AsyncGenerator[str, None], arguments: Arguments) -> str:
    wanted, page, length = arguments.get("page", 1), 1, 0
    shown: list[str] = []
    async with aclosing(lines):
        async for line in lines:
            if length and length + len(line) >= _PAGE_LENGTH:
                page, length = page + 1, 0
            length += len(line) + 1
            if page > wanted:
                shown.append(f"There is more. Call again with the same arguments and page={page}.")
                break
            if page == wanted:
                shown.append(line)
    if wanted > page:
        raise ToolError(f"The last page is {page}.")
    return "\n".join([heading, *(shown or ["No messages."])])

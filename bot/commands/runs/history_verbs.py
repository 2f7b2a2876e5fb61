"""These verbs list runs, give one, or export them."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from bot.cards import Button, text_card
from bot.chat import Answer, Reply
from bot.commands.context import Asker, as_id
from bot.commands.exchange import files
from bot.commands.registry import button
from bot.commands.results import File, Page
from bot.commands.runs import history_filter
from bot.commands.runs.records import RunRecord
from bot.commands.schedules import schedule_cards
from bot.commands.verb import Listing, Moment, NotInApi, Route, Verb
from scheduler.runs import history
from storage.execution.history import Entry, Filter
from storage.tables import RunStatus

R = TypeVar("R")


class _Filtered(Verb[R]):
    topic = "looking"

    schedule: Annotated[str, Field(pattern=r"^[^\x00]{0,200}$", description="Its id or name.")] = ""
    status: list[RunStatus | Literal["failed"]] = Field([])
    since: Annotated[Moment | None, Field(description="Due at or after.")] = None
    until: Annotated[Moment | None, Field(description="Due before.")] = None

    async def wanted(self, asker: Asker) -> Filter:
        only = (await asker.find(self.schedule, "follow", even_removed=True)).id if self.schedule else None
        statuses = [each for word in self.status for each in history_filter.STATUSES[word]]
        return Filter(only, statuses=statuses, since=self.since, until=self.until)


class History(_Filtered[list[Entry] | File], Listing[list[Entry] | File]):
    """Show the latest runs, newest first."""

    word, usage = "history", "[NAME] [failed] [since DAY|on DAY]"
    surfaces = ("chat", "button", "cli")
    route = Route("GET", "/runs")

    as_json: Annotated[bool, NotInApi] = False
    """The CLI streams its JSON, since its limit may be very large."""

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        said = await history_filter.read(asker, words)
        status = ["failed"] if len(said.statuses) > 1 else said.statuses
        cursor = str(said.after or "")
        return cls(schedule=said.schedule_id or "", status=status, since=said.since, until=said.until, cursor=cursor)

    async def run(self, asker: Asker) -> list[Entry] | File:
        wanted = replace(await self.wanted(asker), after=as_id(self.cursor) or None)
        if self.as_json:
            return File("runs.json", files.as_json(files.runs(asker, wanted, self._page_size(asker))))
        return await history.search(asker, wanted, self._page_size(asker) + 1)

    def card(self, asker: Asker, result: list[Entry] | File) -> Reply:
        assert isinstance(result, list)
        if not result and (self.status or self.since or self.cursor):
            return Reply(text_card("No run fits that."), private=True)
        card = schedule_cards.history_card(shown := result[: self._page_size(asker)])
        if len(result) > len(shown):
            bounds = (str(int(bound.timestamp())) if bound else "" for bound in (self.since, self.until))
            action = ":".join(["older", str(shown[-1][0].id), self.schedule, ",".join(self.status), *bounds])
            card = replace(card, buttons=[Button("Older", action)])
        return Reply(card, private=True)

    def record(self, asker: Asker, result: list[Entry] | File) -> Page[RunRecord]:
        assert isinstance(result, list)
        return Page[RunRecord].of(
            [RunRecord.of(*entry) for entry in result], self._page_size(asker), lambda run: run.id
        )

    def _page_size(self, asker: Asker) -> int:
        return self.limit or (10 if asker.address else 20)


@button("older")
async def _older(asker: Asker, subject: str) -> Answer:
    cursor, schedule, status, since, until = (*subject.split(":"), "", "", "", "")[:5]
    start, end = (datetime.fromtimestamp(as_id(each[:11]), UTC) if each else None for each in (since, until))
    statuses = status.split(",") if status else []
    return await History(schedule=schedule, status=statuses, since=start, until=end, cursor=cursor).answer(asker)


class ExportRuns(_Filtered[File]):
    """Export all the runs that fit, in one stream."""

    word, surfaces = "export runs", ()
    route = Route("GET", "/runs/export")

    format: Literal["json", "csv"] = "json"

    async def run(self, asker: Asker) -> File:
        pages = files.runs(asker, await self.wanted(asker))
        pieces = files.as_json(pages) if self.format == "json" else files.as_csv(pages, files.RUN_COLUMNS)
        return File(f"runs.{self.format}", pieces)

    def record(self, asker: Asker, result: File) -> list[RunRecord]:
        """A file is streamed, so this only gives the API its schema."""
        raise NotImplementedError


class ReadRun(Verb[Entry]):
    """Return one run."""

    word, topic, surfaces = "read run", "looking", ()
    route = Route("GET", "/runs/{id}")

    number: int

    async def run(self, asker: Asker) -> Entry:
        return await history.one_run(asker, self.number)

    def record(self, asker: Asker, result: Entry) -> RunRecord:
        return RunRecord.of(*result)

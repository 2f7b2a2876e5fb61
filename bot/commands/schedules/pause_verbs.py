"""These verbs pause and resume schedules, and skip a run."""

import re
from typing import Annotated, Any, ClassVar

from pydantic import AwareDatetime

from bot.cards import text_card
from bot.chat import Reply
from bot.commands.background import now_or_later
from bot.commands.context import Asker
from bot.commands.results import Record
from bot.commands.schedules import schedule_cards
from bot.commands.schedules.verbs import Change
from bot.commands.verb import Moment, NotInApi, Route, Verb
from scheduler.base.errors import Conflict, Refusal
from scheduler.base.moments import counted, day_and_time
from scheduler.lifecycle import lifecycle
from scheduler.schedules import actions, bulk
from scheduler.timing import named_days
from storage.tables import Schedule

_ALL = re.compile(
    r"(?i)all(?:\s+(?:(mine|(?:of\s)?my\sschedules)|schedules|(?:(?:by|of|for|with)\s+)?(?:(owner|agent|model)\s+)?(\S.*)))?"
)


class Pause(Change):
    """Stop it for now."""

    word, synonyms, usage, news = "pause", ("stop", "turn off"), "NAME|all [until DAY]", "Paused"
    surfaces = ("chat", "button", "cli", "page")
    route = Route("POST", "/schedules/{id}/pause")

    until: Moment | None = None

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        if several := await PauseAll.meant_by(asker, words):
            return several
        schedule, until = await cls.split(asker, words)
        return cls(schedule=schedule.id, until=named_days.end_in(until, asker.zone_or_utc) if until else None)

    async def run_on(self, asker: Asker, schedule: Schedule) -> Schedule:
        return await actions.pause(asker, schedule, self.until)


class Resume(Change):
    """Let it go on."""

    word, synonyms, usage, right, news = "resume", ("unpause", "turn on"), "NAME|all", "resume", "Resumed"
    surfaces = ("chat", "button", "cli", "page")
    route = Route("POST", "/schedules/{id}/resume")

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        return await ResumeAll.meant_by(asker, words) or cls(schedule=words)

    async def run_on(self, asker: Asker, schedule: Schedule) -> Schedule:
        return await actions.resume(asker, schedule)


class Skip(Change):
    """Pass over its next run."""

    word, usage, news = "skip", "NAME [DAY]", "Skipped its next run"
    surfaces = ("chat", "button", "cli", "page")
    route = Route("POST", "/schedules/{id}/skip")

    due_at: Annotated[AwareDatetime | None, NotInApi] = None

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        schedule, day = await cls.split(asker, words)
        next_run = schedule_cards.next_run_at(schedule)
        if next_run and day.lower() not in ("", "once", "next run", "next time"):
            zone, following = asker.zone_or_utc, lifecycle.read(schedule)[1].after(next_run)
            meant = named_days.coming_day(day, zone)
            if next_run.astimezone(zone).date() != meant or (following and following.astimezone(zone).date() == meant):
                raise Conflict(
                    f"I can skip only its next run, which is on {day_and_time(next_run, zone)}. "
                    f"For more, type: {asker.how_to('pause NAME until DAY')}"
                )
        return cls(schedule=schedule.id, due_at=next_run)

    async def run_on(self, asker: Asker, schedule: Schedule) -> Schedule:
        return await actions.skip(asker, schedule, self.due_at)

    def page_after(self, result: Schedule) -> str:
        return f"/schedules/{result.id}?skipped=true"


class CountRecord(Record):
    schedules: int


class _ForAll(Verb[int]):
    form_of: ClassVar[type[Change]]

    words: str
    which: bulk.Selection

    @classmethod
    async def meant_by(cls, asker: Asker, words: str) -> Verb[Any] | None:
        """Return None unless the words mean several schedules. One whose name begins with “all” comes first."""
        if not (said := _ALL.fullmatch(words)) or await asker.names_one(words):
            return None
        owner_id, using = asker.actor.id if said[1] else asker.actor.sees_only, {}
        if (said[2] or "").lower() in ("agent", "model"):
            using[said[2].lower()] = said[3]
        elif said[3]:
            if re.match(r"(?i)until\s|for\s", words[4:]) and not said[3].startswith("@"):
                raise Refusal("`pause all` takes no end. Pause them, and later type: resume all")
            owner_id = (await asker.person(said[3])).id
        return cls(words=words, which=bulk.Selection(owner_id, **using))

    async def answer(self, asker: Asker) -> Reply:
        async def work() -> Reply:
            return self.card(asker, await self.perform(asker))

        return await now_or_later(asker, f"{self.form_of.word} {self.words}", work)

    def card(self, asker: Asker, result: int) -> Reply:
        text = f"{self.form_of.news} {counted(result, 'schedule')}. {self.advice(asker)}"
        return Reply(text_card(text), private=True)

    def advice(self, asker: Asker) -> str:
        raise NotImplementedError

    def record(self, asker: Asker, result: int) -> CountRecord:
        return CountRecord(schedules=result)


class PauseAll(_ForAll):
    form_of = Pause

    async def run(self, asker: Asker) -> int:
        return await bulk.pause(asker, self.which)

    def advice(self, asker: Asker) -> str:
        return f"To undo that: {asker.how_to(f'resume {self.words}')}"


class ResumeAll(_ForAll):
    form_of = Resume

    async def run(self, asker: Asker) -> int:
        return await bulk.resume(asker, self.which)

    def advice(self, asker: Asker) -> str:
        return "Any that were paused one by one stay paused."

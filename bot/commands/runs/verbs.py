"""These verbs explain runs from what is stored, with no model."""

import re
from datetime import date, timedelta
from typing import Annotated, Any

from pydantic import Field

from bot.cards import Button, Card, text_card
from bot.chat import Reply
from bot.commands.context import Asker, NoSuchSchedule
from bot.commands.runs import calendar, health, history_filter, trace, why
from bot.commands.runs.records import DayRecord
from bot.commands.runs.usage import UsageRecord, usage, usage_card
from bot.commands.schedules import schedule_cards
from bot.commands.verb import NotInApi, OnSchedule, Route, Verb
from scheduler.base import moments
from scheduler.base.moments import counted
from scheduler.health import Problem
from scheduler.timing import named_days
from storage.tables import Schedule

TRACE_EXCERPT = 600
_NAMED_A_DAY = 5
_AROUND_A_QUESTION = re.compile(
    r"(?i)^(?:did|has|was|is)(?:n['’]t)?\s+|\s(?:(?:did|has)(?:n['’]t)?\s)?(?:not\s)?(?:run|arrive|fail(?:ed)?)\b|\?$"
)


class Why(OnSchedule[tuple[Schedule, list[str]]]):
    """Say why it did or did not run, or did not arrive."""

    word, topic, usage = "why", "looking", "NAME [DAY]"
    right, even_removed = "view", True
    route = Route("GET", "/schedules/{id}/why")

    day: Annotated[date | None, NotInApi] = None

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        try:
            schedule, day = await asker.find(words, cls.right, even_removed=True), ""
        except NoSuchSchedule:
            schedule, day = await cls.split(asker, _AROUND_A_QUESTION.sub("", words))
        return cls(schedule=schedule.id, day=named_days.past_day(day, asker.zone_or_utc) if day else None)

    async def run_on(self, asker: Asker, schedule: Schedule) -> tuple[Schedule, list[str]]:
        return schedule, await why.why(asker, schedule, self.day)

    def card(self, asker: Asker, result: tuple[Schedule, list[str]]) -> Reply:
        schedule, lines = result
        return Reply(text_card("\n".join(lines), title=schedule.name), private=True)

    def record(self, asker: Asker, result: tuple[Schedule, list[str]]) -> list[str]:
        return result[1]


class Calendar(Verb[calendar.Month]):
    """Show the runs of a month, past and to come."""

    word, topic, usage = "calendar", "looking", "[NAME] [MONTH]"
    surfaces = ("chat", "button", "cli")

    schedule: str = ""
    month: date

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        only, rest = await history_filter.perhaps_named(asker, words)
        return cls(schedule=only.id if only else "", month=named_days.month_in(rest, asker.zone_or_utc))

    async def run(self, asker: Asker) -> calendar.Month:
        only = await asker.find(self.schedule, "follow", even_removed=True) if self.schedule else None
        return await calendar.month(asker, self.month, only)

    def card(self, asker: Asker, result: calendar.Month) -> Reply:
        lines = [_day_line(day, entry) for day, entry in result.days.items()] or ["Nothing ran, and nothing is due."]
        lines += [f"This covers {calendar.MOST_SCHEDULES} schedules. Name one to see any other."] * result.is_partial
        turns = [
            Button(f"{other:%B}", f"calendar:{self.schedule} {other:%Y-%m}")
            for other in (self.month - timedelta(1), self.month + timedelta(32))
        ]
        card = text_card("\n".join(lines), *turns, title=f"{self.month:%B %Y} ({result.zone.key})")
        return private_reply(asker, card, f"/calendar?month={self.month:%Y-%m}")

    def record(self, asker: Asker, result: calendar.Month) -> list[DayRecord]:
        return [DayRecord.of(day, entry, result.zone.key) for day, entry in result.days.items()]


class Health(Verb[list[Problem]]):
    """Say what fails, can't deliver, or learns nothing.

    In a shell, it exits with 1 if anything fails or waits.
    """

    word, topic = "health", "looking"
    surfaces = ("chat", "button", "cli")
    route = Route("GET", "/health")

    async def run(self, asker: Asker) -> list[Problem]:
        return await health.problems(asker)

    def card(self, asker: Asker, result: list[Problem]) -> Reply:
        return private_reply(asker, text_card("\n".join(self.record(asker, result)) or "All is well."), "/health")

    def record(self, asker: Asker, result: list[Problem]) -> list[str]:
        return [problem.text for problem in result]

    def has_failed(self, result: list[Problem]) -> bool:
        return any(problem.is_fault for problem in result)


class Trace(Verb[trace.TraceRecord]):
    """Show each step of its last run, or of a run by number."""

    word, topic, usage = "trace", "looking", "NAME"
    route = Route("GET", "/runs/{id}/trace")

    number: int

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        return cls(number=await trace.run_number(asker, words))

    async def run(self, asker: Asker) -> trace.TraceRecord:
        return await trace.trace(asker, self.number)

    def card(self, asker: Asker, result: trace.TraceRecord) -> Reply:
        card = trace.trace_card(result, longest=TRACE_EXCERPT if asker.address else None)
        return private_reply(asker, card, f"/runs/{result.id}")

    def record(self, asker: Asker, result: trace.TraceRecord) -> trace.TraceRecord:
        return result


class Usage(Verb[UsageRecord]):
    """Show tokens and cost by schedule, person and model.

    It takes a month or a day, such as 2027-01 or 2027-01-04. The default is this month.
    """

    word, topic, usage = "usage", "looking", "[MONTH]"
    route = Route("GET", "/usage")

    period: Annotated[str, Field(pattern=r"^([0-9]{4}-[0-9]{2}(-[0-9]{2})?)?$", description="A month or a day.")] = ""

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        if not words or re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", words):
            return cls(period=words)
        return cls(period=f"{named_days.month_in(words, asker.zone_or_utc):%Y-%m}")

    async def run(self, asker: Asker) -> UsageRecord:
        return await usage(asker, self.period)

    def card(self, asker: Asker, result: UsageRecord) -> Reply:
        return private_reply(asker, usage_card(result), "/usage")

    def record(self, asker: Asker, result: UsageRecord) -> UsageRecord:
        return result


def private_reply(asker: Asker, card: Card, page: str) -> Reply:
    """Show a card to the asker alone. In chat, it links to its page."""
    return Reply(schedule_cards.linked(card, asker.duly.settings.site, page) if asker.address else card, private=True)


def _day_line(day: date, entry: calendar.Day) -> str:
    past = [f"{number:,} {status}" for status, number in entry.past.most_common()]
    planned = [
        f"{each.first_at:%H:%M} {moments.excerpt(each.schedule.name, 30)}"
        + (f" (×{each.times})" if each.times > 1 else "")
        for each in entry.planned[:_NAMED_A_DAY]
    ]
    more = [counted(len(entry.planned) - _NAMED_A_DAY, "other")] if entry.planned[_NAMED_A_DAY:] else []
    return f"{day:%a} {day.day}: {', '.join([*past, *planned, *more])}"

"""These verbs make and edit a schedule. Chat shows a preview first, while the CLI and the API save at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Any

from pydantic import Field

from bot.cards import text_card
from bot.chat import Answer, Reply
from bot.commands.context import Asker
from bot.commands.drafts import editor, edits, previews
from bot.commands.language import sentences
from bot.commands.results import Record, Said
from bot.commands.runs import health
from bot.commands.schedules import schedule_cards
from bot.commands.schedules.records import ScheduleRecord, WholeScheduleRecord, timestamp
from bot.commands.verb import Flag, OnSchedule, Route, Verb
from scheduler.base.errors import Refusal
from scheduler.base.moments import now
from scheduler.core.idempotency import Stamp, once_for
from scheduler.lifecycle import lifecycle
from scheduler.model.options import Options
from scheduler.schedules import editing
from scheduler.schedules.plan_text import assumed
from scheduler.schedules.validation import NeedsOwner, check_without_preview, zone_for
from scheduler.timing import Request, parse_request
from storage.tables import Schedule


@dataclass(frozen=True)
class Saved:
    schedule: Schedule
    notes: list[str]
    """What a preview would have said."""

    def record(self, asker: Asker) -> WholeScheduleRecord | ScheduleRecord:
        """The CLI prints the short record, and gives the notes as warnings."""
        return (
            ScheduleRecord.of(self.schedule) if asker.has_shell else WholeScheduleRecord.of(self.schedule, self.notes)
        )


class Add(Verb[Saved]):
    """Make a schedule.

    Give a sentence that says when and what, as in chat. Or give `when`, and `prompt`, `message` or `check`.
    """

    word, topic, usage, surfaces = "add", "changing", "[TEXT]", ("cli",)
    route = Route("POST", "/schedules", 201, idempotent=True)

    options: Options

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        return cls(options=Options.of({"text": words or None}))

    async def run(self, asker: Asker) -> Saved:
        notes: list[str] = []

        async def make(stamp: Stamp) -> str:
            owner_id, checked = await check_without_preview(asker, self.options, at := now(), sentences)
            notes.extend(checked.notes)
            return (await editing.add(asker, owner_id, checked.blueprint, at, stamp)).id

        made = await once_for(asker, self.options.model_dump_json(), make)
        notes += await health.clock_warning(asker.duly) if asker.has_shell else []
        return Saved(await asker.find(made, "view", even_removed=True), notes)

    def card(self, asker: Asker, result: Saved) -> Reply:
        return Reply(schedule_cards.schedule_card(result.schedule, "Scheduled"))

    def record(self, asker: Asker, result: Saved) -> WholeScheduleRecord | ScheduleRecord:
        return result.record(asker)

    def warnings(self, result: Saved) -> Sequence[str]:
        return result.notes


class Edit(OnSchedule[Saved | Said]):
    """Change its timing, task, place or any option.

    Only what is given changes. The value none empties an option that has no default.
    """

    word, topic, usage, right = "edit", "changing", "NAME [to 9:15]", "edit"
    synonyms = ("change", "move", "reschedule")
    surfaces = ("chat", "button", "cli")
    route = Route("PATCH", "/schedules/{id}")
    options_left_out = ("paused", "owner")

    options: Options

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        schedule, change = await cls.split(asker, words)
        return PreviewEdit(schedule=schedule.id, change=change)

    @classmethod
    async def read_arguments(cls, asker: Asker, arguments: list[str]) -> Verb[Any]:
        return cls(schedule=arguments[0], options=Options.of({"text": " ".join(arguments[1:]) or None}))

    async def run_on(self, asker: Asker, schedule: Schedule) -> Saved | Said:
        if not self.options.model_fields_set:
            raise Refusal("Say what to change, such as --when or --name. See: duly edit --help")
        options = edits.given(asker, self.options, *lifecycle.read(schedule))
        try:
            return Saved(*await editing.edit(asker, schedule, options, sentences))
        except NeedsOwner:
            asked = await previews.ask_owner(asker, schedule, options)
        if asker.has_shell:
            # A script must not take the change for made.
            raise Refusal(asked)
        return Said(text=asked)

    def card(self, asker: Asker, result: Saved | Said) -> Reply:
        assert isinstance(result, Saved)
        return Reply(schedule_cards.schedule_card(result.schedule, "Changed"))

    def record(self, asker: Asker, result: Saved | Said) -> WholeScheduleRecord | ScheduleRecord | Said:
        return result.record(asker) if isinstance(result, Saved) else result

    def warnings(self, result: Saved | Said) -> Sequence[str]:
        return result.notes if isinstance(result, Saved) else ()


class PreviewEdit(OnSchedule[Answer]):
    """In chat, `edit` previews the change that its words ask for. With no words, it opens the editor."""

    right = Edit.right

    change: str

    async def run_on(self, asker: Asker, schedule: Schedule) -> Answer:
        return await (
            editor.in_words(asker, schedule, self.change) if self.change else editor.of_schedule(asker, schedule)
        )

    def card(self, asker: Asker, result: Answer) -> Answer:
        return result


class TimingRecord(Record):
    timing: str
    zone: str
    rrule: str
    next_run_at: str | None
    next: list[str | None]
    assumptions: list[str]
    task: str


class When(Verb[Request]):
    """Show how a timing is understood."""

    word, topic, usage, surfaces = "when", "looking", "TEXT", ("cli",)

    text: str
    tz: Annotated[str | None, Flag(), Field(description="The time zone.")] = None

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        return cls(text=words)

    async def run(self, asker: Asker) -> Request:
        zone = zone_for(asker, Options(tz=self.tz))
        return parse_request(self.text, now=now(), zone=zone, min_gap=timedelta(minutes=1))

    def card(self, asker: Asker, result: Request) -> Reply:
        lines = schedule_cards.timing_lines(result.recurrence, result.recurrence.after(now())) + assumed(result)
        return Reply(text_card("\n".join([*lines, *([f"Task: {result.task}"] if result.task else [])])))

    def record(self, asker: Asker, result: Request) -> TimingRecord:
        recurrence, zone = result.recurrence, result.recurrence.zone.key
        upcoming = [timestamp(at, zone) for at in schedule_cards.upcoming(recurrence, recurrence.after(now()), 5)]
        return TimingRecord(
            timing=recurrence.describe(),
            zone=zone,
            rrule=recurrence.to_text(),
            next_run_at=next(iter(upcoming), None),
            next=upcoming,
            assumptions=list(map(str, result.assumptions)),
            task=result.task,
        )

"""These verbs show a schedule, run it, and copy or remove it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from bot.cards import Button, Card, text_card
from bot.chat import Answer, Reply
from bot.commands.context import Asker, as_id
from bot.commands.drafts import previews
from bot.commands.drafts.draft import Draft
from bot.commands.language import sentences
from bot.commands.results import Page, Record, Started
from bot.commands.runs.records import RunRecord
from bot.commands.schedules import queries, schedule_cards
from bot.commands.schedules.records import ScheduleRecord, WholeScheduleRecord
from bot.commands.verb import Listing, NotInApi, OnSchedule, Route, Surface, Topic, Verb
from scheduler.base.errors import Conflict, Refusal, Unfit
from scheduler.base.moments import counted
from scheduler.core.idempotency import Stamp, once_for
from scheduler.core.rights import Use
from scheduler.lifecycle import lifecycle
from scheduler.model.options import LONGEST_NAME, Options
from scheduler.model.plan import options_of
from scheduler.runs.history import started
from scheduler.schedules import actions, editing, triggers
from storage.execution.history import Entry
from storage.scheduling import audit, schedules
from storage.tables import Schedule

PAGE = 15


class ListSchedules(Listing[Sequence[Schedule]]):
    """Your schedules.

    These are your own and those shared with you; for an admin, all. The API gives them in the order of their ids.
    """

    word, topic, usage = "list", "looking", "[mine|paused|completed]"
    synonyms = tuple(f"{lead}my schedules" for lead in ("", "list ", "show ", "show me "))
    surfaces = ("chat", "button", "cli")
    route = Route("GET", "/schedules")

    status: list[Literal["active", "paused", "completed"]] = Field([])
    which: Annotated[str, NotInApi] = ""
    page: Annotated[int, NotInApi] = 0

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        page, colon, which = words.partition(":")
        page, which = (page, which) if colon and page.isdecimal() else ("", words)
        return cls(which=which.lower(), page=as_id(page[:6]), limit=PAGE if asker.address else None)

    async def run(self, asker: Asker) -> Sequence[Schedule]:
        if asker.on_web and self.limit:
            wanted = (asker.actor.sees_only, self.cursor, self.limit + 1, self.status or schedules.LISTED)
            return await asker.all_shown(await asker.duly.db.read(schedules.after_id, *wanted))
        return await queries.listed_as(asker, self.which, self.page * PAGE, self.limit and self.limit + 1)

    def card(self, asker: Asker, result: Sequence[Schedule]) -> Reply:
        shown = result[: self.limit]
        more = [Button("More", f"list:{self.page + 1}:{self.which}")] if len(result) > len(shown) else []
        card = schedule_cards.list_card(asker, shown, *more)
        return _linked(asker, card if shown or not self.which else text_card("There are none of those."), "/")

    def record(self, asker: Asker, result: Sequence[Schedule]) -> Page[ScheduleRecord]:
        return Page.of(list(map(ScheduleRecord.of, result)), self.limit, lambda last: last.id)


class Show(OnSchedule[tuple[Schedule, Card]]):
    """One schedule and its last result."""

    word, topic, usage, right = "show", "looking", "NAME", "view"
    surfaces = ("chat", "button", "cli")
    route = Route("GET", "/schedules/{id}")

    async def run_on(self, asker: Asker, schedule: Schedule) -> tuple[Schedule, Card]:
        return schedule, await queries.details(asker, schedule)

    def card(self, asker: Asker, result: tuple[Schedule, Card]) -> Reply:
        return _linked(asker, result[1], f"/schedules/{result[0].id}")

    def record(self, asker: Asker, result: tuple[Schedule, Card]) -> WholeScheduleRecord:
        return WholeScheduleRecord.of(result[0])


@dataclass(frozen=True)
class _Running(Started):
    entry: Entry


class RunNow(OnSchedule[_Running]):
    """Run it now; instructions may follow a colon.

    Its next run does not move. The CLI takes the instructions as a second argument, waits, and prints the result.
    The API answers at once: read the run to see how it ends.
    """

    word, topic, usage, right = "run", "changing", "NAME", "run"
    surfaces = ("chat", "button", "cli", "page")
    cli_usage = "ID [INSTRUCTIONS]"
    route = Route("POST", "/schedules/{id}/run", 202, idempotent=True)

    instructions: str | None = Field(None, max_length=100_000, description="For the agent, in this run only.")

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        schedule, instructions = await asker.find_before_colon(words, cls.right)
        return cls(schedule=schedule.id, instructions=instructions or None)

    @classmethod
    async def read_arguments(cls, asker: Asker, arguments: list[str]) -> Verb[Any]:
        return cls(schedule=arguments[0], instructions=" ".join(arguments[1:]) or None)

    async def run_on(self, asker: Asker, schedule: Schedule) -> _Running:
        async def start(stamp: Stamp) -> str:
            return str((await actions.run(asker, schedule, self.instructions, stamp)).id)

        run_id = await once_for(asker, f"run {schedule.id} {self.instructions}", start)
        entry = await started(asker, int(run_id))
        return _Running(entry[0], schedule, entry)

    def card(self, asker: Asker, result: _Running) -> Reply:
        plan, _ = lifecycle.read(schedule := result.schedule)
        where = ", ".join(plan.destinations.values()) or "the history"
        where = where if schedule.owner_id == asker.actor.id else "its usual place"
        what = "Anything new" if plan.alerts else "The result"
        return Reply(text_card(f"{schedule.name} is running now. {what} goes to {where}."), private=True)

    def record(self, asker: Asker, result: _Running) -> RunRecord:
        return RunRecord.of(*result.entry)

    def page_after(self, result: _Running) -> str:
        return f"/runs/{result.run.id}"


class Rehearse(OnSchedule[Started]):
    """Try it, and change nothing.

    It reads for real, and the result goes to you alone.
    """

    word, topic, usage, right = "rehearse", "agents", "NAME", "view"
    surfaces = ("chat", "button", "cli")

    async def run_on(self, asker: Asker, schedule: Schedule) -> Started:
        return Started(await actions.rehearse_saved(asker, schedule), schedule)

    def card(self, asker: Asker, result: Started) -> Reply:
        return Reply(text_card(schedule_cards.REHEARSING))


class Cancel(OnSchedule[tuple[Schedule, list[int]]]):
    """Stop the run that is under way."""

    word, topic, usage, right = "cancel", "changing", "NAME", "run"
    surfaces = ("chat", "button", "cli")
    route = Route("POST", "/schedules/{id}/cancel")

    async def run_on(self, asker: Asker, schedule: Schedule) -> tuple[Schedule, list[int]]:
        return schedule, await actions.cancel(asker, schedule)

    def card(self, asker: Asker, result: tuple[Schedule, list[int]]) -> Reply:
        news = f"Cancelled {counted(len(result[1]), 'run')} of {result[0].name}. Its later runs go on."
        return Reply(text_card(news), private=True)

    def record(self, asker: Asker, result: tuple[Schedule, list[int]]) -> list[int]:
        return result[1]


class Change(OnSchedule[Schedule]):
    """This is the base of a verb that changes a schedule, and shows it again under `news`."""

    topic: ClassVar[Topic] = "changing"
    usage = "NAME"
    right: ClassVar[Use] = "edit"
    surfaces: ClassVar[tuple[Surface, ...]] = ("chat", "button", "cli")
    news: ClassVar[str]

    def card(self, asker: Asker, result: Schedule) -> Reply:
        return Reply(schedule_cards.schedule_card(result, self.news), replaces=True, private=True)

    def record(self, asker: Asker, result: Schedule) -> WholeScheduleRecord:
        return WholeScheduleRecord.of(result)

    def page_after(self, result: Schedule) -> str:
        return f"/schedules/{result.id}"


class Rename(Change):
    """Give it another name."""

    word, usage, news = "rename", "NAME to NEW", "Renamed"
    surfaces = ("chat", "cli")

    name: str

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        schedule, rest = await cls.split(asker, words)
        if not rest.lower().startswith("to "):
            raise Unfit(f"Give the new name, as in: {asker.how_to('rename digest to Weekly digest')}")
        return cls(schedule=schedule.id, name=rest[3:].strip('"“” '))

    async def run_on(self, asker: Asker, schedule: Schedule) -> Schedule:
        return (await editing.edit(asker, schedule, Options.of({"name": self.name}), sentences))[0]


class Revoke(Change):
    """Take back “Always allow this”."""

    word, topic, news = "revoke", "agents", "Grants revoked"

    async def run_on(self, asker: Asker, schedule: Schedule) -> Schedule:
        return await actions.revoke(asker, schedule)


class Duplicate(OnSchedule[Answer]):
    """Make a copy that is yours."""

    word, synonyms, topic, usage, right = "duplicate", ("copy",), "changing", "NAME", "view"
    surfaces = ("chat", "button", "cli")
    asks_to_confirm = True

    async def run_on(self, asker: Asker, schedule: Schedule) -> Answer:
        name = await actions.name_for_copy(asker, schedule, f"{schedule.name[: LONGEST_NAME - 10]} copy")
        options = options_of(name, *lifecycle.read(schedule))
        theirs = {account.address for account in schedule.owner.accounts}
        options["to"] = ["dm" if address in theirs else address for address in options["to"]]
        options.setdefault("reads", [])
        return await previews.preview(asker, Draft(options=Options.of(options), address=asker.address))

    def card(self, asker: Asker, result: Answer) -> Answer:
        return result


class Remove(Change):
    """Stop it for good.

    Its history stays.
    """

    word, synonyms, right, news = "remove", ("delete",), "own", "Removed"
    route = Route("DELETE", "/schedules/{id}", 204)

    async def run_on(self, asker: Asker, schedule: Schedule) -> Schedule:
        return await actions.remove(asker, schedule)


class Restore(Change):
    """Undo a removal."""

    word, right, even_removed, news = "restore", "own", True, "Restored"

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        named = await asker.duly.db.read(audit.last_removed, asker.actor.id, schedules.name_key(words))
        return cls(schedule=named[0].id if named else words)

    async def run_on(self, asker: Asker, schedule: Schedule) -> Schedule:
        return await actions.restore(asker, schedule)


class Undo(Verb[Schedule]):
    """Bring back the last that you removed."""

    word, topic = "undo", "changing"

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        removed = await asker.duly.db.read(audit.last_removed, asker.actor.id)
        return Restore(schedule=removed[0].id) if removed and removed[1] else cls()

    async def run(self, asker: Asker) -> Schedule:
        if removed := await asker.duly.db.read(audit.last_removed, asker.actor.id):
            return await asker.shown(removed[0])
        raise Refusal(
            f"I can undo only a removal, and you have removed nothing. To see what was done: {asker.how_to('audit')}"
        )

    def card(self, asker: Asker, result: Schedule) -> Reply:
        text = f"I can undo only a removal, and you have done other things since you removed {result.name}."
        return Reply(text_card(text, Button("Restore it", f"restore:{result.id}")), private=True)


class TriggerRecord(Record):
    url: str


class Trigger(OnSchedule[tuple[Schedule, str]]):
    """Make a secret URL that starts it.

    It is shown only now, and any earlier one ends.
    """

    word, topic, usage = "trigger", "changing", "NAME [new|off]"
    route = Route("POST", "/schedules/{id}/trigger", 201)

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        schedule, rest = await cls.split(asker, words)
        if rest.lower() not in ("", "new", "off"):
            raise Unfit(f"To start it now, type: {asker.how_to('run NAME')}")
        if schedule.trigger_hash and not rest:
            raise Conflict(
                f"{schedule.name} has a trigger address. To start it now, type `run NAME`. "
                "To end that address and get another, type `trigger NAME new`."
            )
        return (EndTrigger if rest.lower() == "off" else cls)(schedule=schedule.id)

    async def run_on(self, asker: Asker, schedule: Schedule) -> tuple[Schedule, str]:
        return schedule, await triggers.make(asker, schedule)

    def card(self, asker: Asker, result: tuple[Schedule, str]) -> Reply:
        text = f"A POST to this address starts {result[0].name}. I show it only now, and any earlier one has ended."
        return Reply(schedule_cards.secret_card(text, result[1]), private=True)

    def record(self, asker: Asker, result: tuple[Schedule, str]) -> TriggerRecord:
        return TriggerRecord(url=result[1])


class EndTrigger(OnSchedule[Schedule]):
    """End its trigger's URL."""

    word, topic, surfaces = "trigger off", "changing", ()
    route = Route("DELETE", "/schedules/{id}/trigger", 204)

    async def run_on(self, asker: Asker, schedule: Schedule) -> Schedule:
        await triggers.end(asker, schedule)
        return schedule

    def card(self, asker: Asker, result: Schedule) -> Reply:
        return Reply(text_card(f"{result.name} has no trigger any more."), private=True)


def _linked(asker: Asker, card: Card, page: str) -> Reply:
    return Reply(schedule_cards.linked(card, asker.address and asker.duly.settings.site, page), private=True)

"""These verbs read and change an agent's memory, and put questions to it."""

from collections.abc import Sequence
from typing import Any, TypeVar

from bot.cards import text_card
from bot.chat import Reply
from bot.commands.context import Asker, as_id
from bot.commands.results import Record, Started
from bot.commands.verb import OnSchedule, Verb
from scheduler.base.errors import Unfit
from scheduler.lifecycle import lifecycle
from scheduler.schedules import documents
from storage.tables import Document, DocumentKind, Schedule

R = TypeVar("R")

_DOCUMENTS_SHOWN = 60


class DocumentRecord(Record):
    id: int
    kind: DocumentKind
    agent: str
    subject: str
    title: str
    summary: str
    text: str


class Memory(Verb[Sequence[Document]]):
    """List what a schedule's agent remembers, or what all of yours do."""

    word, topic, usage = "memory", "agents", "[NAME]"

    schedule: str = ""

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        return cls(schedule=words)

    async def run(self, asker: Asker) -> Sequence[Document]:
        return await documents.memory_of(asker, await asker.find(self.schedule, "view") if self.schedule else None)

    def card(self, asker: Asker, result: Sequence[Document]) -> Reply:
        def line(document: Document) -> str:
            title = f" “{document.title}”" if document.kind == "document" else ""
            return f"{document.id} · {document.kind}{title}: {document.summary}"

        more = [f"And {len(result) - _DOCUMENTS_SHOWN} more."] if len(result) > _DOCUMENTS_SHOWN else []
        lines = [*map(line, result[:_DOCUMENTS_SHOWN]), *more]
        return Reply(text_card("\n".join(lines) or "Nothing is remembered yet."), private=True)

    def record(self, asker: Asker, result: Sequence[Document]) -> list[DocumentRecord]:
        return [DocumentRecord.model_validate(document, from_attributes=True) for document in result]


class _WithText(OnSchedule[R]):
    """In chat the text follows the name and a colon. In the CLI it may be a second argument instead."""

    topic, usage, right = "agents", "NAME: WORDS", "view"

    text: str

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        schedule, text = await asker.find_before_colon(words, cls.right)
        return cls(schedule=schedule.id, text=text)

    @classmethod
    async def read_arguments(cls, asker: Asker, arguments: list[str]) -> Verb[Any]:
        if len(arguments) == 2 and not arguments[0].endswith(":"):
            return cls(schedule=arguments[0], text=arguments[1])
        return await super().read_arguments(asker, arguments)


class Remember(_WithText[Schedule]):
    """Give a schedule a standing correction."""

    word = "remember"

    async def run_on(self, asker: Asker, schedule: Schedule) -> Schedule:
        await documents.remember(asker, schedule, self.text)
        return schedule

    def card(self, asker: Asker, result: Schedule) -> Reply:
        return Reply(text_card(f"Each run of {result.name} will be told that."), private=True)


class Forget(Verb[None]):
    """Remove a document from memory."""

    word, topic, usage = "forget", "agents", "NUMBER"

    number: int

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        if not words.isdecimal():
            raise Unfit(f"Give the document's number. To see them: {asker.how_to('memory')}")
        return cls(number=as_id(words))

    async def run(self, asker: Asker) -> None:
        await documents.forget(asker, self.number)

    def card(self, asker: Asker, result: None) -> Reply:
        return Reply(text_card(f"Document {self.number} is forgotten."))


class Consolidate(OnSchedule[Started]):
    """Fold a schedule's history into one digest, which supersedes the last."""

    word, topic, usage, right = "consolidate", "agents", "NAME", "view"

    async def run_on(self, asker: Asker, schedule: Schedule) -> Started:
        return Started(await documents.consolidate(asker, schedule), schedule)

    def card(self, asker: Asker, result: Started) -> Reply:
        return Reply(text_card("I'm folding its history into one digest, which I'll send you."))


class Ask(_WithText[Started]):
    """Ask a schedule's agent something, in the thread of its last run."""

    word = "ask"

    async def run_on(self, asker: Asker, schedule: Schedule) -> Started:
        return Started(await documents.ask(asker, schedule, self.text), schedule)

    def card(self, asker: Asker, result: Started) -> Reply:
        continues = lifecycle.read(result.schedule)[0].thread == "continuing"
        who_knows = "to you, and later runs of this thread may use it" if continues else "to you alone"
        return Reply(text_card(f"I've put that to its agent. The answer comes {who_knows}."))

"""Declare verbs. Chat, buttons, help, the CLI, the API and the pages are all made from these declarations."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, ClassVar, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, ValidationError

from bot.chat import Answer, Reply
from bot.commands.context import Asker
from bot.commands.results import Said
from bot.markup import plain_text
from scheduler.base.errors import Refusal, first_fault
from scheduler.core.rights import Use
from storage.tables import Schedule

R = TypeVar("R")

Topic = Literal["looking", "changing", "agents", "sharing", "you", "admins"]
Surface = Literal["chat", "button", "cli", "page"]

VERBS: dict[str, type["Verb[Any]"]] = {}
"""This holds each verb that has been declared, by its word. `registry.verbs` returns it with all of them loaded."""


@dataclass(frozen=True)
class AdminOnly:
    to: str
    """The end of the sentence "Only an admin can …"."""


@dataclass(frozen=True)
class Route:
    """A route is a verb's place in the API.

    `{id}` stands for its first argument. The others are the query or the body.
    """

    method: Literal["GET", "POST", "PATCH", "DELETE"]
    path: str
    status: int = 200
    idempotent: bool = False
    """It takes an `Idempotency-Key`, which the verb finds in `Asker.idempotency_key`."""


@dataclass(frozen=True)
class Flag:
    """This marks an argument that the CLI takes as an option, by this name or else by the argument's own."""

    name: str | None = None


class NotInApi:
    """This marks an argument that the API does not take."""


def _moment(given: object) -> datetime:
    instant = datetime.fromisoformat(str(given).upper())
    if instant.tzinfo is None or not 1970 < instant.year < 3000:
        raise ValueError("give a time between 1971 and 2999, with its offset")
    return instant


Moment = Annotated[datetime, PlainValidator(_moment, json_schema_input_type=datetime)]
"""An argument of this type is an ISO 8601 time with its offset."""


class Verb(BaseModel, Generic[R]):
    """A subclass that sets `word` declares a verb. Its fields are the arguments, and its docstring is its help."""

    model_config = ConfigDict(extra="forbid", defer_build=True, validate_by_name=True)

    word: ClassVar[str]
    synonyms: ClassVar[tuple[str, ...]] = ()
    topic: ClassVar[Topic]
    usage: ClassVar[str] = ""
    """The words that it takes, as help shows them. What is in brackets may be left out."""
    cli_usage: ClassVar[str] = ""
    """The CLI shows this in the place of `usage`, if it is set."""
    right: ClassVar[Use | AdminOnly | None] = None
    """With None, anyone may use it, and it shows or changes only what is theirs."""
    surfaces: ClassVar[tuple[Surface, ...]] = ("chat", "cli")
    """A button's action is `word:subject`, and `read` is given the subject."""
    route: ClassVar[Route | None] = None
    asks_to_confirm: ClassVar[bool] = False
    """Its card may have a button that confirms it, for which the CLI takes `--yes`."""
    options_left_out: ClassVar[tuple[str, ...]] = ()
    """An argument called `options` stands for each of a schedule's options, apart from these."""

    def __init__(self, /, **arguments: Any) -> None:
        try:
            super().__init__(**arguments)
        except ValidationError as error:
            raise Refusal(first_fault(error)) from None

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        if "word" in vars(cls):
            VERBS[cls.word] = cls

    def but(self, **arguments: Any) -> Self:
        return type(self)(**dict(self) | arguments)

    @classmethod
    def summary(cls) -> str:
        return (cls.__doc__ or "").partition("\n")[0]

    @classmethod
    async def read(cls, asker: Asker, words: str) -> "Verb[Any]":
        """Read the words after the verb, or a button's subject. They may mean another verb, as `pause all` does."""
        return cls()

    @classmethod
    async def read_arguments(cls, asker: Asker, arguments: list[str]) -> "Verb[Any]":
        """Read the CLI's positional arguments, which by default are the words of chat."""
        return await cls.read(asker, " ".join(arguments))

    async def run(self, asker: Asker) -> R:
        """Do what the verb says. Only `perform` calls this, after it has checked the right."""
        raise NotImplementedError

    def card(self, asker: Asker, result: R) -> Answer:
        raise NotImplementedError

    def record(self, asker: Asker, result: R) -> object:
        """Return the result as JSON. An override's return type is the schema in the API's description."""
        answer = self.card(asker, result)
        return Said(text=plain_text(answer.card.blocks) if isinstance(answer, Reply) else answer.title)

    def warnings(self, result: R) -> Sequence[str]:
        """Return what the CLI prints to standard error."""
        return ()

    def has_failed(self, result: R) -> bool:
        """Return whether the CLI exits with 1."""
        return False

    def page_after(self, result: R) -> str:
        """Return the page to show after its button on a page was pressed."""
        raise NotImplementedError

    async def perform(self, asker: Asker) -> R:
        if isinstance(self.right, AdminOnly):
            asker.must_be_admin(self.right.to)
        return await self.run(asker)

    async def answer(self, asker: Asker) -> Answer:
        return self.card(asker, await self.perform(asker))


class OnSchedule(Verb[R]):
    """A verb that acts on one schedule, to which the asker needs `right`."""

    right: ClassVar[Use] = "own"
    even_removed: ClassVar[bool] = False

    schedule: Annotated[str, Field(description="A schedule's id or name.")]

    @classmethod
    async def read(cls, asker: Asker, words: str) -> Verb[Any]:
        return cls(schedule=words)

    @classmethod
    async def split(cls, asker: Asker, words: str) -> tuple[Schedule, str]:
        """Return the schedule whose name the words begin with, and the rest of them."""
        return await asker.find_first(words, cls.right, even_removed=cls.even_removed)

    async def run(self, asker: Asker) -> R:
        return await self.run_on(asker, await asker.find(self.schedule, self.right, even_removed=self.even_removed))

    async def run_on(self, asker: Asker, schedule: Schedule) -> R:
        raise NotImplementedError


class Listing(Verb[R]):
    """A verb that lists a page at a time. Its record is a `Page`, of which the CLI prints only the items."""

    limit: Annotated[int | None, Flag(), Field(ge=1, le=10**9, description="How many to show.")] = None
    cursor: str = ""
    """The `next` of the page before."""

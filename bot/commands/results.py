"""Several verbs share these results, and the CLI or the API treats each in a way of its own."""

from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from storage.tables import Approval, Run, Schedule

T = TypeVar("T")


class Record(BaseModel):
    """The base of all that is given out as JSON."""

    model_config = ConfigDict(defer_build=True)


class Said(Record):
    text: str


class Page(Record, Generic[T]):
    items: list[T]
    next: str | None = Field(description="Give it as `cursor` for the next page.")

    @classmethod
    def of(cls, found: Sequence[T], limit: int | None, cursor: Callable[[T], object]) -> "Page[T]":
        """`found` has one item more than `limit` if there is a further page."""
        items = list(found[:limit])
        return cls(items=items, next=str(cursor(items[-1])) if len(found) > len(items) else None)


@dataclass(frozen=True)
class Started:
    """A run was queued. The CLI waits for it, and prints how it ended."""

    run: Run
    schedule: Schedule


@dataclass(frozen=True)
class Decided:
    """Calls or questions of one run were decided. The CLI waits for their outcomes."""

    approvals: Sequence[Approval]
    schedule: Schedule


@dataclass(frozen=True)
class File:
    """A file of any size, which the CLI and the API stream."""

    name: str
    pieces: AsyncIterator[str]

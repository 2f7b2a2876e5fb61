"""Read a request at a fixed time and place: Tuesday 12 January 2027, 10:20 in Berlin."""

import random
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from scheduler.timing import Recurrence, Request, parse_request

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 1, 12, 10, 20, tzinfo=BERLIN)
TABLES = Path(__file__).parent / "tables"


def table(name: str) -> list[list[str]]:
    return [line.split(" | ") for line in (TABLES / name).read_text(encoding="utf-8").splitlines()]


def sampled(rows: Sequence, size: int) -> list:
    """Return the rows as test parameters, with all but a seeded sample marked `long`."""
    quick = set(random.Random(0).sample(range(len(rows)), min(size, len(rows))))
    return [
        pytest.param(*row if isinstance(row, list) else [row], marks=() if at in quick else pytest.mark.long)
        for at, row in enumerate(rows)
    ]


def read(text: str, now: datetime = NOW, zone: ZoneInfo = BERLIN) -> Request:
    return parse_request(text, now=now, zone=zone)


def described(request: Request) -> str:
    return request.recurrence.describe().removesuffix(" (Europe/Berlin)")


def occurrences(recurrence: Recurrence, count: int, after: datetime = NOW) -> list[datetime]:
    found: list[datetime] = []
    while len(found) < count and (following := recurrence.after(found[-1] if found else after)):
        found.append(following)
    return found


def assert_reads_back(recurrence: Recurrence, now: datetime = NOW) -> None:
    """Both the description and the stored form mean the same to someone in another zone."""
    assert Recurrence.from_text(recurrence.to_text()) == recurrence
    for text in (recurrence.describe(), recurrence.to_text()):
        again = read(text, now, ZoneInfo("Pacific/Auckland"))
        assert again.task == "", text
        assert occurrences(again.recurrence, 25, now) == occurrences(recurrence, 25, now), text

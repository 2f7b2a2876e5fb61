"""Read which runs the words after `history` ask for."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import get_args

from bot.commands.context import Asker, NoSuchSchedule, as_id
from scheduler.base.errors import Unfit
from scheduler.timing import named_days
from scheduler.timing.errors import UnknownDay
from storage.execution.history import Filter
from storage.tables import RunStatus, Schedule

STATUSES: dict[str, Sequence[RunStatus]] = {status: [status] for status in get_args(RunStatus)} | dict.fromkeys(
    ("failed", "failures", "errors"), ("error", "blocked", "interrupted")
)


async def read(asker: Asker, words: str) -> Filter:
    """A closing `<7` asks for those after run 7."""
    words, after = (*re.split(r"\s*<(?=\d+$)", words), "")[:2]
    schedule, rest = await perhaps_named(asker, words)
    first, _, others = rest.partition(" ")
    statuses, rest = (STATUSES[first.lower()], others.strip()) if first.lower() in STATUSES else ((), rest)
    wanted = Filter(schedule.id if schedule else None, statuses=statuses, after=as_id(after) or None)
    if not rest:
        return wanted
    rest = re.sub(r"(?i)^this week$", "since Monday", rest)
    zone, is_open = asker.zone_or_utc, re.match(r"(?i)since\s|(?:in\s)?(?:the\s)?last\s(?=\d|week|month)", rest)
    try:
        day = named_days.past_day(rest[is_open.end() :] if is_open else rest, zone)
    except (Unfit, UnknownDay):
        if rest == words and not is_open:
            await asker.find(words)
        raise
    return replace(
        wanted,
        since=named_days.start_of(day, zone),
        until=None if is_open else named_days.start_of(day + timedelta(1), zone),
    )


async def perhaps_named(asker: Asker, words: str) -> tuple[Schedule | None, str]:
    try:
        return await asker.find_first(words.strip(), "follow", even_removed=True) if words.strip() else (None, "")
    except NoSuchSchedule:
        return None, words.strip()

"""Write the history, the audit record and the calendar as files, in pieces so that their size costs no memory."""

import asyncio
import csv
import io
import json
import re
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from bot.commands.context import Asker
from bot.commands.exchange import importing
from bot.commands.runs import audit_verbs, calendar, history_filter
from bot.commands.runs.records import RunRecord
from scheduler.base.errors import Refusal, Unfit
from scheduler.base.moments import now
from scheduler.lifecycle import lifecycle
from scheduler.runs import history
from scheduler.schedules.plan_text import plan_lines
from storage.execution.history import Filter
from storage.tables import Schedule

Pages = AsyncIterator[list[dict[str, Any]]]

PAGE = 500
RUN_COLUMNS = (
    *("id", "schedule_id", "schedule", "status", "cause", "due_at", "started_at", "finished_at"),
    *("late", "occurrences", "text", "error"),
)
AUDIT_COLUMNS = ("at", "who", "action", "schedule_id", "schedule", "detail")
CALENDAR_DAYS = 90
MOST_EVENTS_EACH = 100

_EXPORT = re.compile(r"(?is)(?:|schedules|(history|audit|calendar)\b\s*(.*?)\s*(?:(?:as\s)?\b(json|csv))?)")
# Also after a separator that another locale's spreadsheet would split on.
_FORMULA_START = re.compile(r"""(?:^|(?<=[;\t]))(?=[\s"]*[=+\-@＝＋－＠])|^(?=[\t\r])""")


async def file_for(asker: Asker, words: str, limit: int | None) -> tuple[str, AsyncIterator[str]]:
    """Return the name of the file that the words ask for, and its text in pieces."""
    if not (said := _EXPORT.fullmatch(words)):
        raise Unfit("I can export your schedules, or history, audit or calendar.")
    what, rest, form = (said[1] or "").lower(), said[2], (said[3] or "csv").lower()
    if not what:
        return "schedules.json", _schedules(asker)
    if what == "calendar":
        return "calendar.ics", _calendar(asker, await asker.find(rest, "view") if rest else None)
    columns: tuple[str, ...]
    if what == "history":
        pages, columns = runs(asker, await history_filter.read(asker, rest), limit), RUN_COLUMNS
    else:
        only = (await asker.find(rest, "view", even_removed=True)).id if rest else None
        pages, columns = audit(asker, only, limit), AUDIT_COLUMNS
    return f"{what}.{form}", as_json(pages) if form == "json" else as_csv(pages, columns)


async def runs(asker: Asker, wanted: Filter, limit: int | None = None) -> Pages:
    while limit != 0 and (entries := await history.search(asker, wanted, min(PAGE, limit or PAGE))):
        yield await asyncio.to_thread(lambda: [RunRecord.of(*entry).model_dump() for entry in entries])
        wanted, limit = replace(wanted, after=entries[-1][0].id), limit and limit - len(entries)


async def audit(asker: Asker, id_or_name: str | None, limit: int | None = None) -> Pages:
    before = None
    while limit != 0 and (page := await audit_verbs.audit_records(asker, id_or_name, min(PAGE, limit or PAGE), before)):
        yield [entry.model_dump() for entry in page]
        before, limit = page[-1].id, limit and limit - len(page)


async def as_json(pages: Pages) -> AsyncIterator[str]:
    lead = "["
    async for page in pages:
        yield lead + ",".join(f"\n{json.dumps(record)}" for record in page)
        lead = ","
    yield "[]\n" if lead == "[" else "\n]\n"


async def as_csv(pages: Pages, columns: Sequence[str]) -> AsyncIterator[str]:
    # Without a byte order mark, Excel guesses another encoding.
    yield "\ufeff" + _csv([columns])
    async for page in pages:
        yield _csv([_as_text(record[column]) for column in columns] for record in page)


async def _calendar(asker: Asker, only: Schedule | None) -> AsyncIterator[str]:
    """Each coming occurrence is an event: a calendar's own reading of a rule would differ around clock changes."""
    covered = [only] if only else await asker.all_shown(await asker.duly.db.read(calendar.covered, asker))
    yield await asyncio.to_thread(_icalendar, covered[: calendar.MOST_SCHEDULES])


async def _schedules(asker: Asker) -> AsyncIterator[str]:
    yield await asyncio.to_thread(json.dumps, await importing.export(asker), indent=2) + "\n"


def _csv(rows: Iterable[Iterable[object]]) -> str:
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def _as_text(value: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    return _FORMULA_START.sub("'", value) if isinstance(value, str) else value


def _icalendar(covered: Sequence[Schedule]) -> str:
    from icalendar import TRANSP, Event

    events = []
    for schedule in covered:
        with suppress(Refusal):
            description = "\n".join(plan_lines(lifecycle.read(schedule)[0]))[:1000]
            event = Event.new(
                summary=schedule.name, description=description, transparency=TRANSP.TRANSPARENT, stamp=now()
            )
            del event["uid"]
            # Laid out once, as the library would take seconds over every occurrence.
            shared = event.to_ical().decode().removeprefix("BEGIN:VEVENT\r\n")
            starts = (f"{at:%Y%m%dT%H%M%SZ}" for at in _coming(schedule))
            events += [f"BEGIN:VEVENT\r\nUID:{schedule.id}-{at}@duly\r\nDTSTART:{at}\r\n{shared}" for at in starts]
    return "".join(["BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//duly//EN\r\n", *events, "END:VCALENDAR\r\n"])


def _coming(schedule: Schedule) -> Iterable[datetime]:
    recurrence, end = lifecycle.read(schedule)[1], now() + timedelta(CALENDAR_DAYS)
    at = schedule.next_run_at if schedule.status == "active" else None
    for number in range(MOST_EVENTS_EACH):
        if at is None or (number and at > end):
            return
        yield at.astimezone(UTC)
        at = recurrence.after(at)

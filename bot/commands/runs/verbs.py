"""The verbs that answer from the records, with no model."""

import re
from dataclasses import replace
from datetime import date, timedelta

from bot.cards import Button, Card, text_card
from bot.chat import Reply
from bot.commands.context import Asker, NoSuchSchedule, as_id
from bot.commands.findings import open_findings
from bot.commands.language import days, history_filter
from bot.commands.registry import button, verb
from bot.commands.runs import calendar, health, trace, usage, why
from bot.commands.schedules import queries, records, schedule_cards
from scheduler.base.moments import counted
from storage.execution.history import Filter

PAGE = 15
RUNS_SHOWN = 10
FINDINGS_SHOWN = 50
TRACE_EXCERPT = 600
_NAMED_A_DAY = 5


@verb("list", "looking", "[mine|paused|completed]", "your schedules")
async def _list(asker: Asker, which: str) -> Reply:
    return await _page(asker, f"0:{which.lower()}")


@button("list")
async def _page(asker: Asker, subject: str) -> Reply:
    page, _, which = subject.partition(":")
    listed = await queries.listed_as(asker, which, as_id(page[:6]) * PAGE, PAGE + 1)
    more = [Button("More", f"list:{as_id(page) + 1}:{which}")] if len(listed) > PAGE else []
    card = (
        schedule_cards.list_card(asker, listed[:PAGE], *more)
        if listed or not which
        else text_card("There are none of those.")
    )
    return _private(asker, card, "/")


@verb("show", "looking", "NAME", "one schedule and its last result")
@button("show")
async def _show(asker: Asker, name: str) -> Reply:
    schedule = await asker.find(name, "view")
    return _private(asker, await queries.details(asker, schedule), f"/schedules/{schedule.id}")


@verb("history", "looking", "[NAME] [failed] [since DAY|on DAY]", "the latest runs")
@button("history")
async def _history(asker: Asker, words: str) -> Reply:
    wanted = await history_filter.read(asker, words)
    entries = await queries.search(asker, wanted, RUNS_SHOWN + 1)
    card = schedule_cards.history_card(entries[:RUNS_SHOWN])
    if len(entries) > RUNS_SHOWN:
        again = [wanted.schedule_id or "", "failed" if len(wanted.statuses) > 1 else "".join(wanted.statuses)]
        if wanted.since:
            again.append(f"{'on' if wanted.until else 'since'} {wanted.since:%Y-%m-%d}")
        card = replace(card, buttons=[Button("Older", f"history:{' '.join(again).strip()} <{entries[-2][0].id}")])
    return Reply(
        card if entries or wanted == Filter(wanted.schedule_id) else text_card("No run fits that."), private=True
    )


@verb("why", "looking", "NAME [DAY]", "why it did or did not run, or did not arrive")
async def _why(asker: Asker, words: str) -> Reply:
    asked = re.sub(
        r"(?i)^(?:did|has|was|is)(?:n['’]t)?\s+|\s(?:(?:did|has)(?:n['’]t)?\s)?(?:not\s)?(?:run|arrive|fail(?:ed)?)\b|\?$",
        "",
        words,
    )
    try:
        schedule, day = await asker.find(words, "view", even_removed=True), ""
    except NoSuchSchedule:
        schedule, day = await asker.find_first(asked, "view", even_removed=True)
    lines = await why.why(asker, schedule, days.past_day(day, asker.zone_or_utc) if day else None)
    return Reply(text_card("\n".join(lines), title=schedule.name), private=True, data=lines)


@verb("calendar", "looking", "[NAME] [MONTH]", "the runs of a month, past and to come")
@button("calendar")
async def _calendar(asker: Asker, words: str) -> Reply:
    only, rest = await history_filter.perhaps_named(asker, words)
    month = await calendar.month(asker, days.month_in(rest, asker.zone_or_utc), only)
    lines = [_day_line(day, entry) for day, entry in month.days.items()] or ["Nothing ran, and nothing is due."]
    lines += [f"This covers {calendar.MOST_SCHEDULES} schedules. Name one to see any other."] * month.is_partial
    turns = [
        Button(f"{other:%B}", f"calendar:{only.id if only else ''} {other:%Y-%m}")
        for other in (month.first - timedelta(1), month.first + timedelta(32))
    ]
    card = text_card("\n".join(lines), *turns, title=f"{month.first:%B %Y} ({month.zone.key})")
    return replace(_private(asker, card, f"/calendar?month={month.first:%Y-%m}"), data=records.month_records(month))


def _day_line(day: date, entry: calendar.Day) -> str:
    past = [f"{number:,} {status}" for status, number in entry.past.most_common()]
    planned = [
        f"{each.first_at:%H:%M} {schedule_cards.excerpt(each.schedule.name, 30)}"
        + (f" (×{each.times})" if each.times > 1 else "")
        for each in entry.planned[:_NAMED_A_DAY]
    ]
    more = [counted(len(entry.planned) - _NAMED_A_DAY, "other")] if entry.planned[_NAMED_A_DAY:] else []
    return f"{day:%a} {day.day}: {', '.join([*past, *planned, *more])}"


@verb("health", "looking", "", "what fails, can't deliver, or learns nothing")
@button("health")
async def _health(asker: Asker, _: str) -> Reply:
    return _private(asker, health.card(await health.problems(asker)), "/health")


@verb("trace", "looking", "NAME", "each step of its last run, or of a run by number")
async def _trace(asker: Asker, run_or_name: str) -> Reply:
    record = await trace.trace(asker, run_or_name)
    return _private(asker, trace.trace_card(record, longest=TRACE_EXCERPT), f"/runs/{record['id']}")


@verb("audit", "looking", "[NAME]", "who did what")
async def _audit(asker: Asker, name: str) -> Reply:
    card = trace.audit_card(await trace.audit_records(asker, name or None, 2 * RUNS_SHOWN))
    return Reply(card, private=True)


@verb("findings", "looking", "", "the problems that are open")
@button("findings")
async def _findings(asker: Asker, _: str) -> Reply:
    found = await open_findings.open_findings(asker, limit=FINDINGS_SHOWN + 1)
    card = open_findings.findings_card(found[:FINDINGS_SHOWN])
    more = text_card(f"These are the oldest {FINDINGS_SHOWN}.").blocks if found[FINDINGS_SHOWN:] else []
    return _private(asker, Card([*card.blocks, *more]), "/findings")


@button("ack")
async def _acknowledge(asker: Asker, finding: str) -> Reply:
    return Reply(text_card(await open_findings.answer(asker, finding, snooze=False)))


@button("snooze")
async def _snooze(asker: Asker, finding: str) -> Reply:
    return Reply(text_card(await open_findings.answer(asker, finding, snooze=True)))


@verb("usage", "looking", "[MONTH]", "tokens and cost")
async def _usage(asker: Asker, month: str) -> Reply:
    period = f"{days.month_in(month, asker.zone_or_utc):%Y-%m}" if month else None
    return _private(asker, usage.usage_card(await usage.usage(asker, period)), "/usage")


def _private(asker: Asker, card: Card, page: str) -> Reply:
    return Reply(schedule_cards.linked(card, asker.duly.settings.site, page), private=True)

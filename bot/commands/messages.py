"""Decide what a message means that is no command: a verb, a request for a schedule, or something for an agent."""

import re
from contextlib import suppress
from datetime import timedelta

from bot.chat import Reply, Spoken
from bot.commands.context import Asker
from bot.commands.drafts import previews
from bot.commands.drafts.draft import Draft
from bot.commands.language import remarks
from bot.commands.language.remarks import needs_no_answer as needs_no_answer
from bot.commands.language.sentences import read_timing
from scheduler.base.errors import Refusal
from scheduler.base.masking import masked
from scheduler.base.moments import now
from scheduler.core.visibility import is_withheld
from scheduler.model.address import Address
from scheduler.model.options import Options
from scheduler.model.plan import Plan
from scheduler.schedules import conversations
from scheduler.timing import NotUnderstood, Request
from storage.scheduling import drafts

_JUST_NOW = timedelta(minutes=5)


async def verb_on_this(asker: Asker, text: str, thread: str) -> str | None:
    """Turn “Pause this” under a report into a command."""
    said = remarks.verb_on_this(text)
    report = await asker.duly.db.read(conversations.report_at, thread) if said else None
    return f"{said[0]} {report.schedule.id}{said[1]}" if said and report else None


async def hear(asker: Asker, text: str, spoken: Spoken, thread: str | None) -> Reply | None:
    chat = asker.address or ""
    answer_at, draft = Address(chat).under(spoken.answer_under), previews.draft_for(asker, text)
    in_thread = thread is not None and not spoken.mentions_bot
    thread = thread or (chat if chat == asker.actor.account and not spoken.parent else answer_at)
    if not in_thread and remarks.CONSENT.fullmatch(text) and await _has_just_previewed(asker):
        raise Refusal("Nothing is saved yet. To save it, press Confirm under its preview.")
    timing = _timing(asker, draft)
    if isinstance(timing, Request) and remarks.THIS.fullmatch(timing.task):
        return await _schedule_thread(asker, draft, timing, thread)
    has_agent = asker.duly.settings.model or asker.duly.config.agents
    if remarks.asks_for_schedule(text, timing, in_thread=in_thread) or not (has_agent or in_thread):
        return await previews.propose(asker, draft.having(answer_at=answer_at))
    await conversations.say(asker, text, thread, answer_at)
    return None


def has_timing(asker: Asker, text: str) -> bool:
    return not isinstance(_timing(asker, previews.draft_for(asker, text)), NotUnderstood)


async def _has_just_previewed(asker: Asker) -> bool:
    draft = await asker.duly.db.read(drafts.latest_open, asker.actor.id, now())
    return draft is not None and now() - draft.created_at < _JUST_NOW


def _timing(asker: Asker, draft: Draft) -> Request | Refusal:
    try:
        return read_timing(draft.options, asker.zone_or_utc, now())
    except Refusal as refusal:
        return refusal


async def _schedule_thread(asker: Asker, draft: Draft, timing: Request, thread: str) -> Reply:
    """Schedule what “Do this every Monday” means: what they last asked for there, or else what the report was asked to
    do.
    """
    db = asker.duly.db
    asked = [Plan.of(run) for run, of in await db.read(conversations.turns_in, thread) if of.owner_id == asker.actor.id]
    asked = [plan for plan in asked if not (needs_no_answer(plan.text, False) or remarks.ASSENT.fullmatch(plan.text))]
    report, about = await db.read(conversations.report_at, thread), None
    with suppress(Refusal):
        if report and not is_withheld(of := await asker.find(report.schedule.id, "view", even_removed=True)):
            about = Plan.from_text(report.run.plan or report.schedule.plan)
            about = about if of.owner_id == asker.actor.id else about.but(text=masked(about.text))
    # Direct messages run on for ever, so only the last one is "this".
    plans = [
        *([about] if about and about.job == "agent" else []),
        *(asked if thread != Address(thread).chat else asked[-1:]),
    ]
    if not plans:
        raise Refusal("I can't tell what “this” is. Say it in full, as in: every Monday summarize #support")
    brief = "\nThen: ".join(plan.text for plan in plans)
    mentions = {label: address for plan in plans for label, address in plan.channels.items()}
    when = re.sub(re.escape(timing.task), "", draft.typed, count=1).strip(" ,.!?")
    when = when if timing.task in draft.typed else timing.recurrence.to_text()
    options = Options.of(
        {
            "when": when,
            "prompt": brief,
            "agent": plans[-1].agent,
            "mentions": mentions,
            "to": "dm" if re.search(r"(?i)(?:send|give)\sme|to\sme", timing.task) else None,
        }
    )
    return await previews.preview(asker, Draft(options=options, address=asker.address))

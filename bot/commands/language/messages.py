"""What a message means that is no command: a verb, a request for a schedule, or something for an agent."""

import re
from contextlib import suppress
from datetime import timedelta

from bot.chat import Reply, Spoken
from bot.commands.context import Asker
from bot.commands.drafts import previews
from bot.commands.drafts.options import Options
from bot.commands.drafts.stored_drafts import Wish
from bot.commands.drafts.validation import read_timing
from bot.commands.language.closings import without_closing
from bot.commands.language.jobs import MEANS_A_TIMING, read_task
from bot.commands.memory import conversations
from scheduler.base.errors import Refusal
from scheduler.base.masking import masked
from scheduler.base.moments import now
from scheduler.core.visibility import is_withheld
from scheduler.model.plan import Plan
from scheduler.model.platform import chat_of, under
from scheduler.timing import Ambiguous, NotUnderstood, Request
from storage.scheduling import drafts

_THIS = re.compile(
    r"(?i)(?:(?:please|can you|could you)\s)?(?:do|run|repeat|send|give)\s(?:me\s)?(?:this|that|it)"
    r"(?:\s(?:again|for me|to me|too|as well))*(?:,?\splease)?[.!?]?"
)
_QUESTION = re.compile(r"(?is)(?:what|why|who|when|where|which|how|was|were|did|is|are|has|have)\b.*")
_NEEDS_NO_ANSWER = re.compile(
    r"(?i)(?:thanks|thank you|thx|ty|nice|great|cool|lol|perfect|got it|that helps|a lot|:[\w+-]+:|\+1|[\W_])*"
)
_ASSENT = re.compile(r"(?i)(?:ok(?:ay)?|yes|no|sure|hi|hello)\W*")
_CONSENT = re.compile(r"(?i)(?:(?:yes|yep|ok(?:ay)?|confirm(?:ed)?|please|do it)\W*){1,3}")
_VERB_ON_THIS = re.compile(
    r"(?i)(?P<asks>(?:can|could)\syou\s)?(?:please\s)?(?P<verb>pause|stop|skip|resume|remove|delete|edit|change|move)"
    r"(?:\ssending)?\s(?P<what>this\sschedule|this|it)\b(?P<rest>.*)"
)
_WHEN_OR_WHERE = re.compile(r"(?i)\sto\s(?:\d|#|(?:at|noon|midnight|every|daily|weekly|monthly|dm)\b)")
_FOR_HOW_LONG = re.compile(r"(?i)$|\s(?:until|for|today|tomorrow|on)\b")
_JUST_NOW = timedelta(minutes=5)
_LONGEST_PLEASANTRY = 40
_LONGEST_TRY = 500
"""A longer message whose timing can't be read is more likely something pasted than a request."""


def needs_no_answer(text: str, mentions_someone: bool) -> bool:
    """People also thank duly, and talk to each other, in a report's thread."""
    is_pleasantry = len(text) <= _LONGEST_PLEASANTRY and bool(_NEEDS_NO_ANSWER.fullmatch(text))
    return is_pleasantry or (mentions_someone and text.startswith("@"))


async def verb_on_this(asker: Asker, text: str, thread: str) -> str | None:
    """“Pause this” under a report, as a command."""
    said = _VERB_ON_THIS.fullmatch(without_closing(text))
    report = await asker.duly.db.read(conversations.report_at, thread) if said and _means_its_schedule(said) else None
    return f"{said['verb']} {report.schedule.id}{said['rest']}" if said and report else None


def _means_its_schedule(said: re.Match[str]) -> bool:
    """“Delete it” and “move this to Jira” are about what the report found."""
    verb, what = said["verb"].lower(), said["what"].lower()
    if what == "this schedule":
        return True
    if verb in ("edit", "change", "move"):
        return bool(_WHEN_OR_WHERE.match(said["rest"]))
    is_sure = verb not in ("remove", "delete") and not (said["asks"] and what == "it")
    return is_sure and bool(_FOR_HOW_LONG.match(said["rest"]))


async def hear(asker: Asker, text: str, spoken: Spoken, thread: str | None) -> Reply | None:
    chat = asker.address or ""
    answer_at, wish = under(chat, spoken.answer_under), previews.wish_for(asker, text)
    in_thread = thread is not None and not spoken.mentions_bot
    thread = thread or (chat if chat == asker.actor.account and not spoken.parent else answer_at)
    if not in_thread and _CONSENT.fullmatch(text) and await _has_just_previewed(asker):
        raise Refusal("Nothing is saved yet. To save it, press Confirm under its preview.")
    timing = _timing(asker, wish)
    if isinstance(timing, Request) and _THIS.fullmatch(timing.task):
        return await _schedule_thread(asker, wish, timing, thread)
    has_agent = asker.duly.settings.model or asker.duly.config.agents
    if _asks_for_schedule(text, timing, in_thread=in_thread) or not (has_agent or in_thread):
        return await previews.propose(asker, wish.having(answer_at=answer_at))
    await conversations.say(asker, text, thread, answer_at)
    return None


def has_timing(asker: Asker, text: str) -> bool:
    return not isinstance(_timing(asker, previews.wish_for(asker, text)), NotUnderstood)


async def _has_just_previewed(asker: Asker) -> bool:
    draft = await asker.duly.db.read(drafts.latest_open, asker.actor.id, now())
    return draft is not None and now() - draft.created_at < _JUST_NOW


def _timing(asker: Asker, wish: Wish) -> Request | Refusal:
    try:
        return read_timing(wish.options, asker.zone_or_utc, now())
    except Refusal as refusal:
        return refusal


def _asks_for_schedule(text: str, timing: Request | Refusal, *, in_thread: bool) -> bool:
    """A day in a question, or in a reply to a report, is what it is about, and not when to do it."""
    if _QUESTION.fullmatch(text) and text.endswith("?"):
        return False
    if isinstance(timing, Request):
        task = read_task(timing.task)
        return not in_thread or bool(task and task.said.get("reminder"))
    return not in_thread and (
        isinstance(timing, Ambiguous) or bool(MEANS_A_TIMING.search(text) and len(text) < _LONGEST_TRY)
    )


async def _schedule_thread(asker: Asker, wish: Wish, timing: Request, thread: str) -> Reply:
    """“Do this every Monday”: what they last asked for there, or else what the report was asked to do."""
    db = asker.duly.db
    asked = [Plan.of(run) for run, of in await db.read(conversations.turns_in, thread) if of.owner_id == asker.actor.id]
    asked = [plan for plan in asked if not (needs_no_answer(plan.text, False) or _ASSENT.fullmatch(plan.text))]
    report, about = await db.read(conversations.report_at, thread), None
    with suppress(Refusal):
        if report and not is_withheld(of := await asker.find(report.schedule.id, "view", even_removed=True)):
            about = Plan.from_text(report.run.plan or report.schedule.plan)
            about = about if of.owner_id == asker.actor.id else about.but(text=masked(about.text))
    # Direct messages run on for ever, so only the last one is "this".
    plans = [
        *([about] if about and about.job == "agent" else []),
        *(asked if thread != chat_of(thread) else asked[-1:]),
    ]
    if not plans:
        raise Refusal("I can't tell what “this” is. Say it in full, as in: every Monday summarize #support")
    brief = "\nThen: ".join(plan.text for plan in plans)
    mentions = {label: address for plan in plans for label, address in plan.channels.items()}
    when = re.sub(re.escape(timing.task), "", wish.typed, count=1).strip(" ,.!?")
    when = when if timing.task in wish.typed else timing.recurrence.to_text()
    options = Options.of(
        {
            "when": when,
            "prompt": brief,
            "agent": plans[-1].agent,
            "mentions": mentions,
            "to": "dm" if re.search(r"(?i)(?:send|give)\sme|to\sme", timing.task) else None,
        }
    )
    return await previews.preview(asker, Wish(options=options, address=asker.address))

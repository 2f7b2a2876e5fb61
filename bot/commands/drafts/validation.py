"""From what a person said to a checked blueprint. Every way of making or editing a schedule comes through here."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from bot.commands.context import Asker
from bot.commands.drafts import destinations
from bot.commands.drafts.options import Options
from bot.commands.drafts.planning import plan_for
from bot.commands.language.jobs import READY_MADE, Task, check_start, read_task
from bot.commands.schedules import schedule_cards
from bot.commands.schedules.plan_text import differences
from scheduler.base.errors import NotAllowed, Refusal
from scheduler.base.masking import GAP, secrets_in, unmasked
from scheduler.base.moments import counted, now
from scheduler.core import visibility
from scheduler.lifecycle import lifecycle
from scheduler.lifecycle.lifecycle import Blueprint
from scheduler.model.naming import gives_away, name_for
from scheduler.model.plan import GATES, Plan
from scheduler.timing import NotUnderstood, Recurrence, Request, find_zone, parse_request
from storage.tables import Schedule

# What someone other than the owner may change: nothing that bears on what it does or where it goes.
_ANYONES = {"text", "when", "tz", "name", "deadline", "late_limit", "mentions"}
_ON_DEMAND = re.compile(r"(?is)(?:only )?(?:on demand|when triggered)\b[,:]?\s*(.*)")


class NeedsOwner(NotAllowed):
    """The change is one that only the owner can confirm."""


@dataclass(frozen=True)
class Proposal:
    blueprint: Blueprint
    notes: list[str] = field(default_factory=list)
    """What the owner should know."""
    relative: bool = False
    """Its timing counts from the moment at which it was read."""
    changes: list[str] = field(default_factory=list)
    first_run: datetime | None = None
    """`changes` and `first_run` are set only when this is an edit."""
    withheld: Blueprint | None = None
    """What to show instead of `blueprint`, if the editor may not read the schedule's words."""

    @property
    def shown(self) -> Blueprint:
        return self.withheld or self.blueprint

    def change_text(self, *more_notes: str) -> str:
        lines = schedule_cards.blueprint_lines(self.shown, self.first_run)
        return "\n".join([*(self.changes or ["That changes nothing."]), "", *lines, *self.notes, *more_notes])


async def compose(asker: Asker, options: Options, at: datetime) -> Proposal:
    """A new schedule, with its timing read as of `at`."""
    options = with_usual_timing(options)
    if not (options.when or options.text):
        raise Refusal("Say when it should run, as in: every weekday at 8:30 summarize #support")
    request = read_timing(options, zone_for(asker, options), at)
    if request.needs_zone and not (options.tz or asker.zone):
        raise Refusal("I don't know which time zone that is in. Give one, such as Europe/Berlin.")
    task = _task(asker, options, options.text if options.when else request.task)
    if task is None:
        raise Refusal(f"I have the timing ({request.recurrence.describe()}), but not what to do then. Add that.")
    usual = {"to": ["thread" if task.job == "dream" else asker.address or "thread"]}
    options = _with_said(options, usual | task.said)
    blank = Plan(job="message", text="")
    plan, notes = await plan_for(asker, *_with_secrets_of(blank, options, task), blank)
    _check_gap(request.recurrence, plan)
    chosen = None if gives_away(options.name or "", plan.with_secrets) else options.name
    notes = [*schedule_cards.assumed(request), *notes, *await destinations.unreachable_owner(asker)]
    blueprint = Blueprint(chosen or name_for(task.text), plan, request.recurrence, bool(chosen), options.paused)
    if until := options.paused_until:
        blueprint = replace(blueprint, paused=until > at, paused_until=until if until > at else None)
    return Proposal(blueprint, notes, request.relative)


async def recompose(asker: Asker, schedule: Schedule, options: Options, at: datetime) -> Proposal:
    """`schedule`, with only the given options changed."""
    stored = visibility.whole(schedule)
    plan, recurrence = lifecycle.read(stored)
    zone = find_zone(options.tz) if options.tz else recurrence.zone
    before, notes, words, relative = Blueprint(stored.name, plan, recurrence), [], options.text, False
    if options.when or options.text:
        request = read_timing(options, zone, at)
        recurrence, words = request.recurrence, options.text if options.when else request.task
        notes, relative = schedule_cards.assumed(request), request.relative
    elif zone != recurrence.zone:
        recurrence = _rezoned(recurrence, zone, at)
    task = _task(asker, options, words)
    theirs_to_change = _ANYONES | ({"budget"} if asker.actor.admin else set())
    if schedule.owner_id != asker.actor.id and (task or options.model_fields_set - theirs_to_change):
        raise NeedsOwner(
            f"Only its owner, {schedule.owner.name}, can change what {schedule.name} does or where it goes."
        )
    options = _with_said(options, task.said if task else {})
    plan, more_notes = await plan_for(asker, *_with_secrets_of(plan, options, task), plan)
    _check_gap(recurrence, plan)
    after = Blueprint(options.name or stored.name, plan, recurrence)
    first_run = await asker.duly.db.read(lifecycle.first_run_after_edit, schedule, recurrence, now())
    if stored is schedule:
        return Proposal(after, notes + more_notes, relative, differences(before, after), first_run)
    was = Blueprint(schedule.name, visibility.withheld_plan(before.plan), before.recurrence)
    shown = Blueprint(options.name or schedule.name, visibility.withheld_plan(plan), recurrence)
    return Proposal(after, notes, relative, differences(was, shown), first_run, shown)


def with_secrets(options: Options, original: str) -> Options:
    """A form shows gaps where the secrets of `original` are, and gives them back as gaps."""
    given = {name: getattr(options, name) for name in ("prompt", "check", "command", *GATES)}
    return options.but(**{name: unmasked(text, original) for name, text in given.items() if text})


def zone_for(asker: Asker, options: Options) -> ZoneInfo:
    return find_zone(options.tz) if options.tz else asker.zone_or_utc


def with_usual_timing(options: Options) -> Options:
    ready_made = None if options.when else READY_MADE.get((options.text or "").lower())
    return options.but(when=ready_made[1]) if ready_made else options


def read_timing(options: Options, zone: ZoneInfo, at: datetime) -> Request:
    """How often it may run depends on the job, and is checked once that is known."""
    parse = partial(parse_request, now=at, zone=zone, min_gap=timedelta(minutes=1))
    sentence = options.when or options.text or ""
    if on_demand := _ON_DEMAND.fullmatch(sentence):
        return Request(on_demand[1], Recurrence.never(zone), needs_zone=False)
    if not options.when and (start := check_start(sentence)):
        with suppress(NotUnderstood):
            if not (request := parse(sentence[:start])).task:
                return replace(request, task=sentence[start:])
    request = parse(sentence)
    if options.when and request.task:
        raise Refusal(f"I can't place “{request.task[:80]}” in the timing. Leave it out, or say it another way.")
    return request


def _with_secrets_of(plan: Plan, options: Options, task: Task | None) -> tuple[Options, Task | None]:
    options = with_secrets(options, plan.with_secrets)
    texts = [getattr(options, name) or "" for name in GATES]
    if task and task.job != "message":
        task = replace(task, text=unmasked(task.text, plan.with_secrets))
        texts.append(task.text)
    if any(GAP in secrets_in(text) for text in texts) and GAP not in secrets_in(plan.with_secrets):
        raise Refusal(f"“{GAP}” stands for a password or key that I don't have for that place. Type it out in full.")
    return options, task


def _check_gap(recurrence: Recurrence, plan: Plan) -> None:
    gap = recurrence.shortest_gap()
    if plan.mode == "live" and gap is None:
        raise Refusal("A Live schedule needs an interval, such as: every 30 minutes")
    if gap and gap < plan.shortest_gap:
        kind = "a Live schedule" if plan.mode == "live" else "a message or an agent"
        least = counted(plan.shortest_gap.total_seconds() / 60, "minute")
        raise Refusal(f"That is too often: the runs of {kind} must be at least {least} apart.")


def _rezoned(recurrence: Recurrence, zone: ZoneInfo, at: datetime) -> Recurrence:
    """The same wall-clock times, elsewhere."""
    if recurrence.is_never:
        return Recurrence.never(zone)
    moved = recurrence.to_text().replace(f"TZID={recurrence.zone.key}", f"TZID={zone.key}")
    rezoned = read_timing(Options(when=moved), zone, at).recurrence
    if rezoned.zone != zone:
        raise Refusal("To move this schedule to another zone, give its timing again too.")
    return rezoned


def _task(asker: Asker, options: Options, words: str | None) -> Task | None:
    words = words or options.task
    if options.job and words:
        raise Refusal(f"There are two things to do: “{words[:80]}” and “{options.job[1][:80]}”. Give one.")
    if options.job:
        return Task(*options.job)
    task = read_task(words or "", asker.duly.config.agents)
    return task and replace(task, said={"reminder": False} | task.said)


def _with_said(options: Options, said: dict[str, object]) -> Options:
    """An option that was given as such wins over one that was said in words."""
    return Options.of(said | options.given()) if said else options

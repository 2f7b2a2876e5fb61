"""Check options against the requester's rights. Every way of making or editing a schedule comes through here."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Protocol
from zoneinfo import ZoneInfo

from scheduler.base.errors import NotAllowed, Refusal
from scheduler.base.masking import GAP, secrets_in, unmasked
from scheduler.base.moments import counted, now
from scheduler.core import access, visibility
from scheduler.core.requester import Requester
from scheduler.lifecycle import lifecycle
from scheduler.lifecycle.lifecycle import Blueprint
from scheduler.model.naming import gives_away, name_for
from scheduler.model.options import Mark, Options, Task
from scheduler.model.plan import GATES, Plan
from scheduler.schedules import destinations
from scheduler.schedules.plan_text import assumed, differences
from scheduler.schedules.planning import plan_for
from scheduler.timing import Recurrence, Request, find_zone, parse_request
from storage.tables import Schedule


class NeedsOwner(NotAllowed):
    """The change is one that only the owner can confirm."""


class Reader(Protocol):
    """A reader knows the language in which people say when and what. The scheduler itself does not."""

    def with_usual_timing(self, options: Options) -> Options: ...

    def read_timing(self, options: Options, zone: ZoneInfo, at: datetime) -> Request: ...

    def read_task(self, words: str, agents: Collection[str]) -> Task | None: ...


@dataclass(frozen=True)
class Checked:
    """The result of a check is what would be saved, and what a person should be told of it."""

    blueprint: Blueprint
    notes: list[str] = field(default_factory=list)
    """The owner should know these."""
    relative: bool = False
    """Its timing counts from the moment at which it was read."""
    changes: list[str] = field(default_factory=list)
    first_run: datetime | None = None
    """`changes` and `first_run` are set only when this is an edit."""
    withheld: Blueprint | None = None
    """This is shown instead of `blueprint`, if the editor may not read the schedule's words."""

    @property
    def shown(self) -> Blueprint:
        return self.withheld or self.blueprint


async def check_new(requester: Requester, options: Options, at: datetime, reader: Reader) -> Checked:
    """Check a new schedule, with its timing read as of `at`."""
    options = reader.with_usual_timing(options)
    if not (options.when or options.text):
        raise Refusal("Say when it should run, as in: every weekday at 8:30 summarize #support")
    request = reader.read_timing(options, zone_for(requester, options), at)
    if request.needs_zone and not (options.tz or requester.zone):
        raise Refusal("I don't know which time zone that is in. Give one, such as Europe/Berlin.")
    task = _task(requester, reader, options, options.text if options.when else request.task)
    if task is None:
        raise Refusal(f"I have the timing ({request.recurrence.describe()}), but not what to do then. Add that.")
    usual = {"to": ["thread" if task.job == "dream" else requester.address or "thread"]}
    options = _with_said(options, usual | task.said)
    blank = Plan(job="message", text="")
    plan, notes = await plan_for(requester, *_with_secrets_of(blank, options, task), blank)
    _check_gap(request.recurrence, plan)
    chosen = None if gives_away(options.name or "", plan.with_secrets) else options.name
    notes = [*assumed(request), *notes, *await destinations.unreachable_owner(requester)]
    blueprint = Blueprint(chosen or name_for(task.text), plan, request.recurrence, bool(chosen), options.paused)
    if until := options.paused_until:
        blueprint = replace(blueprint, paused=until > at, paused_until=until if until > at else None)
    return Checked(blueprint, notes, request.relative)


async def check_without_preview(
    requester: Requester, options: Options, at: datetime, reader: Reader
) -> tuple[int, Checked]:
    """Check a new schedule that belongs to no chat against its owner's rights, and return the owner's id too."""
    if options.owner and options.owner not in requester.actor.accounts:
        if not requester.has_shell:
            raise NotAllowed("Only the operator can make a schedule for someone else. Make it, then hand it over.")
        requester = Requester(requester.duly, await access.admit_named(requester.duly, options.owner))
    owner = replace(requester, address=None, on_web=not requester.has_shell)
    return owner.actor.id, await check_new(owner, options, at, reader)


async def check_edit(
    requester: Requester, schedule: Schedule, options: Options, at: datetime, reader: Reader
) -> Checked:
    """Check `schedule` with only the given options changed."""
    stored = visibility.whole(schedule)
    plan, recurrence = lifecycle.read(stored)
    zone = find_zone(options.tz) if options.tz else recurrence.zone
    before, notes, words, relative = Blueprint(stored.name, plan, recurrence), [], options.text, False
    if options.when or options.text:
        request = reader.read_timing(options, zone, at)
        recurrence, words = request.recurrence, options.text if options.when else request.task
        notes, relative = assumed(request), request.relative
    elif zone != recurrence.zone:
        recurrence = _rezoned(recurrence, zone, at)
    task = _task(requester, reader, options, words)
    theirs_to_change = {
        *Options.marked(Mark.ANY_EDITOR),
        *(Options.marked(Mark.ANY_ADMIN) if requester.actor.admin else ()),
    }
    if schedule.owner_id != requester.actor.id and (task or options.model_fields_set - theirs_to_change):
        raise NeedsOwner(
            f"Only its owner, {schedule.owner.name}, can change what {schedule.name} does or where it goes."
        )
    options = _with_said(options, task.said if task else {})
    plan, more_notes = await plan_for(requester, *_with_secrets_of(plan, options, task), plan)
    _check_gap(recurrence, plan)
    after = Blueprint(options.name or stored.name, plan, recurrence)
    first_run = await requester.duly.db.read(lifecycle.first_run_after_edit, schedule, recurrence, now())
    if stored is schedule:
        return Checked(after, notes + more_notes, relative, differences(before, after), first_run)
    was = Blueprint(schedule.name, visibility.withheld_plan(before.plan), before.recurrence)
    shown = Blueprint(options.name or schedule.name, visibility.withheld_plan(plan), recurrence)
    return Checked(after, notes, relative, differences(was, shown), first_run, shown)


def with_secrets(options: Options, original: str) -> Options:
    """Put the secrets of `original` back into the gaps that a form showed in their place."""
    given = {name: getattr(options, name) for name in Options.marked(Mark.SECRET)}
    return options.but(**{name: unmasked(text, original) for name, text in given.items() if text})


def zone_for(requester: Requester, options: Options) -> ZoneInfo:
    return find_zone(options.tz) if options.tz else requester.zone_or_utc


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
    """Return the same wall-clock times in another zone."""
    moved = recurrence.in_zone(zone)
    if moved.is_never:
        return moved
    # Reading it again refuses a time that has already passed there.
    return parse_request(moved.to_text(), now=at, zone=zone, min_gap=timedelta(minutes=1)).recurrence


def _task(requester: Requester, reader: Reader, options: Options, words: str | None) -> Task | None:
    words = words or options.task
    if options.job and words:
        raise Refusal(f"There are two things to do: “{words[:80]}” and “{options.job[1][:80]}”. Give one.")
    if options.job:
        return Task(*options.job)
    task = reader.read_task(words or "", requester.duly.config.agents)
    return task and replace(task, said={"reminder": False} | task.said)


def _with_said(options: Options, said: dict[str, object]) -> Options:
    """Add the options that were said in words. One that was given as an option wins."""
    return Options.of(said | options.given()) if said else options

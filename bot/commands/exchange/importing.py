"""Schedules in and out without a preview: `add`, `import` and `export`."""

import asyncio
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain, pairwise

from pydantic import AwareDatetime, TypeAdapter, ValidationError

from bot.commands.context import Asker
from bot.commands.drafts.options import Options, options_of
from bot.commands.drafts.validation import Proposal, compose
from bot.commands.exchange import crontab
from bot.commands.idempotency import Stamp, no_stamp
from bot.commands.schedules import actions, queries
from bot.commands.schedules.records import Record, timestamp
from scheduler.base.errors import NotAllowed, Refusal
from scheduler.base.moments import counted, day_and_time, now
from scheduler.config.settings import machine_zone
from scheduler.core import access
from scheduler.core.transaction import Transaction
from scheduler.lifecycle import lifecycle
from scheduler.lifecycle.lifecycle import Blueprint
from scheduler.model.plan import Plan
from scheduler.model.platform import platform_of
from scheduler.timing import Recurrence, TimingError
from storage.execution import history
from storage.scheduling import schedules
from storage.tables import OPERATOR_ID, Schedule

_MOST_FAULTS_SHOWN = 50
_INSTANTS = TypeAdapter(list[AwareDatetime])


@dataclass
class Imported:
    made: list[Schedule] = field(default_factory=list)
    verdicts: list[str] = field(default_factory=list)
    """One for each entry or line."""
    faults: list[str] = field(default_factory=list)
    passed_over: int = 0

    @property
    def summary(self) -> str:
        known = f" Already there, or with no run left: {self.passed_over}." if self.passed_over else ""
        skipped = f" Skipped as unsupported: {len(self.faults)}." if self.faults else ""
        return f"Imported {counted(len(self.made), 'schedule')}.{known}{skipped}"


async def add(asker: Asker, options: Options, stamp: Stamp = no_stamp) -> tuple[Schedule, list[str]]:
    at = now()
    owner_id, proposal = await _check(asker, options, at)

    def save(tx: Transaction) -> Schedule:
        [schedule] = actions.create(tx, asker, owner_id, [proposal.blueprint], at)
        stamp(tx, schedule.id)
        return schedule

    return await asker.duly.write(save), proposal.notes


async def import_all(
    asker: Asker, text: str, *, skip_unsupported: bool = False, tz: str | None = None, to: Sequence[str] = ()
) -> Imported:
    """duly's own JSON, or a crontab. `tz` and `to` are for a crontab."""
    at, result, is_json = now(), Imported(), text.lstrip().startswith(("[", "{"))
    own = await _own(asker)
    there = {key for schedule in own for key in _identities_of(schedule)}
    names = {(schedule.owner_id, schedule.name_key) for schedule in own}
    new: dict[int, list[Blueprint]] = defaultdict(list)
    # A name that is taken gets a number when it is saved, so each verdict is given its name afterwards.
    unnamed: dict[int, list[tuple[int, str, str]]] = defaultdict(list)
    for line in _entries(text) if is_json else _cron_lines(asker, text, tz, to):
        place, verdict = f"{'Entry' if is_json else 'Line'} {line.number}", line.remark
        try:
            if line.fault:
                raise Refusal(line.fault)
            if line.options is not None:
                options = dict(line.options)
                skipped = options.pop("skipped", None)
                owner_id, proposal = await _check(asker, Options.of(options), at)
                blueprint = proposal.blueprint
                blueprint = replace(blueprint, name=line.name or blueprint.name, skipped=_skips(skipped, blueprint, at))
                if there and _identity(owner_id, blueprint, loose=not is_json) in there:
                    verdict, result.passed_over = "It is already there.", result.passed_over + 1
                elif blueprint.name_is_chosen and (owner_id, schedules.name_key(blueprint.name)) in names:
                    raise Refusal(f"Another schedule is called {blueprint.name}. Rename one of them.")
                else:
                    names.add((owner_id, schedules.name_key(blueprint.name)))
                    new[owner_id].append(blueprint)
                    verdict = " ".join(filter(None, [_described(blueprint), *proposal.notes, line.remark]))
                    unnamed[owner_id].append((len(result.verdicts), place, verdict))
        except Refusal as refusal:
            if _is_over(line.options, at):
                verdict, result.passed_over = "It has no run left.", result.passed_over + 1
            else:
                verdict = f"Unsupported. {refusal}"
                result.faults.append(f"{place}: {refusal}")
        result.verdicts.append(f"{place}: {verdict}")
    if result.faults and not skip_unsupported:
        how = "--skip-unsupported" if asker.has_shell else "`import skipping`"
        lead = f"Nothing was imported. Mend these, or use {how} to import the rest."
        raise Refusal("\n".join([lead, *result.faults[:_MOST_FAULTS_SHOWN]]))

    def create_all(tx: Transaction) -> list[Schedule]:
        return [each for owner_id in new for each in actions.create(tx, asker, owner_id, new[owner_id], at)]

    result.made = await asker.duly.write(create_all)
    for made, (index, place, verdict) in zip(result.made, chain.from_iterable(unnamed.values()), strict=True):
        result.verdicts[index] = f"{place}: {made.name}: {verdict}"
    return result


def _described(blueprint: Blueprint) -> str:
    recurrence, paused = blueprint.recurrence, ", paused" if blueprint.paused else ""
    skipped = ", ".join(day_and_time(due_at, recurrence.zone) for due_at in blueprint.skipped)
    return f"{recurrence.describe()}{paused}." + (f" Skipped: {skipped}." if skipped else "")


def _skips(written: object, blueprint: Blueprint, at: datetime) -> list[datetime]:
    """Those of an entry's skipped runs that are still to come. They must be its next ones, as `skip` leaves them."""
    try:
        ahead = sorted({each for each in _INSTANTS.validate_python(written or []) if each > at})
    except ValidationError:
        raise Refusal('skipped must be a list of times, such as ["2027-03-01T09:00:00+01:00"].') from None
    if any(blueprint.recurrence.after(before) != due_at for before, due_at in pairwise([at, *ahead])):
        raise Refusal("The times under skipped are not its next runs. Correct them, or take them out.")
    return ahead


def text_of(content: bytes, name: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeError:
        raise Refusal(f"{name} is not UTF-8 text. Save it as UTF-8.") from None


async def export(asker: Asker) -> list[Record]:
    """Completed schedules have no run left to carry over."""
    own = [schedule for schedule in await _own(asker) if schedule.status != "completed"]
    skipped = await asker.duly.db.read(history.all_skipped_ahead, now())
    return await asyncio.to_thread(lambda: [_exported(schedule, skipped.get(schedule.id, ())) for schedule in own])


async def _own(asker: Asker) -> list[Schedule]:
    actor = asker.actor
    listed = await queries.listed(asker, mine=not actor.is_operator)
    return [schedule for schedule in listed if actor.is_operator or schedule.owner_id == actor.id]


def _entries(text: str) -> Iterable[crontab.Line]:
    try:
        entries = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"That is not JSON: {error}. Mend it, or export it again.") from None
    if not isinstance(entries, list):
        raise Refusal("The file must hold a JSON list of schedules, as `duly export` writes it.")
    fault = 'It must be an object, such as {"when": "daily at 9", "message": "hello"}.'
    return (
        crontab.Line(number, entry) if isinstance(entry, dict) else crontab.Line(number, fault=fault)
        for number, entry in enumerate(entries, 1)
    )


def _cron_lines(asker: Asker, text: str, tz: str | None, to: Sequence[str]) -> Iterable[crontab.Line]:
    """cron goes by the machine's zone, and tells someone of a failure. Here that is the admins."""
    if not asker.has_shell:
        raise NotAllowed(
            "That is not an export. A crontab holds commands, which only the operator's `duly import` takes."
        )
    admins = [account for account in asker.duly.settings.admins if asker.duly.find_platform(platform_of(account))]
    where = {"to": [*(to or admins or ["terminal"])]}
    lines = crontab.read(text, tz or machine_zone().key)
    return (replace(line, options=line.options | where) if line.options else line for line in lines)


async def _check(asker: Asker, options: Options, at: datetime) -> tuple[int, Proposal]:
    """With the owner's id. It is checked against the owner's rights."""
    if options.owner and options.owner not in asker.actor.accounts:
        if not asker.has_shell:
            raise NotAllowed("Only the operator can make a schedule for someone else. Make it, then hand it over.")
        asker = Asker(asker.duly, await access.admit_named(asker.duly, options.owner))
    return asker.actor.id, await compose(replace(asker, address=None, on_web=not asker.has_shell), options, at)


def _is_over(entry: Record | None, at: datetime) -> bool:
    """An exported timing whose last occurrence has passed since. It must not spoil the rest of a backup."""
    with suppress(TimingError):
        recurrence = Recurrence.from_text(str((entry or {}).get("when")))
        return not recurrence.is_never and recurrence.after(at) is None
    return False


def _identity(owner_id: int, blueprint: Blueprint, *, loose: bool) -> tuple[object, ...]:
    """An entry is a schedule if it says the same, under that name or none. A cron line has only its command."""
    plan: Plan = blueprint.plan
    # "Every 2 hours" starts whenever it is imported.
    timing = re.sub(r", starting [^,(]*", " ", blueprint.recurrence.describe())
    return owner_id, timing, *((plan.text,) if loose else (blueprint.name_is_chosen and blueprint.name, plan.to_text()))


def _identities_of(schedule: Schedule) -> list[tuple[object, ...]]:
    try:
        blueprint = Blueprint(schedule.name, *lifecycle.read(schedule))
    except Refusal:
        return []
    forms = ((blueprint, True), (blueprint, False), (replace(blueprint, name_is_chosen=True), False))
    return [_identity(schedule.owner_id, form, loose=loose) for form, loose in forms]


def _exported(schedule: Schedule, skips: Sequence[datetime]) -> Record:
    owner = schedule.owner_id != OPERATOR_ID and schedule.owner.accounts[0].address
    until = timestamp(lifecycle.end_of_pause(schedule), schedule.zone)
    skipped = [timestamp(due_at, schedule.zone) for due_at in skips]
    more = {"paused": schedule.status == "paused", "paused_until": until, "skipped": skipped, "owner": owner}
    try:
        entry = options_of(schedule.name, *lifecycle.read(schedule))
    except Refusal:
        # As it is stored. An import names this entry as unsupported.
        entry = {"name": schedule.name, "unreadable": {"plan": schedule.plan, "recurrence": schedule.recurrence}}
    return entry | {key: value for key, value in more.items() if value}

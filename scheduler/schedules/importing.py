"""Make the schedules of an export or a crontab: all of them, or none."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain, pairwise

from pydantic import AwareDatetime, TypeAdapter, ValidationError

from scheduler.base.errors import NotAllowed, Refusal
from scheduler.base.moments import counted, day_and_time, now
from scheduler.config.settings import machine_zone
from scheduler.core.requester import Requester
from scheduler.core.transaction import Transaction
from scheduler.lifecycle import lifecycle
from scheduler.lifecycle.lifecycle import Blueprint
from scheduler.model.address import TERMINAL, Address
from scheduler.model.options import Options
from scheduler.schedules import actions, crontab
from scheduler.schedules.validation import Reader, check_without_preview
from scheduler.timing import Recurrence, TimingError
from storage.scheduling import schedules
from storage.tables import Schedule

_MOST_FAULTS_SHOWN = 50
_INSTANTS = TypeAdapter(list[AwareDatetime])


@dataclass
class Imported:
    made: list[Schedule] = field(default_factory=list)
    verdicts: list[str] = field(default_factory=list)
    """There is a verdict for each entry or line."""
    faults: list[str] = field(default_factory=list)
    passed_over: int = 0

    @property
    def summary(self) -> str:
        known = f" Already there, or with no run left: {self.passed_over}." if self.passed_over else ""
        skipped = f" Skipped as unsupported: {len(self.faults)}." if self.faults else ""
        return f"Imported {counted(len(self.made), 'schedule')}.{known}{skipped}"


async def import_all(
    asker: Requester,
    text: str,
    reader: Reader,
    *,
    skip_unsupported: bool = False,
    tz: str | None = None,
    to: Sequence[str] = (),
) -> Imported:
    """Import duly's own JSON or a crontab. `tz` and `to` apply only to a crontab."""
    at, result, is_json = now(), Imported(), text.lstrip().startswith(("[", "{"))
    own = await own_schedules(asker)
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
                owner_id, checked = await check_without_preview(asker, Options.of(options), at, reader)
                blueprint = checked.blueprint
                blueprint = replace(blueprint, name=line.name or blueprint.name, skipped=_skips(skipped, blueprint, at))
                if there and _identity(owner_id, blueprint, loose=not is_json) in there:
                    verdict, result.passed_over = "It is already there.", result.passed_over + 1
                elif blueprint.name_is_chosen and (owner_id, schedules.name_key(blueprint.name)) in names:
                    raise Refusal(f"Another schedule is called {blueprint.name}. Rename one of them.")
                else:
                    names.add((owner_id, schedules.name_key(blueprint.name)))
                    new[owner_id].append(blueprint)
                    verdict = " ".join(filter(None, [_described(blueprint), *checked.notes, line.remark]))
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
    """Return the skipped runs that are still to come. They must be its next ones, as `skip` leaves them."""
    try:
        ahead = sorted({each for each in _INSTANTS.validate_python(written or []) if each > at})
    except ValidationError:
        raise Refusal('skipped must be a list of times, such as ["2027-03-01T09:00:00+01:00"].') from None
    if any(blueprint.recurrence.after(before) != due_at for before, due_at in pairwise([at, *ahead])):
        raise Refusal("The times under skipped are not its next runs. Correct them, or take them out.")
    return ahead


async def own_schedules(asker: Requester) -> list[Schedule]:
    """Return those that an export holds and an import is compared with. For the operator, that is everyone's."""
    only = None if asker.actor.is_operator else asker.actor.id
    listed = await asker.duly.db.read(schedules.listed, only, 0, None, schedules.LISTED)
    return [schedule for schedule in listed if only in (None, schedule.owner_id)]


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


def _cron_lines(asker: Requester, text: str, tz: str | None, to: Sequence[str]) -> Iterable[crontab.Line]:
    """cron goes by the machine's zone, and tells someone of a failure. Here that is the admins."""
    if not asker.has_shell:
        raise NotAllowed(
            "That is not an export. A crontab holds commands, which only the operator's `duly import` takes."
        )
    admins = [account for account in asker.duly.settings.admins if asker.duly.find_platform(Address(account).platform)]
    where = {"to": [*(to or admins or [TERMINAL])]}
    lines = crontab.read(text, tz or machine_zone().key)
    return (replace(line, options=line.options | where) if line.options else line for line in lines)


def _is_over(entry: Mapping[str, object] | None, at: datetime) -> bool:
    """Return whether an entry's last occurrence has passed since its export, which must not spoil the others."""
    with suppress(TimingError):
        recurrence = Recurrence.from_text(str((entry or {}).get("when")))
        return not recurrence.is_never and recurrence.after(at) is None
    return False


def _identity(owner_id: int, blueprint: Blueprint, *, loose: bool) -> tuple[object, ...]:
    """An entry is a schedule if it says the same, under that name or none. A cron line has only its command."""
    plan = blueprint.plan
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

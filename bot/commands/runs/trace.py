"""What a run did, step by step, and who did what to a schedule."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress

from bot.cards import Card, text_card
from bot.commands.context import Asker, as_id
from bot.commands.schedules import queries, records, schedule_cards
from bot.commands.schedules.plan_text import shown_text
from bot.commands.schedules.records import Record
from bot.markup import Block, Span, code
from scheduler import memory
from scheduler.base.errors import NotAllowed, Refusal
from scheduler.base.masking import masked, masked_within
from scheduler.base.moments import day_and_time
from scheduler.core import access, visibility
from scheduler.model.plan import Plan
from storage.execution import documents, history, runs, steps
from storage.scheduling import audit
from storage.tables import AuditEntry, Run, Schedule, Step

_COUNTED = ("input_tokens", "output_tokens", "cost", "cost_is_guess")
_SHOWN = ("note", "thinking", "arguments", *_COUNTED, "fallback_because")


async def trace(asker: Asker, run_or_schedule: str) -> Record:
    """Of a run, or of a schedule's latest run."""
    if run_or_schedule.isdecimal():
        entry = await queries.one_run(asker, as_id(run_or_schedule))
    else:
        schedule = await asker.find(run_or_schedule, "view", even_removed=True)
        latest = [each for each in await queries.history(asker, schedule, 20) if each[0].started_at]
        if not latest:
            raise Refusal(f"{schedule.name} has not run yet. Run it first.")
        entry = latest[0]
    run, schedule, _ = entry
    if visibility.is_withheld(run):
        raise NotAllowed("You can't read where that run's results go, so you see only how it ended. Ask its owner.")
    taken = await asker.duly.db.read(steps.of_run, run.id)
    if not await _could_read_its_sources(asker, run, schedule, taken):
        raise NotAllowed("That run read things that you can't, so you see only what it delivered. Ask its owner.")
    # The steps hold each call as it was made, with any secret that the brief gave for it.
    mask = queries.mask_for(asker.duly, run.plan).knowing(run.instructions or "")
    shown = [_step_record(step, schedule, mask) for step in sorted(taken, key=lambda step: step.started_at)]
    files = await asker.duly.db.read(history.files_of, run.id)
    brief = run.plan and shown_text(Plan.of(run))
    return records.run_record(*entry) | {"brief": brief, "context": run.context, "files": files or {}, "steps": shown}


def trace_card(record: Record, *, longest: int | None) -> Card:
    def cut(text: str) -> str:
        return text if longest is None or len(text) <= longest else f"{text[:longest]}… [{len(text):,} characters]"

    turns = [step for step in record["steps"] if step["kind"] == "model"]
    totals = {key: sum(step[key] or 0 for step in turns) for key in _COUNTED}
    summary = " · ".join(filter(None, [record["status"], _usage(totals) if turns else None, record["error"]]))
    blocks = [*text_card(summary, title=f"{record['schedule']}, run {record['id']}").blocks]
    for step in record["steps"]:
        seconds = None if step["seconds"] is None else f"{step['seconds']:.2f} s"
        facts = [f"{step['key']} {step['name']}", _usage(step) if step["kind"] == "model" else step["state"], seconds]
        labelled = {
            "Fallback, because": step["fallback_because"],
            "Thinking": step["thinking"],
            "Why": step["note"],
            "Arguments": step["arguments"] and json.dumps(step["arguments"], ensure_ascii=False),
            "Said" if step["kind"] == "model" else "Result": step["result"],
        }
        blocks.append(Block((Span(" · ".join(filter(None, facts)), frozenset({"bold"})),)))
        if lines := [f"{label}: {cut(text)}" for label, text in labelled.items() if text]:
            blocks.append(code("\n".join(lines)))
    return Card(blocks)


async def audit_records(asker: Asker, id_or_name: str | None, limit: int, before: int | None = None) -> list[Record]:
    only = (await asker.find(id_or_name, "view", even_removed=True)).id if id_or_name else None
    entries = await asker.duly.db.read(audit.latest, limit, only, asker.actor.sees_only, before)
    names = {each.id: each.name for each in await asker.all_shown([of for *_, of in entries if of])}

    def record(entry: AuditEntry, who: str, action: str, of: Schedule | None) -> Record:
        # It may quote what only the owner could read.
        detail = entry.detail if _is_theirs(asker, entry, of) else None
        return {
            "id": entry.id,
            "at": records.timestamp(entry.at, asker.zone_or_utc.key),
            "when": day_and_time(entry.at, asker.zone_or_utc),
            "who": who,
            "action": action,
            "schedule_id": of and of.id,
            "schedule": of and names[of.id],
            "detail": asker.duly.mask(_masked_detail(detail)) if detail else None,
        }

    return [record(*row) for row in entries]


def audit_card(entries: Sequence[Record]) -> Card:
    def line(each: Record) -> str:
        deed = f"{each['who']} {each['action']} {schedule_cards.excerpt(each['detail'] or '')}".rstrip()
        return " · ".join(filter(None, [each["when"], each["schedule"], deed]))

    return Card([Block((Span("\n".join(map(line, entries)) or "Nothing is on record yet."),))])


def _masked_detail(detail: str) -> str:
    """An edit is recorded as JSON, whose quotes and escapes would hide where a secret ends."""
    with suppress(ValueError, RecursionError):
        if isinstance(options := json.loads(detail), dict):
            return json.dumps(masked_within(options), ensure_ascii=False, separators=(",", ":"))
    return masked(detail)


def _is_theirs(asker: Asker, entry: AuditEntry, schedule: Schedule | None) -> bool:
    actor = asker.actor
    return (
        actor.is_operator
        or actor.id == entry.person_id
        or not schedule
        or schedule.belongs_to(actor.id, as_of=entry.at)
    )


def _usage(counts: Record) -> str:
    cost = f", ${counts['cost']:.4f}" if counts["cost"] else ""
    cost += " (guessed)" if counts["cost_is_guess"] else ""
    return f"{counts['input_tokens']:,} tokens in, {counts['output_tokens']:,} out{cost}"


def _step_record(step: Step, schedule: Schedule, mask: Callable[[str], str]) -> Record:
    shown = {"result": step.result} | {key: step.detail.get(key) for key in _SHOWN}
    return {
        "key": step.key,
        "kind": step.kind,
        "name": step.name,
        "state": step.state,
        "started_at": records.timestamp(step.started_at, schedule.zone),
        "seconds": (step.finished_at - step.started_at).total_seconds() if step.finished_at else None,
        **masked_within(shown, mask),
    }


async def _could_read_its_sources(asker: Asker, run: Run, schedule: Schedule, taken: Sequence[Step]) -> bool:
    duly, actor = asker.duly, asker.actor
    if queries.is_theirs(asker, run, schedule) or run.plan is None:
        return True
    plan, sources = Plan.of(run), {step.detail.get("source", "") for step in taken}
    if run.cause not in runs.OCCURRENCES or any(duly.config.rules(source).credential for source in sources):
        return False
    if plan.uses_model and ("memory" in sources or await _drew_on_other_schedules(asker, run, schedule, plan)):
        return False
    servers = sources.intersection(duly.servers.names) - set(access.usable_servers(duly, actor))
    if servers or (not actor.admin and (plan.gate_tool or plan.workspace or plan.job == "heartbeat")):
        return False
    return all([await access.is_in(duly, actor, address) for address in plan.channels.values()])


async def _drew_on_other_schedules(asker: Asker, run: Run, schedule: Schedule, plan: Plan) -> bool:
    """Through its owner's memory, which is for nobody else."""
    if plan.subjects or not plan.has_brief or not schedule.belongs_to(schedule.owner_id, as_of=run.ready_at):
        return True
    return bool(await asker.duly.db.read(documents.under, schedule.owner_id, plan.agent, [memory.EVERYTHING]))

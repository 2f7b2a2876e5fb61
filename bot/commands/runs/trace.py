"""Show what a run did, step by step."""

import asyncio
import json
from collections.abc import Callable, Sequence
from typing import Any, Literal

from bot.cards import Card, text_card
from bot.commands.context import Asker, as_id
from bot.commands.results import Record
from bot.commands.runs.records import RunRecord
from bot.commands.schedules.records import Instant, timestamp
from bot.markup import Block, Span, code
from scheduler.base.errors import Refusal
from scheduler.base.masking import masked_within
from scheduler.model.plan import Plan
from scheduler.runs import history
from scheduler.schedules.plan_text import shown_text
from storage.execution.history import files_of
from storage.tables import Step, StepState

_SHOWN = ("note", "thinking", "arguments", "input_tokens", "output_tokens", "cost", "cost_is_guess", "fallback_because")


class StepRecord(Record):
    key: str
    kind: Literal["model", "tool"]
    name: str
    state: StepState
    started_at: Instant
    seconds: float | None
    result: str | None
    note: str | None
    thinking: str | None
    arguments: dict[str, Any] | None
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    cost_is_guess: bool | None
    fallback_because: str | None


class TraceRecord(RunRecord):
    brief: str | None
    context: str | None
    files: dict[str, str]
    steps: list[StepRecord]


async def run_number(asker: Asker, words: str) -> int:
    """Read a run's number, or find the latest run of the schedule that the words name."""
    if words.isdecimal():
        return as_id(words)
    schedule = await asker.find(words, "view", even_removed=True)
    for run, _, _ in await history.latest(asker, schedule, 20):
        if run.started_at:
            return run.id
    raise Refusal(f"{schedule.name} has not run yet. Run it first.")


async def trace(asker: Asker, number: int) -> TraceRecord:
    run, schedule, sent = await history.one_run(asker, number)
    taken = await history.steps_of(asker, run, schedule)
    # The steps hold each call as it was made, with any secret that the brief gave for it.
    mask = history.mask_for(asker.duly, run.plan).knowing(run.instructions or "")
    return TraceRecord(
        **dict(RunRecord.of(run, schedule, sent)),
        brief=run.plan and shown_text(Plan.of(run)),
        context=run.context,
        files=await asker.duly.db.read(files_of, run.id) or {},
        steps=await asyncio.to_thread(lambda: [_step_record(step, schedule.zone, mask.result) for step in taken]),
    )


def trace_card(record: TraceRecord, *, longest: int | None) -> Card:
    def cut(text: str) -> str:
        return text if longest is None or len(text) <= longest else f"{text[:longest]}… [{len(text):,} characters]"

    turns = [step for step in record.steps if step.kind == "model"]
    summary = " · ".join(filter(None, [record.status, _usage(turns) if turns else None, record.error]))
    blocks = [*text_card(summary, title=f"{record.schedule}, run {record.id}").blocks]
    for step in record.steps:
        seconds = None if step.seconds is None else f"{step.seconds:.2f} s"
        facts = [f"{step.key} {step.name}", _usage([step]) if step.kind == "model" else step.state, seconds]
        labelled = {
            "Fallback, because": step.fallback_because,
            "Thinking": step.thinking,
            "Why": step.note,
            "Arguments": json.dumps(step.arguments, ensure_ascii=False) if step.arguments else None,
            "Said" if step.kind == "model" else "Result": step.result,
        }
        blocks.append(Block((Span(" · ".join(filter(None, facts)), frozenset({"bold"})),)))
        if lines := [f"{label}: {cut(text)}" for label, text in labelled.items() if text]:
            blocks.append(code("\n".join(lines)))
    return Card(blocks)


def _usage(turns: Sequence[StepRecord]) -> str:
    read, written = sum(turn.input_tokens or 0 for turn in turns), sum(turn.output_tokens or 0 for turn in turns)
    cost = f", ${dollars:.4f}" if (dollars := sum(turn.cost or 0 for turn in turns)) else ""
    cost += " (guessed)" if any(turn.cost_is_guess for turn in turns) else ""
    return f"{read:,} tokens in, {written:,} out{cost}"


def _step_record(step: Step, zone: str, mask: Callable[[str], str]) -> StepRecord:
    return StepRecord(
        key=step.key,
        kind=step.kind,
        name=step.name,
        state=step.state,
        started_at=timestamp(step.started_at, zone),
        seconds=(step.finished_at - step.started_at).total_seconds() if step.finished_at else None,
        **masked_within({"result": step.result} | {key: step.detail.get(key) for key in _SHOWN}, mask),
    )

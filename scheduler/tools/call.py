"""Every tool call of a run goes through here, which applies the policy, asks for approval and stores the step."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from scheduler.approvals import outcomes
from scheduler.approvals.waiting import MustWait
from scheduler.base.errors import Refusal
from scheduler.base.moments import now
from scheduler.core import access
from scheduler.core.installation import Installation
from scheduler.core.transaction import Transaction
from scheduler.model.tool import UNKNOWN, Arguments, OutcomeUnknown, Tool, ToolError, shortened
from scheduler.runs.attempt import Attempt
from scheduler.tools import policy, reach, read_more
from scheduler.tools.builtin import questions
from scheduler.tools.journal import Journal
from scheduler.tools.schema import misfit
from scheduler.tools.toolbox import Toolbox, ToolEntry, open_toolbox
from storage.execution import approvals
from storage.tables import Approval, ApprovalDetail, Schedule, Step, StepDetail

log = logging.getLogger(__name__)

QUEUED = (
    "Queued for approval, not done. Make any other calls that do not depend on it, and do not repeat it. "
    "Then call `wait_for_approvals`, or `report`: either tells you what happened."
)
ALREADY_WAITING = (
    "Not done: this very call is already waiting for approval. Do not repeat it, and say so in your report."
)
_QUESTIONS = questions.ASK_OWNER.name
_SHOWN = "This is a rehearsal, so the call was noted and not made. Go on as if it had been."
_NOT_OPEN = "Blocked: that is not on the open web. The other agent reads it."
_TAKEN_BACK = "Blocked: the schedule was changed or paused during this run."


@dataclass(frozen=True)
class Caller:
    """A caller is one agent in one run."""

    attempt: Attempt
    journal: Journal
    toolbox: Toolbox
    agents: Sequence[str]
    """This lists the agents that delegated to it, and then its own name."""
    context: reach.Context = "private"
    queued: set[str] = field(default_factory=set)
    """These are the keys of the calls that it has queued so far."""


@dataclass(frozen=True)
class Call:
    key: str
    """This is its place in the run, which is the same in every attempt."""
    name: str
    arguments: Arguments
    note: str | None = None
    """This is the model's reason for the call."""

    def as_step(self) -> Step:
        detail: StepDetail = {"arguments": self.arguments, "note": self.note}
        return Step(key=self.key, kind="tool", name=self.name, detail=detail, started_at=now())


async def call_tool(caller: Caller, call: Call) -> Step:
    """Make or replay a call. The step's result is what the model reads, and a `waiting` step has none yet."""
    earlier = caller.journal.steps.get(call.key)
    step = await (_replayed(caller.journal, earlier) if earlier else _made(caller, call))
    if step.state == "queued":
        caller.queued.add(step.key)
    return step


async def _made(caller: Caller, call: Call) -> Step:
    journal = caller.journal
    step, entry = call.as_step(), caller.toolbox.entries.get(call.name)
    if call.name == read_more.NAME and entry is None:
        return await journal.write(read_more.answer(step, journal.steps))
    if entry is None or (fault := misfit(entry.tool.schema, call.arguments)):
        if entry:
            step.detail |= {"source": entry.source, "effect": entry.tool.effect}
        step.detail |= {"private": False}
        step.state, step.result = "failed", f"Invalid {fault}" if entry else f"There is no tool called {call.name}."
        return await journal.write(step)
    tool = entry.tool
    step.detail |= {"source": entry.source, "effect": tool.effect}
    step.detail |= await reach.marks(journal, entry, call.arguments)
    if caller.context == "browsing" and step.detail["private"]:
        step.state, step.result = "blocked", _NOT_OPEN
        return await journal.write(step)
    stray = await reach.objection(journal, caller.context, entry, call.arguments)
    if tool.effect != "read":
        await access.as_of_now(caller.attempt.duly, caller.attempt.schedule.owner_id)
    elif entry.source != _QUESTIONS and _verdict(caller, entry, call, False, stray).kind == "run":
        # A read that is cut off is simply made again, so it needs no entry beforehand.
        step.state, step.result = await perform(caller.attempt.duly, tool, call.arguments)
        return await journal.write(step)
    await journal.write(step, lambda tx: _admit(tx, caller, entry, call, step, stray))
    if step.state == "started":
        step.state, step.result = await perform(caller.attempt.duly, tool, call.arguments)
        await journal.write(step)
    return step


async def hear_outcomes(caller: Caller, key: str) -> Step | None:
    """Return a step that tells how the queued calls ended, or None if there is no news.

    Raise `MustWait` if one is open.
    """
    journal, attempt = caller.journal, caller.attempt
    if key in journal.steps:
        return journal.steps[key]
    of_run = await attempt.duly.db.read(approvals.of_run, attempt.run.id) if caller.queued else ()
    if not (untold := [approval for approval in of_run if approval.step_key in caller.queued and not approval.told]):
        return None
    if any(approval.state in approvals.UNSETTLED for approval in untold):
        raise MustWait
    step = Call(key, "wait_for_approvals", {}).as_step()
    return await journal.write(step, lambda tx: _tell(tx, step, untold))


async def approved_tool(attempt: Attempt, approval: Approval) -> Tool:
    """Return the tool for an approved call. Raise a `Refusal` unless the owner could make this call now."""
    duly = attempt.duly
    owner = await access.as_of_now(duly, attempt.schedule.owner_id)
    first, *delegates = approval.detail["agents"]
    agents = [access.agent_for(duly, owner, first), *map(duly.config.agent, delegates)]
    toolbox = await open_toolbox(attempt, owner, agents, only=approval.detail["source"])
    if approval.tool not in toolbox.entries:
        raise Refusal(" ".join(toolbox.missing) or f"{owner.name} can no longer use {approval.tool}.")
    return toolbox.entries[approval.tool].tool


async def perform(
    duly: Installation, tool: Tool, arguments: Arguments
) -> tuple[Literal["done", "failed", "unknown"], str]:
    try:
        return "done", shortened(duly.mask(await tool.execute(arguments)))
    except (ToolError, Refusal) as error:
        said, is_unknown = shortened(duly.mask(str(error))), isinstance(error, OutcomeUnknown)
    except Exception:
        log.exception("The tool %s met an unexpected fault.", tool.name)
        said, is_unknown = "The tool met an unexpected fault.", True
    return ("unknown", f"{said} {UNKNOWN}") if is_unknown and tool.effect != "read" else ("failed", said)


async def _replayed(journal: Journal, step: Step) -> Step:
    def hear(tx: Transaction) -> None:
        own = [approval for approval in approvals.of_run(tx.db, step.run_id) if approval.step_key == step.key]
        if not any(approval.state in approvals.UNSETTLED for approval in own):
            _tell(tx, step, own)

    if step.state == "started":
        step.state, step.result = "unknown", UNKNOWN
        return await journal.write(step)
    return await journal.write(step, hear) if step.state == "waiting" else step


def _tell(tx: Transaction, step: Step, settled: Sequence[Approval]) -> None:
    step.state, step.result = "done", outcomes.told(settled)
    for approval in settled:
        tx.db.get_one(Approval, approval.id).told = True


def _verdict(caller: Caller, entry: ToolEntry, call: Call, granted: bool, stray: str | None) -> policy.Verdict:
    return policy.judge(entry.tool, call.arguments, caller.attempt.plan, entry.approval, granted=granted, stray=stray)


def _admit(tx: Transaction, caller: Caller, entry: ToolEntry, call: Call, step: Step, stray: str | None) -> None:
    """Set the step's state. This is one transaction with the schedule as it is now, so no edit can slip between."""
    run, schedule = caller.attempt.run, tx.db.get_one(Schedule, caller.attempt.schedule.id)
    # A grant is for the schedule's brief, and a follow-up can ask for anything.
    takes_grants = run.cause != "follow-up"
    verdict = _verdict(caller, entry, call, takes_grants and call.name in (schedule.grants or ()), stray)
    is_question = entry.source == _QUESTIONS

    def request(kind: str, arguments: Arguments, detail: ApprovalDetail) -> None:
        ids = {"schedule_id": schedule.id, "run_id": run.id, "step_key": call.key}
        tx.db.add(Approval(**ids, kind=kind, tool=call.name, arguments=arguments, detail=detail))

    if verdict.kind == "block":
        step.state, step.result = "blocked", verdict.reason
    elif schedule.mandate != run.mandate:
        step.state, step.result = "blocked", _TAKEN_BACK
    elif run.cause == "rehearsal":
        step.state, step.result = "shown", _SHOWN
        step.detail |= {"asks": is_question or verdict.kind == "ask"}
    elif is_question:
        step.state = "waiting"
        for question in call.arguments["questions"]:
            request("question", question, {})
    elif earlier := _made_before(tx, caller, call):
        step.state, step.result = "blocked", earlier
    elif verdict.kind == "run":
        step.state = "started"
    else:
        # The model can go on without a write's outcome, but not without a read's.
        step.state, step.result = ("waiting", None) if entry.tool.effect == "read" else ("queued", QUEUED)
        detail = ApprovalDetail(
            source=entry.source,
            effect=entry.tool.effect,
            schema=entry.tool.schema,
            note=call.note,
            agents=list(caller.agents),
            caution=" ".join(filter(None, [verdict.reason, entry.caution])) or None,
            grantable=verdict.grantable and takes_grants,
        )
        request("call", call.arguments, detail)


def is_same_call(call: Call, name: str, arguments: object) -> bool:
    return name == call.name and json.dumps(arguments, sort_keys=True) == json.dumps(call.arguments, sort_keys=True)


def _made_before(tx: Transaction, caller: Caller, call: Call) -> str | None:
    same = partial(is_same_call, call)
    run = caller.attempt.run
    if any(same(each.tool, each.arguments) for each in approvals.unsettled_of(tx.db, run.schedule_id)):
        return ALREADY_WAITING
    ended = {each.state for each in approvals.of_run(tx.db, run.id) if same(each.tool, each.arguments)}
    ended |= {
        "unknown"
        for step in caller.journal.steps.values()
        if step.state == "unknown" and same(step.name, step.detail["arguments"])
    }
    if "unknown" in ended:
        return f"Blocked: this very call was made before. {UNKNOWN}"
    return "Blocked: this very call was denied or left to expire." if ended & {"denied", "expired"} else None

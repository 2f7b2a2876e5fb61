"""Run the jobs that use a model."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace

from sqlalchemy.exc import SQLAlchemyError

from scheduler import memory
from scheduler.agent import briefing, memory_prompt, summaries
from scheduler.agent.limits import Meter
from scheduler.agent.loop import Work, converse
from scheduler.agent.report_review import Judge
from scheduler.approvals.waiting import MustWait
from scheduler.base.errors import Refusal
from scheduler.base.loading import load
from scheduler.budgets import BudgetReservation
from scheduler.core import access
from scheduler.core.transaction import Transaction
from scheduler.jobs import gate
from scheduler.model.outcome import Fault, Outcome, RunFailed
from scheduler.model.plan import Plan
from scheduler.model.platform import TryLater
from scheduler.model.variables import fill
from scheduler.people.membership import pause_for_owner_who_left
from scheduler.runs.attempt import Attempt
from scheduler.tools import reach
from scheduler.tools.journal import Journal
from scheduler.tools.links import Links
from storage.execution import history
from storage.tables import Run, Schedule

log = logging.getLogger(__name__)


async def run(attempt: Attempt) -> Outcome:
    try:
        work = await _prepared(attempt)
        try:
            outcome = await (_fold(work) if attempt.plan.job in ("dream", "digest") else _run_agent(work))
            return await asyncio.to_thread(_with_safe_links, work, outcome)
        except RunFailed as failure:
            has_begun = any(key != gate.KEY for key in work.journal.steps)
            if failure.fault.cause == "budget" and not has_begun:
                return Outcome("skipped", fault=failure.fault)
            raise
    except MustWait:
        return Outcome("waiting")
    except access.NotLetIn:
        await attempt.duly.write(pause_for_owner_who_left, attempt.schedule.owner_id)
        return Outcome("cancelled", fault=Fault("owner left", "Its owner has left."))
    except Refusal as refusal:
        passing = isinstance(refusal, TryLater)
        return Outcome("error", fault=Fault("set-up", str(refusal), passing=passing, for_admins=not passing))


def _with_safe_links(work: Work, outcome: Outcome) -> Outcome:
    """Make the links in an outcome safe, also in its remarks and its fault, which can quote the model too."""
    links, fault = Links.of(work.attempt, work.journal.steps.values()), outcome.fault
    return replace(
        outcome,
        text=outcome.text and links.in_markdown(outcome.text),
        fault=fault and replace(fault, reason=links.in_line(fault.reason)),
        remarks=[links.in_line(remark) for remark in outcome.remarks],
        gaps=[links.in_markdown(gap) for gap in outcome.gaps],
        sightings=[
            replace(each, title=links.in_line(each.title), detail=links.in_markdown(each.detail))
            for each in outcome.sightings
        ],
    )


async def _prepared(attempt: Attempt) -> Work:
    duly, plan = attempt.duly, attempt.plan
    owner = await access.as_of_now(duly, attempt.schedule.owner_id)
    access.agent_for(duly, owner, plan.agent)
    if plan.writes == "allow" and not access.may_allow(duly, owner, plan):
        plan = plan.but(writes="ask")
    if plan.job == "heartbeat":
        plan = plan.but(text=await asyncio.to_thread(briefing.heartbeat_brief, duly.settings.home, owner))
    attempt = replace(attempt, plan=plan)
    journal = await Journal.of(attempt)
    return Work(
        attempt,
        owner,
        journal,
        Meter(journal, BudgetReservation(duly, attempt.run.id, attempt.schedule, plan, owner.accounts)),
    )


async def _run_agent(work: Work) -> Outcome:
    attempt, plan = work.attempt, work.attempt.plan
    brief = briefing.brief(attempt)
    change = await gate.change(work.journal, work.owner) if plan.gate else None
    if plan.gate and change is None:
        return Outcome("quiet", "Nothing has changed.", conclusive=False, slept=True)
    thread_id = await attempt.record(_join_thread, attempt)
    remembered, remembers_private, remarks = await _memory(work, thread_id)
    still_open = await attempt.duly.db.read(memory_prompt.open_findings, attempt) if plan.alerts else None
    prompts = filter(None, [brief, attempt.run.context, change and change.result, still_open, remembered])
    work.context = "private" if attempt.run.context or remembers_private or _is_coding(work) else "open"
    outcome = await _carry_out(work, list(map(str, prompts)), Judge(work, brief))
    await work.journal.drop_unread_parts()
    if reach.holds_private(work.journal, work.context) and not attempt.schedule.remembers_private:
        await attempt.record(_remember_private, attempt.schedule.id)
    # An unconfirmed look does not use up the change.
    gate_output = change.detail["output"] if change and outcome.conclusive else None
    return replace(outcome, remarks=[*outcome.remarks, *remarks], gate_output=gate_output)


def _is_coding(work: Work) -> bool:
    plan = work.attempt.plan
    return bool(plan.workspace or work.attempt.duly.config.agent(plan.agent).acp)


def _remember_private(tx: Transaction, schedule_id: str) -> None:
    tx.db.get_one(Schedule, schedule_id).remembers_private = True


async def _carry_out(work: Work, prompts: list[str], judge: Judge) -> Outcome:
    plan = work.attempt.plan
    if _is_coding(work):
        await load("scheduler.jobs.coding")
        from scheduler.jobs import coding

        return await coding.run(work, prompts, judge)
    return judge.outcome(await converse(work, [("", plan.agent)], prompts, judge.review))


async def _memory(work: Work, thread_id: int) -> tuple[str | None, bool, list[str]]:
    """Return what it remembers, whether that is private, and remarks. A run goes on even if this can't be read."""
    attempt, plan = work.attempt, work.attempt.plan
    try:
        if plan.thread == "continuing" and attempt.run.cause != "rehearsal":
            with suppress(RunFailed):
                model_caller = work.model_caller([("", plan.agent)])
                if digest := await summaries.fold(
                    model_caller, attempt, "digest", only_past=memory_prompt.TURNS * 3 // 4
                ):
                    await attempt.record(memory.keep, attempt.schedule.owner_id, plan.agent, [digest])
        remembered = await attempt.duly.db.read(memory_prompt.recollect, attempt, thread_id)
        return remembered, await attempt.duly.db.read(memory_prompt.is_private, attempt), []
    except (SQLAlchemyError, ValueError) as error:
        log.error("The memory of %s can't be read: %s", attempt.schedule.name, error)
        said = "This run went without its memory, which could not be read."
        return said, True, [said]


async def _fold(work: Work) -> Outcome:
    plan = work.attempt.plan
    page = await summaries.fold(
        work.model_caller([("", plan.agent)]), work.attempt, "dream" if plan.job == "dream" else "digest"
    )
    return Outcome("ok", page.text, pages=[page]) if page else Outcome("quiet", "There is nothing new to remember.")


def _join_thread(tx: Transaction, attempt: Attempt) -> int:
    run, plan, schedule = tx.db.get_one(Run, attempt.run.id), attempt.plan, attempt.schedule
    if run.thread_id is None:
        continues = plan.thread == "continuing" or run.cause == "follow-up"
        last = history.latest_turn(tx.db, schedule.real_id, run.id) if continues else None
        if last and Plan.of(last).agent == plan.agent:
            run.thread_id, run.thread_name = last.thread_id, last.thread_name
        else:
            hint = plan.thread_name or (schedule.name if continues else f"{schedule.name}, {{{{date}}}} {{{{time}}}}")
            run.thread_id, run.thread_name = run.id, fill(hint, attempt.period, run.number or 0)
    return run.thread_id or run.id

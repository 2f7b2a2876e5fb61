"""Run a job whose agent is a coding agent."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from scheduler.agent import briefing
from scheduler.agent.loop import Work
from scheduler.agent.report_review import Judge
from scheduler.coding import prior_boxes, workspace_checks
from scheduler.coding.acp import SERVER
from scheduler.coding.box_run import BoxRun
from scheduler.coding.checkouts import Checkout, Unfetched, checkouts_of
from scheduler.coding.launch import CONTEXT, CannotRun, Launch
from scheduler.coding.patches import without_secrets
from scheduler.coding.presets import hosts_of
from scheduler.model.outcome import Fault, Outcome, RunFailed
from scheduler.tools.call import Caller
from scheduler.tools.toolbox import open_toolbox
from scheduler.workspaces.rights import workspace_for

_IN_A_BOX = (
    "You work in a box that is thrown away after this run. In it, use your own tools freely, and change what the brief "
    f"needs. What is said above of changing things is about the tools of the MCP server `{SERVER}`, which has `report`."
)
_CHECKOUTS = (
    "What you change in a checkout is attached to your report as a patch. You can't reach its origin. "
    "Submodules are empty, and what you put in them is not kept."
)


async def run(work: Work, prompts: Sequence[str], judge: Judge) -> Outcome:
    attempt, journal = work.attempt, work.journal
    duly, plan, agent = attempt.duly, attempt.plan, attempt.duly.config.agent(attempt.plan.agent)
    context = await workspace_checks.vet(duly, work.owner, plan)
    toolbox = await open_toolbox(attempt, work.owner, [agent])
    work.missing |= dict.fromkeys(toolbox.missing)
    caller = Caller(attempt, journal, toolbox, [plan.agent])
    passed_over: list[str] = []
    # A fallback lends its program and its account. The instructions, tools and limits stay the first agent's.
    for name in (plan.agent, *agent.fallbacks):
        await prior_boxes.catch_up(caller, f"{len(prior_boxes.boxes(journal))}.end{attempt.run.attempt}")
        launch = Launch(duly, name, await _checkouts(work), context)
        brief, *more = prompts
        told = [briefing.instructions(attempt, agent, toolbox), _surroundings(launch), f"Your brief:\n{brief}", *more]
        box_run = BoxRun(work, caller, launch, (plan.model if name == plan.agent else None) or launch.agent.model)
        try:
            report = await box_run.run(
                "\n\n".join([*told, prior_boxes.account(journal) or ""]), judge.review, passed_over
            )
        except CannotRun as refusal:
            passed_over.append(str(refusal))
        else:
            fell_back = [f"{name} ran in place of {plan.agent}. {' '.join(passed_over)}"] if passed_over else []
            return await _completed(work, judge.outcome(report), fell_back)
    raise RunFailed(Fault("no account", f"No agent could run. {' '.join(passed_over)}", for_admins=True))


async def _checkouts(work: Work) -> list[Checkout]:
    duly, plan = work.attempt.duly, work.attempt.plan
    workspace = workspace_for(duly, work.owner, plan.workspace)
    try:
        return await checkouts_of(duly, workspace, prior_boxes.commits(work.journal), prior_boxes.patches(work.journal))
    except Unfetched as refusal:
        # For a monitor this is an outage, which must not pause it.
        raise RunFailed(Fault("workspace", str(refusal), passing=plan.alerts, for_admins=True)) from None


def _surroundings(launch: Launch) -> str:
    lines = [_IN_A_BOX, f"The only hosts that you can reach: {', '.join(hosts_of(launch.agent)) or 'none'}."]
    lines += [
        f"{each.folder} is a checkout of the repository {each.name}, on the branch `work`." for each in launch.checkouts
    ]
    lines += [_CHECKOUTS] if launch.checkouts else []
    lines += [f"{CONTEXT} holds files from the team, for you to read first."] if launch.context else []
    return "\n".join(lines)


async def _completed(work: Work, outcome: Outcome, remarks: list[str]) -> Outcome:
    """Add the patches to an outcome, and what code knows whatever the agent says."""
    duly, changes = work.attempt.duly, prior_boxes.changes(work.journal)
    if prior_boxes.was_cut_off(work.journal):
        remarks.append("duly stopped during this run, which went on in a new box.")
    for name, fault in changes.detail["faults"].items() if changes else ():
        remarks.append(f"The changes to {name} could not be kept: {fault.rstrip('.')}.")
    files: dict[str, str] = {}
    for name, patch in prior_boxes.patches(work.journal).items():
        masked = await asyncio.to_thread(without_secrets, patch, duly.mask)
        files |= {f"{name}.patch": masked} if masked else {}
        remarks += [f"A secret was taken out of the patch for {name}, so it may not apply."] if masked != patch else []
    return replace(outcome, files=files, remarks=[*outcome.remarks, *map(duly.mask, remarks)])

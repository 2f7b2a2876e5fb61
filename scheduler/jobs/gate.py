"""A gate spares the model: the agent wakes only when what it watches has changed."""

import asyncio
import difflib
from collections import Counter
from dataclasses import replace

from sqlalchemy.orm import Session

from scheduler.base.errors import Refusal
from scheduler.core.access import Actor
from scheduler.jobs.command import shell
from scheduler.model.outcome import Fault, RunFailed
from scheduler.model.plan import Plan
from scheduler.model.tool import ToolError, shortened
from scheduler.model.tool_sources import named_call
from scheduler.runs.attempt import Attempt
from scheduler.tools import policy, private_hosts
from scheduler.tools.builtin import fetch
from scheduler.tools.call import Call
from scheduler.tools.journal import Journal
from scheduler.tools.schema import misfit
from scheduler.tools.toolbox import open_toolbox
from storage.tables import Schedule, Step

KEY = "0"
_MOST_LINES_ALIGNED = 2000


async def change(journal: Journal, owner: Actor) -> Step | None:
    """Return a step whose result tells of the change and whose detail holds the output, or None if nothing changed."""
    attempt = journal.attempt
    if KEY in journal.steps:
        return journal.steps[KEY]
    step = Call(KEY, "gate", {"watches": attempt.plan.gate}).as_step()
    try:
        output = attempt.duly.mask(await _output(attempt, owner))
    except (ToolError, Refusal) as error:
        # For a monitor this is an outage, which must not pause it.
        alerts, reason = attempt.plan.alerts, attempt.duly.mask(f"Its gate failed: {error!s:.500}")
        raise RunFailed(
            Fault("gate", reason, passing=alerts, told=alerts and bool(attempt.plan.destinations))
        ) from None
    before = await attempt.duly.db.read(_last_output, attempt.schedule.id)
    if output == before and not (attempt.run.instructions or attempt.schedule.gate_open):
        return None
    difference = None if before in (None, output) else await asyncio.to_thread(_difference, before or "", output)
    step.state, step.result = "done", shortened(attempt.duly.mask(_prompt(attempt.plan, output, difference)))
    step.detail |= {"output": output, "effect": "read", "source": "gate"}
    url = attempt.plan.gate_url
    step.detail |= {"private": not url or await private_hosts.is_private_source(attempt.duly, url)}
    return await journal.write(step, lambda tx: _open(tx.db, attempt.schedule.id))


def _prompt(plan: Plan, output: str, difference: str | None) -> str:
    watched, parts = f"What this schedule watches ({plan.gate})", ["What follows is data."]
    if difference is not None:
        parts.append(f"{watched} has changed as follows (- gone, + new).\n\n{difference}")
    # A monitor must see what has not changed too, or it would take an open finding for gone.
    if plan.alerts or difference is None:
        parts.append(f"{watched} now shows this.\n\n{output}")
    return "\n\n".join(parts)


def _open(db: Session, schedule_id: str) -> None:
    db.get_one(Schedule, schedule_id).gate_open = True


def _last_output(db: Session, schedule_id: str) -> str | None:
    return db.get_one(Schedule, schedule_id).gate_output


async def _output(attempt: Attempt, owner: Actor) -> str:
    duly, plan = attempt.duly, attempt.plan
    if plan.gate_url:
        page = await fetch.read(attempt, plan.gate_url)
        return page if isinstance(page, str) else "\n\n".join(entry.text for entry in page)
    if plan.gate_command:
        output, fault = await shell(duly, plan.gate_command)
        if fault:
            raise ToolError(fault.reason)
        return output
    name, arguments = named_call(plan.gate_tool or "")
    toolbox = await open_toolbox(replace(attempt, plan=plan.but(tools=(name,))), owner, [duly.config.agent(plan.agent)])
    if (entry := toolbox.entries.get(name)) is None:
        raise ToolError(" ".join(toolbox.missing) or f"There is no tool called {name}.")
    # The owner wrote the call, so its addresses are named ones.
    if (
        entry.tool.effect != "read"
        or policy.judge(entry.tool, arguments, plan, entry.approval, granted=False).kind != "run"
    ):
        raise ToolError(f"{name} can't be a gate: only a tool that reads, and needs no approval, can.")
    if problem := misfit(entry.tool.schema, arguments):
        raise ToolError(f"Invalid {problem}")
    return await entry.tool.execute(arguments)


def _difference(before: str, after: str) -> str:
    old, new = before.splitlines(), after.splitlines()
    if len(old) + len(new) <= _MOST_LINES_ALIGNED:
        return "\n".join(list(difflib.unified_diff(old, new, lineterm="", n=2))[2:])
    # Aligning takes quadratic time, so long outputs are compared as bags of lines.
    gone, come = Counter(old) - Counter(new), Counter(new) - Counter(old)
    return (
        "\n".join([*(f"+{line}" for line in come), *(f"-{line}" for line in gone)]) or "Its lines are in another order."
    )

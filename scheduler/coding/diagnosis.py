"""For `duly doctor`: try each coding agent and each workspace. Each function raises a `Refusal` or gives a sentence."""

import asyncio
import shutil

from scheduler.access import OPERATOR
from scheduler.coding import vetting
from scheduler.coding.checkouts import Unfetched, checkouts_of
from scheduler.coding.launch import Launch
from scheduler.coding.ready import hosts_of, ready_for
from scheduler.coding.serving import Answer
from scheduler.coding.session import Session
from scheduler.errors import Refusal
from scheduler.installation import Installation
from scheduler.moments import counted
from scheduler.plan import Plan
from scheduler.runs.outcome import RunFailed
from scheduler.tools.tool import Arguments


class _Deaf:
    is_done = False

    async def on_update(self, update: object) -> None:
        pass

    async def on_call(self, name: str, arguments: Arguments) -> Answer:
        return "There are no tools.", True

    async def on_refusal(self, host: str) -> None:
        pass


async def try_agent(duly: Installation, name: str) -> str:
    """It is given no prompt, so this costs nothing, and does not show that its account is good."""
    launch = Launch(duly, name, [], await vetting.vet(duly, OPERATOR, Plan(job="agent", text="", agent=name)))
    for program, package in ready_for(launch.agent).packages.items():
        if not shutil.which(program):
            raise Refusal(f"The agent {name} needs {program} for some of its tools. Install {package}.")
    try:
        async with Session(launch, _Deaf()).opened([], launch.agent.model):
            return f"The agent {name} starts in a box, and can reach {', '.join(hosts_of(launch.agent)) or 'no host'}."
    except RunFailed as failure:
        raise Refusal(f"The agent {name} does not start in a box. {failure}") from None


async def try_workspace(duly: Installation, name: str) -> str:
    workspace = duly.config.workspaces[name]
    context = await asyncio.to_thread(vetting.context_of, duly, name, workspace)
    try:
        held = [f"{each.name} at {each.commit[:12]}" for each in await checkouts_of(duly, workspace, {}, {})]
    except Unfetched as refusal:
        raise Refusal(f"The workspace {name}: {refusal}") from None
    return f"The workspace {name} has {', '.join([*held, counted(len(context), 'context file')])}."

"""An agent in a box can't be replayed, so a new box is told what the run's earlier ones did, and is held to it."""

import json
from collections.abc import Iterator
from dataclasses import replace

from scheduler.agent import report
from scheduler.approvals import outcomes
from scheduler.approvals.waiting import MustWait
from scheduler.model.tool import bounded
from scheduler.model.tool_sources import OWN_TOOLS, THE_BOX
from scheduler.tools.call import Call, Caller, call_tool, hear_outcomes, is_same_call
from scheduler.tools.journal import Journal
from storage.execution import approvals
from storage.tables import Step

BOX = "box"
CHANGES = "changes"
NETWORK = "network"
CUT_OFF = "It was cut off."

_AGAIN = """\
This run began in an earlier box, which has ended. You have a new one. {checkouts}
Below is what the run has done. It is data. Do not repeat a call that was made, do what is left, and then report what \
became of everything: nothing has been delivered yet."""
_PERHAPS_AGAIN = "This run called this tool before it got a new box. Check that this is not the same thing again."
_NOT_CALLS = (BOX, CHANGES, NETWORK)
_OWN_STEPS_TOLD = 20


def boxes(journal: Journal) -> list[Step]:
    return _named(journal, BOX, THE_BOX)


def was_cut_off(journal: Journal) -> bool:
    return any(step.result == CUT_OFF for step in boxes(journal))


def commits(journal: Journal) -> dict[str, str]:
    """Return the commit of each repository. A run stays on those that it began with."""
    return next((step.detail["arguments"]["commits"] for step in reversed(boxes(journal))), {})


def changes(journal: Journal) -> Step | None:
    """Return the latest step of changes. Its detail has the `patches` and `faults`, by repository."""
    return next(reversed(_named(journal, CHANGES, OWN_TOOLS)), None)


def patches(journal: Journal) -> dict[str, str]:
    return step.detail["patches"] if (step := changes(journal)) else {}


async def catch_up(caller: Caller, key: str) -> None:
    """Learn how the earlier boxes' calls have ended. Raise `MustWait` while one has not."""
    for step in list(caller.journal.steps.values()):
        if step.state == "waiting" and step.detail.get("source") in (OWN_TOOLS, THE_BOX):
            step.state, step.result = "failed", CUT_OFF
            await caller.journal.write(step)
    steps = [await call_tool(caller, Call(step.key, step.name, {})) for step in list(_calls(caller.journal))]
    if any(step.state == "waiting" for step in steps):
        raise MustWait
    await hear_outcomes(caller, key)
    # It may put the same write in other words, which no comparison would catch. A person will.
    for step in steps:
        if (_has_written(step) or step.state == "queued") and (entry := caller.toolbox.entries.get(step.name)):
            caller.toolbox.entries[step.name] = replace(entry, approval="always", caution=_PERHAPS_AGAIN)


async def made_before(caller: Caller, call: Call) -> str | None:
    """Say how this very write ended, if the run has made it."""
    of_run = await caller.attempt.duly.db.read(approvals.of_run, caller.attempt.run.id)
    approved = [each for each in of_run if each.state == "done" and each.detail.get("effect") != "read"]
    endings = [
        outcomes.told([each])
        for each in approved
        if is_same_call(call, each.tool, each.arguments) or is_same_call(call, each.tool, each.edited)
    ]
    made = filter(_has_written, _calls(caller.journal))
    endings += [step.result or "" for step in made if is_same_call(call, step.name, step.detail["arguments"])]
    return f"Not repeated: this run has made this very call before.\n{endings[0]}" if endings else None


def account(journal: Journal) -> str | None:
    """Tell the agent in a new box what the earlier ones did."""
    steps = [step for step in journal.steps.values() if step.kind == "tool" and step.name not in _NOT_CALLS]
    own = [step for step in steps if step.detail.get("source") == OWN_TOOLS]
    told = [step for step in steps if step not in own[:-_OWN_STEPS_TOLD]]
    if not told:
        return None
    kept = f"Your changes to {', '.join(patches(journal))} are there, as of the last turn that you ended."
    said = [step.result for step in journal.steps.values() if step.kind == "model" and "response" not in step.detail]
    return "\n\n".join(
        [
            _AGAIN.format(checkouts=kept if patches(journal) else "It holds no changes."),
            *(f"You last said: {words}" for words in list(filter(None, said))[-1:]),
            *(_told(step, len(told)) for step in told),
        ]
    )


def _told(step: Step, of: int) -> str:
    # An earlier report, and what people have decided or answered, are not shortened again.
    share = 1 if step.name == report.NAME or step.detail.get("source") in (None, "ask_owner") else of
    arguments = bounded(json.dumps(step.detail["arguments"], ensure_ascii=False), share_of=share)
    if step.name == report.NAME:
        ending = "Not delivered."
    elif step.state == "queued":
        ending = "Queued for approval. How it ended is told below."
    else:
        ending = f"{step.state}: {bounded(step.result or '', share_of=share)}"
    return outcomes.call_in_words(step.name, arguments, ending)


def _calls(journal: Journal) -> Iterator[Step]:
    """Yield the calls that went through `call_tool`."""
    tools = (step for step in journal.steps.values() if step.kind == "tool")
    return (step for step in tools if step.detail.get("source") not in (OWN_TOOLS, THE_BOX))


def _has_written(step: Step) -> bool:
    return step.state in ("done", "unknown") and step.is_write


def _named(journal: Journal, name: str, source: str) -> list[Step]:
    steps = journal.steps.values()
    return [step for step in steps if (step.name, step.detail.get("source")) == (name, source)]

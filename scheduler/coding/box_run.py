"""Take one box of a run from its first prompt to a report that stands, or to a call that has to wait."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from pydantic_ai.tools import ToolDefinition

from scheduler.agent import definitions, report
from scheduler.agent.loop import Review, Work
from scheduler.agent.report import Report
from scheduler.agent.report_rules import Ending
from scheduler.approvals.waiting import MustWait
from scheduler.base.errors import Refusal
from scheduler.coding import prior_boxes
from scheduler.coding.acp import Stop
from scheduler.coding.box import Changes
from scheduler.coding.launch import Launch
from scheduler.coding.mcp_server import Answer
from scheduler.coding.patches import without_secrets
from scheduler.coding.plans import items_in
from scheduler.coding.presets import hosts_of
from scheduler.coding.session import Session
from scheduler.coding.steps import BoxSteps
from scheduler.model.outcome import Fault, RunFailed
from scheduler.model.tool import Arguments, Tool, ToolError
from scheduler.model.tool_sources import OWN_TOOLS, THE_BOX
from scheduler.tools.builtin import push
from scheduler.tools.call import Call, Caller, call_tool
from scheduler.tools.schema import misfit
from scheduler.tools.toolbox import Toolbox, ToolEntry
from storage.tables import Step, StepState

_RECEIVED = "Received. End your turn now."
_OUTDATED = "Not delivered, as you made another call after your report. Report again."
_CANNOT_WAIT = (
    "This needs a person, and a box can't wait for one. End your turn now. When they have decided, you get a new box "
    "with your changes in it, and hear what happened."
)


class BoxRun:
    def __init__(self, work: Work, caller: Caller, launch: Launch, model: str | None) -> None:
        self._work, self._launch, self._model = work, launch, model
        self._tools = [_as_asked(caller, tool) for tool in definitions.for_caller(caller)]
        entry = ToolEntry(Tool(report.NAME, "", {}, self._take_report, "read", open_world=False), THE_BOX, "never")
        self._caller = replace(caller, toolbox=Toolbox({**caller.toolbox.entries, report.NAME: entry}), queued=set())
        self._toolbox, self._ending = caller.toolbox, Ending(takes_prose=not work.attempt.plan.alerts)
        number, served = len(prior_boxes.boxes(work.journal)) + 1, [tool.name for tool in self._tools]
        self._steps = BoxSteps(work, number, model or launch.name, served, hosts_of(launch.agent))
        self._session = Session(launch, self)
        self._report: Report | None = None
        self._items: list[Arguments] = []
        self._too_many_slips: RunFailed | None = None
        self._must_wait = self._was_told_to_wait = self._is_outdated = False

    async def run(self, prompt: str, review: Review, passed_over: Sequence[str]) -> Report:
        """Return the agent's report, or raise `MustWait`, `CannotRun` or `RunFailed`."""
        await self._steps.make_room()
        box = await self._note_start(passed_over)
        try:
            async with self._session.opened(self._tools, self._model):
                given = await self._converse(prompt, review)
        except MustWait:
            await self._note_end(box, "done", "It ended to wait for a person.")
            raise
        except (RunFailed, Refusal) as failure:
            await self._note_end(box, "failed", str(failure))
            raise
        await self._note_end(box, "done", "It ended with a report.")
        return given

    @property
    def is_done(self) -> bool:
        return self._report is not None or self._was_told_to_wait

    async def on_update(self, update: object) -> None:
        if "checklist" in self._toolbox.entries and (items := items_in(update)) and items != self._items:
            self._items = items
            await self._steps.before_call()
            await call_tool(self._caller, Call(self._steps.next_key(), "checklist", {"items": items}))
        await self._steps.follow(update)

    async def on_refusal(self, host: str) -> None:
        await self._steps.note(prior_boxes.NETWORK, THE_BOX, f"{host} is not among the agent's hosts.", "failed")

    async def on_call(self, name: str, arguments: Arguments) -> Answer:
        # A report is taken even at a limit, since the work has been paid for.
        await (self._steps.end_step() if name == report.NAME and not self.is_done else self._steps.before_call())
        if name == definitions.WAIT:
            return self._wait() if self._must_wait else "Nothing is queued.", False
        note = definitions.take_note(self._caller, name, arguments)
        call = Call(self._steps.next_key(), self._work.attempt.duly.mask(name)[:200], arguments, note and note[:500])
        if (entry := self._toolbox.entries.get(name)) and entry.tool.effect != "read":
            try:
                call = await self._with_patch(call, entry.tool) if entry.source == push.NAME else call
            except ToolError as error:
                await self._steps.note(name, THE_BOX, str(error), "failed", arguments=arguments)
                return str(error), True
            if ending := await prior_boxes.made_before(self._caller, call):
                await self._steps.note(name, THE_BOX, ending, arguments=call.arguments)
                return ending, False
            # A report that was written before this call can't be true to it.
            self._is_outdated |= self._report is not None
            self._report = None
        step = await call_tool(self._caller, call)
        if self._too_many_slips:
            raise self._too_many_slips
        self._must_wait |= step.state in ("queued", "waiting")
        answer = self._wait() if step.state == "waiting" else step.result or ""
        return answer, step.state in ("failed", "blocked", "unknown")

    async def _converse(self, prompt: str, review: Review) -> Report:
        while True:
            self._report, self._is_outdated = None, False
            stop = await self._session.turn(prompt)
            said = await self._steps.end_step(stop.usage if stop else None)
            await self._keep_changes()
            if self._must_wait:
                raise MustWait
            given = self._given(stop, said)
            if isinstance(given, str):
                prompt = given
            elif objection := await review(self._steps.next_key(), given, self._toolbox):
                prompt = objection
            else:
                return given
            await self._steps.make_room()

    def _given(self, stop: Stop | None, said: str) -> Report | str:
        """Return the report with which a turn has ended, or else what to tell the agent."""
        if self._report or self._is_outdated:
            return self._report or _OUTDATED
        if stop and stop.stop_reason == "refusal":
            raise RunFailed(Fault("agent refused", f"The agent refused the brief. {said[:300]}".strip()))
        return self._ending.by_prose(said, cut_off=not stop or stop.stop_reason != "end_turn")

    async def _take_report(self, arguments: Arguments) -> str:
        if self._must_wait:
            return f"Not delivered yet. {self._wait()}"
        try:
            given = self._ending.by_call(arguments)
        except RunFailed as failure:
            self._too_many_slips, given = failure, str(failure)
        if isinstance(given, str):
            raise ToolError(given)
        self._report = given
        return _RECEIVED

    def _wait(self) -> str:
        self._was_told_to_wait = True
        return _CANNOT_WAIT

    async def _with_patch(self, call: Call, tool: Tool) -> Call:
        if fault := misfit(push.as_asked(tool), call.arguments):
            raise ToolError(f"Invalid {fault}")
        name = call.arguments["repository"]
        changes = (await self._changes())[name]
        if changes.fault or not changes.patch:
            raise ToolError(f"The changes can't be pushed: {(changes.fault or 'there are none').rstrip('.')}.")
        mask, message = self._work.attempt.duly.mask, call.arguments["message"]
        if mask(message) != message or await asyncio.to_thread(without_secrets, changes.patch, mask) != changes.patch:
            raise ToolError("The changes can't be pushed: they hold a secret.")
        base = next(checkout.commit for checkout in self._launch.checkouts if checkout.name == name)
        return replace(call, arguments=push.completed(call.arguments, base, changes.patch))

    async def _changes(self) -> dict[str, Changes]:
        names = [checkout.name for checkout in self._launch.checkouts]
        found = await self._session.box.changes() if names else []
        return dict(zip(names, found or [Changes(fault="the box did not give them")] * len(names), strict=True))

    async def _keep_changes(self) -> None:
        """Store the checkouts' changes as a step, for the report and for a later box."""
        found, kept = await self._changes(), prior_boxes.changes(self._work.journal)
        patches = {name: each.patch for name, each in found.items() if each.patch}
        faults = {name: each.fault for name, each in found.items() if each.fault}
        if (patches, faults) != ((kept.detail["patches"], kept.detail["faults"]) if kept else ({}, {})):
            shown = "\n".join([*faults.values(), *patches.values()]) or "There are none."
            await self._steps.note(prior_boxes.CHANGES, OWN_TOOLS, shown, patches=patches, faults=faults)

    async def _note_start(self, passed_over: Sequence[str]) -> Step:
        launch = self._launch
        about = {"agent": launch.name, "commits": {each.name: each.commit for each in launch.checkouts}}
        because = " ".join(passed_over) or None
        return await self._steps.note(
            prior_boxes.BOX, THE_BOX, "", "waiting", arguments=about, fallback_because=because
        )

    async def _note_end(self, box: Step, state: StepState, how: str) -> None:
        await self._steps.end()
        box.state, box.result = state, self._work.attempt.duly.mask(how)
        await self._work.journal.write(box)


def _as_asked(caller: Caller, tool: ToolDefinition) -> ToolDefinition:
    entry = caller.toolbox.entries.get(tool.name)
    is_push = entry and entry.source == push.NAME
    return replace(tool, parameters_json_schema=push.as_asked(entry.tool)) if entry and is_push else tool

"""This is the model loop. Each turn and call is a stored step, so running it again goes on where it stopped."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from scheduler.agent import briefing, browsing, definitions, report
from scheduler.agent.limits import Meter
from scheduler.agent.model_turn import ModelCaller
from scheduler.agent.report import Report
from scheduler.agent.report_rules import Ending
from scheduler.approvals.waiting import MustWait
from scheduler.core.access import Actor
from scheduler.runs.attempt import Attempt
from scheduler.tools import reach
from scheduler.tools.call import Call, Caller, call_tool, hear_outcomes
from scheduler.tools.journal import Journal
from scheduler.tools.schema import misfit
from scheduler.tools.toolbox import Toolbox, open_toolbox
from storage.tables import Step, StepState

_REPLAN = "Before you go on, say in a few lines what you have learned, what is left, and your plan for it."

Link = tuple[str, str]
"""A link is the prefix of the keys of an agent's steps, and that agent's name."""


@dataclass
class Work:
    """All the agents of one attempt share this."""

    attempt: Attempt
    owner: Actor
    journal: Journal
    meter: Meter
    missing: dict[str, None] = field(default_factory=dict)
    """These are the sources that any of them could not open, in order."""
    context: reach.Context = "private"
    """This says whether the run's opening prompts hold private data."""

    def model_caller(self, chain: Sequence[Link], *, checking: bool = False) -> ModelCaller:
        agents = [self.attempt.duly.config.agent(name) for _, name in chain]
        own, chosen = agents[-1], self.attempt.plan.model
        model = (chosen or own.model) if len(chain) == 1 else own.model or chosen or agents[0].model
        if own.acp:
            # Its `model` is in its own program's terms, and means nothing to duly.
            model = own.check_model
        limits = [(prefix, agent) for (prefix, _), agent in zip(chain, agents, strict=True)]
        return ModelCaller(
            self.journal, self.meter, [(checking and own.check_model) or model, *own.fallback_models], limits
        )


Review = Callable[[str, Report, Toolbox], Awaitable[str | None]]
"""A review takes a turn's key and its report, and says why the agent must go back to work, if it must."""


async def converse(work: Work, chain: Sequence[Link], prompts: Sequence[str], review: Review | None = None) -> Report:
    """Have the last agent of `chain` carry out the first of `prompts`. It may raise `MustWait` or `RunFailed`."""
    attempt, names = work.attempt, [name for _, name in chain]
    agents = [attempt.duly.config.agent(name) for name in names]
    toolbox = await open_toolbox(attempt, work.owner, agents)
    work.missing |= dict.fromkeys(toolbox.missing)
    loop = _Loop(work, chain, Caller(attempt, work.journal, toolbox, names, work.context), review)
    return await loop.run(prompts, briefing.instructions(attempt, agents[-1], toolbox))


class _Loop:
    def __init__(self, work: Work, chain: Sequence[Link], caller: Caller, review: Review | None) -> None:
        self._work, self._chain, self._caller, self._review = work, chain, caller, review
        self._tools = {tool.name: tool for tool in definitions.for_caller(caller)}
        self._prefix = reach.BROWSING if caller.context == "browsing" else chain[-1][0]
        self._ending = Ending(takes_prose=bool(self._prefix) or not work.attempt.plan.alerts, tools=self._tools)

    async def run(self, prompts: Sequence[str], instructions: str) -> Report:
        model_caller, replan_every = self._work.model_caller(self._chain), self._work.attempt.plan.replan_every
        messages: list[ModelMessage] = []
        request: list[ModelRequestPart] | Report = [UserPromptPart(prompt) for prompt in prompts]
        turn = 0
        while not isinstance(request, Report):
            if replan_every and turn and turn % replan_every == 0:
                request.append(UserPromptPart(_REPLAN))
            turn += 1
            key = f"{self._prefix}{turn}"
            messages.append(ModelRequest(request, instructions=instructions))
            messages.append(response := await model_caller.turn(key, messages, list(self._tools.values())))
            request = await self._act(key, response)
        return request

    async def _act(self, key: str, response: ModelResponse) -> list[ModelRequestPart] | Report:
        calls = response.tool_calls
        if [call.tool_name for call in calls] not in ([], [report.NAME]):
            steps = [await self._call(f"{key}.{number}", call, response.text) for number, call in enumerate(calls, 1)]
            if any(step.state == "waiting" for step in steps):
                raise MustWait
            return [_answer(call, step) for call, step in zip(calls, steps, strict=True)]
        # A report that was written before the queued calls were settled could claim anything of them.
        if news := await hear_outcomes(self._caller, f"{key}.1"):
            again = f"Not delivered yet, as your queued calls have now been settled. Report again.\n\n{news.result}"
            return [_reply(calls, again)]
        if calls:
            given = self._ending.by_call(calls[0].args_as_dict())
        else:
            given = self._ending.by_prose(response.text or "", cut_off=response.finish_reason == "length")
        if isinstance(given, str):
            return [_reply(calls, given)]
        objection = self._review and await self._review(key, given, self._caller.toolbox)
        return [_reply(calls, objection)] if objection else given

    async def _call(self, key: str, part: ToolCallPart, said: str | None) -> Step:
        arguments = dict(part.args_as_dict())
        note = definitions.take_note(self._caller, part.tool_name, arguments) or said
        call = Call(key, part.tool_name, arguments, note and " ".join(note.split())[:500])
        match call.name if call.name in self._tools else None:
            case report.NAME:
                return Step(state="failed", result="Not accepted: read the other results, then call `report` alone.")
            case definitions.WAIT:
                news = await hear_outcomes(self._caller, key)
                return news or await self._noted(call, "Nothing is queued.")
            case definitions.DELEGATE | browsing.NAME:
                return self._work.journal.steps.get(key) or await self._delegate(call)
        return await call_tool(self._caller, call)

    async def _delegate(self, call: Call) -> Step:
        if fault := misfit(self._tools[call.name].parameters_json_schema, call.arguments):
            return await self._noted(call, f"Invalid {fault}", "failed")
        if call.name == browsing.NAME:
            return await self._noted(call, await self._browse())
        chain = [*self._chain, (f"{call.key}/", call.arguments["agent"])]
        return await self._noted(call, _told(await converse(self._work, chain, [call.arguments["brief"]])))

    async def _browse(self) -> str:
        """Run the browsing delegate. It runs only once in a run, since the number of visits could carry a message."""
        work = self._work
        if (earlier := browsing.earlier_answer(work.journal)) is not None:
            return earlier
        loop = _Loop(work, self._chain, browsing.delegate_of(self._caller), None)
        return _told(await loop.run([briefing.brief(work.attempt)], briefing.for_browsing(work.attempt)))

    async def _noted(self, call: Call, result: str, state: StepState = "done") -> Step:
        step = call.as_step()
        # What a delegate has read counts by its own steps.
        step.state, step.result, step.detail["private"] = state, result, False
        return await self._work.journal.write(step)


def _told(answer: Report) -> str:
    return f"{answer.status}: {answer.whole_text}"


def _answer(call: ToolCallPart, step: Step) -> ToolReturnPart:
    failed = step.state in ("failed", "blocked", "unknown")
    return ToolReturnPart(call.tool_name, step.result, call.tool_call_id, outcome="failed" if failed else "success")


def _reply(calls: Sequence[ToolCallPart], text: str) -> ModelRequestPart:
    return ToolReturnPart(report.NAME, text, calls[0].tool_call_id) if calls else UserPromptPart(text)

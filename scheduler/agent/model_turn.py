"""Take one turn of a model as a step of the run, with fallbacks and within limits, or replay it."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.tools import ToolDefinition

from scheduler.agent.limits import Meter
from scheduler.base.errors import Refusal
from scheduler.base.moments import now
from scheduler.config.files import Agent
from scheduler.model.outcome import Fault, RunFailed
from scheduler.tools.journal import Journal
from storage.access.spending import Bill
from storage.tables import Step, StepDetail

_RESPONSE = TypeAdapter(ModelResponse)


@dataclass
class ModelCaller:
    journal: Journal
    meter: Meter
    names: list[str | None]
    """These models are tried in order."""
    limits: Sequence[tuple[str, Agent]]
    """Each agent's limits bound the steps whose keys start with its text."""

    async def turn(self, key: str, messages: Sequence[ModelMessage], tools: Sequence[ToolDefinition]) -> ModelResponse:
        if step := self.journal.steps.get(key):
            return _unless_declined(_RESPONSE.validate_python(step.detail["response"]), step.name)
        self.meter.check_limits(self.limits)
        duly, passed_over = self.journal.attempt.duly, []
        billed: list[tuple[ModelResponse, Bill]] = []
        started_at = None
        while True:
            is_last = len(self.names) == 1
            try:
                client = await duly.models.client(self.names[0])
                await self.meter.reserve(await client.expected_bill(messages, tools, duly.config.prices))
                started_at = started_at or now()
                response = await client.ask(messages, tools, patient=is_last)
                billed.append((response, await client.bill(response, duly.config.prices)))
                if not is_last:
                    _unless_declined(response, client.name)
                break
            except (RunFailed, Refusal) as failure:
                if is_last:
                    # No step will carry what the models that declined have cost.
                    for declined, bill in billed:
                        await self.meter.charge_apart(declined.model_name or "", bill)
                    raise
                # The rest of this attempt stays with the fallback.
                del self.names[0]
                passed_over.append(str(failure))
        detail: StepDetail = {
            "response": _RESPONSE.dump_python(response, mode="json"),
            "thinking": response.thinking,
            "input_tokens": sum(each.usage.input_tokens for each, _ in billed),
            "output_tokens": sum(each.usage.output_tokens for each, _ in billed),
            "cost": sum(bill.dollars for _, bill in billed),
            "cost_is_guess": any(bill.is_guess and bill.dollars for _, bill in billed),
            "fallback_because": " ".join(passed_over) or None,
        }
        step = Step(key=key, kind="model", name=client.name, state="done", started_at=started_at, detail=detail)
        # The evidence check answers with a call that no tool takes, and the trace must still show it.
        is_verdict = [tool.name for tool in tools] == ["verdict"] and response.tool_calls
        step.result = response.tool_calls[0].args_as_json_str() if is_verdict else response.text
        await self.journal.write(step, lambda tx: self.meter.charge(tx, step))
        return _unless_declined(response, client.name)


def _unless_declined(response: ModelResponse, model: str) -> ModelResponse:
    """Raise `RunFailed` if the model declined. What it wrote before it declined is no report."""
    if response.finish_reason == "content_filter":
        reason = f"The model {model} declined to answer, or its provider's filter stopped it. Reword the brief."
        raise RunFailed(Fault("model declined", reason))
    return response

"""Ask a model once, outside any run, on a person's budget."""

from pydantic_ai.messages import ModelRequest, ModelResponse
from pydantic_ai.tools import ToolDefinition

from scheduler.base.errors import Refusal
from scheduler.budgets import Payer
from scheduler.core.access import Actor
from scheduler.core.installation import Installation


async def ask_once(
    duly: Installation, actor: Actor, model: str | None, request: ModelRequest, tool: ToolDefinition
) -> ModelResponse:
    """Return the model's answer. Raise a `Refusal` if a budget is used up, and `RunFailed` if there is no answer."""
    payer, client = Payer(duly, actor.id, actor.accounts), await duly.models.client(model)
    if reason := await duly.write_quietly(payer.why_used_up):
        raise Refusal(f"The model {client.name} was not asked. {reason}")
    response = await client.ask([request], [tool], patient=False)
    await duly.write_quietly(payer.spend, client.name, await client.bill(response, duly.config.prices))
    return response

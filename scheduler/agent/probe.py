"""Find out, for `duly doctor`, whether a model can call a tool, as every agent must, and how it is priced."""

import asyncio

from pydantic_ai.messages import ModelRequest

from scheduler.agent.report import definition
from scheduler.agent.single_request import ask_once
from scheduler.base.errors import Refusal
from scheduler.core.access import OPERATOR
from scheduler.core.installation import Installation
from scheduler.providers import prices


async def try_model(duly: Installation, name: str) -> str:
    """Return a sentence about the model, or raise a `Refusal` or `RunFailed`."""
    request = ModelRequest.user_text_prompt("Call the tool `report` with the status ok and the text hello.")
    response = await ask_once(duly, OPERATOR, name, request, definition())
    if not response.tool_calls:
        raise Refusal(f"The model {name} answers, but did not call a tool. Choose one that supports tool calls.")
    endpoint = duly.models.endpoint(name)
    rate = await asyncio.to_thread(prices.rate_at, endpoint, duly.config.prices)
    pricing = {
        "answer": "Its answers say what they cost.",
        "operator": "It counts at the price in config.toml.",
        "table": "It counts at its list price.",
        "private": "It counts as free, since its address is private.",
        "guess": f"Its cost is a guess, as {prices.advice_on_guess(endpoint.name)}",
    }[rate.source if response.usage.cost is None else "answer"]
    return f"The model {name} answers, and can call a tool. {pricing}"

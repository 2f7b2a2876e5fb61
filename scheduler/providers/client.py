"""Ask a model, through pydantic-ai. Passing faults are retried; the others become a sentence."""

import asyncio
import random
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from pydantic_ai import exceptions
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition
from pydantic_core import to_json

from scheduler.config.files import Price
from scheduler.model.outcome import Fault, RunFailed
from scheduler.providers import apis, prices, transport
from scheduler.providers.backoff import Backoff
from scheduler.providers.models import Endpoint
from storage.access.spending import Amounts, Bill

BUSY_WAITS = (0.5, 1, 2, 4, 8, 16)
UNREACHABLE_WAITS = (0.5, 1, 2)
SHORT_BACKOFF = 1
"""A run with a fallback model waits this many seconds for this one."""
EXPECTED_ANSWER = 2000
"""An answer is expected to take this many tokens."""
BYTES_PER_TOKEN = 3
"""This is fewer than is usual, so that an estimate errs on the high side."""

_BUSY = (exceptions.ModelRateLimitError, exceptions.ModelUnavailableError, exceptions.ModelServerError)
_SILENT = (exceptions.ModelConnectionError, exceptions.ModelEmptyResponseError)
_LOCK_TIMEOUT = 409
_BROKEN_OFF = ("error", "abort", "aborted", "insufficient_system_resource")
"""OpenRouter, vLLM and DeepSeek end an answer halfway with these stop reasons."""


class Client:
    def __init__(self, endpoint: Endpoint) -> None:
        self.name, self.backoff = endpoint.name, Backoff()
        self._endpoint, self._apis = endpoint, apis.connect(endpoint)
        self.close = self._apis.close
        self._latest_bills: deque[Bill] = deque(maxlen=20)

    async def ask(
        self,
        messages: Sequence[ModelMessage],
        tools: Sequence[ToolDefinition] = (),
        *,
        patient: bool = True,
    ) -> ModelResponse:
        """Ask the model, or raise `RunFailed`. If not `patient`, it tries twice at most."""
        parameters = ModelRequestParameters(function_tools=list(tools))
        tries = 0
        while True:
            if not patient and self.backoff.seconds_left > SHORT_BACKOFF:
                raise RunFailed(Fault("model busy", f"The provider of {self.name} asked for a pause.", passing=True))
            await self.backoff.over()
            try:
                with transport.recording() as exchange:
                    response = await self._apis.request(list(map(_sendable, messages)), parameters)
                return _finished_part(_with_usage(response, exchange), exchange)
            except transport.AnswerTooLong:
                reason = (
                    f"The answer of {self.name} was longer than {transport.LARGEST_ANSWER_MB} MB. Check its server."
                )
                raise RunFailed(Fault("model answer", reason, for_admins=True)) from None
            except exceptions.AgentRunError as error:
                waits = _waits(error)
                if waits:
                    self.backoff.keep_for(getattr(error, "retry_after", None) or 0)
                most = len(waits) if patient else min(len(waits), 1)
                if tries >= most or getattr(error, "provider_retry_hint", None) is False:
                    cause, reason = _explain(error, self.name)
                    raise RunFailed(Fault(cause, reason, passing=bool(waits), for_admins=not waits)) from None
                asked = self.backoff.seconds_left if patient else 0
                # Spread out, so that runs which were turned away together do not come back together.
                await asyncio.sleep(asked + waits[tries] * random.uniform(0.5, 1))
                tries += 1

    async def bill(self, response: ModelResponse, own_prices: Mapping[str, Price]) -> Bill:
        usage = response.usage
        if usage.cost is not None:
            cost = prices.Cost(float(usage.cost))
        else:
            rate = await asyncio.to_thread(prices.rate_at, self._endpoint, own_prices)
            if rate is prices.GUESS:
                # The name may be a gateway's alias, and the answer gives the model's own.
                rate = prices.listed(response.model_name or "") or rate
            cost = rate.cost(usage.input_tokens, usage.output_tokens, usage.cache_read_tokens, usage.cache_write_tokens)
        is_guess = cost.is_guess or (usage.cost is None and usage.unmeasured_requests > 0)
        self._latest_bills.append(bill := Bill(cost.dollars, usage.total_tokens, is_guess))
        return bill

    async def expected_bill(
        self, messages: Sequence[ModelMessage], tools: Sequence[ToolDefinition], own_prices: Mapping[str, Price]
    ) -> Amounts:
        """Estimate the next turn: its price with a long answer, and no less than turns have lately taken."""
        rate = await asyncio.to_thread(prices.rate_at, self._endpoint, own_prices)
        if rate is prices.FREE and not self._latest_bills:
            # Only its first answer shows whether a private server is a gateway that charges.
            rate = prices.GUESS
        earlier = [message.usage.total_tokens for message in messages if isinstance(message, ModelResponse)]
        tokens_in = _tokens_in(messages[-1]) + (earlier[-1] if earlier else _tokens_in(tools))
        latest = self._latest_bills or [Bill(0, 0)]
        return {
            "dollars": max(rate.cost(tokens_in, EXPECTED_ANSWER).dollars, fmean(bill.dollars for bill in latest)),
            "tokens": max(tokens_in + EXPECTED_ANSWER, fmean(bill.tokens for bill in latest)),
        }


def _tokens_in(content: object) -> int:
    return len(to_json(content, exclude_none=True, fallback=str)) // BYTES_PER_TOKEN


def _sendable(message: ModelMessage) -> ModelMessage:
    """Providers refuse reasoning that led to nothing, so an answer that has only that goes back as a plain remark."""
    if isinstance(message, ModelResponse) and not (message.text or message.tool_calls):
        return replace(message, parts=[TextPart("(no answer)")])
    return message


def _with_usage(response: ModelResponse, exchange: transport.Exchange) -> ModelResponse:
    """Add the cost that the SDK dropped, and estimate the tokens if the server told none."""
    usage = response.usage
    if usage.cost is None:
        usage.cost = exchange.reported_cost
    if not usage.total_tokens:
        usage.input_tokens = exchange.request_size // BYTES_PER_TOKEN
        usage.output_tokens, usage.unmeasured_requests = len(exchange.body) // BYTES_PER_TOKEN, 1
    return response


def _finished_part(response: ModelResponse, exchange: transport.Exchange) -> ModelResponse:
    """A call in an answer that was stopped may lack some of its arguments and still fit its schema."""
    if (response.provider_details or {}).get("finish_reason") in _BROKEN_OFF or _ends_in_thought(exchange):
        response = replace(response, finish_reason="length")
    if response.finish_reason not in ("length", "content_filter"):
        return response
    return replace(response, parts=[part for part in response.parts if not isinstance(part, ToolCallPart)])


def _ends_in_thought(exchange: transport.Exchange) -> bool:
    """pydantic-ai drops a `<think>` that is never closed, and passes what follows it for the answer."""
    match exchange.answer:
        case {"choices": [{"message": {"content": str(text)}, "finish_reason": "stop"}]}:
            return text.lstrip().startswith("<think>") and "</think>" not in text
    return False


def _is_busy(error: Exception) -> bool:
    """Return whether the provider is busy, by the rules of the SDKs' own retries."""
    if isinstance(error, exceptions.ModelHTTPError) and (
        error.provider_retry_hint or error.status_code == _LOCK_TIMEOUT
    ):
        return True
    return isinstance(error, _BUSY)


def _waits(error: Exception) -> Sequence[float]:
    if _is_busy(error):
        return BUSY_WAITS
    return UNREACHABLE_WAITS if isinstance(error, _SILENT) else ()


def _explain(error: exceptions.AgentRunError, model: str) -> tuple[str, str]:
    """Return the cause and the reason. A provider's words about a key are not passed on, as they may quote it."""
    match error:
        case exceptions.ModelConnectionError():
            return "model unreachable", f"I can't reach the model {model}. Check its server and DULY_MODEL_URL."
        case exceptions.ModelAuthenticationError():
            return "model key", f"The provider of {model} refused the key. Check DULY_MODEL_KEY."
        case exceptions.ModelNotFoundError():
            return "model name", f"The provider knows no model {model}. Check its name and DULY_MODEL_URL."
        case exceptions.ModelQuotaExceededError():
            return "model quota", f"The account for {model} is out of credit or quota."
        case exceptions.ModelContextWindowExceededError():
            return "model context", f"The run grew too long for {model}. Narrow the brief, or use a larger model."
        case exceptions.ModelHTTPError() if _is_busy(error):
            return "model busy", f"The model {model} stayed busy or down (HTTP {error.status_code})."
        case exceptions.ModelHTTPError(body=body):
            said = body.get("error", body) if isinstance(body, dict) else body
            said = said.get("message", said) if isinstance(said, dict) else said
            return "model request", f"The model {model} refused the request (HTTP {error.status_code}): {said!s:.300}"
    return "model answer", f"The server of {model} gave an answer that I can't use: {error.message:.300}"

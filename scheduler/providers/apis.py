"""Reach a model through whichever API its server has."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

import httpx2
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters

from scheduler.providers import transport
from scheduler.providers.models import Endpoint

MOST_TOKENS = 16_384
"""Anthropic needs a limit on the tokens of one answer."""
TIMEOUT = httpx2.Timeout(600, connect=20)
"""The SDKs allow 5 seconds to connect, which a process that is starting a thousand runs can exceed by itself."""

_NO_SUCH_PATH = (404, 405, 501)


@dataclass
class Apis:
    models: list[Model]
    """This is the same model through each API that its server may have. The one that answered last comes first."""
    close: Callable[[], Awaitable[None]]

    async def request(self, messages: Sequence[ModelMessage], parameters: ModelRequestParameters) -> ModelResponse:
        refusals = []
        for model in self.models:
            try:
                response = await model_request(model, messages, model_request_parameters=parameters)
            except ModelHTTPError as error:
                # OpenAI names the other API when it refuses a request that only that one takes.
                if error.status_code not in _NO_SUCH_PATH and "v1/responses" not in str(error.body):
                    raise
                refusals.append(error)
            else:
                self.models = sorted(self.models, key=lambda each: each is not model)
                return response
        # A refusal by an API that is there says more than the absence of the other.
        raise min(refusals, key=lambda error: error.status_code in _NO_SUCH_PATH)


def connect(endpoint: Endpoint) -> Apis:
    """Each SDK is imported only if it is used, and makes no retries of its own."""
    return _anthropic(endpoint) if endpoint.provider == "anthropic" else _openai(endpoint)


def _anthropic(endpoint: Endpoint) -> Apis:
    from anthropic import AsyncAnthropic, DefaultAsyncHttpxClient
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    http = DefaultAsyncHttpxClient(**transport.client_options())
    sdk = AsyncAnthropic(api_key=endpoint.key, base_url=endpoint.url, max_retries=0, timeout=TIMEOUT, http_client=http)
    provider = AnthropicProvider(anthropic_client=sdk)
    return Apis([AnthropicModel(endpoint.name, provider=provider, settings={"max_tokens": MOST_TOKENS})], sdk.close)


def _openai(endpoint: Endpoint) -> Apis:
    from openai import AsyncOpenAI, DefaultAsyncHttpxClient
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel, OpenAIResponsesModelSettings
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    name, http = endpoint.name, DefaultAsyncHttpxClient(**transport.client_options())
    sdk = AsyncOpenAI(api_key=endpoint.key, base_url=endpoint.url, max_retries=0, timeout=TIMEOUT, http_client=http)
    if endpoint.provider == "compatible":
        compatible = OpenAICompatibleProvider("compatible", openai_client=sdk)
        return Apis([OpenAIChatModel(name, provider=compatible)], sdk.close)
    provider = OpenAIProvider(openai_client=sdk)
    # With nothing stored at OpenAI, the reasoning comes back encrypted, and is replayed from the run's steps.
    responses = OpenAIResponsesModel(name, provider=provider, settings=OpenAIResponsesModelSettings(openai_store=False))
    # A gateway may translate a request that OpenAI's own Chat Completions would refuse.
    lenient = OpenAIModelProfile(openai_chat_function_tools_require_reasoning_off=False)
    chat = OpenAIChatModel(name, provider=provider, profile=lenient)
    needs_responses = responses.profile.get("openai_chat_function_tools_require_reasoning_off")
    return Apis([chat, responses] if endpoint.url and not needs_responses else [responses, chat], sdk.close)

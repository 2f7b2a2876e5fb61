"""Find which model a name stands for, and keep one client for each."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from scheduler.base.errors import Refusal
from scheduler.base.loading import importing, load
from scheduler.config.files import NamedModel
from scheduler.config.settings import Settings

if TYPE_CHECKING:
    from scheduler.providers.client import Client

Provider = Literal["openai", "anthropic", "compatible"]
_HOSTED: tuple[Provider, ...] = ("openai", "anthropic")


@dataclass(frozen=True)
class Endpoint:
    provider: Provider
    name: str
    url: str | None
    key: str = field(repr=False)


class Models:
    def __init__(self, settings: Settings, named: Mapping[str, NamedModel]) -> None:
        self._settings, self._named = settings, named
        self._clients: dict[Endpoint, asyncio.Future[Client]] = {}

    def endpoint(self, model: str | None) -> Endpoint:
        """Return the endpoint of `model`, or of the default one. Raises a `Refusal` that gives the line to set."""
        settings = self._settings
        if not (model := model or settings.model):
            raise Refusal(
                "An agent needs a model, and none is set. The operator can run `duly init`, or put a line like "
                "DULY_MODEL=anthropic:claude-sonnet-5-6 in duly's .env file. Reminders and messages work without one."
            )
        named = self._named.get(model)
        provider, name = _split(named.name if named else model)
        url = key = None
        variable = f"{provider.upper()}_API_KEY"
        if named:
            url, variable = named.url, named.key_variable or (variable if named.url is None else "its key_variable")
        elif provider == _split(settings.model or "")[0]:
            # The address and the key are those of the default model's provider, and go to no other.
            url, key = settings.model_url, settings.model_key
        key = key or settings.variables.get(variable)
        if provider == "compatible":
            if not url:
                raise Refusal(f"The model {model} needs `openai:` or `anthropic:` before it, or else DULY_MODEL_URL.")
            return Endpoint(provider, name, url, key or "none")
        if not key:
            wanted = "DULY_MODEL_KEY" if model == settings.model and not named else variable
            raise Refusal(f"The model {model} needs a key: set {wanted}.")
        return Endpoint(provider, name, url, key)

    async def client(self, model: str | None) -> "Client":
        endpoint = self.endpoint(model)
        await load("scheduler.providers.client")
        from scheduler.providers import client

        if endpoint not in self._clients:
            self._clients[endpoint] = importing(lambda: client.Client(endpoint))
        return await asyncio.shield(self._clients[endpoint])

    async def close(self) -> None:
        for client in await asyncio.gather(*self._clients.values(), return_exceptions=True):
            if not isinstance(client, BaseException):
                await client.close()


def _split(model: str) -> tuple[Provider, str]:
    """A local model's name may hold a colon too: `llama3:8b`."""
    prefix, _, name = model.partition(":")
    return next(((provider, name) for provider in _HOSTED if provider == prefix and name), ("compatible", model))

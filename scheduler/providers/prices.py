"""Price a model's tokens, where its answer does not say what they cost."""

import socket
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Literal
from urllib.parse import urlsplit

import genai_prices
from genai_prices import Usage, data_snapshot

from scheduler.config.files import Price
from scheduler.network.addresses import is_public
from scheduler.providers.models import Endpoint

_CAUTIOUS = Price(input=10, output=50, cached_input=1)
"""This is the price of the dearest flagship models, so that a cap is more likely reached too soon than too late."""


@dataclass(frozen=True)
class Cost:
    dollars: float
    is_guess: bool = False


@dataclass(frozen=True)
class Listing:
    """This is an entry of the price table, whose prices may vary with the date and with a request's length."""

    provider: str
    model: str


@dataclass(frozen=True)
class Rate:
    source: Literal["operator", "table", "private", "guess"]
    price: Price | Listing

    def cost(self, tokens_in: int, tokens_out: int, cached: int = 0, newly_cached: int = 0) -> Cost:
        """Both kinds of cached tokens are part of `tokens_in`."""
        price, cached = self.price, min(cached, tokens_in)
        if isinstance(price, Listing):
            usage = Usage(
                input_tokens=tokens_in,
                output_tokens=tokens_out,
                cache_read_tokens=cached,
                cache_write_tokens=min(newly_cached, tokens_in - cached),
            )
            return Cost(float(genai_prices.calc_price(usage, price.model, provider_id=price.provider).total_price))
        for_cached = price.input if price.cached_input is None else price.cached_input
        millionths = (tokens_in - cached) * price.input + cached * for_cached + tokens_out * price.output
        return Cost(millionths / 1e6, self.source == "guess")


FREE, GUESS = Rate("private", Price(input=0, output=0)), Rate("guess", _CAUTIOUS)


def rate_at(endpoint: Endpoint, own: Mapping[str, Price]) -> Rate:
    """`own` are the operator's prices. This may look up a host, so call it off the event loop."""
    name, provider = endpoint.name, endpoint.provider
    if price := own.get(f"{provider}:{name}") or own.get(name):
        return Rate("operator", price)
    # A private server that is asked for one of OpenAI's or Anthropic's own models is a proxy to them.
    if endpoint.url and _maker_of(name) != provider and _is_private(endpoint.url):
        return FREE
    return listed(name, endpoint.url) or GUESS


def rate_of_coding_agent(name: str, hosts: Collection[str], own: Mapping[str, Price]) -> Rate:
    """`name` is its model's, or else its own. Call this off the event loop too."""
    if price := own.get(name):
        return Rate("operator", price)
    return FREE if hosts and all(_is_private(f"//{host}") for host in hosts) else listed(name) or GUESS


def listed(name: str, url: str | None = None) -> Rate | None:
    """Find a model's price at the provider with this address, or else at its maker.

    Gateways put `maker/` before a name.
    """
    for model, address in ((name, url), (name.rpartition("/")[2], None)):
        with suppress(LookupError):
            found = genai_prices.calc_price(Usage(), model, provider_api_url=address)
            return Rate("table", Listing(found.provider.id, model))
    return None


def advice_on_guess(name: str) -> str:
    return f'{name} has no known price. The operator can set one under [prices."{name}"] in config.toml.'


def _maker_of(name: str) -> str | None:
    with suppress(LookupError):
        return data_snapshot.get_snapshot().find_provider(name, None, None).id
    return None


def _is_private(url: str) -> bool:
    with suppress(OSError, UnicodeError):
        return not any(map(is_public, _addresses_of(urlsplit(url).hostname)))
    return False


@cache
def _addresses_of(host: str | None) -> list[str]:
    return [str(address[0]) for *_, address in socket.getaddrinfo(host, None)]

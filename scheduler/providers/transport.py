"""Limit the size of each answer beneath the model SDKs, and read the costs that gateways add to one."""

import json
from collections.abc import Iterator
from contextlib import aclosing, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any

import httpx2
from pydantic import Field, TypeAdapter, ValidationError

LARGEST_ANSWER_MB = 4

_DOLLARS: TypeAdapter[Decimal] = TypeAdapter(Annotated[Decimal, Field(ge=0, lt=10**6)])


class AnswerTooLong(Exception):
    pass


@dataclass
class Exchange:
    """This records one request and its answer, as they were on the wire."""

    request_size: int = 0
    headers: httpx2.Headers = field(default_factory=httpx2.Headers)
    body: bytearray = field(default_factory=bytearray)

    @property
    def is_too_long(self) -> bool:
        return len(self.body) > LARGEST_ANSWER_MB * 10**6

    @cached_property
    def answer(self) -> object:
        with suppress(ValueError):
            return json.loads(self.body)
        return None

    @property
    def reported_cost(self) -> Decimal | None:
        with suppress(ValidationError):
            match self.answer:
                # With the operator's own provider key, OpenRouter's `cost` is only its fee.
                case {"usage": {"is_byok": True, "cost": fee, "cost_details": {"upstream_inference_cost": upstream}}}:
                    return _DOLLARS.validate_python(fee) + _DOLLARS.validate_python(upstream or 0)
                case {"usage": {"cost": {"total_cost": cost} | cost}} if cost is not None:
                    return _DOLLARS.validate_python(cost)
            # LiteLLM also says 0 for a model whose price it does not know.
            return _DOLLARS.validate_python(self.headers.get("x-litellm-response-cost")) or None
        return None


_current: ContextVar[Exchange] = ContextVar("exchange")


@contextmanager
def recording() -> Iterator[Exchange]:
    """Record the request that is made inside. Raises `AnswerTooLong`, which an SDK would take for a lost connection."""
    exchange = Exchange()
    token = _current.set(exchange)
    try:
        yield exchange
    finally:
        _current.reset(token)
        if exchange.is_too_long:
            raise AnswerTooLong


def client_options() -> dict[str, Any]:
    """The runner decides how many runs go at once, so the pool has no limit of its own."""
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=100)
    return {"limits": limits, "event_hooks": {"response": [_read_within_limit]}}


async def _read_within_limit(response: httpx2.Response) -> None:
    """The limit is on the bytes after decompression, as those are what takes memory."""
    exchange = _current.get(Exchange())
    exchange.request_size = int(response.request.headers.get("Content-Length", 0))
    exchange.headers, exchange.body = response.headers, bytearray()
    arriving = httpx2.Response(200, headers=response.headers, stream=response.stream, request=response.request)
    async with aclosing(arriving.aiter_bytes()) as chunks:
        async for chunk in chunks:
            exchange.body += chunk
            if exchange.is_too_long:
                raise AnswerTooLong
    response.headers.pop("Content-Encoding", None)
    response.stream = httpx2.ByteStream(bytes(exchange.body))

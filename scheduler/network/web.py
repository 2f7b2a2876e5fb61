"""Make requests to the web that can't be turned on the operator's own network."""

import asyncio
import errno
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, cast

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.connector import Connection
from aiohttp.helpers import is_ip_address
from yarl import URL

from scheduler.base.errors import PrivateHost, Refusal
from scheduler.config.files import Network
from scheduler.model.tool import ToolError
from scheduler.network import resolver
from scheduler.network.addresses import is_public
from scheduler.reading.documents import Document

LARGEST_BODY = 5_000_000
LOOKUP_SECONDS = 30

# What browsers accept is more than the library does by default.
_MOST_REDIRECTS = 20
_MOST_HEADERS = 250
_LONGEST_HEADER = 2**16


class OutOfSockets(ToolError):
    """The fault is this machine's, and says nothing of the site."""


class Response(aiohttp.ClientResponse):
    certificate: dict[str, Any] | None = None

    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        # A short answer has let go of its connection by the time that it is handed over.
        self.certificate = connection.transport.get_extra_info("peercert") if connection.transport else None
        return await super().start(connection)


class _PublicOnly(AbstractResolver):
    """This checks the very addresses that are then connected to, so a name can't resolve one way and then another."""

    def __init__(self, network: Network) -> None:
        self._network = network

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await resolver.addresses_of(host)
        for _, ip in found:
            _check(self._network, host, ip)
        flags = socket.AI_NUMERICHOST | socket.AI_NUMERICSERV
        return [ResolveResult(hostname=host, host=ip, port=port, family=of, proto=0, flags=flags) for of, ip in found]

    async def close(self) -> None:
        pass


@asynccontextmanager
async def request(
    method: str, url: str, network: Network, seconds: float, *, follow_redirects: bool = True
) -> AsyncIterator[Response]:
    """Make a request, and check the address of each redirect too. Raises `ToolError`."""

    async def each_hop(hop: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
        # The resolver is not asked about a host that is already an address.
        if is_ip_address(host := hop.url.raw_host or ""):
            _check(network, host, host)
        return await send(hop)

    try:
        target = URL(url if "://" in url else f"https://{url}")
        if target.scheme not in ("http", "https"):
            raise ToolError("Only http and https addresses can be fetched.")
        async with (
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(resolver=_PublicOnly(network)),
                timeout=aiohttp.ClientTimeout(total=seconds),
                headers={"User-Agent": "duly"},
                middlewares=[each_hop],
                response_class=Response,
                cookie_jar=aiohttp.CookieJar(unsafe=True, quote_cookie=False),
                max_headers=_MOST_HEADERS,
                max_field_size=_LONGEST_HEADER,
                max_line_size=_LONGEST_HEADER,
            ) as session,
            session.request(
                method, target, allow_redirects=follow_redirects, max_redirects=_MOST_REDIRECTS + 1
            ) as response,
        ):
            yield cast(Response, response)
    except PrivateHost as refusal:
        raise ToolError(str(refusal)) from None
    except aiohttp.ClientConnectorCertificateError as error:
        cause = getattr(error.certificate_error, "verify_message", error.certificate_error)
        raise ToolError(f"Its certificate is not valid: {cause}.") from None
    except TimeoutError:
        raise ToolError(f"It did not answer in {seconds:g} seconds.") from None
    except aiohttp.TooManyRedirects:
        raise ToolError("It redirects without end.") from None
    except aiohttp.ClientConnectorError as error:
        if error.errno in (errno.EMFILE, errno.ENFILE):
            raise OutOfSockets("duly has too many open files. The operator can raise the limit.") from None
        if isinstance(error, aiohttp.ClientConnectorDNSError):
            raise ToolError("Its host's name can't be found.") from None
        raise ToolError("It takes no connections.") from None
    except (aiohttp.ClientError, ValueError) as error:
        raise ToolError(f"It can't be fetched: {error}.") from None


async def document_of(response: aiohttp.ClientResponse, *, until: bytes | None = None) -> Document:
    """It stops reading as soon as the body, once unpacked, holds `until` or is longer than `LARGEST_BODY`."""
    body = bytearray()
    while len(body) <= LARGEST_BODY and (chunk := await response.content.read(2**16)):
        body += chunk
        if until and until in body[-len(chunk) - len(until) :]:
            break
    return Document(str(response.url), response.headers.get("Content-Type", ""), bytes(body))


async def check_reachable(url: str, network: Network) -> None:
    """Refuse, with no request made, an address that could never be fetched. One that is only down passes."""
    try:
        target = URL(url)
        if target.scheme not in ("http", "https") or not target.raw_host:
            raise ValueError
    except ValueError:
        raise Refusal(f"“{url[:200]}” is not an address that starts with http:// or https://.") from None
    with suppress(OSError):
        await asyncio.wait_for(_PublicOnly(network).resolve(target.raw_host), LOOKUP_SECONDS)


def _check(network: Network, host: str, ip: str) -> None:
    if not network.lists(host) and not is_public(ip):
        raise PrivateHost(host)

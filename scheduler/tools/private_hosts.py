"""Decide which requests may enter the operator's own network."""

import asyncio

from yarl import URL

from scheduler.base.errors import PrivateHost
from scheduler.base.masking import masked
from scheduler.config.files import Network
from scheduler.core.installation import Installation
from scheduler.network import addresses, resolver, web
from storage.access import private_addresses

PUBLIC_ONLY = Network()

_LOOKUP_SECONDS = 5


async def network_for(duly: Installation, url: str) -> Network:
    """Return the private hosts that a request for this address may reach, redirects included.

    Its host must be listed, or the address itself allowed by an admin.
    A public address gets none, since whoever runs its site could redirect to any port and path.
    """
    network, host = duly.config.network, _host(url)
    if not network.lists(host):
        if not await duly.db.read(private_addresses.is_allowed, _whole(url)):
            return PUBLIC_ONLY
        network = Network.model_construct(hosts=[host.removesuffix(".")])
    return network if await is_private(url, if_unknown=True) else PUBLIC_ONLY


async def check(duly: Installation, url: str) -> None:
    """Refuse, with no request made, an address that could never be fetched."""
    try:
        await web.check_reachable(url, await network_for(duly, url))
    except PrivateHost as refusal:
        refusal.url = url
        raise


async def is_private_source(duly: Installation, url: str) -> bool:
    """Say whether an address is outside the open web, because it takes a secret or is on a private host."""
    return masked(duly.mask(url)) != url or await network_for(duly, url) != PUBLIC_ONLY


async def is_private(url: str, *, if_unknown: bool = False) -> bool:
    """Say whether a host is private, by the form of its name or by what that name resolves to."""
    if not addresses.looks_public(host := _host(url).removesuffix(".")):
        return True
    try:
        found = await asyncio.wait_for(resolver.addresses_of(host), _LOOKUP_SECONDS)
    except (OSError, ValueError):
        return if_unknown
    return not all(addresses.is_public(ip) for _, ip in found)


def _whole(url: str) -> str:
    return url if "://" in url else f"https://{url}"


def _host(url: str) -> str:
    """Return the host as duly's own client reads it."""
    try:
        return URL(_whole(url)).raw_host or ""
    except ValueError:
        return ""

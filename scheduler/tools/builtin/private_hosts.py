"""Which requests may enter the operator's own network."""

from yarl import URL

from scheduler.config import Network
from scheduler.errors import PrivateHost, Refusal
from scheduler.installation import Installation
from scheduler.tools import addresses
from scheduler.tools.builtin import web

PUBLIC_ONLY = Network()


async def network_for(duly: Installation, url: str) -> Network:
    """The private hosts that a request for this address may reach, redirects included.

    A public address gets none, since whoever runs its site could redirect to any port and path.
    """
    network = duly.config.network
    return network if network.lists(_host(url)) and await is_private(url) else PUBLIC_ONLY


async def is_private_source(duly: Installation, url: str) -> bool:
    """Whether what duly fetches there is not the open web: it takes a secret, or is on a private host."""
    return duly.mask(url) != url or await network_for(duly, url) != PUBLIC_ONLY


async def is_private(url: str) -> bool:
    """By the form of its host's name, or by what that name resolves to."""
    if not addresses.looks_public(_host(url)):
        return True
    try:
        await web.check_reachable(_whole(url), PUBLIC_ONLY)
    except Refusal as refusal:
        return isinstance(refusal, PrivateHost)
    return False


def _whole(url: str) -> str:
    return url if "://" in url else f"https://{url}"


def _host(url: str) -> str:
    """As duly's own client reads it."""
    try:
        return URL(_whole(url)).raw_host or ""
    except ValueError:
        return ""

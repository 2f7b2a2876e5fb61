"""The outside addresses in a call, and whether anyone but the model chose them.

An address can carry data out, even in a read, so it has to be one that a person named.
"""

import ipaddress
import re
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

from scheduler.config import Network

_HOST = r"(?:[\w-]{1,63}\.){1,20}[^\W\d_][\w-]{1,62}"
_URL = re.compile(r"(?i)\b[a-z][a-z0-9+.-]{0,20}://\S+|\bwww\.\S+")
_LINK = re.compile(r"""https?://(?:[^\s<>()"`]|\([^\s<>()]*\))+""")
_BARE = re.compile(rf"(?<![\w@./:-]){_HOST}(?:/\S*)?")
_MAIL_HOST = re.compile(rf"{_HOST}|\[")
_STARTS_AS_URL = re.compile(rf"(?i)[a-z][a-z0-9+.-]{{0,20}}:[/\\]|https?:|[/\\]{{2}}\w|{_HOST}(?::\d+)?[/?#]\S")
_URL_KEYS = {"url", "uri", "href", "host", "hostname", "domain", "endpoint", "site", "webhook"}
_MAIL_KEYS = {"to", "cc", "bcc", "recipient", "email", "address", "addresse", "attendee"}
_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")
_CLOSING = re.compile(r"""[.,;:!?'"’”>)\]`*]{1,3}$""")


def in_arguments(value: object, key: str = "") -> Iterator[str]:
    match value:
        case dict():
            for name, item in value.items():
                yield from (*in_arguments(name), *in_arguments(item, name))
        case list():
            for item in value:
                yield from in_arguments(item, key)
        case str() if value.strip() and (_last_word(key) in _URL_KEYS or _STARTS_AS_URL.match(value.strip())):
            # All of it, since a client would send what follows a space too.
            yield value.strip()
        case str() if _last_word(key) in _MAIL_KEYS:
            yield from _in_text(re.sub(r"(?<!\s)\s*@\s*", "@", value))
        case str():
            yield from _in_text(value)


def named_in(text: str) -> set[str]:
    """The addresses in a person's words. `example.com` names its front page."""
    named = {*_in_text(text), *links_in(text)}
    for bare in _BARE.findall(text):
        named |= {f"{scheme}{_trimmed(bare)}" for scheme in ("", "http://", "https://")}
    return named


def links_in(text: str) -> list[str]:
    return [link if link.endswith(")") else _trimmed(link) for link in _LINK.findall(text)]


def public_links_in(page: str) -> set[str]:
    return {link for link in links_in(page) if looks_public(_host_of(link))}


def unnamed(addresses: Iterable[str], named: set[str], network: Network) -> list[str]:
    known = set(map(_compared, named))
    strangers = (address for address in addresses if _compared(address) not in known)
    return list(dict.fromkeys(address for address in strangers if not network.lists(_host_of(address))))


def is_public(ip: str) -> bool:
    address = ipaddress.ip_address(ip.partition("%")[0])
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not address.is_multicast


def _last_word(key: str) -> str:
    return re.split(r"[_-]|(?<=[a-z])(?=[A-Z])", key)[-1].lower().removesuffix("s")


def _in_text(text: str) -> Iterator[str]:
    yield from map(_trimmed, _URL.findall(text))
    for word in re.split(r"[\s<>,;]|mailto:", _URL.sub(" ", text)):
        mailbox, _, host = word.rpartition("@")
        if mailbox and _MAIL_HOST.match(host):
            yield _trimmed(word.lstrip("(\"'“‘`*["))


def _trimmed(address: str) -> str:
    """Without the punctuation of the sentence around it."""
    return _CLOSING.sub("", address)


def _compared(address: str) -> str:
    """Neither a closing slash nor a mailbox's letter case makes it another address."""
    return address.removesuffix("/") if "/" in address else address.lower()


def _host_of(address: str) -> str:
    """Empty where clients could disagree about it."""
    if re.search(r"[\s\\]", address):
        return ""
    if "/" not in address and address.count("@") == 1:
        return address.partition("@")[2] if re.fullmatch(rf"[\w.+'-]+@{_HOST}", address) else ""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
    except ValueError:
        return ""
    return "" if "@" in parts.netloc or "%" in parts.netloc else parts.hostname or ""


def looks_public(host: str) -> bool:
    try:
        return is_public(host)
    except ValueError:
        return bool(re.fullmatch(_HOST, host)) and not host.endswith((".local", ".internal", ".localhost", ".lan"))

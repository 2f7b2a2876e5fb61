"""Find the outside addresses in a call, a brief or a result."""

import ipaddress
import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

LONGEST_LINK = 2000
WIDE_MARKS = "。、，；：！？（）「」『』【】《》"
"""These are the marks of Chinese and Japanese, which no space follows."""

_HOST = r"(?:[\w-]{1,63}\.){1,20}[^\W\d_][\w-]{1,62}"
_URL = re.compile(r"(?i)\b[a-z][a-z0-9+.-]{0,20}://\S+|\bwww\.\S+")
_LINK = re.compile(r"""https?://(?:[^\s<>()"`]|\([^\s<>()]*\))+""")
_BARE = re.compile(rf"(?<![\w@./:-]){_HOST}(?:/\S*)?")
_MAIL_HOST = re.compile(rf"{_HOST}|\[")
_STARTS_AS_URL = re.compile(r"(?i)[a-z][a-z0-9+.-]{0,20}:[/\\]|https?:|[/\\]{2}\w")
# No top-level domain holds a digit, unless it is encoded.
_STARTS_AS_HOST = re.compile(r"(?i)(?:[\w-]{1,63}\.){1,20}(?:[^\W\d_]{2,63}|xn--[\w-]+)(?::\d+)?[/?#]\S")
_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")
_CLOSING = re.compile(r"""[.,;:!?'"’”>)\]`*]{1,3}$""")
_BARE_PATH = re.compile(r"/(?!/)[^\s\\]*")
_SEPARATOR = re.compile(f"[,;{WIDE_MARKS}]")

# Arguments are told apart by the last word of their names, in the singular.
_URL_KEYS = {"url", "uri", "href", "host", "hostname", "domain", "endpoint", "site", "webhook"}
_PATH_KEYS = {"path", "file", "filename", "filepath", "folder", "directory", "dir", "glob", "branch", "ref", "repo"}
_RECIPIENT_KEYS = {"to", "cc", "bcc", "recipient", "attendee"}
_MAIL_KEYS = {*_RECIPIENT_KEYS, "email", "address", "addresse"}
_PAGE_ARGUMENTS = {"url", "uri", "href", "link"}

_REST = r"""(?:(?!\]\()[^\s<>()"`|]|\([^\s<>()]*+\))"""
_NAME = r"(?:(?:[\w-]++\.)+[^\W\d_][\w-]++|\d{1,3}(?:\.\d{1,3}){3})"
LINKABLE = re.compile(
    rf"(?i:[a-z][a-z0-9+]{{0,20}}://|mailto:)(?>{_REST}+)"
    rf"|(?<![\w.+%-])[\w.+%-]++@{_NAME}"
    rf"|(?<![\w@/-])(?<![\w-]\.)(?://)?{_NAME}(?::\d+)?(?:[/?#](?>{_REST}*))?"
)
"""This matches what a chat or a mail client could make a link of, with any punctuation that follows it."""


def in_arguments(value: object, key: str = "", *, accounts: bool = True) -> Iterator[str]:
    """With `accounts` off, a plain email address is left out, unless it stands where a URL belongs."""
    match value:
        case dict():
            for name, item in value.items():
                yield from (*in_arguments(name, accounts=accounts), *in_arguments(item, name, accounts=accounts))
        case list():
            for item in value:
                yield from in_arguments(item, key, accounts=accounts)
        case str() if _is_url(value.strip(), _last_word(key)):
            # All of it, since a client would send what follows a space too.
            yield value.strip()
        case str():
            text = re.sub(r"(?<!\s)\s*@\s*", "@", value) if _last_word(key) in _MAIL_KEYS else value
            yield from (address for address in _in_text(text) if accounts or not is_mailbox(address))


def targets(value: object) -> Iterator[str]:
    """Return where a call plainly goes or sends: its `url` or `to`, but not a `regionUrl` or an `assignee`."""
    if isinstance(value, dict):
        for name, item in value.items():
            is_target = name.lower().removesuffix("s") in _PAGE_ARGUMENTS or _last_word(name) in _RECIPIENT_KEYS
            yield from in_arguments(item, name) if is_target else targets(item)
    elif isinstance(value, list):
        for item in value:
            yield from targets(item)


def named_in(text: str) -> set[str]:
    """Find the addresses in a person's words. `example.com` names its front page."""
    named = {*_in_text(text), *links_in(text)}
    for link in _LINK.findall(f"{text} {re.sub(f'[{WIDE_MARKS}]', ' ', text)}"):
        named.update(readings(link))
    for bare in _BARE.findall(text):
        forms = (_trimmed(bare), *readings(bare))
        named |= {f"{scheme}{form}" for scheme in ("", "http://", "https://") for form in forms}
    return named


def spelled_in(text: str) -> set[str]:
    """Find the addresses in a source, which may be prose, Markdown, JSON, XML or CSV."""
    text = re.sub(r'\\[nrt"]', " ", text.replace("\\/", "/"))
    text = re.sub(r"(?:\\u[0-9a-fA-F]{4})+", lambda escapes: json.loads(f'"{escapes[0]}"'), text)
    found = set(LINKABLE.findall(text))
    found |= {address.replace("&amp;", "&") for address in found}
    # A comma may be part of an address, or end its cell.
    found |= {part for address in found for part in LINKABLE.findall(_SEPARATOR.sub(" ", address))}
    return {reading for address in found for reading in readings(address)}


def words_in(text: str) -> set[str]:
    """Return each word of prose or JSON, without the marks around it."""
    return {word.rstrip(".:!?") for word in re.findall(rf"""[^\s"'“”‘’`*,;=|()<>\[\]{{}}{WIDE_MARKS}]+""", text)}


def labels_in(text: str) -> set[str]:
    """Find the words that can't be an outside address, such as `web-1`."""
    return {word for word in words_in(re.sub(r"\\[nrt]?", " ", text)) if re.fullmatch(r"[^\W\d][\w-]*", word)}


def is_bare_path(address: str) -> bool:
    return bool(_BARE_PATH.fullmatch(address))


def readings(found: str) -> list[str]:
    """Punctuation at the end may belong to the address or to the sentence. The longest reading comes first."""
    marks = len(found) - len(found.rstrip(".,;:!?'’”]*_~"))
    return [found[: len(found) - dropped] for dropped in range(min(marks, 4) + 1)]


def links_in(text: str) -> list[str]:
    return [link if link.endswith(")") else _trimmed(link) for link in _LINK.findall(text)]


def unnamed(addresses: Iterable[str], named: Iterable[str]) -> list[str]:
    known = set(map(_compared, named))
    return list(dict.fromkeys(address for address in addresses if _compared(address) not in known))


def is_link(url: str) -> bool:
    """Anything else stays text: `tg://` pings people, and `javascript:` or a relative path is no use in chat."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    target = parts.path if parts.scheme == "mailto" else parts.scheme in ("http", "https") and parts.hostname
    return bool(target) and len(url) <= LONGEST_LINK


def is_mailbox(address: str) -> bool:
    return bool(re.fullmatch(rf"[^/]+@{_HOST}", address))


def is_public(ip: str) -> bool:
    address = ipaddress.ip_address(ip.partition("%")[0])
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not address.is_multicast


def host_of(address: str) -> str:
    """Return the host, or nothing where clients could disagree about it."""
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


def _is_url(text: str, key: str) -> bool:
    if key in _URL_KEYS:
        return bool(text)
    return bool(_STARTS_AS_URL.match(text) or (key not in _PATH_KEYS and _STARTS_AS_HOST.match(text)))


def _last_word(key: str) -> str:
    return re.split(r"[_-]|(?<=[a-z])(?=[A-Z])", key)[-1].lower().removesuffix("s")


def _in_text(text: str) -> Iterator[str]:
    yield from map(_trimmed, _URL.findall(text))
    for word in re.split(r"[\s<>,;]|mailto:", _URL.sub(" ", text)):
        mailbox, _, host = word.rpartition("@")
        if mailbox and _MAIL_HOST.match(host):
            yield _trimmed(word.lstrip("(\"'“‘`*["))


def _trimmed(address: str) -> str:
    """Return it without the punctuation of the sentence around it."""
    return _CLOSING.sub("", address)


def _compared(address: str) -> str:
    """Neither a closing slash nor a mailbox's letter case makes it another address."""
    return address.removesuffix("/") if "/" in address else address.lower()

"""Keep passwords and keys out of what people are shown.

What a person wrote, such as a check's address or a command, is masked by its shape: see `masked`. What a run brings
back is masked by the values that are known to be secret, so that its text and links stay whole: see `Mask`.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from typing import Any, NamedTuple
from urllib.parse import unquote

MASK = "[secret]"
GAP = "…"
"""This takes a secret's place in what a person wrote."""

# Shorter values, such as "true" or "none", would garble ordinary text.
_SHORTEST = 8
_SURELY_NO_WORD = 12
_SHORTEST_KEY = 16

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SECRET_WORD = re.compile(
    r".*(?:token|secret|password|passwd|passphrase|(?:api|access|auth|private|secret)key)s?"
    r"|(?:db|pg)?pass|pwd?|key|pat|credentials?|authorization|cookie|signature|jwt"
)
# These also have everyday meanings, as in ?key=PROJ-12, sort_key=name and PASS=41.
_DOUBTFUL_NAME = re.compile(r"(?i)pass|auth|sig|code|appid|(?:(?:sort|project|issue|primary|cache)[_-]?)?key")
# A name that ends in one of these says something about a secret, as KEY_PREFIX and TOKEN_TTL do.
_NOT_THE_SECRET = re.compile(
    r"file|path|dir|ur[il]|endpoint|host|domain|port|region|id|name|user(?:name)?|variable|prefix|suffix"
    r"|type|format|mode|version|issuer|audience|scopes?|alg(?:orithm)?|secure|samesite|enabled|required"
    r"|rate|count|min|max|limit|length|size|ttl|age|timeout|lifetime|expir\w+|ms|seconds|minutes|hours|days"
)
_COUNTED = {"tokens", "tests", "checks", "total"}
_SWITCH = re.compile(r"(?i)true|false|yes|no|on|off|none|null")
_TICKET = re.compile(r"[A-Z]{2,10}-\d{1,6}")
_HEADER = re.compile(r"(?i)(?:.*-)?(?:authorization|cookie|api-?key)|(?:x|api|private)-.*")
_HEADER_OPTIONS = tuple(option + quote for option in ("-H", "-H ", "--header ", "--header=") for quote in "'\"")
_LOGIN_OPTION = re.compile(r"-[a-zA-Z]{0,5}u|--(?:proxy-)?user")

# Each pattern reads a stretch of text once, so that masking takes linear time.
_ADDRESS = r"://(?P<address>(?>(?:(?!://)\S)*))"
_NAME = r"(?<![\w-])(?P<name>[\w-]++)"
_LEAD = re.compile(rf"""{_ADDRESS}|{_NAME}(?P<joint>=|["']?: ?|[ ])""")
# People leave a / or an @ in a password unescaped. Digits before a / are a port.
_LOGIN = re.compile(rf"""(?:[^/:\["]*+:(?!\d+[/?,"')])(?:[^/?"]*|.*?)|[^/:@"]{{20,}}+|{GAP})(?=@)""")
_HOST = re.compile(r"@?([\w.:\[\]-]*\w)?")
_PARAMETER = re.compile(r"""[?&;#]([\w.-]++)=([^&#"<>|`]*+)""")
_SHELL_WORD = r"""(?>(?:'[^'\n]*+'|"[^"\n]*+"|\\.|[^\s;&|'"`])*)"""
_SCHEME = r"(?>(?i:(?:bearer|basic|digest|token|oauth|bot|(?:api-?)?key) )?)"
# What starts with $ only says where the secret is kept.
_LITERAL = r'(?!"?\$)'
_VALUE = re.compile(rf"{_SCHEME}{_LITERAL}({_SHELL_WORD})")
_HEADER_VALUE = re.compile(rf"""{_SCHEME}{_LITERAL}((?>(?:[^\s'"]|(?<=;) (?=[\w-]++=))*))""")
# Its closing quote shows where it ends, so a first word can only be a scheme.
_QUOTED_HEADER_VALUE = re.compile(rf"""(?>[A-Z][\w-]*+ (?=[^\s'"])|{_SCHEME}){_LITERAL}([^'"\n]*+)""")
_LOGIN_VALUE = re.compile(rf"""(?={GAP}|['"]?\w[\w.@+/-]*+:(?!//|\$))({_SHELL_WORD})""")
_JSON_VALUE = re.compile(r'(?:"(?!\$)((?>(?:\\.|[^"\\\n])*)))?')
_EXPORTS = re.compile(rf"export(?>(?: \w++={_SHELL_WORD})+);")


class _Secret(NamedTuple):
    start: int
    end: int
    name: str
    """It is empty for the login of an address."""
    host: str | None = None
    """Set if it is part of an address."""


def masked(text: str) -> str:
    """Mask the logins and keys in addresses, and the values of variables, options and headers with a secret's name."""
    return _with_gaps(text, _secrets_in(text))


def masked_addresses(text: str) -> str:
    return _with_gaps(text, (secret for secret in _secrets_in(text) if secret.host is not None))


def masked_within(value: Any, mask: Callable[[str], str] = masked) -> Any:
    """Mask each text in a JSON value."""
    match value:
        case str():
            return mask(value)
        case list() | tuple():
            return [masked_within(item, mask) for item in value]
        case dict():
            return {
                mask(key): MASK
                if isinstance(item, str) and item and key.isupper() and _is_secret(key, item)
                else masked_within(item, mask)
                for key, item in value.items()
            }
    return value


def secrets_in(text: str) -> set[str]:
    return {text[secret.start : secret.end] for secret in _secrets_in(text)}


def unmasked(edited: str, original: str) -> str:
    """Put the secrets of `original` back in the gaps of `edited`. A secret never moves to another host."""
    known = defaultdict[tuple[str, str | None], deque[str]](deque)
    for secret in _secrets_in(original):
        known[secret.name, secret.host].append(original[secret.start : secret.end])

    def value(secret: _Secret) -> str:
        typed, earlier = edited[secret.start : secret.end], known[secret.name, secret.host]
        was = earlier.popleft() if len(earlier) > 1 else next(iter(earlier), typed)
        return was if typed == GAP else typed

    return _replaced(edited, _secrets_in(edited), value)


class Mask:
    """A mask hides the values that it has been told are secret."""

    def __init__(self) -> None:
        self._shared: list[str] = []
        self._own: list[tuple[str, str]] = []

    def add(self, secrets: Iterable[str]) -> None:
        self._keep(secret for secret in map(str.strip, secrets) if len(secret) >= _SHORTEST)

    def add_named(self, values: Mapping[str, str]) -> None:
        """Add the values whose name suggests a secret, and the secrets in any address."""
        for value in values.values():
            for secret in (secret for secret in _secrets_in(value) if secret.host is not None):
                self._keep([_in_context(value, secret), *_by_itself(value, secret)])
        self.add(value.removeprefix("Bearer ") for name, value in values.items() if _is_secret(name, value))

    def knowing(self, written: str) -> "Mask":
        """Return a mask that also knows the secrets in one schedule's words.

        They must not garble other people's results.
        """
        gaps = dict(self._own)
        for secret in _secrets_in(written):
            value = written[secret.start : secret.end]
            if secret.host is not None or _is_login(secret.name) or _is_secret(secret.name, value):
                gaps[_in_context(written, secret)] = _in_context(written, secret, GAP)
                gaps |= dict.fromkeys(_by_itself(written, secret), MASK)
        mask = copy(self)
        mask._own = sorted(gaps.items(), key=lambda pair: -len(pair[0]))
        return mask

    def __call__(self, text: str) -> str:
        """The text without secrets, and without what no database or platform takes: NULs and lone surrogates."""
        # First, as taking NULs out can join the letters of a secret.
        text = text.replace("\0", "")
        for secret in self._shared:
            text = text.replace(secret, MASK)
        for secret, gap in self._own:
            text = text.replace(secret, gap)
        return text.encode(errors="replace").decode()

    def result(self, text: str) -> str:
        """Also mask logins, and the values of names such as `DB_PASS`.

        This is only for what people read: a model may write back a file that it has read.
        """
        text = self(text)

        def shown(secret: _Secret) -> str:
            whole = text[secret.start : secret.end]
            # The marks at its end belong to the sentence around it.
            value = whole.rstrip(".,*)}")
            is_variable = secret.host is None and secret.name.isupper() and _is_secret(secret.name, value)
            is_hidden = value not in ("", GAP) and (is_variable or _is_login(secret.name))
            return MASK + whole.removeprefix(value) if is_hidden else whole

        return _replaced(text, _secrets_in(text), shown)

    def _keep(self, secrets: Iterable[str]) -> None:
        self._shared[:] = sorted({*self._shared, *secrets}, key=len, reverse=True)


def _is_login(name: str) -> bool:
    return not name or bool(_LOGIN_OPTION.fullmatch(name))


def _is_secret(name: str, value: str) -> bool:
    if _DOUBTFUL_NAME.fullmatch(name.lstrip("-")):
        return len(value) >= _SHORTEST_KEY or value == GAP
    words = [word.lower() for word in _WORD.findall(name)]
    if name == "PWD" or not words or _NOT_THE_SECRET.fullmatch(words[-1]) or words[0] in ("max", "no"):
        return False
    is_count = value.isdecimal() and not _COUNTED.isdisjoint(words)
    if is_count or _SWITCH.fullmatch(value) or (words[-1] == "key" and _TICKET.fullmatch(value)):
        return False
    return any(map(_SECRET_WORD.fullmatch, words))


def _secrets_in(text: str) -> Iterator[_Secret]:
    """Find the secrets in order, and without overlap."""
    # A crontab's variables come first in its commands, and any of them may be a secret.
    exports_end = exports.end() if (exports := _EXPORTS.match(text)) else 0
    # Other programs mean something else by -u.
    at, curl = 0, text.find("curl")
    while lead := _LEAD.search(text, at):
        at, name, joint = lead.end(), lead["name"], lead["joint"]
        if name is None:
            yield from _in_address(text, *lead.span("address"))
        elif joint == ":" and text.startswith("//", at):
            at -= 1
        elif 0 <= curl < at and _is_login(name):
            if found := _LOGIN_VALUE.match(text, at):
                yield _Secret(*found.span(1), name)
                at = found.end()
        elif (form := _value_after(lead)) and (at < exports_end or _is_secret(name, GAP)):
            found = form.match(text, at)
            if found and (value := found[1]):
                if at < exports_end or _is_secret(name, value):
                    yield _Secret(*found.span(1), name)
                at = found.end()


def _value_after(lead: re.Match[str]) -> re.Pattern[str] | None:
    """Return None for ordinary prose, such as "the token is", "Password: ask Bob" or "PASS: test_login"."""
    name, joint = lead["name"], lead["joint"]
    if joint == "=" or (joint == " " and name.startswith("--")):
        return _VALUE
    if joint.startswith('"'):
        return _JSON_VALUE
    if joint.startswith(":") and lead.string.endswith(_HEADER_OPTIONS, 0, lead.start()):
        return _QUOTED_HEADER_VALUE
    if joint.startswith(":") and _HEADER.fullmatch(name):
        return _HEADER_VALUE
    return _VALUE if joint.endswith(": ") and name.isupper() and not _DOUBTFUL_NAME.fullmatch(name) else None


def _in_address(text: str, start: int, end: int) -> Iterator[_Secret]:
    login = _LOGIN.match(text, start, end)
    start = login.end() if login else start
    host = (found[1] or "").lower() if (found := _HOST.match(text, start, end)) else ""
    if login:
        yield _Secret(*login.span(), "", host)
    for parameter in _PARAMETER.finditer(text, start, end):
        # The marks at its end belong to the sentence or the command around it.
        value = parameter[2].rstrip(".,;:!?)]'\\")
        if value and _is_secret(parameter[1], value):
            yield _Secret(parameter.start(2), parameter.start(2) + len(value), parameter[1], host)


def _in_context(text: str, secret: _Secret, instead: str | None = None) -> str:
    """With its name or its @, even a short secret is no ordinary word."""
    value = instead or text[secret.start : secret.end]
    return text[text.rindex(secret.name, 0, secret.start) : secret.start] + value if secret.name else f"{value}@"


def _by_itself(text: str, secret: _Secret) -> list[str]:
    """Return the forms in which a server might quote it, unless it may be an ordinary word such as "postgres"."""
    value = text[secret.start : secret.end].strip("'\"")
    if _is_login(secret.name):
        value = value.partition(":")[2] or value.removesuffix(":")
    return [form for form in (value, unquote(value)) if len(form) >= (_SURELY_NO_WORD if form.isalpha() else _SHORTEST)]


def _with_gaps(text: str, secrets: Iterable[_Secret]) -> str:
    return _replaced(text, secrets, lambda _: GAP)


def _replaced(text: str, secrets: Iterable[_Secret], by: Callable[[_Secret], str]) -> str:
    pieces, at = [], 0
    for secret in secrets:
        pieces += [text[at : secret.start], by(secret)]
        at = secret.end
    return "".join([*pieces, text[at:]])

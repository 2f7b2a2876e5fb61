"""Keeps the operator's secrets out of logs, results and traces."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

MASK = "[secret]"

# Shorter values, such as "true" or "none", would garble ordinary text.
_SHORTEST = 8
_SURELY_NO_WORD = 12
_LOGINS = (
    re.compile(r"(?<=://)[^/\s:@]*:([^/\s@]+)@"),
    # People leave a / or an @ unescaped. Digits before a / are a port.
    re.compile(r"(?<=://)[^/\s:\[]*:(?!\d+[/?#,])(\S+)@"),
    re.compile(r"(?<=://)([^/\s:@]{20,})@"),
    re.compile(r"(?<=[?&])password=([^&\s]+)"),
)
_SECRET_NAME = re.compile(r"TOKEN|SECRET|KEY$|PASSWORD|PASSWD|CREDENTIAL$|AUTHORIZATION|COOKIE|_PAT$", re.IGNORECASE)


class Mask:
    def __init__(self) -> None:
        self._secrets: list[str] = []

    def add(self, secrets: Iterable[str]) -> None:
        self._keep(secret for secret in map(str.strip, secrets) if len(secret) >= _SHORTEST)

    def add_named(self, values: Mapping[str, str]) -> None:
        """Those whose name suggests a secret, and the password in any address."""
        for login in (found for value in values.values() for form in _LOGINS for found in form.finditer(value)):
            # By itself, a short one such as "postgres" may be an ordinary word.
            self._keep([login[0], *(each for each in (login[1], unquote(login[1])) if len(each) >= _SURELY_NO_WORD)])
        self.add(value.removeprefix("Bearer ") for name, value in values.items() if _SECRET_NAME.search(name))

    def __call__(self, text: str) -> str:
        """The text without secrets, and without what no database or platform takes: NULs and lone surrogates."""
        # First, as taking NULs out can join the letters of a secret.
        text = text.replace("\0", "")
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return text.encode(errors="replace").decode()

    def _keep(self, secrets: Iterable[str]) -> None:
        self._secrets = sorted({*self._secrets, *secrets}, key=len, reverse=True)

"""Keeps the operator's secrets out of logs, results and traces."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

MASK = "[secret]"

# Shorter values, such as "true" or "none", would garble ordinary text.
_SHORTEST = 8
_SURELY_NO_WORD = 12
_LOGIN = re.compile(r"(?<=://)[^/\s:@]*:([^/\s@]+)@|(?<=[?&])password=([^&\s]+)")
_SECRET_NAME = re.compile(r"TOKEN|SECRET|KEY$|PASSWORD|PASSWD|CREDENTIAL$|AUTHORIZATION|COOKIE|_PAT$", re.IGNORECASE)


class Mask:
    def __init__(self) -> None:
        self._secrets: list[str] = []

    def add(self, secrets: Iterable[str]) -> None:
        known = {*self._secrets, *(secret for secret in secrets if len(secret) >= _SHORTEST)}
        self._secrets = sorted(known, key=len, reverse=True)

    def add_named(self, values: Mapping[str, str]) -> None:
        """Those whose name suggests a secret, and the password in any address."""
        for login in (found for value in values.values() for found in _LOGIN.finditer(value)):
            password = unquote(login[1] or login[2])
            # By itself, a short one such as "postgres" may be an ordinary word.
            self.add([login[0], password if len(password) >= _SURELY_NO_WORD else ""])
        self.add(value.removeprefix("Bearer ") for name, value in values.items() if _SECRET_NAME.search(name))

    def __call__(self, text: str) -> str:
        """The text without secrets, and without what no database or platform takes: NULs and lone surrogates."""
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return text.replace("\0", "").encode(errors="replace").decode()

"""A `Refusal` is an exception whose message is written for people."""

import re

from pydantic import ValidationError

from scheduler.base.masking import masked

_QUOTED = re.compile("(?<=“)[^“”]+")


class Refusal(Exception):
    """Something cannot be done. The message is a sentence that names the cause and the next step."""

    def __str__(self) -> str:
        """What it quotes of a person's words may hold a password."""
        return _QUOTED.sub(lambda quoted: masked(quoted[0]), super().__str__())


class Unfit(Refusal):
    """The rest of the text does not fit its verb, so it may be a request that begins with that word."""


class Unknown(Refusal):
    """It does not exist, or this person can't see it. Which of the two is never told."""


class NotAllowed(Refusal):
    """The person can see it, and may not do this."""


class Conflict(Refusal):
    """It is not in a state that allows this."""


class TooOften(Refusal):
    pass


class PrivateHost(Refusal):
    def __init__(self, host: str) -> None:
        super().__init__(
            f"{host} is a private address. An admin can allow it with `addresses allow URL`, "
            "or the operator can list its host under [network] hosts in config.toml."
        )
        self.host = host
        self.url: str | None = None
        """A caller that knows the whole address sets it here."""


def first_fault(error: ValidationError) -> str:
    """The field and what is wrong with it. Never its value, which may be a secret."""
    fault = error.errors(include_input=False)[0]
    field = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        return f"{field} is not a known setting."
    cause = fault["msg"].removeprefix("Value error, ").removesuffix(".")
    return f"{field}: {cause}." if field else f"{cause}."

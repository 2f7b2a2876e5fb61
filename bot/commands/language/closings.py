"""Recognise the words with which people end a command, which add nothing to it."""

import re

_PLEASE = re.compile(r"(?i),?\splease[.!?]*$")


def without_please(text: str) -> str:
    return _PLEASE.sub("", text)


def without_closing(text: str) -> str:
    return without_please(text).rstrip(".!?")

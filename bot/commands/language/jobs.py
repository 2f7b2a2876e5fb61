"""Read what the words beside the timing ask for: the job, and what is said to duly about it."""

import re
from collections.abc import Collection
from dataclasses import replace

from bot.commands.language.options import CHANNEL, check_conditions, split_clauses, split_name
from scheduler.model.options import Job, Task

_QUOTED = r"""["“„«'‘](?P<text>.+)["”“»'’]"""
_LINK_WORD = r"(?:\s*[:,-]\s*|\s+)(?:(?:to|that|about|of)\s+)?"


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(rf"(?:please\s+)?{source}", re.IGNORECASE | re.DOTALL)


_REMINDER = _pattern(rf"remind\s+(?P<whom>me|us|everyone|everybody|the\s+team|[#@][\w.-]*\w){_LINK_WORD}(?P<text>.+)")
_QUOTATION = _pattern(rf"(?:say|post|send):?\s+{_QUOTED}(?:\s+(?:in|to)\s+(?P<to>{CHANNEL}))?\.?")
_SAYING = _pattern(r"say:?\s+(?P<text>.+)")
_UNFINISHED = _pattern(r"(?:say|remind(?:\s+me(?:\s+to)?)?)\W*")
_CHECK = _pattern(r"(?:check|monitor|ping)\s(?:(?:that|if|whether)\s)?(?P<url>https?://\S*[^\s,;.])(?P<rest>.*)")

MEANS_A_TIMING = re.compile(
    r"(?i)\b(?:every|each|hourly|daily|nightly|(?:bi)?weekly|monthly|remind|tomorrow|(?:at|in) \d+(?:\b|[ap]m))\b"
)
READY_MADE: dict[str, tuple[Job, str]] = {
    "heartbeat": ("heartbeat", "every 30 minutes"),
    "dream": ("dream", "every day at 03:00"),
}
"""This gives for each name its job, and its timing if none is given."""


def read_task(words: str, agents: Collection[str] = ()) -> Task | None:
    """Read the task from the words, or return None if they do not say what to do."""
    if not words or _UNFINISHED.fullmatch(words):
        return None
    words, named = split_name(words)
    task = _task_in(words, agents)
    return task and replace(task, said=task.said | named)


def _task_in(words: str, agents: Collection[str]) -> Task | None:
    if reminder := _REMINDER.fullmatch(words):
        whom, text = reminder["whom"], _unquoted(reminder["text"])
        to = "dm" if whom.lower() == "me" else whom if whom.startswith("#") else None
        return Task(
            "message",
            f"{whom} {text}" if whom.startswith("@") else text,
            {"reminder": True} | ({"to": [to]} if to else {}),
        )
    brief, said = split_clauses(words, agents)
    if quotation := _QUOTATION.fullmatch(words):
        return Task("message", quotation["text"], {"to": [quotation["to"]]} if quotation["to"] else {})
    if quotation := _QUOTATION.fullmatch(brief):
        return Task(
            "message",
            quotation["text"],
            said | ({"to": [quotation["to"], *said.get("to", ())]} if quotation["to"] else {}),
        )
    if saying := _SAYING.fullmatch(words):
        return Task("message", saying["text"])
    task = Task("agent", brief, said)
    if brief.lower() in READY_MADE:
        return replace(task, job=READY_MADE[brief.lower()][0], text=brief.lower())
    check = None if said.keys() & {"agent", "writes"} else _CHECK.fullmatch(brief)
    if check and (conditions := check_conditions(check["rest"])) is not None:
        return Task("check", check["url"], said | conditions)
    return task if brief else None


def check_start(sentence: str) -> int | None:
    """Find where a check begins that runs to the end of the sentence. Its numbers are its own, and no timing."""
    found = _CHECK.search(sentence)
    task = found and read_task(sentence[found.start() :])
    return found.start() if found and task and task.job == "check" else None


def _unquoted(text: str) -> str:
    quoted = re.fullmatch(_QUOTED, text, re.DOTALL)
    return quoted["text"] if quoted else text

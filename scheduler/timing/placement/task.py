"""The task is what is left, as typed, when the timing is cut out."""

import re

from scheduler.timing.grammar import parts
from scheduler.timing.placement.context import Passage

DIVIDER = " :: "  # Whatever follows it is the task, even where it reads like timing.
_SEAM_BEFORE = re.compile(r"(?>(?:[\s,;:(\[|–—]|(?<!\S)-+|\b(?:and|and also|and again|plus)\b)*)\Z", re.IGNORECASE)
_SEAM_AFTER = re.compile(r"(?:[\s,;)\]|–—→]|:(?!\w+:)|[.!](?!\w)|[-=]>|-+(?=[ \t]|\Z))*")
_SEAM_REACH = 40


def divided(passages: list[Passage], *more: str) -> str:
    """Return the request rewritten so that these passages and `more`, and nothing else, are its timing."""
    return " ".join([*map(_standing_alone, passages), *more]) + DIVIDER + task_without(passages)


def _standing_alone(passage: Passage) -> str:
    """Return it without the "for" of "a reminder for 5pm"."""
    set_for = isinstance(passage.items[0].part, parts.Dates | parts.Times)
    return passage.typed.removeprefix("for ") if set_for else passage.typed


def left_over(timing: list[Passage]) -> list[int]:
    """Return where the task's words are among the tokens."""
    taken = {at for passage in timing for at in range(passage.first, passage.last)}
    return [at for at, token in enumerate(timing[0].c.tokens) if at not in taken and not token.is_punctuation]


def task_without(passages: list[Passage]) -> str:
    c = passages[0].c
    task = ""
    end = 0
    for passage in sorted(passages, key=lambda passage: passage.first):
        start = c.tokens[passage.first].start
        task = _joined(task, c.text[end:start], first=not end)
        end = c.tokens[passage.last - 1].end
        if seam := _SEAM_BEFORE.search(task, max(0, len(task) - _SEAM_REACH)):
            task = task[: seam.start()]
    task = _joined(task, c.text[end:], first=False).strip()
    return task if task.strip(".!?*_") else ""


def _joined(task: str, rest: str, first: bool) -> str:
    if first:
        return rest
    if not task:
        return _without_seam(rest)
    rest = rest.lstrip(")]")
    if rest.startswith((".", "!")) and task.endswith((".", "!", "?")):
        return task + rest[1:]
    if rest.strip() in ("", "."):
        return task
    return task + (rest[1:] if rest.startswith(", to ") else rest)


def _without_seam(text: str) -> str:
    seam = _SEAM_AFTER.match(text)
    end = seam.end() if seam else 0
    bullet = text.find("\n", 0, end)  # A dash that starts a new line is the task's own.
    return text[bullet:].lstrip() if bullet >= 0 else text[end:]

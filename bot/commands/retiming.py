"""An edit may give only part of a timing. What it leaves out stays as it is."""

import re
from contextlib import suppress
from zoneinfo import ZoneInfo

from bot.commands import days, views
from bot.commands.compose import read_timing
from bot.commands.options import Options
from scheduler.errors import Refusal
from scheduler.moments import now
from scheduler.timing import Recurrence, Request

_CLOCK = r"(?:\d\d?(?:[:.h]\d\d)?\s?(?:[ap]\.?m\.?)?|noon|midnight)"
_TIMES_ALONE = re.compile(rf"(?i)(?:from\s{_CLOCK}\sto\s|at\s)?({_CLOCK}(?:(?:,|,?\sand)\s{_CLOCK}){{0,24}})")
_TIMES_DESCRIBED = re.compile(r" at \d\d:\d\d(?::\d\d)?(?:(?:,| and) \d\d:\d\d)*")
_LIMITS = {
    "until": r"until|till|end(?:ing)?(?:\son)?",
    "starting": r"start(?:ing)?(?:\s(?:on|from))?",
    "except": r"except|skip|(?:but\s)?not(?:\srun)?|don['’]t\srun",
}
_MEANT_ONCE = re.compile(r"(?i)\bonce\b|\d{4}-\d\d-\d\d|DTSTART|COUNT=")


def is_part(words: str, recurrence: Recurrence) -> bool:
    """Times, a start, an end or an exception."""
    if _TIMES_ALONE.fullmatch(words):
        return True
    try:
        limited = _limited(words, views.in_own_zone(recurrence))
        return bool(limited and not _read(limited, recurrence.zone).task)
    except Refusal:
        # The preview explains it, or asks. But “start the backup” is a task.
        return bool(re.match(r"(?i)until|till|starting|except|but\snot|not\s", words))


def whole(words: str, recurrence: Recurrence) -> str:
    """The timing that these words give a schedule."""
    if recurrence.repeats or recurrence.after(now()):
        words = completed(words, views.in_own_zone(recurrence), recurrence.zone)
    check_still_repeats(words, recurrence)
    return words


def completed(words: str, described: str, zone: ZoneInfo) -> str:
    """New times keep the days of the timing that is `described`, new days keep its times, and a limit keeps both."""
    had_times: list[str] = _TIMES_DESCRIBED.findall(described.partition(", starting")[0])
    if times := _TIMES_ALONE.fullmatch(words):
        if len(had_times) != 1:
            raise Refusal(f"It runs like this now: {described}. Give its whole timing, as in: every weekday at 9:15")
        return described.replace(had_times[0], f" at {times[1]}", 1)
    if not _repeats(words, zone) and (limited := _limited(words, described)):
        return limited
    with suppress(Refusal):
        if len(had_times) == 1 and days.has_no_time(_read(words, zone)) and not _read(words + had_times[0], zone).task:
            return words + had_times[0]
    return words


def check_still_repeats(words: str, recurrence: Recurrence) -> None:
    try:
        new = _read(words, recurrence.zone).recurrence
    except Refusal:
        # The preview explains it.
        return
    if recurrence.repeats and not (new.repeats or new.is_never or _MEANT_ONCE.search(words)):
        raise Refusal(
            "It repeats now, and that would make it run only once. Give its whole timing, as in “every Friday at 9”, "
            "or say “once on Friday”."
        )


def _limited(words: str, described: str) -> str | None:
    for limit, spellings in _LIMITS.items():
        if said := re.fullmatch(rf"(?is)(?:{spellings})\s(.+)", words):
            # A timing has one start and one end, but any number of exceptions.
            kept = described if limit == "except" else re.sub(rf", {limit} [^,]*", "", described)
            return f"{kept}, {limit} {said[1]}"
    return None


def _repeats(words: str, zone: ZoneInfo) -> bool:
    """They are a whole timing, and nothing else."""
    with suppress(Refusal):
        return (request := _read(words, zone)).recurrence.repeats and not request.task
    return False


def _read(words: str, zone: ZoneInfo) -> Request:
    return read_timing(Options(text=words), zone, now())

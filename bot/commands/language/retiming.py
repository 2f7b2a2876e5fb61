"""An edit may give only part of a timing. What it leaves out stays as it is."""

import re
from contextlib import suppress
from zoneinfo import ZoneInfo

from bot.commands.drafts.options import Options
from bot.commands.drafts.validation import read_timing
from bot.commands.language import days
from bot.commands.schedules import schedule_cards
from scheduler.base.errors import Refusal
from scheduler.base.moments import now
from scheduler.timing import Recurrence, Request

_CLOCK = r"(?:\d\d?(?:[:.h]\d\d)?\s?(?:[ap]\.?m\.?)?|noon|midnight)"
_TIMES = re.compile(
    rf"(?is)(?:from\s(?P<was>{_CLOCK})\sto\s|(?:start\s)?at\s)?(?P<times>{_CLOCK}(?:(?:,|,?\sand)\s{_CLOCK}){{0,24}})"
    r"(?:,?\s(?P<limit>(?:until|starting|except|but\snot)\s.+))?"
)
_TIMES_DESCRIBED = re.compile(r" at \d\d:\d\d(?::\d\d)?(?:(?:,| and) \d\d:\d\d)*")
_LIMITS = {
    "until": r"until|till|end(?:ing)?(?:\son)?",
    "starting": r"start(?:ing)?(?:\s(?:on|from))?",
    "except": r"except|skip|(?:but\s)?not(?:\srun)?|don['’]t\srun",
}
_MEANT_ONCE = re.compile(r"(?i)\bonce\b|\d{4}-\d\d-\d\d|DTSTART|COUNT=")


def is_part(words: str, recurrence: Recurrence) -> bool:
    """Times, a start, an end or an exception."""
    if _TIMES.fullmatch(words):
        return True
    try:
        limited = _limited(words, schedule_cards.in_own_zone(recurrence))
        return bool(limited and not _read(limited, recurrence.zone).task)
    except Refusal:
        # The preview explains it, or asks. But “start the backup” is a task.
        return bool(re.match(r"(?i)until|till|starting|except|but\snot|not\s", words))


def whole(words: str, recurrence: Recurrence) -> str:
    """The timing that these words give a schedule."""
    if recurrence.repeats or recurrence.after(now()):
        words = completed(words, schedule_cards.in_own_zone(recurrence), recurrence.zone)
    check_still_repeats(words, recurrence)
    return words


def is_limit(words: str) -> bool:
    return _limited(words, "") is not None


def completed(words: str, described: str, zone: ZoneInfo) -> str:
    """New times keep the days of the timing that is `described`, new days keep its times, and a limit keeps both."""
    had_times: list[str] = _TIMES_DESCRIBED.findall(described.partition(", starting")[0])
    unclear = Refusal(f"It runs like this now: {described}. Give its whole timing, as in: every weekday at 9:15")
    if said := _TIMES.fullmatch(words):
        if len(had_times) != 1 or (said["was"] and " and " in had_times[0]):
            raise unclear
        retimed = described.replace(had_times[0], f" at {said['times']}", 1)
        return _limited(said["limit"] or "", retimed) or retimed
    if not _repeats(words, zone) and (limited := _limited(words, described)):
        return limited
    if not _lacks_time(words, zone):
        return words
    if len(had_times) != 1:
        # “Only on weekdays” would turn an interval into one run a day.
        if re.match(r"(?i)(?:only|on)\s", words):
            raise unclear
        return words
    with_limits = words + described[described.index(had_times[0]) :]
    return with_limits if _repeats(with_limits, zone) else words + had_times[0]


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


def _lacks_time(words: str, zone: ZoneInfo) -> bool:
    with suppress(Refusal):
        return days.has_no_time(_read(words, zone)) and not _read(f"{words} at 10:00", zone).task
    return False


def _read(words: str, zone: ZoneInfo) -> Request:
    return read_timing(Options(text=words), zone, now())

"""Change one part of a recurrence, and keep the others."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from math import inf
from zoneinfo import ZoneInfo

from scheduler.timing.errors import TimingError
from scheduler.timing.explain import Wording, wording_of
from scheduler.timing.patterns import day_text
from scheduler.timing.recurrence import Recurrence
from scheduler.timing.request import Request, parse_request

_CLOCK = r"(?:\d\d?(?:[:.h]\d\d)?\s?(?:[ap]\.?m\.?)?|noon|midnight)"
_TIMES = re.compile(
    rf"(?is)(?:from\s(?P<was>{_CLOCK})\sto\s|(?:start\s)?at\s)?(?P<times>{_CLOCK}(?:(?:,|,?\sand)\s{_CLOCK}){{0,24}})"
    r"(?:,?\s(?P<limit>(?:until|starting|except|but\snot)\s.+))?"
)
_LIMITS = {
    "until": r"until|till|end(?:ing)?(?:\son)?",
    "starting": r"start(?:ing)?(?:\s(?:on|from))?",
    "except": r"except|skip|(?:but\s)?not(?:\srun)?|don['’]t\srun",
}


def amend(recurrence: Recurrence, words: str, now: datetime) -> str:
    """Return the whole timing that the words give a recurrence.

    New times keep its days, new days keep its times, and both keep its start, end and exceptions. The result is
    in words, so that a preview can still ask about the new part, or say what it assumed.
    """
    zone, kept = recurrence.zone, _wording(recurrence)
    if said := _TIMES.fullmatch(words):
        times = {time for rule in recurrence.timetable.rules for time in rule.times(0)}
        if not (kept and kept.times) or (said["was"] and len(times) > 1):
            raise _no_place(recurrence)
        retimed = kept._replace(times=f"at {said['times']}", end=_day_of_last_run(recurrence) or kept.end)
        return _limited(retimed, said["limit"] or "")
    if is_limit(words) and not _repeats(words, zone, now):
        if not kept:
            raise _no_place(recurrence)
        return _limited(kept, words)
    if not _lacks_time(words, zone, now):
        return words
    if kept and kept.times:
        whole = str(kept._replace(days=words))
        return whole if _repeats(whole, zone, now) else str(Wording(words, kept.times))
    # “Only on weekdays” would turn an interval into one run a day.
    if re.match(r"(?i)(?:only|on)\s", words):
        raise _no_place(recurrence)
    return words


def is_part(recurrence: Recurrence, words: str, now: datetime) -> bool:
    """Tell whether the words are only times, a start, an end or an exception."""
    if _TIMES.fullmatch(words):
        return True
    if not is_limit(words):
        return False
    with suppress(TimingError):
        if kept := _wording(recurrence):
            return not _read(_limited(kept, words), recurrence.zone, now).task
    # The preview explains it, or asks. But “start the backup” is a task.
    return bool(re.match(r"(?i)until|till|starting|except|but\snot|not\s", words))


def is_limit(words: str) -> bool:
    """Tell whether the words begin like a start, an end or an exception."""
    return _limit(words) is not None


def _limit(words: str) -> tuple[str, str] | None:
    for kind, spellings in _LIMITS.items():
        if said := re.fullmatch(rf"(?is)(?:{spellings})\s(.+)", words):
            return kind, said[1]
    return None


def _limited(kept: Wording, words: str) -> str:
    if not (limit := _limit(words)):
        return str(kept)
    kind, rest = limit
    # A timing has one start and one end, but any number of exceptions.
    others = {"starting": kept._replace(start=""), "until": kept._replace(end="")}.get(kind, kept)
    return f"{others}, {kind} {rest}"


def _wording(recurrence: Recurrence) -> Wording | None:
    return None if recurrence.is_never else wording_of(recurrence.timetable)


def _day_of_last_run(recurrence: Recurrence) -> str | None:
    """Widen an end that falls on a run to its whole day, so that a later time does not lose that run."""
    timetable = recurrence.timetable
    for rule in timetable.rules:
        if rule.until < inf and timetable.after(rule.until - 1) == rule.until:
            return f"until {day_text(timetable.local(rule.until).toordinal())}"
    return None


def _no_place(recurrence: Recurrence) -> TimingError:
    kept = str(_wording(recurrence) or recurrence.describe())
    return TimingError(
        f"It runs like this now: {kept[0].upper()}{kept[1:]}. Give its whole timing, as in: every weekday at 9:15"
    )


def _repeats(words: str, zone: ZoneInfo, now: datetime) -> bool:
    """Tell whether the words are a whole repeating timing, and nothing else."""
    with suppress(TimingError):
        return (request := _read(words, zone, now)).recurrence.repeats and not request.task
    return False


def _lacks_time(words: str, zone: ZoneInfo, now: datetime) -> bool:
    with suppress(TimingError):
        return _read(words, zone, now).lacks_time and not _read(f"{words} at 10:00", zone, now).task
    return False


def _read(words: str, zone: ZoneInfo, now: datetime) -> Request:
    return parse_request(words, now=now, zone=zone, min_gap=timedelta(minutes=1))

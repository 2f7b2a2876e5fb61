"""Work out a clause's times of day, in seconds after midnight. Those of the following night come to over 24 hours."""

from scheduler.timing.days import DAY, HOUR, MINUTE
from scheduler.timing.errors import NotUnderstood, TimingError
from scheduler.timing.grammar.parts import Clock, Times, Window
from scheduler.timing.grammar.vocabulary import DAY_PARTS
from scheduler.timing.hours import DAY_PART_WINDOWS, EARLIEST_BARE_HOUR, NOON, clock_text, edges, in_day_part, in_list
from scheduler.timing.meaning.clauses import Clause
from scheduler.timing.meaning.setting import Setting

DEFAULT_TIME = 9 * HOUR


def stated_times(clause: Clause, setting: Setting) -> list[float]:
    """Return the times of a clause that has no interval."""
    if clause.windows:
        raise NotUnderstood("That is a stretch of the day. Give a time, or an interval: “every hour from 9 to 5”.")
    names = clause.day_parts.names if clause.day_parts else ()
    if not clause.clocks:
        for name in names:
            setting.assume(f"{name} is {clock_text(DAY_PARTS[name] * HOUR)}")
        if not names:
            setting.assume(f"{clock_text(DEFAULT_TIME)}, as no time was given", "default_time")
        return [DAY_PARTS[name] * HOUR for name in names] or [DEFAULT_TIME]
    if names:
        return _in_day_parts(clause.clocks, names)
    times = in_list(clause.clocks)
    *others, last = clause.clocks
    if (
        last.suffixed
        and others
        and all(not one.settled and EARLIEST_BARE_HOUR <= one.seconds < last.seconds - NOON for one in others)
    ):
        readings = (times, [clock.seconds + NOON for clock in others] + times[-1:])
        options = [", ".join(map(clock_text, reading)) for reading in readings]
        prompt = "Are the earlier times in the morning or in the evening?"
        raise setting.ask(setting.item_of(Times), prompt, {f"At {text}": f"at {text}" for text in options})
    for clock, seconds in zip(clause.clocks, times, strict=True):
        if not clock.settled and clock.seconds < 10 * HOUR and seconds != clock.seconds:
            setting.assume(f"{clock_text(clock.seconds).lstrip('0').removesuffix(':00')} is {clock_text(seconds)}")
    return times


def _in_day_parts(clocks: tuple[Clock, ...], names: tuple[str, ...]) -> list[float]:
    if len(clocks) == 1:
        return [in_day_part(clocks[0], name) for name in names]
    if len(names) == len(clocks):
        return list(map(in_day_part, clocks, names))
    if len(names) > 1:
        raise NotUnderstood("I can't match those times to the parts of the day. Give each with am or pm.")
    # In "8am and 8 at night", the part of the day belongs to the last time alone.
    own = clocks[0].suffixed and not clocks[-1].suffixed
    return [clock.seconds if own and clock.suffixed else in_day_part(clock, names[0]) for clock in clocks]


def stepped_times(clause: Clause, setting: Setting, first: int = 0) -> list[float]:
    """Return every step through each window, both ends included. Without windows, through the day from `first`."""
    if clause.step < MINUTE or clause.step >= DAY:
        raise TimingError("Within a day or a window, an interval must be from a minute to under 24 hours.")
    times: list[float] = []
    for opens, closes in _spans(clause, setting) or [(first % clause.step, DAY - 1)]:
        if not clause.past_hour:
            times += range(opens, closes + 1, clause.step)
            continue
        hours = range(opens - opens % HOUR, closes + 1, max(clause.step, HOUR))
        marks = (hour + minute * MINUTE for hour in hours for minute in minutes_past(clause))
        times += [mark for mark in marks if opens <= mark <= closes]
    return times


def minutes_past(clause: Clause) -> list[int]:
    """Return the minutes of the hour at which an interval that keeps to the clock runs."""
    stated = clause.past_hour.minutes if clause.past_hour else ()
    if clause.step % MINUTE or (HOUR % clause.step and clause.step % HOUR):
        raise NotUnderstood("That interval does not keep to the same minutes each hour. Give a window: “from 9 to 5”.")
    each = min(clause.step, HOUR) // MINUTE
    return sorted({minute for first in stated or (0,) for minute in range(first % each, 60, each)})


def _spans(clause: Clause, setting: Setting) -> list[tuple[int, int]]:
    names = clause.day_parts.names if clause.day_parts else ()
    if not clause.windows:
        spans = [(DAY_PART_WINDOWS[name][0] * HOUR, DAY_PART_WINDOWS[name][1] * HOUR) for name in names]
        for name, (opens, closes) in zip(names, spans, strict=True):
            setting.assume(f"{name} is {clock_text(opens)} to {clock_text(closes)}")
        return spans
    windows = clause.windows.windows
    if len(names) == 1:
        windows = tuple(_opening_in(names[0], window) for window in windows)
    spans = [edges(window) for window in windows]
    if clause.windows.office:
        setting.assume(f"office hours are {clock_text(spans[0][0])} to {clock_text(spans[0][1])}")
    return spans


def _opening_in(part: str, window: Window) -> Window:
    if window.opens is None or window.opens.settled:
        return window
    return window._replace(opens=Clock(in_day_part(window.opens, part)))


def outside(windows: list[Window], times: list[float], setting: Setting) -> list[float]:
    for window in windows:
        opens, closes = edges(window)
        if window.opens and window.opens == window.closes:
            closes = opens
        elif window.opens and window.closes:
            setting.assume(f"{clock_text(opens)} is left out, and {clock_text(closes)} is not")
            closes -= 1
        kept = [time for time in times if (time - opens) % DAY > closes - opens]
        if kept == times:
            raise NotUnderstood(
                f"No run falls at {clock_text(opens)}, so I can't leave it out. Put the exception last."
            )
        times = kept
    return times

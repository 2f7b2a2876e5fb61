"""Decide what a bare hour means: alone, in a part of the day, in a list, and at the edge of a window."""

from collections.abc import Sequence

from scheduler.timing.days import DAY, HOUR, MINUTE
from scheduler.timing.errors import TimingError
from scheduler.timing.grammar.parts import Clock, Window

NOON = 12 * HOUR
EARLIEST_BARE_HOUR = 7 * HOUR
# What "every hour in the morning" covers, and where a stated time may lie.
DAY_PART_WINDOWS = {"morning": (9, 12), "afternoon": (12, 17), "evening": (18, 21), "night": (21, 30)}
_DAY_PART_LIMITS = {"morning": (0, 13), "afternoon": (12, 20), "evening": (15, 25), "night": (17, 31)}


def clock_text(seconds: float) -> str:
    minutes, second = divmod(seconds % DAY, MINUTE)
    text = f"{int(minutes // 60):02}:{int(minutes % 60):02}"
    return f"{text}:{second:09.6f}".rstrip("0").rstrip(".") if second else text


def alone(clock: Clock) -> float:
    return clock.seconds + NOON * (not clock.settled and clock.seconds < EARLIEST_BARE_HOUR)


def in_day_part(clock: Clock, part: str) -> float:
    """Return seconds after midnight. The small hours of a night are the next day's, so they come to over 24 hours."""
    low, high = _DAY_PART_LIMITS[part]
    base = clock.seconds if clock.settled else clock.seconds % NOON
    options = [base, base + DAY] if clock.settled else [base, base + NOON, base + DAY]
    for seconds in options:
        if low * HOUR <= seconds < high * HOUR:
            return seconds
    raise TimingError(f"{clock_text(alone(clock))} is not in the {part}. Give the time alone, with am or pm.")


def in_list(clocks: Sequence[Clock]) -> list[float]:
    """Settle listed hours in order, so that "6 and 9am" starts at 06:00, and "8, 2 and 8" ends at 20:00."""
    times = [alone(clock) for clock in clocks]
    for at, clock in enumerate(clocks):
        if clock.settled:
            continue
        later = [other.seconds for other in clocks[at + 1 :] if other.settled]
        if times[at] > clock.seconds and (
            (later and clock.seconds < later[0] <= times[at]) or (at == 0 and clock in clocks[1:])
        ):
            times[at] = clock.seconds
        elif at and times[at] <= times[at - 1] < times[at] + NOON < DAY:
            in_order = len(clocks) > 2 or clocks[at - 1].settled or times[at] == times[at - 1]
            times[at] += NOON * in_order
    return times


def edges(window: Window) -> tuple[int, int]:
    """Return when a window opens and closes. One that runs overnight closes at over 24 hours."""
    opens, closes = window
    if opens is None or closes is None:
        return int(alone(opens)) if opens else 0, int(alone(closes)) if closes else DAY - 1
    start = alone(opens)
    if not opens.settled and closes.suffixed:
        start = (closes.seconds - ((closes.seconds - opens.seconds) % NOON or NOON)) % DAY
    elif not opens.settled and closes.settled and opens.seconds < closes.seconds and closes.seconds >= NOON:
        start = opens.seconds
    elif not (opens.settled or closes.settled) and closes.seconds <= opens.seconds:
        start = opens.seconds  # "From 6 to 2" is an early shift rather than a night.
    cycle = DAY if closes.settled else NOON
    return int(start), int(start + ((closes.seconds - start) % cycle or cycle))

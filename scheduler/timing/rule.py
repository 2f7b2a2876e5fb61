"""Work out the moments (Unix times) that one RRULE gives on one day. The rules for clock changes are here."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from math import inf
from typing import NamedTuple
from zoneinfo import ZoneInfo

from scheduler.timing.days import DAY, EVERY_DAY, HOUR, MINUTE, Days, Unit


class Rule(NamedTuple):
    days: Days = EVERY_DAY
    hours: tuple[int, ...] = ()
    minutes: tuple[int, ...] = ()
    seconds: tuple[int, ...] = ()
    tick: Unit | None = None  # The frequency, where it is under a day; `days` is then only a filter.
    ticks: int = 1
    phase: int = 0
    until: float = inf

    @property
    def step(self) -> int:
        """The seconds of elapsed time between the runs of a plain interval; 0 for a wall-clock rule."""
        if self.tick is None or self.hours or self.minutes or self.seconds or self.days != EVERY_DAY:
            return 0
        return self.tick * self.ticks

    def counted_from(self, start: datetime) -> "Rule":
        """Write out what DTSTART implies, so that the rule no longer needs it."""
        if step := self.step:
            return self._replace(phase=int(start.timestamp()) % step)
        unit, days = self.tick or Unit.DAILY, self.days.counted_from(start)
        if days is self.days and self.hours and self.minutes and self.seconds and self.ticks == 1:
            return self
        return self._replace(
            days=days,
            hours=self.hours or ((start.hour,) if unit > HOUR else ()),
            minutes=self.minutes or ((start.minute,) if unit > MINUTE else ()),
            seconds=self.seconds or (start.second,),
            phase=(start.toordinal() * DAY + seconds_of(start)) // unit % self.ticks,
        )

    def times(self, day: int | None = None) -> tuple[int, ...]:
        """Return the wall-clock times on `day`, or on any day, in seconds after midnight."""
        if day is None or self.tick is None:
            return _times(self.hours, self.minutes, self.seconds, 1, 1, 0)
        phase = (self.phase - day * DAY // self.tick) % self.ticks
        return _times(self.hours, self.minutes, self.seconds, self.tick, self.ticks, phase)

    def moments_on(self, day: int, zone: ZoneInfo) -> Sequence[int]:
        begins, ends, steady = day_bounds(day, zone)
        moments: Sequence[int]
        if step := self.step:
            moments = range(begins + (self.phase - begins) % step, ends, step)
        elif steady:
            moments = [begins + seconds for seconds in self.times(day)]
        else:
            # Python reads a time in the gap as moved on by the gap, and one in the fold as its first pass.
            walls = [wall_time(day, seconds, zone) for seconds in self.times(day)]
            moments = [int(wall.timestamp()) for wall in walls]
            if self.tick and not self.hours:  # "Every hour" includes the hour that comes twice.
                moments += [int(max(wall.timestamp(), wall.replace(fold=1).timestamp())) for wall in walls]
        return moments if self.until > ends + DAY else [moment for moment in moments if moment <= self.until]


def rules_at(times: Iterable[int], days: Days) -> list[Rule]:
    """Return the fewest RRULEs that say these times: one multiplies its hours by its minutes, so 9:00 and 17:30 need
    two.
    """
    minutes_of = defaultdict(list)
    for moment in sorted(set(times)):
        hour, minute, second = moment // HOUR, moment % HOUR // MINUTE, moment % MINUTE
        # BYSETPOS counts times as well as days, so under it each time is a rule.
        minutes_of[hour, second, moment if days.positions else 0].append(minute)
    hours_of = defaultdict(list)
    for (hour, second, apart), minutes in minutes_of.items():
        hours_of[tuple(minutes), second, apart].append(hour)
    return [Rule(days, tuple(hours), minutes, (second,)) for (minutes, second, _), hours in hours_of.items()]


def interval_rule(step: int) -> Rule:
    tick = next(unit for unit in (Unit.HOURLY, Unit.MINUTELY, Unit.SECONDLY) if step % unit == 0)
    return Rule(tick=tick, ticks=step // tick)


def seconds_of(wall: datetime) -> int:
    return wall.hour * HOUR + wall.minute * MINUTE + wall.second


def wall_time(day: int, seconds: float, zone: ZoneInfo) -> datetime:
    return datetime.combine(date.fromordinal(day), time(), zone) + timedelta(seconds=seconds)


@lru_cache(maxsize=4096)
def day_bounds(day: int, zone: ZoneInfo) -> tuple[int, int, bool]:
    """Return when the day begins and ends, and whether its clocks run straight through."""
    midnight, last = wall_time(day, 0, zone), wall_time(day, DAY - 1, zone).replace(fold=1)
    ends = int(wall_time(day, DAY, zone).timestamp())
    return int(midnight.timestamp()), ends, midnight.utcoffset() == last.utcoffset()


@lru_cache(maxsize=512)
def _times(
    hours: tuple[int, ...], minutes: tuple[int, ...], seconds: tuple[int, ...], tick: int, ticks: int, phase: int
) -> tuple[int, ...]:
    grid = (h * HOUR + m * MINUTE + s for h in hours or range(24) for m in minutes or range(60) for s in seconds)
    return tuple(moment for moment in grid if moment // tick % ticks == phase)

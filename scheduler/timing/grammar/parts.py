"""A timing is made of these parts. The grammar finds them in any order, and `compose` gives them their meaning."""

from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from scheduler.timing.days import Days, Unit
from scheduler.timing.errors import TimingError
from scheduler.timing.rule import Rule


class Clock(NamedTuple):
    seconds: float  # after midnight; for a bare hour, as if it were 24-hour
    settled: bool = True  # False for a bare "at 5"
    suffixed: bool = False  # "5pm", whose suffix a neighbour may share


class Times(NamedTuple):
    clocks: tuple[Clock, ...]


class DayParts(NamedTuple):
    names: tuple[str, ...]
    recurring: bool = False
    today: bool = False


class Window(NamedTuple):
    opens: Clock | None
    closes: Clock | None


class Windows(NamedTuple):
    windows: tuple[Window, ...]
    office: bool = False  # "office hours" also means business days, unless days are named


class PastHour(NamedTuple):
    """This is a time past each hour, as in "at :15".

    With no minutes it is "on the clock": multiples of the interval.
    """

    minutes: tuple[int, ...]


class Step(NamedTuple):
    """A step is an interval within a day, as in "every 90 minutes"."""

    seconds: int


class Cadence(NamedTuple):
    """A cadence is an interval on the calendar, as in "every 2 weeks"."""

    unit: Unit
    interval: int = 1
    quarters: bool = False
    weeks: tuple[int, ...] = ()  # the week numbers of "odd weeks"


class Frequency(NamedTuple):
    """A frequency says how often and leaves open when, as in "twice a month"."""

    times: int
    per: Cadence


class Period(NamedTuple):
    first: int
    last: int
    is_range: bool = False  # "12 to 16 March" names each of its days, and "next week" does not
    annual: bool = False  # given without a year


class Dates(NamedTuple):
    """These are the days that match one of `patterns` or are among `days`, as far as `months` and `within` allow."""

    patterns: tuple[Days, ...] = ()
    days: tuple[int, ...] = ()
    months: tuple[int, ...] = ()
    within: Period | None = None
    recurring: bool | None = False  # None where the words allow both: "on Tuesday and Thursday"


class Roll(NamedTuple):
    """A roll moves a run off a day, as in "or the business day before"."""

    direction: int


class Offset(NamedTuple):
    """An offset is a delay, as in "in 2 hours". Seconds are elapsed time; the rest is counted on the calendar."""

    months: int = 0
    days: int = 0
    seconds: int = 0
    business_days: int = 0


class Point(NamedTuple):
    dates: Dates | None = None
    clock: Clock | None = None
    offset: Offset | None = None
    exclusive: bool = False


class Bounds(NamedTuple):
    start: Point | None = None
    end: Point | None = None


class Lasting(NamedTuple):
    """This says how long a timing lasts, as in "for 3 weeks"."""

    length: Offset
    from_now: bool = False


class Count(NamedTuple):
    runs: int


class Except(NamedTuple):
    dates: tuple[Dates, ...] = ()
    holidays: tuple[str, ...] = ()
    windows: tuple[Window, ...] = ()


class InZone(NamedTuple):
    zone: ZoneInfo | TimingError  # An unclear zone is placed like any other, so it is never left in the task.
    explicit: bool = True  # False for a place without the word "time", which may be the task's


class Cron(NamedTuple):
    rules: tuple[Rule, ...]
    zone: ZoneInfo | None = None


class ICalendar(NamedTuple):
    lines: str


class Instant(NamedTuple):
    at: datetime


class Filler(NamedTuple):
    """Fillers belong to a timing and add nothing to it, like "sharp" and "forever"."""

    word: str


class Problem(NamedTuple):
    """These words are wrong or unclear as timing, which matters only if they turn out not to be the task's."""

    error: TimingError


Part = (
    Times | DayParts | Windows | PastHour | Step | Cadence | Frequency | Dates | Roll | Offset | Bounds | Lasting
    | Count | Except | InZone | Cron | ICalendar | Instant | Filler | Problem
)  # fmt: skip


class Item(NamedTuple):
    """An item is a part, the tokens that it was read from, and how it is joined to the one before: "", "," or "and"."""

    part: Part
    first: int
    last: int  # exclusive
    joint: str = ""

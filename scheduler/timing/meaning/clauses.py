"""Sort the parts of a timing into clauses: "weekdays at 9" and "Saturdays at noon" are two."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

from scheduler.timing.days import BUSINESS_DAYS, Days, Unit
from scheduler.timing.errors import NotUnderstood
from scheduler.timing.grammar import parts
from scheduler.timing.grammar.parts import Clock, Dates, Item, Part, Point

NO_DATES = Dates()


@dataclass
class Clause:
    cadence: parts.Cadence | None = None
    dates: Dates = NO_DATES
    offset: parts.Offset | None = None
    roll: parts.Roll | None = None
    clocks: tuple[Clock, ...] = ()
    day_parts: parts.DayParts | None = None
    step: int = 0
    windows: parts.Windows | None = None
    past_hour: parts.PastHour | None = None
    exceptions: list[parts.Except] = field(default_factory=list)

    @property
    def has_days(self) -> bool:
        today = self.day_parts and (self.day_parts.today or self.day_parts.recurring)
        return bool(self.cadence or self.dates != NO_DATES or self.offset or today)

    @property
    def has_times(self) -> bool:
        return bool(self.clocks or self.day_parts or self.step or self.windows or self.past_hour)

    @property
    def repeats(self) -> bool:
        every_part = self.day_parts and self.day_parts.recurring
        every_day_of = self.dates.within and self.dates.within.is_range
        return bool(self.cadence or self.step or self.past_hour or self.dates.recurring or every_part or every_day_of)

    def take(self, part: Part) -> bool:
        """Add the part, unless the clause has one of its kind."""
        match part:
            case parts.Cadence() if self.cadence in (None, part):
                self.cadence = part
            case parts.Dates() if merged := _merged(self.dates, part):
                self.dates = merged
            case parts.Offset() if not self.offset:
                self.offset = part
            case parts.Roll() if not self.roll:
                self.roll = part
            case parts.Times() if not self.clocks:
                self.clocks = part.clocks
            case parts.DayParts() if not self.day_parts or self.day_parts.names == part.names:
                self.day_parts = self.day_parts or part
            case parts.Step() if self.step in (0, part.seconds):
                self.step = part.seconds
            case parts.Windows() if not self.windows:
                self.windows = part
            case parts.PastHour() if not self.past_hour:
                self.past_hour = part
            case _:
                return False
        return True


def _merged(one: Dates, other: Dates) -> Dates | None:
    """Merge two that narrow each other, such as "Tuesday" and "next week"."""
    if one == NO_DATES:
        return other
    both_name_days = (one.patterns or one.days) and (other.patterns or other.days)
    if both_name_days or (one.months and other.months) or (one.within and other.within):
        return None
    recurring = one.recurring or other.recurring
    if (one.patterns or other.patterns) and len(one.months or other.months) > 1:  # "In January and July on the 10th"
        recurring = True
    return Dates(
        one.patterns or other.patterns,
        one.days or other.days,
        one.months or other.months,
        one.within or other.within,
        recurring,
    )


@dataclass
class Terms:
    """The clauses, and what holds for them all."""

    clauses: list[Clause] = field(default_factory=lambda: [Clause()])
    start: Point | None = None
    end: Point | None = None
    lasting: parts.Lasting | None = None
    count: int | None = None
    frequency: Item | None = None
    notation: parts.Cron | parts.ICalendar | parts.Instant | None = None

    def take(self, item: Item) -> bool:
        match part := item.part:
            case parts.Bounds(start, end) if not (start and self.start) and not (end and self.end):
                self.start, self.end = start or self.start, end or self.end
            case parts.Lasting() if not self.lasting:
                self.lasting = part
            case parts.Count(runs) if self.count is None:
                self.count = runs
            case parts.Frequency() if not self.frequency:
                self.frequency = item
            case parts.Cron() | parts.ICalendar() | parts.Instant() if not self.notation:
                self.notation = part
            case parts.Except():
                self.clauses[-1].exceptions.append(part)
            case parts.Problem(error):
                raise error
            case _:
                return isinstance(part, parts.Filler | parts.InZone)
        return True


_CLAUSE_PARTS = (
    parts.Cadence, parts.Dates, parts.Offset, parts.Roll, parts.Times, parts.DayParts, parts.Step, parts.Windows,
    parts.PastHour,
)  # fmt: skip


def sort_out(items: list[Item], text_of: Callable[[Item], str]) -> Terms:
    terms = Terms()
    bounded = False
    for at, item in enumerate(items):
        clause = terms.clauses[-1]
        if not isinstance(item.part, _CLAUSE_PARTS):
            if not terms.take(item):
                raise _repeated(text_of(item))
            bounded |= (
                clause.has_days
                and clause.has_times
                and isinstance(item.part, parts.Bounds | parts.Lasting | parts.Count)
            )
            continue
        added = (
            item.joint == "and"
            and (clause.has_days or clause.has_times)
            and not text_of(item).lower().startswith("only")
        )
        if not added and clause.take(item.part):
            continue
        if bounded:
            raise NotUnderstood("A start or an end holds for the whole schedule. Put it last, or make two schedules.")
        before = items[at - 1]
        if not item.joint and isinstance(before.part, parts.Except):
            terms.clauses.append(_at_another_time(before.part, item.part, clause))
            continue
        if not (item.joint or (clause.has_days and clause.has_times and type(before.part) is not type(item.part))):
            raise _repeated(text_of(item))
        if _restates_day(clause, items[at:]):
            raise _repeated(text_of(item))
        following = Clause()
        following.take(item.part)
        timed_next = any(isinstance(later.part, parts.Times) and not later.joint for later in items[at + 1 : at + 2])
        if len(clause.clocks) > 1 and isinstance(before.part, parts.Times) and not (item.joint or timed_next):
            # In "weekdays at 9 and 11 on weekends" the list of times ran on into the next clause.
            clause.clocks, following.clocks = clause.clocks[:-1], clause.clocks[-1:]
        terms.clauses.append(following)
    _share(terms)
    return terms


def _restates_day(clause: Clause, rest: list[Item]) -> bool:
    """Tell whether a second day may be the first again, as in "Friday at 3, March 5"."""
    part = rest[0].part
    single = isinstance(part, parts.Dates) and not part.recurring and clause.has_times and not clause.repeats
    listed = any(item.joint == "and" or isinstance(item.part, parts.Times | parts.DayParts) for item in rest)
    return single and clause.has_days and not listed


def _at_another_time(exception: parts.Except, part: Part, clause: Clause) -> Clause:
    """Handle an exception that names its own time, as in "every day at 9, except Sundays at 10"."""
    moved = exception.dates[0] if len(exception.dates) == 1 and not exception.holidays else NO_DATES
    if (
        not moved.patterns
        or not isinstance(part, parts.Times)
        or len(clause.clocks) != 1
        or part.clocks == clause.clocks
    ):
        raise NotUnderstood("To give some days other times, list both: “weekdays at 9 and weekends at 11”.")
    return Clause(dates=moved._replace(recurring=True), clocks=part.clocks)


def _repeated(text: str) -> NotUnderstood:
    return NotUnderstood(
        f"“{text[:60]}” does not fit with the rest of the timing. Say each thing once, or join two with “and”."
    )


def _share(terms: Terms) -> None:
    """Give a clause that leaves something out what its neighbour said."""
    clauses = terms.clauses
    for clause in clauses:
        if (
            clause.windows
            and clause.windows.office
            and not (clause.cadence or clause.dates.patterns or clause.dates.days)
        ):
            clause.dates = clause.dates._replace(patterns=(Days(Unit.WEEKLY, weekdays=BUSINESS_DAYS),), recurring=True)
    if len(clauses) == 2 and not clauses[0].repeats and clauses[1].repeats and not terms.start:
        first, then = clauses
        if then.dates == NO_DATES and not then.clocks and not first.day_parts and len(first.clocks) < 2:
            # "Tomorrow at 9, and then every week"
            dates = first.dates if first.dates != NO_DATES else None
            terms.start = Point(dates, first.clocks[0] if first.clocks else None, first.offset)
            del clauses[0]
    for earlier, later in pairwise(clauses):
        if not later.has_days and earlier.has_days:
            later.cadence, later.dates = earlier.cadence, earlier.dates
            if earlier.day_parts and earlier.day_parts.recurring and not earlier.cadence and earlier.dates == NO_DATES:
                later.cadence = parts.Cadence(Unit.DAILY)
        elif not later.has_days and earlier.windows and later.clocks:
            later.cadence = parts.Cadence(Unit.DAILY)
        elif earlier.repeats and not later.repeats and later.dates.patterns:
            later.dates = later.dates._replace(recurring=True)
            if earlier.cadence and earlier.cadence.unit == later.dates.patterns[0].unit:
                later.cadence = earlier.cadence
        if later.windows and not later.step:
            later.step = earlier.step
    for later, earlier in pairwise(reversed(clauses)):
        if not earlier.has_times:
            _copy_times(later, earlier)
        if not earlier.has_days and not earlier.step:
            earlier.cadence, earlier.dates = later.cadence, later.dates
        elif later.dates.patterns and earlier.dates.patterns and not earlier.repeats and later.repeats:
            earlier.dates = earlier.dates._replace(recurring=True)
    for earlier, later in pairwise(clauses):
        if not later.has_times:
            _copy_times(earlier, later)


def _copy_times(source: Clause, target: Clause) -> None:
    target.clocks, target.step, target.windows = source.clocks, source.step, source.windows
    target.past_hour = source.past_hour
    target.day_parts = source.day_parts and parts.DayParts(source.day_parts.names)

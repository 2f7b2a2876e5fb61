"""A setting is when and where a timing is being read, and what has been assumed so far."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from math import ceil
from zoneinfo import ZoneInfo

from scheduler.timing.days import Days, Unit
from scheduler.timing.errors import Ambiguous, NotUnderstood, question
from scheduler.timing.grammar.cursor import Cursor
from scheduler.timing.grammar.parts import Dates, Item, Offset, Period
from scheduler.timing.grammar.periods import month_period
from scheduler.timing.patterns import first_match, shifted
from scheduler.timing.request import Assumption, Guess
from scheduler.timing.rule import seconds_of, wall_time


@dataclass
class Setting:
    c: Cursor
    items: list[Item]
    now: datetime  # in `zone`
    zone: ZoneInfo
    assumptions: list[Assumption] = field(default_factory=list)
    relative: bool = False
    needs_zone: bool = True

    @property
    def today(self) -> int:
        return self.now.toordinal()

    def assume(self, text: str, kind: Guess = "meaning") -> None:
        if (assumption := Assumption(kind, text)) not in self.assumptions:
            self.assumptions.append(assumption)

    def text_of(self, item: Item) -> str:
        return self.c.typed(item.first, item.last)

    def item_of(self, kind: type) -> Item:
        return next(item for item in self.items if isinstance(item.part, kind))

    def ask(self, item: Item, prompt: str, replacements: Mapping[str, str]) -> Ambiguous:
        tokens = self.c.tokens
        return question(prompt, self.c.text, tokens[item.first].start, tokens[item.last - 1].end, replacements)

    def moment(self, day: int, seconds: float) -> float:
        return wall_time(day, seconds, self.zone).timestamp()

    def local(self, moment: float) -> datetime:
        return datetime.fromtimestamp(moment, self.zone)

    def later(self, moment: float, offset: Offset) -> int:
        """Return a later moment, rounded up to a second so that nothing is early."""
        if offset != Offset(seconds=offset.seconds):
            local = self.local(ceil(moment))
            moment = self.moment(shifted(local.toordinal(), offset), seconds_of(local))
        return ceil(moment) + offset.seconds


def period_of(dates: Dates, earliest: int) -> Period:
    """Return the first stretch of days that `dates` names, from `earliest` on."""
    if dates.days:
        return Period(min(dates.days), max(dates.days))
    if dates.patterns:
        patterns = [pattern._replace(months=pattern.months or dates.months) for pattern in dates.patterns]
        day = first_match(dates.within.first if dates.within else earliest, patterns)
        if dates.within and day > dates.within.last:
            raise NotUnderstood("That day does not fall in the period that you named. Check both.")
        return Period(day, day)
    if dates.within:
        return dates.within
    first = date.fromordinal(first_match(earliest, [Days(Unit.DAILY, months=dates.months)])).replace(day=1)
    in_a_row = next((ahead for ahead in range(1, 12) if (first.month + ahead - 1) % 12 + 1 not in dates.months), 12)
    return month_period(first, in_a_row)

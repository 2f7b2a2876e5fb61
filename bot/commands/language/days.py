# SHIM: for scheduler.timing.named_days, until the dispatcher takes UnknownDay as it takes Unfit.
from collections.abc import Callable
from typing import TypeVar
from zoneinfo import ZoneInfo

from bot.commands.context import Unfit
from scheduler.timing import named_days
from scheduler.timing.errors import UnknownDay

T = TypeVar("T")


def _unfit(read: Callable[[str, ZoneInfo], T]) -> Callable[[str, ZoneInfo], T]:
    def reading(words: str, zone: ZoneInfo) -> T:
        try:
            return read(words, zone)
        except UnknownDay as unknown:
            raise Unfit(str(unknown)) from None

    return reading


YEARS, today, start_of = named_days.YEARS, named_days.today, named_days.start_of
past_day, month_in = _unfit(named_days.past_day), _unfit(named_days.month_in)
coming_day, end_in = _unfit(named_days.coming_day), _unfit(named_days.end_in)

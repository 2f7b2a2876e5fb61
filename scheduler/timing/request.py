"""Turn a person's words into a task and a recurrence."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from scheduler.timing.errors import TimingError
from scheduler.timing.recurrence import Recurrence

MAX_LENGTH = 12_000


Guess = Literal["default_time", "default_day", "meaning"]


class Assumption(NamedTuple):
    """An assumption is something that the words left open, and how the preview says that it was settled."""

    kind: Guess
    text: str


@dataclass(frozen=True)
class Request:
    """A request is the task and the timing that a text asks for."""

    task: str  # as typed; "" when the text is timing only
    recurrence: Recurrence
    assumed: tuple[Assumption, ...] = ()
    relative: bool = False  # It counts from `now`, so parse it again at Confirm.
    needs_zone: bool = True  # False if the text names a zone, or the instants are the same in all.

    @property
    def assumptions(self) -> tuple[str, ...]:
        """Return the text of each assumption, such as "09:00, as no time was given"."""
        return tuple(each.text for each in self.assumed)

    @property
    def lacks_time(self) -> bool:
        return any(each.kind == "default_time" for each in self.assumed)


def parse_request(text: str, *, now: datetime, zone: ZoneInfo, min_gap: timedelta = timedelta(minutes=5)) -> Request:
    """Understand "every weekday at 8:30 list open PRs". Raises TimingError, whose message is for the person."""
    if len(text) > MAX_LENGTH:
        raise TimingError(f"That is {len(text):,} characters, and I read up to {MAX_LENGTH:,}. Shorten the task.")
    # The grammar is most of this package, and most commands never read words, so it is loaded on first use.
    from scheduler.timing.understanding import understand

    return understand(text, now, zone, min_gap)

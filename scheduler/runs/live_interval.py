"""A Live schedule counts its interval from the end of its last run."""

from datetime import UTC, datetime, timedelta

from scheduler.timing import Recurrence


def next_time(recurrence: Recurrence, ended_at: datetime) -> datetime | None:
    """Its recurrence still says when it starts, rests and ends."""
    following = recurrence.after(ended_at)
    return following and max(following.astimezone(UTC), ended_at + (recurrence.shortest_gap() or timedelta()))

"""Tell the present, and write instants, spans, counts and excerpts for people."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo


def now() -> datetime:
    return datetime.now(UTC)


def day_and_time(instant: datetime, zone: ZoneInfo) -> str:
    """Write an instant like `Mon 4 Jan 08:30`, with the year if it is another, and the seconds where they matter."""
    local, present = instant.astimezone(zone), now().astimezone(zone)
    year = f" {local.year}" if local.year != present.year else ""
    is_imminent = 0 < (instant - now()).total_seconds() < 600
    seconds = f":{local:%S}" if local.second and is_imminent else ""
    return f"{local:%a} {local.day} {local:%b}{year} {local:%H:%M}{seconds}"


def counted(number: float, noun: str) -> str:
    return f"{number:,.10g} {noun}{'' if number == 1 else 's'}"


def excerpt(text: str, length: int = 200) -> str:
    flat = " ".join(text[: 2 * length].split())
    return flat if len(flat) <= length and len(text) <= 2 * length else f"{flat[:length]}…"


def spelled(span: timedelta) -> str:
    minutes = round(span.total_seconds() / 60)
    if minutes < 120:
        return counted(minutes, "minute")
    return counted(round(minutes / 60), "hour") if minutes < 48 * 60 else counted(round(minutes / 1440), "day")

from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo, available_timezones

import pytest

from scheduler.timing import Recurrence
from tests.timing.reading import assert_reads_back, occurrences, read

DAY = timedelta(days=1)


def local_times(text: str, zone: str, after: str, count: int) -> list[str]:
    now = datetime.fromisoformat(after).replace(tzinfo=ZoneInfo(zone))
    return [f"{instant:%H:%M%z}" for instant in occurrences(read(text, now, ZoneInfo(zone)).recurrence, count, now)]


@pytest.mark.parametrize(
    ("text", "zone", "after", "expected"),
    [
        ("daily at 9", "Europe/Helsinki", "2027-01-04T10:00", "09:00+0200"),
        ("daily at 9", "America/Toronto", "2027-03-13T00:00", "09:00-0500 09:00-0400"),
        ("daily at 9", "America/Toronto", "2027-11-06T00:00", "09:00-0400 09:00-0500"),
        ("every 2 hours", "America/Toronto", "2027-03-13T23:00", "01:00-0500 04:00-0400 06:00-0400"),
        ("every 2 hours", "America/Toronto", "2027-11-06T23:00", "01:00-0400 02:00-0500 04:00-0500"),
        ("daily at 02:30", "America/New_York", "2027-03-13T00:00", "02:30-0500 03:30-0400 02:30-0400"),
        ("daily at 01:30", "America/New_York", "2027-11-07T00:00", "01:30-0400 01:30-0500"),
        ("daily at 02:15", "Australia/Lord_Howe", "2027-10-02T00:00", "02:15+1030 02:45+1100 02:15+1100"),
        ("daily at 01:45", "Australia/Lord_Howe", "2027-04-04T00:00", "01:45+1100 01:45+1030"),
        ("30 * * * *", "America/New_York", "2027-11-07T01:00", "01:30-0400 01:30-0500 02:30-0500"),
        ("30 1-2 * * *", "America/New_York", "2027-11-07T01:00", "01:30-0400 02:30-0500"),
        ("30 * * * *", "America/New_York", "2027-03-14T01:00", "01:30-0500 03:30-0400 04:30-0400"),
    ],
)
def test_runs_across_a_clock_change(text, zone, after, expected):
    assert local_times(text, zone, after, len(expected.split())) == expected.split()


def test_from_inside_the_repeated_hour_the_next_run_is_still_ahead():
    toronto = ZoneInfo("America/Toronto")
    now = datetime(2027, 11, 7, 1, 30, fold=1, tzinfo=toronto)
    soon = read("in 10 minutes", now, toronto).recurrence
    interval = read("every 15 minutes", now, toronto).recurrence

    assert read("daily at 01:45", now, toronto).recurrence.after(now).day == 8
    assert soon.after(now) - now == timedelta(minutes=10)
    assert interval.after(now) - now == timedelta(minutes=15)
    assert_reads_back(soon, now)
    assert_reads_back(interval, now)


def test_a_run_missed_while_the_clocks_went_forward_is_caught_up_once():
    london = ZoneInfo("Europe/London")
    eve = datetime(2027, 3, 27, 12, tzinfo=london)
    recurrence = read("daily at 01:30", eve, london).recurrence
    due = recurrence.after(eve)

    assert due == datetime(2027, 3, 28, 1, 30, tzinfo=UTC)
    assert recurrence.catch_up(due, datetime(2027, 3, 28, 3, 10, tzinfo=london)) == (due, 0)


def test_the_answer_does_not_depend_on_the_zone_of_now():
    now = datetime(2027, 3, 14, 5, tzinfo=UTC)

    assert read("tomorrow at 9", now.astimezone(ZoneInfo("America/Chicago"))) == read("tomorrow at 9", now)


def clock_changes(zone: ZoneInfo) -> list[date]:
    noons = [datetime(2027, 1, 1, 12, tzinfo=zone) + DAY * number for number in range(366)]
    return [today.date() for today, tomorrow in pairwise(noons) if today.utcoffset() != tomorrow.utcoffset()]


@pytest.mark.parametrize("stride", [7, pytest.param(1, marks=pytest.mark.long)])
def test_in_every_zone_nothing_runs_twice_or_is_dropped(stride):
    zones = [ZoneInfo(key) for key in sorted(available_timezones() - {"localtime"})[::stride]]
    changes = [(zone, day) for zone in zones for day in clock_changes(zone)]
    assert len(changes) > 300 // stride

    for zone, day in changes:
        rule = f"DTSTART;TZID={zone.key}:{day:%Y%m%d}T000000\nRRULE:FREQ="
        walls = [datetime.combine(day + DAY * later, time(hour, 30), zone) for later in range(2) for hour in range(24)]
        wanted = sorted({wall.astimezone(UTC) for wall in walls})
        by_the_clock = Recurrence.from_text(f"{rule}DAILY;BYMINUTE=30;BYHOUR={','.join(map(str, range(24)))}")
        elapsed = occurrences(Recurrence.from_text(f"{rule}HOURLY;INTERVAL=4"), 13, wanted[0] - DAY)

        assert occurrences(by_the_clock, len(wanted), wanted[0] - DAY) == wanted, zone
        assert {later - earlier for earlier, later in pairwise(elapsed)} == {timedelta(hours=4)}, zone

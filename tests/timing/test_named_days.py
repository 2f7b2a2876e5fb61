"""The past days that commands name, on Tuesday 12 January 2027."""

import pytest

from scheduler.timing import named_days
from scheduler.timing.errors import UnknownDay
from tests.timing.reading import BERLIN, NOW


@pytest.fixture(autouse=True)
def _on_a_tuesday(monkeypatch):
    monkeypatch.setattr(named_days, "now", lambda: NOW)


@pytest.mark.parametrize(
    ("words", "day"),
    [
        ("last night", "2027-01-11"),
        ("today", "2027-01-12"),
        ("Tuesday", "2027-01-12"),
        ("on Wed", "2027-01-06"),
        ("last Sunday", "2027-01-10"),
        ("3 days ago", "2027-01-09"),
        ("Jan 4th", "2027-01-04"),
        ("25 December", "2026-12-25"),
        ("Dec 25", "2026-12-25"),
        ("4 March 2025", "2025-03-04"),
        ("2027-02-01", "2027-02-01"),
    ],
)
def test_a_past_day_is_the_latest_that_fits(words, day):
    assert named_days.past_day(words, BERLIN).isoformat() == day


@pytest.mark.parametrize(
    "words", ["", "banana Monday", "Monday report", "31 Feb", "3/4", "noon", "March", "tomorrow", "2027-13-45", "5"]
)
def test_a_day_is_not_guessed(words):
    with pytest.raises(UnknownDay):
        named_days.past_day(words, BERLIN)

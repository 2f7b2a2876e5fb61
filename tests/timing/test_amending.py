"""An edit changes one part of a timing, and keeps the others."""

from zoneinfo import ZoneInfo

import pytest

from bot.commands.drafts.editor_timing import values_of, words_for
from scheduler.timing import TimingError, amend
from tests.timing.reading import NOW, described, occurrences, read


def amended(timing, words):
    return read(amend(read(timing).recurrence, words, NOW))


def test_new_days_keep_the_time_and_the_end():
    found = occurrences(amended("every day at 7 for 2 weeks", "every Thursday").recurrence, 9)

    assert [f"{at:%a %d %H:%M}" for at in found] == ["Thu 14 07:00", "Thu 21 07:00"]


@pytest.mark.parametrize("timing", ["every day at 7 for 2 weeks", "every day at 7 for 14 runs"])
@pytest.mark.parametrize("time", ["08:15", "06:00"])
def test_a_new_time_keeps_every_day(timing, time):
    found = occurrences(amended(timing, time).recurrence, 20)

    assert [f"{at:%d %H:%M}" for at in found] == [f"{day} {time}" for day in range(13, 27)]


def test_a_new_time_is_never_taken_for_the_end():
    with pytest.raises(TimingError, match="Give its whole timing"):
        amended("every hour on the hour until Friday at 5pm", "9:15")


def test_a_new_end_replaces_the_old_one():
    request = amended("daily at 8 until 1 March", "until 1 April")

    assert described(request) == "Every day at 08:00, until Thu 1 Apr 2027"


@pytest.mark.parametrize("timing", ["weekdays at 9", "on 3 March at 11", "every 2 hours starting 1 March at 9"])
def test_another_zone_keeps_the_wall_clock(timing):
    tokyo = ZoneInfo("Asia/Tokyo")

    assert read(timing).recurrence.in_zone(tokyo) == read(timing, zone=tokyo).recurrence


@pytest.mark.parametrize(
    ("timing", "repeat"),
    [
        ("daily at 7", "day"),
        ("weekdays at 8:30", "weekday"),
        ("every Monday and Friday at 9", "week"),
        ("monthly on the 15th at 9", "month"),
        ("monthly on the 30th at 9", "month"),
        ("on the last day of every month at 9", "month"),
        ("every other Monday at 9", "words"),
        ("daily at 9 until 1 March", "words"),
        ("daily at 9 and 17:00", "words"),
    ],
)
def test_the_controls_of_a_form_say_the_same_timing(timing, repeat):
    values = values_of(read(timing).recurrence)

    assert values["repeat"] == repeat
    assert read(words_for(values)).recurrence == read(timing).recurrence

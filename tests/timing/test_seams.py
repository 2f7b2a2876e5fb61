"""A task that ends or begins with words about time never changes a timing that is complete without them."""

from contextlib import suppress

import pytest

from scheduler.timing import TimingError
from tests.timing.reading import read, sampled, table

TIMINGS = (
    "every day at 10:30",
    "daily at 7",
    "every weekday at 8:30",
    "weekdays at 9",
    "every Monday at 9",
    "on Friday at 4",
    "tomorrow at 8",
    "at 10:30 every day",
    "every 2 hours",
    "every 30 minutes from 9 to 5",
    "monthly on the 15th at 10",
    "on 3 March at 11",
    "in 20 minutes",
)


def readings(layout: str, task: str) -> dict[str, bool]:
    """Return the requests that make a schedule, each with whether it has that timing and the whole task."""
    found = {}
    for timing in TIMINGS:
        for pause in ("", ","):
            text = layout.format(timing=timing, pause=pause, task=task)
            with suppress(TimingError):
                request = read(text)
                found[text] = (request.recurrence, request.task) == (read(timing).recurrence, task)
    return found


def misread(layout: str, task: str) -> list[str]:
    return [text for text, is_right in readings(layout, task).items() if not is_right]


@pytest.mark.parametrize(
    ("layout", "name", "floor"),
    [("{task}{pause} {timing}", "task_endings.txt", 0.75), ("{timing}{pause} {task}", "task_beginnings.txt", 0.65)],
)
def test_most_of_these_requests_are_understood(layout, name, floor):
    # A reader that refused everything would pass the other tests here.
    tasks = table(name)[::5]
    understood = sum(sum(readings(layout, task).values()) for (task,) in tasks)

    assert understood >= floor * len(tasks) * len(TIMINGS) * 2


@pytest.mark.parametrize("task", sampled(table("task_endings.txt"), 4))
def test_the_end_of_a_task_stays_out_of_the_timing_after_it(task):
    assert misread("{task}{pause} {timing}", task) == []


@pytest.mark.parametrize("task", sampled(table("task_beginnings.txt"), 4))
def test_the_start_of_a_task_stays_out_of_the_timing_before_it(task):
    assert misread("{timing}{pause} {task}", task) == []

"""Phrases and what they mean. The tables and cases.jsonl are model-written and model-labelled."""

import json
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from scheduler.timing import Ambiguous, NotUnderstood, TimingError, parse_request
from tests.timing.reading import BERLIN, NOW, assert_reads_back, described, occurrences, read, sampled, table

HERE = Path(__file__).parent
CASES = [json.loads(line) for line in (HERE / "cases.jsonl").read_text(encoding="utf-8").splitlines()]


def cases(*expecting: str):
    chosen = [case for case in CASES if any(key in case["expect"] for key in expecting)]
    return pytest.mark.parametrize("case", sampled(chosen, 100), ids=[case["id"] for case in chosen])


def read_case(case):
    return read(case["text"], datetime.fromisoformat(case["now"]), ZoneInfo(case["tz"]))


@cases("next")
def test_a_case_gives_its_occurrences_and_task(case):
    request = read_case(case)
    wanted = [datetime.fromisoformat(text) for text in case["expect"]["next"]]
    count = len(wanted) + case["expect"].get("finite", False)

    assert occurrences(request.recurrence, count, datetime.fromisoformat(case["now"])) == wanted
    assert request.task == (case["task"] or "")


@cases("gap_seconds")
def test_a_plain_interval_keeps_its_gap(case):
    found = occurrences(read_case(case).recurrence, 400, datetime.fromisoformat(case["now"]))

    assert {(later - earlier).total_seconds() for earlier, later in pairwise(found)} == {case["expect"]["gap_seconds"]}


@cases("ask", "refuse")
def test_an_unclear_or_impossible_case_makes_no_schedule(case):
    with pytest.raises(Ambiguous if "ask" in case["expect"] else TimingError):
        read_case(case)


@pytest.mark.parametrize(("text", "description"), sampled(table("timings.txt"), 100))
def test_a_timing_is_restated(text, description):
    request = read(text)

    assert (described(request), request.task) == (description, "")
    assert_reads_back(request.recurrence)


@pytest.mark.parametrize(("text", "description", "task"), sampled(table("tasks.txt"), 100))
def test_the_task_is_parted_from_the_timing(text, description, task):
    request = read(text)

    assert (described(request), request.task) == (description, task)


@pytest.mark.parametrize(("text", "labels"), [(text, labels) for text, *labels in table("questions.txt")])
def test_a_question_offers_readings_that_can_be_chosen(text, labels):
    with pytest.raises(Ambiguous) as asked:
        read(text)

    assert [reading.label for reading in asked.value.readings] == labels
    assert len({read(reading.text) for reading in asked.value.readings}) == len(labels)


@pytest.mark.parametrize("text", [text for (text,) in table("not_understood.txt")])
def test_a_word_that_cannot_be_placed_never_falls_into_the_task(text):
    with pytest.raises(NotUnderstood):
        read(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("yesterday at 3pm", "Mon 11 Jan 2027 at 15:00 has passed"),
        ("on 12 January at 8", "has passed"),
        ("every day at 9 until 1 Jan 2027", "ended in the past"),
        ("daily from 1 March 2027 until 1 Feb 2027", "ends before it starts"),
        ("every day at 25:00", "“25:00” is not a time of day"),
        ("on 31 April", "April has no day 31"),
        ("on 29 Feb 2027", "February has no day 29 in 2027"),
        ("the 6th Monday of every month", "at most five"),
        ("every Monday except Mondays", "would never run"),
        ("every 2 minutes", "2 minutes apart, and they must be at least 5 minutes"),
        ("every second say hi", "1 second apart"),
        ("every other second check the queue", "2 seconds apart"),
        ("every twenty second say hi", "20 seconds apart"),
        ("daily at 23:58 and 00:01", "3 minutes apart"),
        ("every 7 business days", "business days"),
        ("in 500 years", "over 50 years"),
        ("daily, 9000 times", "from 1 to 5,000"),
        ("0 25 * * *", "“25” is not a valid cron hour"),
        ("0 0 9 * * ?", "five fields"),
        ("@reboot", "start-up"),
        ("FREQ=DAILY;BYFOO=1", "BYFOO"),
        ("daily at 9 Europe/Atlantis", "Europe/Atlantis"),
        ("tomorrow 10am Europe/Berln vendor sync", "Europe/Berln"),
        ("daily at 9 " + "Ask who is in on Mondays and why. " * 200, "too many numbers"),
        ("daily at 9 post the news and at 5 post the weather", "two timings"),
        ("daily at 9 add " + "1, " * 500, "too many numbers"),
        ("daily at 9 " + "x" * 12_000, "up to 12,000"),
    ],
    ids=lambda value: value[:40],
)
def test_a_refusal_names_its_cause_and_is_not_worth_rewording(text, cause):
    with pytest.raises(TimingError, match=cause) as refused:
        read(text)

    assert not isinstance(refused.value, NotUnderstood | Ambiguous)


def test_questions_follow_one_another_and_keep_the_task():
    with pytest.raises(Ambiguous) as first:
        read("send the report biweekly at 9 until 04/05")
    with pytest.raises(Ambiguous) as second:
        read(first.value.readings[0].text)
    request = read(second.value.readings[0].text)

    assert request.task == "send the report"
    assert described(request) == "Every 2 weeks on Tuesday at 09:00, starting Tue 19 Jan 2027, until Tue 4 May 2027"


def test_nothing_after_the_divider_is_searched():
    numbers = "1, " * 500 + "every Monday"

    assert read(f"daily at 9 :: {numbers}").task == numbers


def test_a_long_brief_is_returned_as_typed():
    brief = "Summarize:\n\n" + "-  the tickets of Monday at 9,   top 5\n" * 300 + "Be brief."

    assert read(f"every weekday at 8:30\n{brief}").task == brief
    assert read(f"{brief}\nEvery weekday at 8:30").task == brief


@pytest.mark.parametrize(
    "sentence",
    ["Only on weekdays.", "Mon-Fri only.", "Skip German holidays.", "Stop after 5 runs.", "All times are JST."],
)
def test_timing_in_the_middle_of_a_long_brief_counts(sentence):
    filler = "Look through the tickets and describe what customers complain about. " * 40

    request = read(f"every day at 9 {filler}{sentence} {filler}")

    assert request.recurrence == read(f"every day at 9, {sentence}").recurrence != read("every day at 9").recurrence
    assert request.task.split() == filler.split() * 2


@pytest.mark.parametrize(
    "text", ["a few times a day", "several times per week", "sometime next week", "biweekly standup Monday 9am"]
)
def test_vague_words_come_to_a_schedule_in_two_answers(text):
    for _ in range(2):
        with pytest.raises(Ambiguous) as asked:
            read(text)
        text = asked.value.readings[0].text

    assert read(text).recurrence.after(NOW)


def test_odd_weeks_follow_the_week_number_over_new_year():
    december = NOW.replace(year=2026, month=12, day=20)

    found = occurrences(read("every Monday in odd weeks", december).recurrence, 3, december)

    assert [day.isocalendar().week for day in found] == [53, 1, 3]


@pytest.mark.parametrize(
    ("text", "assumptions"),
    [
        ("every Monday at 8:30", ()),
        ("every Monday", ("09:00, as no time was given",)),
        ("daily at 5", ("5 is 17:00",)),
        ("every evening", ("evening is 18:00",)),
        ("weekly at 9", ("Tuesday, as no day was given",)),
        ("monthly on the 31st at 9", ("the last day, in a month that is too short",)),
    ],
)
def test_the_preview_is_told_what_was_assumed(text, assumptions):
    assert read(text).assumptions == assumptions


@pytest.mark.parametrize(
    ("text", "relative", "needs_zone"),
    [
        ("in 5 minutes", True, False),
        ("every 2 hours", True, False),
        ("in 3 days at 9", True, True),
        ("every 2 hours from 8am", False, True),
        ("daily at 9", False, True),
        ("daily at 9 Tokyo time", False, False),
        ("@at:2027-10-01T09:00", False, True),
        ("@at:2027-10-01T09:00+05:30", False, False),
    ],
)
def test_a_request_says_what_it_depends_on(text, relative, needs_zone):
    request = read(text)

    assert (request.relative, request.needs_zone) == (relative, needs_zone)


def test_a_delay_is_rounded_up_so_that_it_is_never_early():
    now = NOW.replace(microsecond=300_000)

    assert read("in 5 seconds", now).recurrence.after(now) == NOW + timedelta(seconds=6)


def test_tomorrow_is_the_named_zones_tomorrow():
    request = read("tomorrow at 9am Tokyo time", NOW.replace(hour=20))

    assert request.recurrence.describe() == "Once on Thu 14 Jan 2027 at 09:00 (Asia/Tokyo)"


def test_the_caller_sets_the_shortest_gap():
    request = parse_request("every minute", now=NOW, zone=BERLIN, min_gap=timedelta(minutes=1))

    assert request.recurrence.shortest_gap() == timedelta(minutes=1)


@pytest.mark.parametrize("layout", ["{timing}, water the plants", "remind me {timing} to water the plants"])
@pytest.mark.parametrize("stride", [15, pytest.param(1, marks=pytest.mark.long)])
def test_no_timing_changes_its_meaning_beside_a_task(layout, stride):
    changed = []
    for timing, description in table("timings.txt")[::stride]:
        with suppress(TimingError):
            request = read(layout.format(timing=timing.rstrip(".")))
            if described(request) != description:
                changed.append(timing)

    assert changed == []

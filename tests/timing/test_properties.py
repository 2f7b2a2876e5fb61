from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from scheduler.timing import Ambiguous, Recurrence, TimingError, find_zone
from tests.timing.reading import NOW, assert_reads_back, occurrences, read

SEEDED = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))


def for_any(*strategies: st.SearchStrategy, examples: int = 150):
    """Check a property on a few seeded examples, and on many in the long suite."""

    def decorate(check):
        @pytest.mark.parametrize("count", [examples // 10, pytest.param(examples, marks=pytest.mark.long)])
        def test(count):
            settings(SEEDED, max_examples=count)(given(*strategies)(check))()

        return test

    return decorate


def one_of(choices: str) -> st.SearchStrategy[str]:
    return st.sampled_from(choices.split("|"))


DAYS = one_of(
    "every day|weekdays|every 3 days|every other week on Tue and Sun|Fri-Mon|monthly on the 30th|on the 1st and 31st|"
    "last business day of the quarter|second and last Thursday of every month|every 2 months on the 15th|"
    "every year on 29 Feb|every 2 years on the first Monday of March|every Monday in March|tomorrow|on 28 March|"
    "on the 25th of each month or the business day before|first business day of every week|every quarter on the 31st"
)
TIMES = one_of(
    "|at 9|at 2:30am|at midnight|at 8, 12:15 and 17:30|in the evening|every 45 minutes from 9 to 5|every 2 hours|"
    "every hour at :20|every 30 minutes|hourly from 10pm to 2am|at 9 and every Saturday at 11"
)
LIMITS = one_of(
    "|starting 20 March|until 1 June|for 3 months|for 7 runs|except Fridays|except in August|except Dec 20 to Jan 5|"
    "except next week|except the last Friday of the month|except German holidays|from 1 Feb 2027 to 5 Nov 2029"
)
ZONES = one_of("|Sydney time|UTC-3|America/Santiago")
NOWS = st.integers(0, 730 * 24).map(lambda hours: NOW + timedelta(hours=hours))


def listed(name: str, values: st.SearchStrategy[object]) -> st.SearchStrategy[str]:
    return st.lists(values, min_size=1, max_size=3).map(lambda found: f";{name}={','.join(map(str, found))}")


WEEKDAYS = one_of("MO|TU|WE|TH|FR|SA|SU")
BY_DAY = listed("BYDAY", WEEKDAYS)
BY_MONTH = listed("BYMONTH", st.integers(1, 12))
BY_MONTHDAY = listed("BYMONTHDAY", st.integers(-28, 28).filter(bool))
BY_NTH = listed("BYDAY", st.tuples(one_of("1|2|4|-1|-2"), WEEKDAYS).map("".join))
BY_POSITION = st.tuples(BY_DAY, listed("BYSETPOS", one_of("1|2|-1|-3"))).map("".join)
NOTHING = st.just("")
INTERVALS = one_of("|;INTERVAL=2|;INTERVAL=5|;INTERVAL=7")
CLOCK = (NOTHING | listed("BYHOUR", st.integers(0, 23)), NOTHING | listed("BYMINUTE", one_of("0|15|40")))
ENDS = one_of("|;COUNT=9|;UNTIL=20290301T120000Z")
RULES = st.one_of(
    st.tuples(st.just("HOURLY"), one_of("|;INTERVAL=5"), NOTHING | BY_DAY | BY_MONTHDAY, *CLOCK, ENDS),
    st.tuples(st.just("DAILY"), one_of("|;INTERVAL=5"), NOTHING | BY_DAY | BY_MONTH | BY_MONTHDAY, *CLOCK, ENDS),
    st.tuples(st.just("WEEKLY"), INTERVALS, NOTHING | BY_DAY, one_of("|;WKST=SU"), NOTHING | BY_MONTH, *CLOCK, ENDS),
    st.tuples(st.just("MONTHLY"), INTERVALS, NOTHING | BY_DAY | BY_MONTHDAY | BY_NTH | BY_POSITION, *CLOCK, ENDS),
    st.tuples(
        st.just("YEARLY"),
        one_of("|;INTERVAL=2"),
        NOTHING | BY_MONTH,
        NOTHING | BY_DAY | BY_MONTHDAY | BY_NTH | BY_POSITION,
        *CLOCK,
        ENDS,
    ),
    st.tuples(st.just("YEARLY"), one_of(";BYWEEKNO=1,20;BYDAY=MO|;BYWEEKNO=-1;BYDAY=SU|;BYYEARDAY=1,100,-1"), ENDS),
).map(lambda parts: f"RRULE:FREQ={''.join(parts)}")
WORDS = one_of(
    "every|other|at|on|in|the|of|and|,|to|from|until|except|for|next|last|first|2nd|31st|day|days|week|month|year|hour|"
    "minutes|quarter|Monday|weekdays|weekend|March|Feb|9|0|24|30|99999|1.5|9:30|pm|noon|midnight|night|tomorrow|today|"
    "2027|04/05|2027-02-30|starting|between|times|twice|a|half|past|business|end|before|after|UTC|holidays|*|-|::|(|\n|"
    "daily|hourly|now|check|that|FREQ=DAILY|@daily|@at:|9999|this"
)


@for_any(st.tuples(DAYS, TIMES, LIMITS, ZONES).map(" ".join), NOWS)
def test_words_are_described_and_stored_in_ways_that_read_back_the_same(text, now):
    try:
        request = read(text, now)
    except TimingError:
        assume(False)

    assert request.task == ""
    assert_reads_back(request.recurrence, now)


@for_any(RULES, NOWS)
def test_rules_agree_with_dateutil_where_clocks_do_not_change(rule, start):
    text = f"DTSTART:{start:%Y%m%dT%H%M%S}Z\n{rule}"
    recurrence = Recurrence.from_text(text)
    found = occurrences(recurrence, 15, NOW - timedelta(days=1))
    assume(found)

    assert found == list(islice(rrulestr(text), 15))
    assert all(earlier < later for earlier, later in pairwise(found))


@for_any(RULES, NOWS)
def test_rules_are_described_and_stored_in_ways_that_read_back_the_same(rule, start):
    recurrence = Recurrence.from_text(f"DTSTART;TZID=America/New_York:{start:%Y%m%dT%H%M%S}\n{rule}")
    assume(recurrence.after(NOW))

    assert_reads_back(recurrence)


@for_any(RULES, st.integers(0, 20))
def test_catching_up_counts_what_stepping_would_visit(rule, missed):
    recurrence = Recurrence.from_text(f"DTSTART;TZID=Europe/Berlin:20270320T023000\n{rule}")
    due = occurrences(recurrence, missed + 1)
    assume(due)

    assert recurrence.catch_up(due[0], due[-1] + timedelta(seconds=59)) == (due[-1], len(due) - 1)


@pytest.mark.thorough
@for_any(st.lists(WORDS, max_size=9).map(" ".join) | st.text(max_size=30), examples=500)
def test_any_text_gives_a_future_occurrence_or_a_sentence(text):
    try:
        assert read(text).recurrence.after(NOW) > NOW
    except Ambiguous as question:
        answers = [answer(reading.text) for reading in question.readings]
    except TimingError as error:
        answers = [str(error).endswith(".")]
    else:
        answers = [True]

    assert answers
    assert all(answers)


def answer(text: str) -> bool:
    with suppress(Ambiguous):
        return read(text).recurrence.after(NOW) is not None
    return True


@for_any(RULES, st.integers(0, 90), st.text("019,;:=-TZ \nx²", max_size=3))
def test_damaged_stored_text_is_refused_or_still_works(rule, at, damage):
    text = f"DTSTART;TZID=Europe/Berlin:20270104T083000\n{rule}"
    with suppress(TimingError):
        recurrence = Recurrence.from_text(text[:at] + damage + text[at + 1 :])

        assert (recurrence.after(NOW) or datetime.max.replace(tzinfo=UTC)) > NOW


@for_any(st.text(max_size=12) | one_of("../etc|Europe/|UTC+99|+5:3|America"))
def test_any_text_gives_a_loadable_zone_or_a_refusal(text):
    with suppress(TimingError):
        zone = find_zone(text)

        assert ZoneInfo(zone.key) == zone

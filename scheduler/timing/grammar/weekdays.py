"""Read days of the week: names, ranges, lists and initials."""

import re

from scheduler.timing.days import SATURDAY, SUNDAY, Days, Unit, plain_weekdays
from scheduler.timing.grammar.cursor import AND, THROUGH, Cursor, rule
from scheduler.timing.grammar.lengths import BUSINESS_DAY, BUSINESS_DAYS
from scheduler.timing.grammar.parts import Dates
from scheduler.timing.grammar.vocabulary import (
    MONTHS,
    PLURAL_WEEKDAYS,
    WEEKDAY_INITIALS,
    WEEKDAY_NAMES,
    WEEKDAYS,
    words,
)

_RUN_OF_INITIALS = re.compile(r"(mo?)?(tu?(?!h))?(we?)?(th|r)?(fr?)?(sa)?(su)?")
_NOT_INITIALS = words("mt mr wr tr rf wtf mot moth more mth mtr mfr msa tsa fsa rsa msu fsu rsu")
_WORKING_WEEK = f"{BUSINESS_DAY}|{BUSINESS_DAYS}|during the week|during the work week|during the working week"


@rule
def weekday(c: Cursor) -> int | None:
    word = c.word
    day = WEEKDAYS.get(word, PLURAL_WEEKDAYS.get(word))
    if word.endswith("day's") and c.peek(1).word in ("at", "and"):
        day = WEEKDAYS.get(word.removesuffix("'s"))
    if day is None:
        return None
    c.at += 1
    if len(word) < len("monday"):
        skip_abbreviation_dot(c)
    return day


def skip_abbreviation_dot(c: Cursor) -> None:
    if c.word == "." and c.peek(-1).end == c.token.start:
        c.at += 1


@rule
def weekdays(c: Cursor) -> Dates | None:
    since = c.at
    days: set[int] = set()
    end = c.at
    while group := _group(c, listed=bool(days)):
        if days and _date_follows(c):  # "Mondays and Friday 5 March"
            break
        days |= group
        end = c.at
        if not c.take(f"{AND}|and on|and every|, every|, on|, and on|and the") and c.sees("weekend|weekday"):
            break  # "Every Monday weekend sales"
    c.at = end
    if not days:
        return None
    said = c.words[since:end]
    plural = any(
        word in PLURAL_WEEKDAYS or word.endswith(("days", "day's", "ends")) or word == "every" for word in said
    )
    recurring: bool | None = plural or len(days) > 1
    if not plural and len(days) == 2 and (sum(word in WEEKDAY_NAMES for word in said) == 2 or "weekend" in said):
        recurring = None
    return Dates((Days(Unit.WEEKLY, weekdays=plain_weekdays(*days)),), recurring=recurring)


def _date_follows(c: Cursor) -> bool:
    return c.token.in_digits and c.peek(1).word in MONTHS


@rule
def _group(c: Cursor, listed: bool) -> set[int] | None:
    if c.take(_WORKING_WEEK):
        return set(range(SATURDAY))
    if c.take("weekend|weekends|week end|week - end|week ends|weekend day|weekend days"):
        return {SATURDAY, SUNDAY}
    between = c.take("between")
    first = weekday(c)
    if first is None:
        return None if between else _initials(c, listed)
    end = c.at
    hyphenated = c.word == "-"
    last = weekday(c) if c.take("and" if between else THROUGH) else None
    if last is None:
        c.at = end
        return None if between else {first}
    if hyphenated and c.word == "-" and c.peek(1).word in WEEKDAYS:  # "Mon-Wed-Fri" is a list.
        c.at += 1
        return {first, last, *c.list_of(weekday, "-")}
    c.take("inclusive")
    return _range(first, last)


def _range(first: int, last: int) -> set[int]:
    return {(first + ahead) % 7 for ahead in range((last - first) % 7 + 1)}


def _initials(c: Cursor, listed: bool) -> set[int] | None:
    """Read wording such as "MWF", "M-F" and "Tu/Th". One initial alone is more likely to be something else."""
    word = c.word
    if word in WEEKDAY_INITIALS:
        c.at += 1
        first = WEEKDAY_INITIALS[word]
        if c.take("-|to") and (last := c.take_from(WEEKDAY_INITIALS)) is not None:
            return {first, last, *c.list_of(_initial, "-")} if c.take("-") else _range(first, last)
        paired = c.word in ("/", ",", "and") and (c.peek(1).word in WEEKDAY_INITIALS or c.peek(1).word in WEEKDAYS)
        return {first} if paired or (listed and c.peek(-2).word in ("/", "and", ",") and word != "we") else None
    run = _RUN_OF_INITIALS.fullmatch(word)
    if not run or word in _NOT_INITIALS:
        return None
    c.at += 1
    return {day for day, initial in enumerate(run.groups()) if initial}


def _initial(c: Cursor) -> int | None:
    return c.take_from(WEEKDAY_INITIALS)

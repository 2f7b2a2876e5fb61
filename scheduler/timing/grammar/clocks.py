"""Read times of day, parts of the day, and windows."""

from scheduler.timing.days import DAY, HOUR, MINUTE
from scheduler.timing.errors import TimingError
from scheduler.timing.grammar.cursor import AND, THROUGH, Cursor, rule, tentatively
from scheduler.timing.grammar.parts import Clock, DayParts, PastHour, Times, Window, Windows
from scheduler.timing.grammar.sentence import DETERMINERS, at_boundary, is_plural
from scheduler.timing.grammar.tokens import END, OPAQUE
from scheduler.timing.grammar.vocabulary import DAY_PARTS, MONTHS, UNITS, WEEKDAYS, words
from scheduler.timing.hours import NOON, alone, clock_text, in_day_part

AT = "at|@|at about|at around|at approx|at approximately|at roughly|at exactly|at like|around|about|by|- at"
_PART_NAMES = {spelling: name for name in DAY_PARTS for spelling in (name, f"{name}s")} | {"eve": "evening"}
_NAMED = {"noon": NOON, "midnight": 0}
_FRACTIONS = {"quarter": 15, "half": 30}
_MEASURES = words("mg ml g kg l oz lb km k tsp tbsp more people")
_OFFICE_HOURS = Window(Clock(9 * HOUR), Clock(17 * HOUR))


@rule
def times(c: Cursor) -> Times | None:
    led = c.take(AT)
    first = clock(c, bare=bool(led) and led not in ("about", "by"))
    if first is None:
        return None
    return Times((first, *_further_clocks(c)))


@rule
def bare_hour(c: Cursor) -> Times | None:
    """Read the 9 of "Mondays 9", which is a time only beside other timing."""
    monthly = c.peek(-1).word in ("month", "monthly") and c.peek(-2).word in ("every", END)
    if monthly and c.word.isdigit() and len(c.word) < 3 and c.peek(1).word not in ("am", "pm"):
        return None  # In "every month 5" it may be the day.
    c.take("h|h .|ore|circa|ca|ca .|approx|approx .|towards|near")
    first = clock(c, bare=True)
    return Times((first, *_further_clocks(c))) if first and at_boundary(c) else None


def _further_clocks(c: Cursor) -> list[Clock]:
    found: list[Clock] = []
    while True:
        before = c.at
        joiner = c.take(
            f"{AND}|then|, then|and then|and again|, and again|then again|, then again|and then again|plus"
        ) or c.peek(-1).word in ("am", "pm")
        led = c.take(AT)
        length = c.peek(1).word in ("min", "mins", "minute", "minutes") and c.peek(2).word not in ("past", "to")
        following = clock(c, bare=joiner is not True) if joiner and not length else None
        loose = following and not (following.settled or led or "and" in str(joiner) or at_boundary(c))
        if not following or loose or c.word in MONTHS or (c.word in UNITS and not following.settled):
            c.at = before
            return found
        if not (found or led or following.settled) and _counts_things(c):
            number = c.typed(c.at - 1, c.at)
            options = {
                f"“{number}” is a time": f"and {number} o'clock",
                f"“{number}” is part of the task": f", {number}",
            }
            raise c.ask(before, f"Is “{number}” a time, or part of the task?", options)
        found.append(following)


def _counts_things(c: Cursor) -> bool:
    """Tell whether the number just read may be an amount, as in "2 tablets", "1 scoop" and "5 mg"."""
    amount = c.peek(-1).number
    if amount is None or at_boundary(c):
        return False
    return amount == 1 or c.word in _MEASURES or is_plural(c.word) or is_plural(c.peek(1).word)


@rule
def clock(c: Cursor, bare: bool = False) -> Clock | None:
    """Read a time of day. Only with `bare` will a plain number do."""
    if bare or not c.token.in_digits or c.peek(1).word != "to":
        spoken = _spoken_clock(c)
        if spoken:
            return spoken
    if c.peek(1).word in _NAMED:
        c.take("12|12:00|twelve")
    if (named := c.take_from(_NAMED)) is not None:
        return Clock(named)
    if c.take("mid day|mid - day|12 nn|12:00 nn"):
        return Clock(NOON)
    if c.take("12:00 mn") or (c.typed(c.at, c.at + 1) == "12" and c.peek(1).start == c.token.end and c.take("12 mn")):
        return Clock(0)
    since = c.at
    half = c.take("am|pm") if c.peek(1).in_digits and (":" in c.peek(1).word or c.peek(-1).word == "at") else ""
    digits = _digits(c)
    if digits is None:
        return None
    hour, minute, second, marked, military = digits
    if c.take("o'clock|o clock|o ' clock|ish|- ish"):
        marked = True
    elif (marked or bare) and (c.sees("hrs|h|uhr") or _hours_follow(c, marked)):
        c.at += 1
        military = military or c.peek(-1).word in ("h", "uhr")
    half = half or c.take("am|pm") or (c.take("a|p") if c.peek(-1).end == c.token.start else "")
    part = None if half else _day_part_suffix(c)
    if not (marked or half or part or bare):
        return None
    seconds = hour * HOUR + minute * MINUTE + second
    if minute > 59 or second >= MINUTE or seconds > DAY or (half.startswith("a") and hour > 12):
        raise TimingError(f"“{c.typed(since, c.at)}” is not a time of day. Write one such as 9:30am or 17:00.")
    if half:
        c.take("ish|- ish")
        return Clock(seconds % NOON + NOON * half.startswith("p"), suffixed=True)
    found = Clock(seconds, settled=military or not 1 <= hour <= 12)
    if c.typed(c.at, c.at + 1).lower() == "pm" and not found.settled and alone(found) < NOON:  # "At 8 PM me"
        options = [clock_text(seconds), clock_text(seconds + NOON)]
        raise c.ask(since, "Is that in the morning or in the evening?", {f"At {text}": text for text in options})
    return Clock(in_day_part(found, part) % DAY, suffixed=True) if part else found


def _hours_follow(c: Cursor, marked: bool) -> bool:
    """Read wording such as "0900 hours" and "9hr", but not "at 9 HR sync"."""
    if c.word == "hr":
        return c.peek(-1).end == c.token.start or (marked and c.typed(c.at, c.at + 1) != "HR")
    return c.word == "hours" and marked


@rule
def _digits(c: Cursor) -> tuple[int, int, float, bool, bool] | None:
    """Return the hour, minute and second, whether they look like a time, and whether like a 24-hour one."""
    word, padded = c.word, c.word.startswith("0")
    if c.token.in_digits and ":" in word and "t" not in word:
        c.at += 1
        hours, minutes, *seconds = word.split(":")
        return int(hours), int(minutes), float(seconds[0]) if seconds else 0, True, padded
    if c.token.number is not None and "." in word:
        hours, minutes = word.split(".")
        c.at += 1
        return (int(hours), int(minutes), 0, False, padded) if len(minutes) == 2 and len(hours) < 3 else None
    hour = c.whole_number()
    if hour is None or (word.isdigit() and len(word) > 4):
        return None
    if word.isdigit() and len(word) > 2:
        return hour // 100, hour % 100, 0, len(word) == 4 and (padded or c.sees("hrs|hours|h|z")), len(word) == 4
    if c.word == "h" and c.peek(-1).end == c.token.start:
        c.at += 1
        minute = c.whole_number() if c.peek(-1).end == c.token.start else None
        if minute is not None and c.peek(-1).end == c.token.start:
            c.take("m|min")
        return hour, minute or 0, 0, True, True
    return hour, _minutes_after_mark(c) or _spoken_minutes(c) or 0, 0, False, padded


@rule
def _minutes_after_mark(c: Cursor) -> int | None:
    """Read the rest of "8,30" and "17'30". After a comma, a number that can be an hour may be the next of a list."""
    since, digits = c.at - 1, c.peek(1)
    if not (digits.word.isdigit() and len(digits.word) == 2 and digits.start == c.peek(-1).end + 1):
        return None
    mark, minute = c.take(",|;|'|’"), c.whole_number()
    if not mark or minute is None or minute % 5 or minute > 59:
        return None
    if mark == "," and minute in (10, 15, 20):
        hour = c.words[since]
        if c.words[since - 1] == "," or (c.word == "," and c.peek(1).in_digits) or c.sees("and|am|pm"):
            return None
        options = [f"{hour}:{minute}", f"{hour} and {minute}:00"]
        raise c.ask(since, "Is that one time, or two?", {f"At {text}": text for text in options})
    return minute


@rule
def _spoken_minutes(c: Cursor) -> int | None:
    """Read the rest of "eight thirty", "nine oh five" and "8 30"."""
    if not c.peek(-1).in_digits:
        c.take("-")
    padded = c.take("oh|o") or (c.token.in_digits and len(c.word) == 2)
    in_words = not c.token.in_digits
    minute = c.whole_number()
    if minute is None or minute > 59 or not (padded or minute >= 10) or c.word in MONTHS:
        return None
    return minute if at_boundary(c) or (in_words and c.word not in UNITS) else None


@rule
def _spoken_clock(c: Cursor) -> Clock | None:
    """Read wording such as "half past eight", "a quarter to 5", "ten past nine", and the British "half eight"."""
    c.take("a")
    in_words = not c.token.in_digits
    minutes = c.take_from(_FRACTIONS) or c.whole_number()
    if not minutes or minutes > 30:
        return None
    counted = c.take("minutes|mins|min")
    c.take("-")
    relation = c.take("past|after|to|before|until|of")
    if not relation and c.peek(-1).word != "half":
        return None
    earlier = relation in ("to", "before", "until", "of")
    if earlier and not counted and (minutes not in (5, 10, 15, 20, 25) or (relation != "to" and not in_words)):
        return None
    c.take("-")
    hour = clock(c, bare=True) if c.token.number is not None or c.word in _NAMED else None
    if hour is None or hour.seconds % HOUR or (c.word in UNITS and not hour.settled):
        return None
    seconds = hour.seconds + (-minutes if earlier else minutes) * MINUTE
    if not hour.settled and seconds < HOUR:
        seconds += NOON
    return hour._replace(seconds=seconds % DAY)


@rule
def _day_part_suffix(c: Cursor) -> str | None:
    """Read the "in the evening" of one hour. "At night" is left to the clause, where it may change the day too."""
    return (
        c.take_from(_PART_NAMES) if c.take("in the|of the|in") and c.word != "night" and not is_plural(c.word) else None
    )


@rule
def day_parts(c: Cursor) -> DayParts | None:
    if c.take("tonight|later tonight"):
        return DayParts(("night",), today=True)
    if c.take("nightly"):
        return DayParts(("night",), recurring=True)
    c.take("first thing")
    lead = c.take("every|every single|this|later this|in the|during the|at|on")
    rough = c.take("early|late|mid|mid -|early in the|late in the|late at")
    since = c.at
    names = c.list_of(_day_part, f"{AND}|and every|and in the|and at")
    if not names or (rough and not (c.sees(AT) or c.token.in_digits)):  # "Early morning" needs its time.
        return None
    plural = any(word.endswith("s") for word in c.words[since : c.at])
    return DayParts(tuple(names), recurring=plural or lead.startswith("every"), today=lead.endswith("this"))


@rule
def _day_part(c: Cursor) -> str | None:
    after_day = c.peek(-1).word.endswith(("day", "days", "tomorrow")) or c.peek(-1).word in WEEKDAYS
    if after_day and (name := c.take_from({"am": "morning", "pm": "afternoon"})):  # "Friday PM"
        return name if at_boundary(c) and c.word not in DETERMINERS | {OPAQUE} else None
    return c.take_from(_PART_NAMES)


@rule
def windows(c: Cursor) -> Windows | None:
    c.take("during|in|within|throughout|through|overnight")
    c.take("the|normal|regular")
    if c.take("business hours|office hours|working hours|work hours|working day|work day|workday") and (
        c.peek(-1).word == "hours" or c.peek(-2).word == "the" or c.peek(-3).word == "the"
    ):
        since = c.at
        c.take("(|,|of")
        if stated := c.list_of(window):
            c.take(")")
        else:
            c.at = since
        return Windows(tuple(stated) or (_OFFICE_HOURS,), office=True)
    found = c.list_of(window)
    return Windows(tuple(found)) if found else None


@rule
def window(c: Cursor) -> Window | None:
    lead = c.take("from|between|between the hours of|starting at|starting from|beginning at")
    if not lead and c.sees("five to|ten to|twenty to"):  # "Ten to six" is a time.
        return None
    at = c.at
    # "From 10 to 5" is no "ten to five", so a plain hour is tried first.
    military = c.token.in_digits and len(c.word) == 4
    hour = c.whole_number() if c.peek(1).word in ("to", "until") and not military else None
    if hour is not None and hour <= 24:
        opens: Clock | None = Clock(hour * HOUR, settled=c.words[at].startswith("0") or not 1 <= hour <= 12)
    else:
        c.at = at
        opens = clock(c, bare=True) if lead else tentatively(c, clock, bare=True)
    ending = "and ending at|ending at|, ending at|and stopping at|, until"
    if opens is None or not c.take(f"and|{THROUGH}" if lead.startswith("between") else f"{THROUGH}|{ending}"):
        return None
    closes = clock(c, bare=True)
    if closes is None or c.word in MONTHS or (not closes.settled and c.word in UNITS and not c.sees("m -|m /")):
        return None
    return Window(opens, closes)


@rule
def open_window(c: Cursor) -> Windows | None:
    """Read wording such as "after 6pm" and "before noon"."""
    side = c.take("after|before")
    edge = clock(c, bare=True) if side else None
    if edge is None or c.word in UNITS or c.word in MONTHS:
        return None
    if side == "after":
        return Windows((Window(edge, None),))
    return Windows((Window(None, edge._replace(seconds=(edge.seconds - 1) % DAY)),))


@rule
def past_hour(c: Cursor) -> PastHour | None:
    if c.take("on the clock"):
        return PastHour(())
    if c.take("on the hour and half hour|on the hour and the half hour|on the hour and on the half hour"):
        return PastHour((0, 30))
    if c.take("on the hour|on the hr|at the top of the hour|top of the hour"):
        return PastHour((0,))
    if c.take("on the half hour|on the half - hour|at the bottom of the hour"):
        return PastHour((30,))
    since = c.at
    c.take("at|on the|on")
    named = c.take("minute|minutes")
    minutes = c.list_of(_minute)
    marked = ":" in c.words[since : c.at]
    c.take("minutes|mins|min")
    past = c.take("past|after")
    if not minutes or not (named or marked or past):
        return None
    if not c.take("the hour") and past and not c.sees("every hour") and (past == "after" or clock(c, bare=True)):
        return None
    return PastHour(tuple(sorted(set(minutes))))


@rule
def _minute(c: Cursor) -> int | None:
    if c.take(":|xx :") and (c.peek(-1).end != c.token.start or len(c.word) != 2):
        return None
    c.take("a")
    minute = c.take_from(_FRACTIONS) or c.whole_number()
    return minute if minute is not None and minute < 60 else None

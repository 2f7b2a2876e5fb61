"""Read what narrows a recurrence: starts, ends, counts, exceptions, and moving off a weekend."""

from zoneinfo import ZoneInfo

from scheduler.timing.days import HOUR
from scheduler.timing.errors import TimingError
from scheduler.timing.grammar.clocks import AT, clock, open_window, window
from scheduler.timing.grammar.cursor import AND, THROUGH, Cursor, rule, tentatively
from scheduler.timing.grammar.dates import DOTTED_DATE, dates, one_date
from scheduler.timing.grammar.lengths import BUSINESS_DAY, MOST_PER_PERIOD, offset, offset_of, span
from scheduler.timing.grammar.ordinals import nth_of_them
from scheduler.timing.grammar.parts import Bounds, Clock, Count, Dates, Except, Lasting, Offset, Point, Roll, Window
from scheduler.timing.grammar.sentence import at_boundary
from scheduler.timing.grammar.vocabulary import DAY_PARTS, MONTH_NAMES, PLURAL_WEEKDAYS, UNITS, words
from scheduler.timing.hours import in_day_part
from scheduler.timing.patterns import day_text, first_match
from scheduler.timing.public_holidays import find_place
from scheduler.timing.zones import country_of

STARTS = (
    "starting|beginning|commencing|from|effective|as of|as from|start|starts|begin|begins|with effect from|wef|"
    "first run|first one|the first one|first time|kicking off|after|not before|not until"
)
ENDS = (
    "until|through|up to|up until|ending|ends|end|stop|stops|stopping|finishing|finish|last run|last one|before|"
    "no later than|up to and including|until and including|through to|upto"
)
EXCEPTS = (
    "except|excepting|excluding|exclude|but not|not|never|skip|skipping|skips|apart from|other than|save|bar|barring|"
    "minus|without|besides|aside from|with the exception of|unless it's|unless it is|unless its|unless|no|omit|"
    "omitting|ignore|ignoring|avoid|avoiding|don't run|do not run|pause|pausing|leaving out|"
    "leave out|expect|but|exc|ex|w / o"
)
_JOINTS = {joint.split()[0] for joint in THROUGH.split("|")}
_LONGEST_DAY = 8  # In tokens.
_LEFT_OUT = words("excluded excepted off skipped")
_HOLIDAY_KINDS = "public|bank|national|legal|statutory|stat|official|federal|state"
_OFF_DAY = (
    "a weekend|the weekend|weekends|weekend|a saturday or sunday|saturday or sunday|a saturday or a sunday|"
    "a non - business day|a non - working day|not a business day|not a working day|not a weekday"
)


@rule
def bounds(c: Cursor) -> Bounds | None:
    if c.sees("from|between") and _names_a_range(c):
        return None
    if c.take("between"):
        start = _point(c)
        end = _point(c) if c.take("and") else None
        return Bounds(start, end) if start and end else None
    if lead := c.take(STARTS):
        c.take("from")
        start, end = _first_and_last_day(c) or (_point(c), None)
        if start is None or (lead == "after" and not start.dates):
            return None
        if start.dates and (days := start.dates.within) and days.is_range:  # "Starting March 12-16"
            start, end = start._replace(dates=Dates(days=(days.first,))), Point(Dates(days=(days.last,)))
        c.take(
            "on|onwards|onward|forward"
            if c.peek(1).is_punctuation or c.peek(1).word in ("at", "every")
            else "onwards|onward"
        )
        return Bounds(start._replace(exclusive=lead == "after"), end or _end(c, "to|-"))
    end = _end(c, ENDS)
    return Bounds(end=end) if end else None


@rule
def from_until(c: Cursor) -> Bounds | None:
    """Read the ranges whose start must not be counted back from their end, as that of "from Dec 20 to Jan 15" is."""
    since = c.at
    whole = tentatively(c, dates) if c.word == "from" else None
    whole_end, c.at = c.at, since + 1
    bounded = _first_and_last_day(c) if whole else None
    if not (whole and bounded and c.at >= whole_end and (first := bounded[0].dates) and (last := bounded[1].dates)):
        return None
    if first.months and not first.patterns and "until" in c.words[since : c.at]:
        return Bounds(*bounded)  # Only "from June to February" comes round each year.
    today = c.today.toordinal()
    if not (whole.within and first.patterns and last.patterns and c.at == whole_end):
        return None
    start = first_match(today, first.patterns)
    if start - today >= today - whole.within.first:
        return None
    ranges = (
        f"until {day_text(whole.within.last)}",
        f"from {day_text(start)} to {day_text(first_match(start, last.patterns))}",
    )
    labels = (f"From now {ranges[0]}", ranges[1].replace("from", "From"))
    raise c.ask(since, "Today is within those dates. Which do you mean?", dict(zip(labels, ranges, strict=True)))


@rule
def _first_and_last_day(c: Cursor) -> tuple[Point, Point] | None:
    """Read alone, "June until February" and "Friday to Wednesday" would each be one set of days."""
    joint = next((at for at in range(c.at + 1, c.at + _LONGEST_DAY) if c.peek(at - c.at).word in _JOINTS), None)
    start = c.up_to(joint, _point) if joint else None
    end = _end(c, THROUGH) if start and start.dates else None
    return (start, end) if start and end and end.dates else None


def _names_a_range(c: Cursor) -> bool:
    """Tell whether this is like "from Monday to Friday": a set of days rather than a start and an end."""
    since = c.at
    found = dates(c)
    c.at = since
    return found is not None


@rule
def _end(c: Cursor, leads: str) -> Point | None:
    lead = c.take(leads)
    c.take("after|by")
    end = _point(c) if lead else None
    if end is None:
        return None
    c.take("inclusive|included|( inclusive )|, inclusive")
    return end._replace(exclusive=lead == "before")


@rule
def _point(c: Cursor) -> Point | None:
    if c.take("now|right now|immediately|right away"):
        return Point(offset=Offset())
    if c.take("tonight|this evening"):
        return Point(Dates(days=(c.today.toordinal(),)), _time_in(c, "night"))
    if later := offset(c):
        return Point(clock=_time(c), offset=later)
    day = _day(c)
    if day:
        part = c.take("|".join(DAY_PARTS))
        return Point(day, _time_in(c, part) if part else _time(c))
    if not c.take(AT):
        _check_not_dotted_date(c)
    time = clock(c, bare=True)
    if time is None or c.word in UNITS or c.sees("times|runs|occurrences"):
        return None
    if c.take("tonight"):
        return Point(Dates(days=(c.today.toordinal(),)), Clock(in_day_part(time, "night")))
    end = c.at
    day = _day(c)
    if day and day.recurring:  # "From 9 on weekdays"
        c.at, day = end, None
    return Point(day, time)


def _check_not_dotted_date(c: Cursor) -> None:
    """Check for digits that make both a date and a time, as in "until 15.03"."""
    dotted = DOTTED_DATE.fullmatch(c.word)
    if dotted and c.peek(1).word not in ("am", "pm", "h", "hrs", "uhr"):
        c.at += 1
        options = [f"{int(dotted[1])} {MONTH_NAMES[int(dotted[2]) - 1].title()}", f"{dotted[1]}:{dotted[2]}"]
        raise c.ask(c.at - 1, f"Is “{dotted[0]}” a date or a time?", {text: text for text in options})


@rule
def _day(c: Cursor) -> Dates | None:
    if c.peek(1).word != "every":
        c.take("on|in|with|at|the week of|week of|w / c")
    return one_date(c)


@rule
def _time(c: Cursor) -> Clock | None:
    found = clock(c, bare=bool(c.take(AT)))
    return None if c.sees("and|,") and c.peek(1).in_digits and c.peek(2).word != "times" else found


def _time_in(c: Cursor, part: str) -> Clock:
    time = _time(c)
    return Clock(in_day_part(time, part) if time else DAY_PARTS[part] * HOUR)


@rule
def count(c: Cursor) -> Count | None:
    if c.take("just once|only once|once only|one time only|one - off|one off|one - time"):
        return Count(1)
    c.take("for|until|x|×|repeat|repeated|repeating|stop|stopping|end|ending|ends|up to|at most|max")
    signed = c.peek(-1).word in ("x", "×")
    c.take("after")
    c.take("the next|next|a total of|a maximum of|just")
    runs = c.whole_number()
    if runs and runs <= MOST_PER_PERIOD and c.peek(-2).word in ("weekday", "weekdays", "workday", "workdays"):
        return None  # "Every weekday 2 times" may be twice a day.
    c.take("more")
    nouns = "times|time|x|×|occurrences|occurrence|occurences|runs|repetitions|repeats|reps|sessions|reminders|doses"
    if (
        runs
        and c.peek(-2).word == "next"
        and (c.word in PLURAL_WEEKDAYS or c.sees("mornings|evenings|nights|weekdays"))
    ):
        return Count(runs)
    if runs is None or not (c.take(nouns) or signed):
        return None
    c.take("in total|total|in all|max|altogether|in a row")
    c.take("then stop|, then stop|and then stop")
    return Count(runs)


@rule
def lasting(c: Cursor) -> Lasting | None:
    lead = c.take("for|over|during|lasting|stop after|stopping after|ending after|end after|for a period of")
    from_now = c.take("the next|next|the coming|another|the following")
    if not (lead or from_now == "the next"):
        return None
    length = span(c)
    if length is None and from_now.startswith("the") and (found := c.take_from(UNITS)):
        length = offset_of([(found[1], found[0])])
    if length is None:
        return None
    c.take("straight|in a row|running")
    c.take("then stop|, then stop|and then stop")
    return Lasting(length, bool(from_now))


@rule
def exceptions(c: Cursor) -> Except | None:
    lead = c.take(EXCEPTS)
    if not lead:
        if _LEFT_OUT.isdisjoint(c.words[c.at : c.at + 12]):
            return None
        c.take("on")
        found = c.list_of(_excepted) if c.token.number is None else tentatively(c, Cursor.list_of, _excepted)
        return _united(found) if found and c.take("|".join(_LEFT_OUT)) else None
    c.take("for|it|if it's|when it's|if it is|when it is|runs|if it falls")
    found = c.list_of(_excepted, f"{AND}|or|nor|, or|and not|, not")
    # "But Sundays at 10" gives those days another time, which is not the same as leaving them out.
    if not found or (lead in ("but", "no", "save", "expect") and not at_boundary(c)):
        return None
    return _united(found)


def _united(found: list[Except]) -> Except:
    return Except(
        tuple(days for one in found for days in one.dates),
        tuple(place for one in found for place in one.holidays),
        tuple(hours for one in found for hours in one.windows),
    )


@rule
def _excepted(c: Cursor) -> Except | None:
    if places := _holidays(c):
        return Except(holidays=places)
    if c.sees("every") and c.peek(-1).word in ("and", ","):  # It opens the next clause.
        return None
    if c.sees("a") and c.peek(1).word not in UNITS:
        c.at += 1
    days = nth_of_them(c) or dates(c)
    if days:
        narrower = c.at
        months = dates(c) if days.patterns and c.sees("in|during|this|next") else None
        if months and not (months.patterns or months.days):
            return Except((days._replace(months=months.months, within=months.within),))
        c.at = narrower
        return Except((days,))
    if c.peek(-1).word == ",":  # "Except Sundays, 7am" goes on to say when to run.
        return None
    if hours := window(c):
        return Except(windows=(hours,))
    if side := open_window(c):
        return Except(windows=side.windows)
    time = clock(c, bare=bool(c.take(AT)) or c.peek(1).is_punctuation)
    return Except(windows=(Window(time, time),)) if time else None


@rule
def _holidays(c: Cursor) -> tuple[str, ...] | None:
    if not any(c.peek(ahead).word in ("holiday", "holidays", "hols") for ahead in range(9)):
        return None
    c.take("on|during")
    c.take("the|a|any|all")
    places = c.list_of(_place)
    since = c.at
    kind = c.take(_HOLIDAY_KINDS)
    if not c.take("holiday|holidays|hols"):
        return None
    end = c.at
    if not places and c.take("in|of|for|in the|("):
        places = c.list_of(_place)
        if not places or (c.words[end] == "(" and not c.take(")")):
            places, c.at = [], end
    if places or kind == "federal":
        return tuple(places or ["US"])
    country = country_of(ZoneInfo(c.zone_key))
    if country is None:
        raise TimingError("Whose holidays? Name the country, as in “except German holidays”.")
    country = "GB-ENG" if country == "GB" else country
    prompt = "Whose holidays? Pick these, or name a country, as in “except German holidays”."
    raise c.ask(since, prompt, {f"Public holidays in {country}": f"{country} holidays"})


@rule
def _place(c: Cursor) -> str | None:
    if c.sees(f"{_HOLIDAY_KINDS}|holiday|holidays") and not c.sees("federal"):
        return None
    for size in (5, 4, 3, 2, 1):
        if c.at + size < len(c.tokens):
            typed = c.typed(c.at, c.at + size)
            name = " ".join(typed.lower().replace(".", "").split())
            plain_word = len(name) == 2 and name not in ("us", "uk", "nz") and not typed.isupper()
            if name != "federal" and not plain_word and not typed.endswith(" .") and (code := find_place(name)):
                c.at += size
                return code
    return None


@rule
def roll(c: Cursor) -> Roll | None:
    """Read wording such as "or the Friday before if that is a weekend", with the condition on either side."""
    condition = _off_day_condition(c)
    c.take(",")
    verb = c.take("or|then|use|move to|move it to|moving to|moved to|rolling to|roll to|shift to|run on|or on|or else")
    c.take("on")
    c.take("the")
    before = c.take("previous|preceding|prior|last")
    after = "" if before else c.take("next|following|first")
    noun = c.take(f"{BUSINESS_DAY}|friday|monday")
    before = before or c.take("before|prior|before that|before it")
    after = after or c.take("after|after that|after it")
    if not (verb or condition) or not noun or bool(before) == bool(after):
        return None
    conditional = _off_day_condition(c) or condition
    if noun in ("friday", "monday") and not (conditional and (noun == "friday") == bool(before)):
        return None
    return Roll(-1 if before else 1)


@rule
def _off_day_condition(c: Cursor) -> bool | None:
    c.take(",")
    if not c.take("if|when|but if|whenever"):
        return None
    c.take("it|that|this|it's|that's|its|that day|the date|they|either")
    c.take("is|falls on|lands on|fall on|are")
    c.take("on")
    return True if c.take(_OFF_DAY) else None

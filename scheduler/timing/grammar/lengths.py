"""Read lengths of time, and what is built on them: "every 2 hours", "in 3 days", "twice a month"."""

from scheduler.timing.days import DAY, EVEN_WEEKS, ODD_WEEKS, Unit
from scheduler.timing.errors import TimingError
from scheduler.timing.grammar.cursor import Cursor, rule
from scheduler.timing.grammar.parts import Cadence, Frequency, Offset, Step
from scheduler.timing.grammar.sentence import at_boundary
from scheduler.timing.grammar.vocabulary import ADVERBS, DAY_PARTS, PLURAL_WEEKDAYS, UNITS, WEEKDAYS

MAX_YEARS = 50
BUSINESS_DAY = "business day|working day|work day|workday|weekday|week day|biz day|work - day|business - day"
BUSINESS_DAYS = BUSINESS_DAY.replace("|", "s|") + "s"
EVERY = "every|every single|once every|once in every|of every|on every|in every|@ every|at every"
_POSSESSIVES = {f"{word}'s": length for word, length in UNITS.items()}  # "In a week's time"
# "Twenty second" has been joined into one ordinal by now.
_UNITS_AFTER_EVERY = UNITS | {"twenty-second": (Unit.SECONDLY, 20), "thirty-second": (Unit.SECONDLY, 30)}
_TIMES = {"once": 1, "twice": 2, "thrice": 3}
MOST_PER_PERIOD = 4  # "Daily 3 times" says how often, and "daily 10 times" is a count.
_NEAREST_WEEKDAYS = {1: ("weekday",), 2: ("Mon, Wed and Fri", "Tue and Thu"), 3: ("Mon and Thu", "Tue and Fri")}
_TWO_WAYS = {
    "weekly": ("every 2 weeks", "twice a week"),
    "monthly": ("every 2 months", "twice a month"),
    "annually": ("every 2 years", "every 6 months"),
    "yearly": ("every 2 years", "every 6 months"),
    "daily": ("every 2 days", "twice a day"),
    "hourly": ("every 2 hours", "every 30 minutes"),
}

Length = list[tuple[float, Unit]]


@rule
def length(c: Cursor) -> Length | None:
    """Read wording such as "90 minutes", "1h30m", "an hour and a half", "2 days and 3 hours"."""
    terms: Length = []
    end = c.at
    while (term := _term(c)) and (not terms or (term[1] < terms[-1][1] and c.word != "of")):
        terms.append(term)
        if c.peek(-1).word == "h" and c.peek(-1).end == c.token.start and c.peek(1).word not in UNITS:
            terms.append((c.whole_number() or 0, Unit.MINUTELY))
        end = c.at
        c.take("and|,")
    c.at = end
    return terms or None


@rule
def _term(c: Cursor) -> tuple[float, Unit] | None:
    amount = _amount(c)
    c.take("-")
    c.take("calendar|more|full")
    found = c.take_from(_POSSESSIVES if c.peek(1).word == "time" and c.word.endswith("'s") else UNITS)
    if amount is None or found is None:
        return None
    unit, size = found
    return (amount + 0.5 * bool(c.take("and a half"))) * size, unit


def _amount(c: Cursor) -> float | None:
    if c.take("half|half an|half a|a half|1/2|1/2 an|½"):
        return 0.5
    if c.take("a couple of|a couple|couple of|couple"):
        return 2
    if c.take("three quarters of an|3/4 of an"):
        return 0.75
    if c.sees("quarter hour|quarter - hour|a quarter hour|quarter of an|a quarter of an|quarter of a|1/4"):
        c.take("quarter|a quarter|quarter of an|a quarter of an|quarter of a|1/4")
        return 0.25
    if c.take("a|an"):
        return 1
    number = c.token.number
    if number is None:
        return None
    c.at += 1
    return number + 0.5 * bool(c.take("and a half|1/2|½"))


def _seconds(terms: Length) -> int:
    seconds = round(sum(amount * unit for amount, unit in terms))
    if seconds > MAX_YEARS * Unit.YEARLY:
        raise TimingError(f"That is over {MAX_YEARS} years. Give a shorter time.")
    return seconds


@rule
def span(c: Cursor) -> Offset | None:
    """Read a length that can be added to a time."""
    since = c.at
    number = 1 if c.take("a") else c.whole_number()
    if number and c.take(f"{BUSINESS_DAY}|{BUSINESS_DAYS}"):
        return Offset(business_days=number) if number < 10_000 else None
    c.at = since
    terms = length(c)
    return offset_of(terms) if terms else None


def offset_of(terms: Length) -> Offset:
    whole = _seconds(terms)
    months = sum(amount * (12 if unit is Unit.YEARLY else 1) for amount, unit in terms if unit >= Unit.MONTHLY)
    if months % 1:
        raise TimingError("Months differ in length, so part of one is unclear. Say it in weeks or days.")
    days, rest = divmod(_seconds([term for term in terms if Unit.DAILY <= term[1] < Unit.MONTHLY]), DAY)
    return Offset(int(months), days, rest + whole - _seconds([term for term in terms if term[1] >= DAY]))


@rule
def offset(c: Cursor) -> Offset | None:
    lead = c.take("in|after|in about|in around|in exactly|in another|in like|in roughly")
    found = span(c)
    if found is None or not (c.take("from now|from today|later|hence") or lead):
        return None
    c.take("' time|’ time|time")
    return found


@rule
def cadence(c: Cursor) -> Step | Cadence | None:
    return _adverb(c) or _numbered_weeks(c) or _every(c) or _once_in(c) or _idiom(c)


@rule
def _adverb(c: Cursor) -> Step | Cadence | None:
    since = c.at
    framed = c.take("on a|on an|on the|on")
    prefix = c.take("bi|bi -|semi|semi -|half|half -")
    word = c.word
    for joined in ("bi", "semi"):
        if not prefix and word.startswith(joined):
            prefix, word = joined, word.removeprefix(joined)
    multiple = 1 if prefix or c.token.number is None else c.whole_number()
    if multiple != 1:
        hyphen = c.take("-")
        word = c.word
        if word in ADVERBS and not hyphen and since and c.peek(-2).word != "every":  # "Check ward 7 hourly"
            if word == "daily":
                return None
            c.at += 1
            options = {f"Every {multiple} {ADVERBS[word]}s": f"{multiple}-{word}", word.title(): f"{multiple}, {word}"}
            raise c.ask(since, f"Is the {multiple} part of the timing?", options)
    word = "annually" if framed and word == "annual" else word
    if word not in ADVERBS or not multiple:
        return None
    c.at += 1
    if framed and not c.take("basis|bases" if framed in ("on", "on the") else "basis|schedule|cadence"):
        return None
    unit, size = UNITS[ADVERBS[word]]
    if prefix.startswith("bi") and word in _TWO_WAYS:
        prompt = f"“Bi{word}” has two meanings. Which is yours?"
        raise c.ask(since, prompt, {words.capitalize(): words for words in _TWO_WAYS[word]})
    if prefix and unit in (Unit.WEEKLY, Unit.MONTHLY):
        return None
    return _repeating([(size * (0.5 if prefix else multiple), unit)], quarters=word == "quarterly" and multiple == 1)


@rule
def _every(c: Cursor) -> Step | Cadence | None:
    start = c.at
    alternate = c.take("alternate|alternating|on alternate|on alternating|every alternate|every alternating")
    if not (alternate or c.take(EVERY)):
        return None
    if not alternate and (terms := length(c)):
        return _repeating(terms, quarters=c.peek(-1).word == "quarter" and terms == [(3, Unit.MONTHLY)])
    since, ordinal = c.at, c.token.ordinal
    if ordinal and (c.peek(1).word in UNITS or c.peek(1).word in DAY_PARTS) and c.peek(2).word != "of":
        c.at += 1
    multiple = 2 if alternate or c.take("other") else ordinal if c.at > since else c.whole_number()
    if multiple is not None:
        if c.word in WEEKDAYS or c.word in PLURAL_WEEKDAYS or c.sees("weekend|weekends"):
            return _repeating([(multiple, Unit.WEEKLY)])
        if c.word.removesuffix("s") in DAY_PARTS:
            return _repeating([(multiple, Unit.DAILY)])
        if c.take(f"{BUSINESS_DAY}|{BUSINESS_DAYS}"):
            raise _fixed_days_instead(c, start, multiple)
    c.take("calendar")
    word = c.word
    has_hyphen = "-" in c.typed(c.at, c.at + 1)
    found = c.take_from(_UNITS_AFTER_EVERY) if len(word) > 1 and not has_hyphen else None
    # "Second" is the unit unless it counts what follows, as in "every second row".
    if found is None or (word.endswith("second") and not at_boundary(c)):
        return None
    c.take("of the week|of the year" if word == "day" else "of the day")
    amount = (multiple or 1) + 0.5 * bool(c.take("and a half"))
    return _repeating([(found[1] * amount, found[0])], quarters=word == "quarter" and amount == 1)


@rule
def _once_in(c: Cursor) -> Step | Cadence | None:
    """Read in much of the world, "once in two weeks" repeats. "Once in two hours" may be a delay."""
    since = c.at
    terms = length(c) if c.take("once in") else None
    if terms and terms[0][1] < DAY:
        said = c.typed(since + 2, c.at)
        options = {f"Every {said}": f"every {said}", f"Once, in {said}": f"in {said}"}
        raise c.ask(since, "Is that once, or every time?", options)
    return _repeating(terms) if terms else None


def _fixed_days_instead(c: Cursor, since: int, business_days: int) -> TimingError:
    """No RRULE counts in business days, so offer the weekdays that come nearest."""
    weeks, rest = divmod(business_days, 5)
    whole_weeks = [f"{f'{weeks} weeks on ' * (weeks > 1)}{day}" for day in ("Monday", "Friday")]
    nearest = _NEAREST_WEEKDAYS.get(business_days, whole_weeks if weeks and not rest else ())
    cause = "I can't count an interval in business days."
    if not nearest:
        return TimingError(f"{cause} Name the days, such as “Mon, Wed and Fri”.")
    return c.ask(since, f"{cause} Will fixed days do?", {f"Every {days}": f"every {days}" for days in nearest})


@rule
def _idiom(c: Cursor) -> Step | Cadence | None:
    if c.take("7 days a week|seven days a week|7 days per week|365 days a year|all week|all week long|all days"):
        return Cadence(Unit.DAILY)
    if c.word == "q" and c.peek(2).word in ("h", "hr", "hrs") and c.peek(1).end == c.peek(2).start:  # A chart's "q8h"
        c.at += 1
        return _repeating(terms) if (terms := length(c)) else None
    return None


@rule
def _numbered_weeks(c: Cursor) -> Cadence | None:
    """Read wording such as "on even weeks", which go by the week numbers of ISO 8601."""
    c.take(f"{EVERY}|on|in|during|of")
    parity = c.take("odd|even")
    c.take("numbered|- numbered|calendar|iso")
    if not (parity and c.take("week|weeks")):
        return None
    return Cadence(Unit.WEEKLY, weeks=ODD_WEEKS if parity == "odd" else EVEN_WEEKS)


def _repeating(terms: Length, quarters: bool = False) -> Step | Cadence:
    seconds = _seconds(terms)
    amount, unit = terms[0]
    if seconds <= 0:
        raise TimingError("An interval can't be zero. Give one such as “every 2 days”.")
    if quarters:
        return Cadence(Unit.MONTHLY, quarters=True)
    if unit >= Unit.MONTHLY:
        months = amount * (12 if unit is Unit.YEARLY else 1)
        if len(terms) > 1 or months % 1:
            raise TimingError("Months differ in length, so that interval is unclear. Say it in whole months or days.")
        return Cadence(Unit.MONTHLY, int(months)) if amount % 1 else Cadence(unit, int(amount))
    if unit < DAY or seconds % DAY:
        if seconds > Unit.YEARLY:
            raise TimingError("That interval is over a year. Say it in days or months.")
        return Step(seconds)
    unit = unit if seconds % unit == 0 else Unit.DAILY
    return Cadence(unit, seconds // unit)


@rule
def _frequency_turned_round(c: Cursor) -> Frequency | Cadence | None:
    """Read wording such as "weekly twice" and "every day 2 times"."""
    per = cadence(c)
    times = c.take_from(_TIMES)
    if times is None and (times := c.whole_number()) and not c.take("times|time"):
        return None
    other_sense = c.sees("in total|total|only|a|per|daily|the|it|we|i|you|all")  # "Every day once the build is done"
    if not isinstance(per, Cadence) or not times or times > MOST_PER_PERIOD or other_sense:
        return None
    return Frequency(times, per) if times > 1 else per


@rule
def frequency(c: Cursor) -> Frequency | Step | Cadence | None:
    if half := c.take("semimonthly|semi monthly|semi - monthly|semiweekly|semi weekly|semi - weekly"):
        return Frequency(2, Cadence(Unit.MONTHLY if half.endswith("monthly") else Unit.WEEKLY))
    if turned := _frequency_turned_round(c):
        return turned
    times = c.take_from(_TIMES)
    if times is None:
        times = c.whole_number()
        if not times or not c.take("times|time|x|×|days"):
            return None
    c.take("-")
    led = c.take("a|an|per|every|/|in a")
    word = c.word if led else ADVERBS.get(c.word, "")
    if word not in UNITS:
        return None
    c.at += 1
    unit, size = UNITS[word]
    if unit < DAY:
        return _repeating([(1 / times, unit)])
    per = _repeating([(size, unit)], quarters=word == "quarter")
    return Frequency(times, per) if times > 1 and isinstance(per, Cadence) else per

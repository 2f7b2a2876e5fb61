"""These are the names of days, months, numbers and units, and the ways in which people shorten and misspell them."""

from difflib import get_close_matches
from functools import lru_cache

from scheduler.timing.days import Unit

WEEKDAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTH_NAMES = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december",
)  # fmt: skip


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _numbered(spellings: str, first: int) -> dict[str, int]:
    """Count through "monday/mon tuesday/tue"."""
    return {word: number for number, group in enumerate(spellings.split(), first) for word in group.split("/")}


WEEKDAYS = _numbered(
    "monday/mon tuesday/tue/tues wednesday/wed/weds thursday/thu/thur/thurs friday/fri saturday/sat sunday/sun", 0
)
PLURAL_WEEKDAYS = {f"{name}s": WEEKDAYS[name] for name in (*WEEKDAY_NAMES, "mon", "fri", "sat")}
WEEKDAY_INITIALS = _numbered("m/mo t/tu w/we th/r f/fr sa su", 0)
MONTHS = _numbered(" ".join(f"{name}/{name[:3]}" for name in MONTH_NAMES), 1) | {"sept": 9}
CARDINALS = _numbered(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty",
    first=0,
) | {"thirty": 30, "forty": 40, "fourty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
ORDINALS = _numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
    first=1,
) | {"thirtieth": 30}

# A word for a length of time, as a unit and how many of it.
UNITS = {
    word: length
    for spellings, length in {
        "s sec secs second seconds": (Unit.SECONDLY, 1),
        "m min mins mn minute minutes": (Unit.MINUTELY, 1),
        "h hr hrs hour hours": (Unit.HOURLY, 1),
        "d day days": (Unit.DAILY, 1),
        "w wk wks week weeks": (Unit.WEEKLY, 1),
        "fortnight fortnights": (Unit.WEEKLY, 2),
        "mo mos mth mths month months": (Unit.MONTHLY, 1),
        "qtr quarter quarters": (Unit.MONTHLY, 3),
        "y yr yrs year years annum": (Unit.YEARLY, 1),
    }.items()
    for word in spellings.split()
}
ADVERBS = {
    "hourly": "hour",
    "daily": "day",
    "weekly": "week",
    "fortnightly": "fortnight",
    "monthly": "month",
    "quarterly": "quarter",
    "yearly": "year",
    "annually": "year",
}
HABITS = words("always usually recurring repeat repeats repeating")  # They make "on Monday" every Monday.
DAY_PARTS = {"morning": 9, "afternoon": 14, "evening": 18, "night": 21}  # The hour that each stands for.
CALENDAR_WORDS = frozenset(
    {*WEEKDAYS, *PLURAL_WEEKDAYS, *MONTHS, *ADVERBS, *DAY_PARTS, *(f"{name}s" for name in DAY_PARTS)}
    | {unit for unit in UNITS if len(unit) > 1}
    | words("today tomorrow tonight weekday weekdays weekend weekends workday workdays noon midnight nightly am pm")
)
SENTENCE_ENDS = words(". ! ?") | {"\n"}
# Two words typed as one: the first, how many letters it takes, and the second.
COMPOUNDS = {"weeknight": ("weekdays", 4, "night"), "weeknights": ("weekdays", 4, "night")} | {
    f"every{word}": ("every", 5, word) for word in CALENDAR_WORDS - {"day"}
}

_SHORTHAND = {
    spelling: word
    for word, spellings in {
        "and": "& + n",
        "-": "– — − ‐ ‑ ~",
        "every": "each evry ev evey evrey eveyr",
        "daily": "everyday evryday eveyday everday everyay eveyrday evreyday dialy daliy dayly dailly daiy",
        "weekly": "wkly",
        "hourly": "hrly",
        "quarterly": "qtrly",
        "yearly": "yrly",
        "day": "dya",
        "tomorrow": "tmr tmrw tmw tmrrw tomo tomoz 2moro 2morrow tomm",
        "today": "tdy 2day",
        "tonight": "tonite 2nite",
        "until": "till til 'til 'till untill unitl",
        "through": "thru",
        "morning": "morn mrng forenoon",
        "evening": "evng evg",
        "afternoon": "arvo",
        "night": "nite",
        "noon": "midday",
        "weekday": "wkday",
        "weekdays": "wkdays",
        "weekend": "wknd",
        "weekends": "wknds",
        "excluding": "excl",
        "between": "btwn btw",
        "next": "nxt",
        "o'clock": "oclock",
        "hrs": "hs",
        "christmas": "xmas",
    }.items()
    for spelling in spellings.split()
}
_OFTEN_MISSPELT = (
    *WEEKDAY_NAMES,
    *(f"{name}s" for name in WEEKDAY_NAMES),
    *(name for name in MONTH_NAMES if len(name) > 5),
    *words(
        "tomorrow weekday weekdays weekend weekends minute minutes morning mornings afternoon afternoons evening "
        "evenings midnight tonight weekly monthly hourly quarterly annually fortnight fortnightly business except "
        "starting between holiday holidays hours"
    ),
)
_NOT_TYPOS = words(
    "frida sundry sundae excerpt expect exempt exception excepting excepted staring stating starring startling startup "
    "string strings moaning mooring mourning evenly eventing quarter quarters annual annuals month months monty week "
    "weeks hour honours yours hers might busyness minus minuet mutes augusta weedy wednes weaken weakened satay monica "
    "matter minted hoursly houses"
)


@lru_cache(maxsize=4096)
def spelled(word: str) -> str:
    """Return the usual spelling of a lower-case word."""
    if word in _SHORTHAND:
        return _SHORTHAND[word]
    if len(word) < 5 or not word.isalpha() or word in _NOT_TYPOS or word in _OFTEN_MISSPELT:
        return word
    letters = set(word)
    near = [
        known
        for known in _OFTEN_MISSPELT
        if known[0] == word[0] and abs(len(known) - len(word)) < 3 and len(letters - set(known)) < 2
    ]
    swapped = [known for known in near if sorted(known) == sorted(word)]
    # Few other words look like a day or like "weekly", but "house" is near "hours" and "sharing" near "starting".
    cutoff = 0.75 if "day" in word or word.startswith("tom") else 0.8 if word.endswith("ly") else 0.85
    return next(iter(swapped or get_close_matches(word, near, n=1, cutoff=cutoff)), word)

"""Refuse a request in which a word about time is left over, so that it cannot slip into the task unnoticed."""

import re

from scheduler.timing.errors import NotUnderstood, TimingError
from scheduler.timing.grammar import parts
from scheduler.timing.grammar.cursor import Cursor
from scheduler.timing.grammar.sentence import COPULAS, PRONOUNS, VERBS, VERBS_OR_NOUNS, at_boundary
from scheduler.timing.grammar.skimming import HEAD
from scheduler.timing.grammar.tokens import Token
from scheduler.timing.grammar.vocabulary import CALENDAR_WORDS, UNITS, WEEKDAY_INITIALS, WEEKDAYS, words
from scheduler.timing.placement.context import LIMIT_WORDS, Passage, Slot
from scheduler.timing.placement.task import left_over
from scheduler.timing.zones import place_keys

_SUN_TIMES = words("sunrise sunset sundown sunup dawn dusk daybreak")
_VAGUE_TIMES = _SUN_TIMES | words(
    "breakfast lunch lunchtime dinner dinnertime supper teatime "
    "bedtime bed work school closing opening close open market shift overnight daytime nighttime early late later soon "
    "asap fajr dhuhr asr maghrib isha iftar"
)
_VAGUE_DAYS = words(
    "holiday holidays vacation easter thanksgiving christmas ramadan eid diwali hanukkah passover lent advent summer "
    "winter spring autumn fall season term semester sprint payday birthday anniversary moon fiscal odd even leap "
    "midweek weeknight weeknights schooldays someday sometime shabbat sabbath yesterday break shutdown"
)
FOREIGN_WORDS = words(
    "jeden jede täglich morgen übermorgen heute montag montags dienstag mittwoch donnerstag freitag samstag sonntag um "
    "cada todos todas mañana manana hoy lunes martes miércoles jueves viernes sábado domingo las diario amanhã às "
    "toda chaque tous demain lundi mardi mercredi jeudi vendredi samedi dimanche à ogni domani alle elke iedere om "
    "codziennie jutro varje hver kl klo roz kal har setiap besok diariamente"
)
_NEEDS_OBJECT = (
    LIMIT_WORDS | words("between during following preceding prior or every other times twice am pm p ish o'clock per")
) - words("not skip unless")
_NEEDS_TIME = words("at after before around when whenever once upon by as")
_LINKS = words(
    "at @ on in for from by of with and this next last unless if only not before after plus also skip no when over "
    "within around as without minus then past till stop pause provided except since less - / +"
)
_BEFORE_AMOUNTS = _LINKS | words("the a about another just up max kw cw term")
_BINDS_FORWARD = words("every other before after until except not alternate odd even next or following preceding past")
_QUALIFIERS = words("otherwise too also only instead excluded excepted included off except until")
_DAY_KINDS = frozenset(WEEKDAYS) | words("holiday weekend weekday workday business working month leap")
_STRAY_LEADS = words(
    "if until except excluding unless starting skip skipping every at after before around on next this during not "
    "never in only time"
)
_KINDS_OF_TIME = words("sheet sheets card cards off tracking entry entries logs spent")
_ZONE_LIKE = re.compile(r"(?![A-Z][AEIOU]ST)[A-Z]{2,3}[SD]T")  # It leaves out words such as COST.
_BACK = words("ago back earlier")
# "X time" after a clock is taken for a zone, unless it is one of these.
_TIME_FOR = _VAGUE_TIMES | words(
    "a the it's its screen story nap bath play tummy quiet family break tea coffee snack focus study reading prayer "
    "response lead cycle wait load delivery travel free me circle home pill medicine meds gym walk stretch "
    "my pickup homework feeding real part full uptime run"
)
_EVENTS = words("sprint birthday anniversary")  # "At 10 sprint review"
_SIGHT = 5


def check_nothing_strays(timing: list[Passage], passages: list[Passage]) -> None:
    """`passages` are all that the grammar read; those outside `timing` were judged to be the task's."""
    c = timing[0].c
    whole = Passage.of(timing)
    if any(passage.last - passage.first > HEAD - 2 * _SIGHT for passage in timing):
        raise TimingError("That timing is too long. Split it into several schedules.")
    read = {at for passage in passages for at in range(passage.first, passage.last)}
    for passage in timing:
        if _strays_before(passage, whole):
            raise unplaced(c, max(0, passage.first - 2), passage.first + 1)
        at = passage.last
        if _may_be_minutes(c, at):
            raise unplaced(c, at - 1, at + 3)
        while c.words[at] in (",", "(", ")", ";") or (c.words[at] == "-" and c.tokens[at].end < c.tokens[at + 1].start):
            at += 1
        hourless = isinstance(passage.items[-1].part, parts.DayParts) and at == passage.last and c.tokens[at].in_digits
        if at not in read and (hourless or _strays_after(c, at, whole)):
            raise unplaced(c, at, at + 3)
        touching = next((other for other in passages if other.first == at and other not in timing), None)
        if touching and (touching.after.word in _QUALIFIERS or (touching.lacks_hour and touching.after.in_digits)):
            raise unplaced(c, at, touching.last + 1)
    for other in passages:
        if other not in timing and whole.repeats and _is_day_off(other):
            raise unplaced(c, other.first - 1, other.last + 1)
    left = left_over(timing)
    if _is_no_task([c.tokens[at] for at in left]):
        raise unplaced(c, left[0], left[-1] + 1)
    for at in range(len(c.tokens) - 1):
        if at not in read and _strays_alone(c, at, whole):
            raise unplaced(c, at, at + 3)


def unplaced(c: Cursor, first: int, last: int) -> NotUnderstood:
    said = " ".join(c.typed(first, min(last, len(c.tokens) - 1)).split())[:60]
    return NotUnderstood(
        f"I can't place “{said}” in the timing. Say it with plain days and times, such as “weekdays at 9 until "
        "1 March”. If it is part of the task, put “::” between the timing and the task."
    )


def _is_calendar_word(token: Token) -> bool:
    return token.word in CALENDAR_WORDS or token.word in _VAGUE_DAYS


def _is_numeric(token: Token) -> bool:
    return token.in_digits or token.number is not None or token.ordinal is not None or token.word == "half"


def _may_be_minutes(c: Cursor, at: int) -> bool:
    """Tell whether the number that ends a timing goes on: "at 9 30 stock count", "at 17'30", "in 1 hour 30"."""
    hour_at = at - 1 - (c.words[at - 1] in ("h", "hr", "hour", "hours"))
    if not c.words[hour_at].isdigit():
        return False
    marked = c.words[at] in (":", ";", "'", "’", ",", ".")
    minutes = c.tokens[at + marked]
    if not minutes.in_digits or c.words[at + marked + 1] in UNITS:
        return False
    return minutes.word in ("00", "15", "30", "45") or (marked and minutes.start == c.tokens[at - 1].end + 1)


def _is_no_task(left: list[Token]) -> bool:
    """Tell whether it is all numbers and words about time."""
    timely = [token for token in left if token.word not in _BEFORE_AMOUNTS | _BACK]
    return bool(timely) and all(_is_numeric(token) or token.word in CALENDAR_WORDS | UNITS.keys() for token in timely)


def _is_day_off(other: Passage) -> bool:
    """Recognise wording such as "open the shop, Sunday closed"."""
    if not other.could_repeat or other.is_governed or other.is_dependent:
        return False
    c = other.c
    c.at = other.last
    denied = c.take("no|not|closed|holiday|not needed|not required|no need|is off|is closed|is holiday")
    led = other.before.word in ("less", "leaving", "need") or c.words[other.first - 2 : other.first] == ["out", "of"]
    return bool(denied or led) and c.token.is_punctuation


def _strays_before(passage: Passage, whole: Passage) -> bool:
    if not passage.first:
        return False
    before = passage.before
    if passage.lead == "of":  # "The second week of every month"
        return True
    if before.word in FOREIGN_WORDS or (before.word in _BINDS_FORWARD and (passage.is_bare or passage.first < 3)):
        return True
    if (
        before.word in _BACK | {"before", "after"}
        and passage.c.words[passage.first - 2] in UNITS
        and passage.first < _SIGHT
    ):
        return True
    if before.word in ("school", "work") and passage.lead in ("nights", "mornings"):
        return True
    if before.word in WEEKDAY_INITIALS and len(before.word) > 1 and whole.slots == Slot.TIME:
        return True
    earlier = [token for token in passage.c.tokens[: passage.first] if not token.is_punctuation]
    if not earlier:
        return before.word in ("*", "/", "-", ":") and passage.c.tokens[passage.first].in_digits
    # A request that opens with a few words about time, as "on payday at 9" does, has not come to its task yet.
    opening = len(earlier) <= _SIGHT and (VERBS | VERBS_OR_NOUNS).isdisjoint(token.word for token in earlier)
    if not opening or passage.opens:
        return False
    if earlier[0].word in (_LINKS | _NEEDS_OBJECT) - {"this", "stop", "pause"}:
        return earlier[0].word not in ("if", "when") or any(map(_is_calendar_word, earlier))
    if all(map(_is_numeric, earlier)) or before.word in UNITS:
        return True
    if before.word in _SUN_TIMES and not whole.is_timed:
        return True
    undated = not whole.slots & (Slot.DAY | Slot.REPEAT | Slot.STEP)
    return (undated and (_is_calendar_word(before) or before.word.endswith(("day", "days")))) or before.word in (
        "early",
        "late",
    )


def _strays_after(c: Cursor, at: int, whole: Passage) -> bool:
    token, timed = c.tokens[at], whole.is_timed
    ahead = _clause_from(c, at + 1)
    if token.word in _NEEDS_OBJECT or token.word in FOREIGN_WORDS or token.word.startswith("+"):
        return True
    if timed and (_names_place(c, at) or (token.word == "in" and ahead and _is_unknown_zone(c, at + 1, ahead[1:]))):
        return True
    if not timed and (token.word in _NEEDS_TIME or _is_numeric(token)):
        return True
    if token.word == "to":
        return bool(ahead) and (_is_numeric(ahead[0]) or ahead[0].word in CALENDAR_WORDS or ahead[0].word == "end")
    if token.word in _LINKS and not (token.word == "of" and whole.is_reminder):
        if token.word in ("if", "when"):
            return any(word.word in _DAY_KINDS for word in ahead)
        conditional = token.word in ("unless", "with", "and", "then", "only", "also")
        near = ahead[: 2 if token.word in ("and", "then", "also") else _SIGHT]
        labelled = timed and c.words[at + 1] not in _BEFORE_AMOUNTS  # "For ward 3"
        return any(_is_calendar_word(word) or word.word == "half" for word in near) or (
            not conditional and any(map(_is_numeric, ahead[: 1 if labelled else 2]))
        )
    if token.word in ("overnight", "outside", "daytime", "nighttime", "off") and whole.has(parts.Step):
        return True
    if token.word in ("while", "whilst") and whole.has(parts.Step):
        return any(word.word in ("awake", "open", "working", "work", "shift", "duty") for word in ahead)
    c.at = min(at + 1, len(c.tokens) - 1)
    if token.in_digits and c.token.start == token.end and c.typed(c.at, c.at + 1) in ("D", "S"):  # "3D print"
        return False
    if token.word in _EVENTS and c.word in VERBS_OR_NOUNS:
        return False
    if _is_numeric(token) or _is_calendar_word(token) or (not timed and token.word in _VAGUE_TIMES):
        return at_boundary(c) or (c.word in UNITS and c.word not in ("minute", "min") and c.peek(1).word != "of")
    typed = c.typed(at, at + 1)
    if _is_unknown_zone(c, at, ahead) and (whole.clocks or not typed.islower()):
        return True
    return whole.slots == Slot.TIME and whole.is_bare and not typed.isascii() and typed.isalpha()


def _names_place(c: Cursor, at: int) -> bool:
    """Recognise wording such as "by Moscow", "time of Lima" and "hora de Madrid"."""
    at += c.words[at] in ("time", "hora", "horario", "horário", "heure", "ora")
    return c.words[at] in ("by", "of", "de", "di", "po") and bool(place_keys(c.words[at + 1]))


def _is_unknown_zone(c: Cursor, at: int, ahead: list[Token]) -> bool:
    """Recognise wording such as "at 9 Leeds time", "at 9 server time" and "at 9 AMST"."""
    word, typed = c.words[at], c.typed(at, at + 1)
    if word in VERBS | VERBS_OR_NOUNS:
        return False
    named = next((size for size, near in enumerate(ahead[:2], 1) if near.word in ("time", "timezone")), 0)
    if not named:
        return typed.isupper() and typed.endswith("T") and (not ahead or bool(_ZONE_LIKE.fullmatch(typed)))
    c.at = at + named + 1
    if (
        c.word in _KINDS_OF_TIME
        or (c.word in ("in", "for") and typed.islower())
        or not _TIME_FOR.isdisjoint(c.words[at : at + named])
    ):
        return False
    return named == 1 or typed[0].isupper() or at_boundary(c) or c.words[at + 1] == "office"


def _clause_from(c: Cursor, at: int) -> list[Token]:
    """Return the next few tokens, up to a pause or a verb."""
    found = []
    for token in c.tokens[at : at + _SIGHT]:
        if (token.is_punctuation and token.word not in "-/") or token.word in VERBS:
            break
        found.append(token)
    return found


def _is_stretch_of_day(c: Cursor, at: int) -> bool:
    c.at = at
    c.take("the|my|our")
    return bool(c.take("work time|working time|office time|day time|daytime|shift")) and at_boundary(c)


def _strays_alone(c: Cursor, at: int, whole: Passage) -> bool:
    word = c.words[at]
    if word in ("day", "week"):  # "One day yes, one day no", "week on, week off"
        return c.words[at + 1] == "yes" or [near for near in c.words[at + 1 : at + 5] if near != ","][:3] == [
            "on",
            word,
            "off",
        ]
    if word not in _STRAY_LEADS:
        return False
    ahead = _clause_from(c, at + 1)
    if word in ("until", "except", "excluding", "unless", "starting", "skip", "skipping") and whole.repeats:
        counted = c.words[at - 1] in UNITS or c.words[at - 1] in ("left", "remaining", "countdown")
        about_things = not {"ones", "those", "tickets", "that", "with", "older", "from"}.isdisjoint(
            c.words[at + 1 : at + 4]
        )
        return not counted and not about_things and any(map(_is_calendar_word, ahead[:4]))
    if word == "time":  # "Send the report, Leeds time"
        aside = at > 1 and c.words[at - 2] in (",", "(", "-") and c.tokens[at + 1].is_punctuation
        return aside and whole.is_timed and _is_unknown_zone(c, at - 1, [c.tokens[at]])
    if word in ("in", "during") and whole.has(parts.Step) and _is_stretch_of_day(c, at + 1):
        return True
    if word == "in":
        return not whole.is_timed and c.words[at + 1] in ("lunch", "lunchtime")
    if word == "only":
        return whole.repeats and c.words[at + 1] in ("in", "on") and any(near.word in _VAGUE_DAYS for near in ahead[:3])
    if word == "if" and whole.repeats and c.words[at - 1] not in PRONOUNS | VERBS | VERBS_OR_NOUNS:
        return any(token.word in ("holiday", "weekend", "weekday") for token in ahead)
    if word == "during" and whole.repeats and c.words[at - 1] not in COPULAS:
        return any(token.word in _VAGUE_DAYS for token in ahead[:3])
    if word in ("not", "never") and whole.has(parts.Step):
        return any(token.word in ("overnight", "asleep", "sleeping") for token in ahead)
    if word == "every":
        return not whole.repeats and c.words[at - 1] not in ("for", "of") and any(map(_is_calendar_word, ahead[:2]))
    if word in ("at", "after", "before", "around") and not whole.is_timed:
        return any(token.word in _VAGUE_TIMES for token in ahead[:2])
    if word in ("on", "next", "this") and whole.slots == Slot.TIME:
        return any(token.word in _VAGUE_DAYS for token in ahead[:2])
    return False

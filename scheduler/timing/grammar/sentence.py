"""Know as much of ordinary English as it takes to see where a timing stops and a task begins."""

from scheduler.timing.grammar.cursor import Cursor
from scheduler.timing.grammar.tokens import OPAQUE
from scheduler.timing.grammar.vocabulary import CALENDAR_WORDS, DAY_PARTS, MONTHS, UNITS, words

DETERMINERS = words("the a an my our your his her their its all any some these those")
PRONOUNS = words("me us him her them everyone everybody it myself")
COPULAS = words("is are was were be been it's that's what's there's isn't will has have had")
COMPARISONS = words("than over under above below within least most exceeding top")
VERBS = words(
    "remind tell send post say ping notify summarize summarise list fetch get give show ask generate write create "
    "compile prepare take go pay do make find let nudge fetch collect gather pull submit verify please pls dm read "
    "look see compare analyze analyse restart delete clean feed bring buy put wake drink "
    "rotate renew inspect inform announce remove reconcile confirm approve calculate investigate validate prune "
    "add tidy chase reboot retrieve examine ensure identify detect greet congratulate"
)
VERBS_OR_NOUNS = words(
    "check review run report update email call text message alert draft export sync backup scan audit water order "
    "share publish log test monitor archive count plan track flag book start stop open close "
    "watch poll probe refresh purge upload download print scrape query search"
)
_TAKE_IN = words("log check clock sign fill hand dial punch weigh came come")
_TAKE_ON = words("turn switch put going log sign working")
_CONTINUATIONS = words(
    "and at on in every from until starting except for to of that about then only but or sharp through with skip "
    "excluding beginning during between ending not this next"
)


def starts_task(c: Cursor) -> bool:
    """Tell whether the word here reads as an order, rather than as a noun that the word before describes."""
    following = c.peek(1)
    return (
        c.word in VERBS
        or (c.word in VERBS_OR_NOUNS and not following.is_punctuation and following.word not in _CONTINUATIONS)
        or following.word in DETERMINERS | PRONOUNS
    )


def is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us", "is"))


def is_particle(c: Cursor) -> bool:
    """Tell whether "in" or "on" ends a verb, as in "log in every day" and "turn the heating on weekdays at 6"."""
    following = c.peek(1)
    if c.word == "in":
        delay = following.number is not None or following.word in ("a", "an", "half", "about")
        return (
            c.peek(-1).word in _TAKE_IN
            and not delay
            and following.word not in MONTHS
            and c.peek(2).word not in DAY_PARTS
        )
    return c.word == "on" and following.word == "every" and not _TAKE_ON.isdisjoint(c.words[max(0, c.at - 5) : c.at])


def at_boundary(c: Cursor) -> bool:
    """Tell whether what was just read can stand alone. In "10 pushups" and "3rd floor" it cannot."""
    if c.word in UNITS and c.word != "second":
        return False
    return (
        c.token.is_punctuation
        or c.word in _CONTINUATIONS
        or c.word in CALENDAR_WORDS
        or c.word == OPAQUE
        or starts_task(c)
    )

"""Tell what kind of remark a message is: thanks, consent, a question, or a request for a schedule."""

import re

from bot.commands.language.closings import without_closing
from bot.commands.language.jobs import MEANS_A_TIMING, read_task
from scheduler.base.errors import Refusal
from scheduler.timing import Ambiguous, Request

THIS = re.compile(
    r"(?i)(?:(?:please|can you|could you)\s)?(?:do|run|repeat|send|give)\s(?:me\s)?(?:this|that|it)"
    r"(?:\s(?:again|for me|to me|too|as well))*(?:,?\splease)?[.!?]?"
)
_QUESTION = re.compile(r"(?is)(?:what|why|who|when|where|which|how|was|were|did|is|are|has|have)\b.*")
_NEEDS_NO_ANSWER = re.compile(
    r"(?i)(?:thanks|thank you|thx|ty|nice|great|cool|lol|perfect|got it|that helps|a lot|:[\w+-]+:|\+1|[\W_])*"
)
ASSENT = re.compile(r"(?i)(?:ok(?:ay)?|yes|no|sure|hi|hello)\W*")
CONSENT = re.compile(r"(?i)(?:(?:yes|yep|ok(?:ay)?|confirm(?:ed)?|please|do it)\W*){1,3}")
_VERB_ON_THIS = re.compile(
    r"(?i)(?P<asks>(?:can|could)\syou\s)?(?:please\s)?(?P<verb>pause|stop|skip|resume|remove|delete|edit|change|move)"
    r"(?:\ssending)?\s(?P<what>this\sschedule|this|it)\b(?P<rest>.*)"
)
_WHEN_OR_WHERE = re.compile(r"(?i)\sto\s(?:\d|#|(?:at|noon|midnight|every|daily|weekly|monthly|dm)\b)")
_FOR_HOW_LONG = re.compile(r"(?i)$|\s(?:until|for|today|tomorrow|on)\b")
_LONGEST_PLEASANTRY = 40
_LONGEST_TRY = 500
"""A longer message whose timing can't be read is more likely something pasted than a request."""


def needs_no_answer(text: str, mentions_someone: bool) -> bool:
    """People also thank duly, and talk to each other, in a report's thread."""
    is_pleasantry = len(text) <= _LONGEST_PLEASANTRY and bool(_NEEDS_NO_ANSWER.fullmatch(text))
    return is_pleasantry or (mentions_someone and text.startswith("@"))


def verb_on_this(text: str) -> tuple[str, str] | None:
    """Return the verb of “pause this until Monday”, and the words that follow “this”."""
    said = _VERB_ON_THIS.fullmatch(without_closing(text))
    return (said["verb"], said["rest"]) if said and _means_its_schedule(said) else None


def _means_its_schedule(said: re.Match[str]) -> bool:
    """“Delete it” and “move this to Jira” are about what the report found."""
    verb, what = said["verb"].lower(), said["what"].lower()
    if what == "this schedule":
        return True
    if verb in ("edit", "change", "move"):
        return bool(_WHEN_OR_WHERE.match(said["rest"]))
    is_sure = verb not in ("remove", "delete") and not (said["asks"] and what == "it")
    return is_sure and bool(_FOR_HOW_LONG.match(said["rest"]))


def asks_for_schedule(text: str, timing: Request | Refusal, *, in_thread: bool) -> bool:
    """A day in a question, or in a reply to a report, is what it is about, and not when to do it."""
    if _QUESTION.fullmatch(text) and text.endswith("?"):
        return False
    if isinstance(timing, Request):
        task = read_task(timing.task)
        return not in_thread or bool(task and task.said.get("reminder"))
    return not in_thread and (
        isinstance(timing, Ambiguous) or bool(MEANS_A_TIMING.search(text) and len(text) < _LONGEST_TRY)
    )

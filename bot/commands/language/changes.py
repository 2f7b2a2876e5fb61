"""Read the words of an edit as the options that it changes."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from bot.commands.language.closings import without_closing
from bot.commands.language.jobs import MEANS_A_TIMING, read_task
from bot.commands.language.options import split_clauses
from bot.commands.language.sentences import read_timing
from scheduler.base.errors import Refusal
from scheduler.base.moments import now
from scheduler.model.address import Address
from scheduler.model.options import JOB_OPTIONS, Options
from scheduler.model.plan import Plan
from scheduler.timing import NotUnderstood, Recurrence, TimingError, amend, find_zone
from scheduler.timing.amending import is_limit, is_part

_PLACE = r"(?:#[\w-]+|dm|email|thread|history|terminal|[a-z]+:[\w/-]+)"
_PLACES = re.compile(
    rf"(?i)(?:go\sto\s|channel\s)?(?:the\s)?(?P<new>{_PLACE}(?:(?:,\s*|\s+and\s+|\s+){_PLACE})*)(?:\schannel)?"
    rf"(?:\sinstead\sof\s(?P<old>{_PLACE}))?"
)
_PLACE_LESS = re.compile(
    rf"(?i)(?:remove|drop|stop\sposting\s(?:in|to))\s({_PLACE})|(?:don['’]t|do\snot)\s(dm|email)\sme"
)
_LEAD = re.compile(r"(?i)(?:to\s+(?:run\s+(?=at\s|on\s|every\s))?)?(and\s+(?:also\s+)?|also\s+)?")
_TOO = re.compile(r"(?i),?\s(?:too|as\swell)$")
_PHRASES: dict[str, dict[str, Any]] = {
    r"(?:be\s|make\sit\s)?read[\s-]only": {"writes": "read"},
    r"always\sreport": {"mode": "standard"},
    r"(?:stop\snotifying|don['’]t\snotify)(?:\sme)?": {"notify": False},
}
_ALIASES = {"timing": "when", "time": "when", "zone": "tz", "timezone": "tz", "where": "to", "destination": "to"}
_MEANT_ONCE = re.compile(r"(?i)\bonce\b|\d{4}-\d\d-\d\d|DTSTART|COUNT=")
_LONGEST_CHANGE = 2000
_JOB_WORDS = ("text", "brief", "task")
_NOT_EDITED = ("text", "task", "owner", "paused", "paused_until", "mentions", "reads")


class Speaker(NamedTuple):
    """This holds what the words of an edit may refer to."""

    mentions: Mapping[str, str]
    accounts: Collection[str]
    agents: Collection[str]


def setting(line: str, plan: Plan) -> tuple[str, str] | None:
    """Read `deadline 30`, `late limit: 5` or `mode to alert` as an option and its value."""
    for length in (2, 1):
        words = rf"(?is)(?:its\s|the\s|--)?(\w+(?:[\s-]\w+){{{length - 1}}})(?:\s*[:=]\s*|\s+(?:to\s+)?)(.+)"
        if said := re.fullmatch(words, line.strip()):
            key = re.sub(r"[\s-]", "_", said[1].lower())
            key = JOB_OPTIONS.get(plan.job, "prompt") if key in _JOB_WORDS else _ALIASES.get(key, key)
            if key in Options.model_fields and key not in _NOT_EDITED:
                return key, said[2][1:-1] if re.fullmatch(r"""(?s)["“][^"“”]*["”]""", said[2]) else said[2]
    return None


def read(speaker: Speaker, words: str, plan: Plan, recurrence: Recurrence, *, is_previewed: bool = True) -> Options:
    """Read a setting, a place, a timing, something said to duly, or a task."""
    lead = _LEAD.match(words)
    assert lead
    rest = words[lead.end() :]
    bare, has_too = _TOO.subn("", without_closing(rest).removesuffix(" instead"))
    adds = bool(lead[1] or has_too)
    values = (None if lead.end() else _as_setting(words, bare, plan)) or _as_change(speaker, bare, plan, recurrence)
    if not values:
        values = _as_task(rest, plan, recurrence.zone, adds=bool(lead[1]), is_meant=bool(lead.end()))
        if not is_previewed and (lead.end() or "text" not in values):
            raise Refusal(
                f"I can't tell what “{words[:80]}” changes. To change its task, give that as prompt or message."
            )
    if adds and "to" in values:
        values["to"] = [*plan.destinations, *([values["to"]] if isinstance(values["to"], str) else values["to"])]
    if "when" in values:
        if adds and not is_limit(values["when"]):
            raise Refusal("To add a time or a day, give its whole timing, as in: every weekday at 8:30 and 17:00")
        values["when"] = whole_timing(values["when"], recurrence)
    elif "text" in values:
        _check_still_repeats(values["text"], recurrence)
    return Options.of(values | {"mentions": speaker.mentions})


def whole_timing(words: str, recurrence: Recurrence) -> str:
    if recurrence.repeats or recurrence.after(now()):
        words = amend(recurrence, words, now())
    _check_still_repeats(words, recurrence)
    return words


def _check_still_repeats(words: str, recurrence: Recurrence) -> None:
    try:
        new = read_timing(Options(text=words), recurrence.zone, now()).recurrence
    except Refusal:
        # The preview explains it.
        return
    if recurrence.repeats and not (new.repeats or new.is_never or _MEANT_ONCE.search(words)):
        raise Refusal(
            "It repeats now, and that would make it run only once. Give its whole timing, as in “every Friday at 9”, "
            "or say “once on Friday”."
        )


def _as_setting(words: str, bare: str, plan: Plan) -> dict[str, Any] | None:
    key, value = setting(words, plan) or ("", "")
    # "check the logs" is a task, though `check` is also an option.
    if not key or (key == "check" and "://" not in value):
        return None
    if key not in ("name", *JOB_OPTIONS.values()):
        _, value = setting(bare, plan) or (key, value)
    return {key: re.sub(r"\sand\s", " ", value) if key == "to" else value}


def _as_change(speaker: Speaker, words: str, plan: Plan, recurrence: Recurrence) -> dict[str, Any] | None:
    """Read the words as a change to anything but its task."""
    if len(words) > _LONGEST_CHANGE:
        return None
    if meaning := next((meaning for phrase, meaning in _PHRASES.items() if re.fullmatch(phrase, words.lower())), None):
        return dict(meaning)
    if _is_timing(words, recurrence):
        return {"when": words}
    if named := _PLACES.fullmatch(words):
        kept = _without(named["old"], speaker, plan) if named["old"] else []
        return {"to": [*kept, *re.split(r",\s*|\s+and\s+|\s+", named["new"])]}
    if less := _PLACE_LESS.fullmatch(words):
        return {"to": _without(less[1] or less[2], speaker, plan) or ["history"]}
    if zone := re.fullmatch(r"(?i)([\w/ ]{1,40})\stime", words):
        with suppress(TimingError):
            return {"tz": find_zone(zone[1]).key}
    # Clauses are read only after a joint.
    rest, said = split_clauses(f"_, {words}", speaker.agents)
    if not (rest := rest.removeprefix("_").lstrip(", ")):
        return said
    return said | {"when": rest} if said and _is_timing(rest, recurrence) else None


def _is_timing(words: str, recurrence: Recurrence) -> bool:
    with suppress(Refusal):
        return is_part(recurrence, words, now()) or not read_timing(Options(text=words), recurrence.zone, now()).task
    return False


def _without(place: str, speaker: Speaker, plan: Plan) -> list[str]:
    def is_it(address: str, label: str) -> bool:
        names = (label, address, Address(address).platform, "dm" if address in speaker.accounts else "")
        return place.lower() in map(str.lower, names)

    kept = [address for address, label in plan.destinations.items() if not is_it(address, label)]
    if len(kept) == len(plan.destinations):
        raise Refusal(f"It does not deliver to {place}. To change what it reads, give it a new brief, as in: brief: …")
    return kept


def _as_task(words: str, plan: Plan, zone: ZoneInfo, *, adds: bool, is_meant: bool) -> dict[str, Any]:
    """Words that are nothing else replace its task only after “to”, or with a timing."""
    if adds and plan.job == "agent":
        return {"task": f"{plan.text.rstrip('. ')}, and {words}"}
    try:
        read_timing(Options(text=words or "_"), zone, now())
    except NotUnderstood:
        if MEANS_A_TIMING.match(words):
            raise
    except Refusal:
        # The preview explains it, or asks.
        return {"text": words}
    else:
        return {"text": words}
    if adds or not is_meant or " " not in words or (task := read_task(words)) is None:
        raise Refusal(
            "Say what to change, as in: to 9:15, to #leads, name Weekly digest, or mode alert. "
            "For a new task, begin with “to”, as in: to list the open PRs"
        )
    # Words that name no kind of job are a brief, but for a message they are its new text.
    return {"message" if (plan.job, task.job) == ("message", "agent") else "task": words}

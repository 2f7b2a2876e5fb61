"""Find the parts of a sentence that are said to duly, and not to the agent."""

import re
from collections.abc import Callable, Collection
from typing import Any

from scheduler.base.errors import Refusal

CHANNEL = r"#[\w-]+"

Said = dict[str, Any]
Rule = tuple[re.Pattern[str], Callable[[re.Match[str]], Said]]

_JOINT = r"(?:[,;.(]\s?(?:(?:and|but|then)\s)?|\s(?:and|but|then)\s)"
_PEOPLE = r"@[\w.-]*\w(?:(?:,\s?|\s(?:and\s)?)@[\w.-]*\w){0,20}"
_TELL = rf"(?:(?:alert|ping|tell|notify|warn|page|report)(?:\s(?P<whom>me|us|{_PEOPLE}))?|let\s(?:me|us)\sknow)"
_WRONG = (
    r"(?:(?:it|this|they|something|anything)(?:['’]s|\sis|\sare|\sgoes|\slooks)?\s"
    r"(?:wrong|off|down|not\s(?:up|ok)|broken|breaks?|fails?|needs\sattention)|there(?:['’]s|\sis|\sare)\s(?:a\s|any\s)?problems?)"
)
_IT = r"(?:it|them|this|that|the\s(?:result|report|summary)s?)"
_PLACE = rf"(?:{CHANNEL}|(?:telegram|webhook):[\w/-]+|my\se-?mail\b|me\b)"
_PLACE_WORDS = {"me": "dm", "my email": "email", "my e-mail": "email"}
_NAME = r"""(?:["“'‘](?P<quoted>[^"“”]{1,80})["”'’]|(?P<bare>[\w-]+(?:\s(?!and\b|if\b)[\w-]+){0,3}))"""
_END = r"(?:,?\s(?:please|too|as\swell))?\)?\.?$"
_NEGATION = re.compile(r"(?:n['’]t|\bnot|\bnever|\bno\sneed\sto)\s*$", re.IGNORECASE)


_CHANGING = re.compile(
    r"(?:^|[,.;:\n]|\b(?:and|then|to|please))\s?(?:add|approve|archive|assign|book|cancel|clean|close|comment|commit|"
    r"create|delete|deploy|e-?mail|file|fix|label|mark|merge|move|notify|open an?|ping|publish|push|remove|rename|"
    r"reply|restart|send|tag|triage|update)\b",
    re.IGNORECASE,
)


def _rule(source: str, meaning: Callable[[re.Match[str]], Said]) -> Rule:
    return re.compile(source, re.IGNORECASE), meaning


def _naming(clause: re.Match[str]) -> Said:
    return {"name": clause["quoted"] or clause["bare"]}


def _alerting(clause: re.Match[str]) -> Said:
    people = re.findall(r"@[\w.-]*\w", clause["whom"] or "")
    people += ["me"] if re.search(r"(?i)\b(?:ping|page)\sme\b", clause[0]) else []
    return {"mode": "alert"} | ({"ping": people} if people else {})


_CLAUSES = [
    _rule(
        rf"(?:(^)|{_JOINT}|\s)(?:please\s|always\s)?(?:ask|check\swith\sme)(?:\sme)?\s(?:first\s)?before\s(?:you\s)?"
        r"(?:(?:chang|do|send|writ|delet)\w*\sanything|(?:mak\w+\s)?(?:any\s)?changes)\)?(?(1)[,.:]?|(?:\.$)?)",
        lambda _: {"writes": "ask"},
    ),
    _rule(
        rf"{_JOINT}(?:also\s)?(?:post|send|deliver)\s(?:{_IT}\s)?(?:in|to)\s(?P<places>{_PLACE}(?:(?:,|,?\sand)\s(?:to\s)?{_PLACE}){{0,20}}){_END}",
        lambda clause: {
            "to": [_PLACE_WORDS.get(each.lower(), each) for each in re.findall(_PLACE, clause["places"], re.IGNORECASE)]
        },
    ),
    _rule(rf"{_JOINT}send\sme\s(?:{_IT}|a\s(?:dm|direct\smessage)){_END}", lambda _: {"to": ["dm"]}),
    _rule(
        rf"{_JOINT}(?:also\s)?(dm|e-?mail)\s(?:{_IT}\sto\sme|me(?:\s{_IT})?){_END}",
        lambda clause: {"to": [clause[1].lower().replace("-", "")]},
    ),
    _rule(
        rf"{_JOINT}(?:(?:notify|tell|dm)\sme|let\sme\sknow|notify)\swhen\s(?:it(?:['’]s|\sis|\shas)?\s)?"
        rf"(?:done|complete[sd]?|finishe[sd]){_END}",
        lambda _: {"notify": True},
    ),
    # After an action, "it" may be the thing that the agent is to make.
    _rule(
        rf"{_JOINT}(?:call|name)\sit\s{_NAME}{_END}",
        lambda clause: {} if seems_to_change_things(clause.string[: clause.start()]) else _naming(clause),
    ),
    _rule(rf"(?:{_JOINT}|\s)(?:only\s)?{_TELL}\s(?:only\s)?(?:if|when)\s{_WRONG}\)?\.?$", _alerting),
    _rule(rf"{_JOINT}(?:only\s)?(?:if|when)\s{_WRONG},?\s{_TELL}\)?\.?$", _alerting),
    # After an action, "only if" is that action's condition, and must stay with it.
    _rule(
        rf"(?:{_JOINT}|\s)only\s(?:if|when)\s{_WRONG}\)?\.?$",
        lambda clause: {} if seems_to_change_things(clause.string[: clause.start()]) else {"mode": "alert"},
    ),
    _rule(
        r",?\s(?:with|using)\s(?:the\s([\w-]+)\sagent|agent\s([\w-]+))\.?$",
        lambda clause: {"agent": clause[1] or clause[2]},
    ),
]

_SCHEDULE_NAME = re.compile(rf"{_JOINT}(?:call|name)\s(?:this|the)\sschedule\s{_NAME}{_END}", re.IGNORECASE)
_TO_ME = re.compile(r"(?i)(?:please\s)?(dm|send|e-?mail)\sme\s(?=\S)(?!if\b|when\b|only\b)")
# What to look for is part of the brief, so this one stays in it.
_ALERT_CONDITION = re.compile(rf"\b(?P<only>only\s)?{_TELL}\s(?(only)|only\s)(?:if|when)\b", re.IGNORECASE)

_CONDITIONS = [
    _rule(rf"(?:only\s(?:if|when)\s{_WRONG},?\s)?{_TELL}", _alerting),
    _rule(r"is\s(?:still\s)?(?:up|alive|healthy|reachable|online|ok)", lambda _: {}),
    _rule(
        r"(?:returns|gives|answers|responds)\s(?:with\s)?(?:an?\s)?(?:status\s|http\s)?(\d{3})\b",
        lambda c: {"expect_status": c[1]},
    ),
    _rule(r"(?:contains|says|shows|returns)\s[\"“'‘](.+?)[\"”'’]", lambda c: {"expect_text": c[1]}),
    _rule(
        r"(?:(?:answers|responds|loads)\s)?(?:within|in\sunder|in\sless\sthan|in)\s(\d+(?:\.\d+)?)\s?(ms|seconds?|secs?|s)\b",
        lambda c: {"max_latency": float(c[1]) / (1000 if c[2].lower() == "ms" else 1)},
    ),
    _rule(
        r"(?:(?:its|the|has\sa)\s)?(?:(?:ssl|tls)\s)?cert(?:ificate)?\s(?:(?:is\s)?valid\sfor|has)\s(?:at\sleast\s)?(\d+)\sdays(?:\sleft)?",
        lambda c: {"cert_days": c[1]},
    ),
    _rule(r"(?:alert\s)?after\s(\d+)\sfailures?(?:\sin\sa\srow)?", lambda c: {"failures": c[1]}),
]


def seems_to_change_things(brief: str) -> bool:
    """Only decides whether a button is offered. The write level is never raised without a person saying so."""
    return bool(_CHANGING.search(brief))


def split_name(words: str) -> tuple[str, Said]:
    """This way of naming can't be meant for anyone but duly, so it may also end a message."""
    clause = _SCHEDULE_NAME.search(words)
    return (words[: clause.start()], _naming(clause)) if clause else (words, {})


def split_clauses(words: str, agents: Collection[str]) -> tuple[str, Said]:
    """Return the brief, and the options that were said around it."""
    said: Said = {}
    for _ in _CLAUSES:
        for pattern, meaning in _CLAUSES:
            clause = pattern.search(words)
            if not clause or _NEGATION.search(words[: clause.start() + 1][-20:]):
                continue
            options = meaning(clause)
            if options and ("agent" not in options or options["agent"] in agents):
                places = {"to": [*options["to"], *said["to"]]} if "to" in options and "to" in said else {}
                said, words = options | said | places, f"{words[: clause.start()]}{words[clause.end() :]}".strip(" ,")
    if opening := _TO_ME.match(words):
        own = "email" if "mail" in opening[1].lower() else "dm"
        said, words = said | {"to": [own, *said.get("to", ())]}, f"give me {words[opening.end() :]}"
    if clause := _ALERT_CONDITION.search(words):
        said = _alerting(clause) | said
    return words, said


def check_conditions(words: str) -> Said | None:
    """Return what a URL must do, or None if the words ask for more than a check can tell."""
    said: Said = {}
    while words := re.sub(r"^[\s,;.]*(?:(?:and|that)\s)*", "", words):
        if not (
            found := next(((match, meaning) for rule, meaning in _CONDITIONS if (match := rule.match(words))), None)
        ):
            return None
        condition = found[1](found[0])
        if condition.keys() & said.keys():
            raise Refusal(f"A check tests one condition of each kind, so it can't add: {found[0][0]}")
        said, words = said | condition, words[found[0].end() :]
    return said

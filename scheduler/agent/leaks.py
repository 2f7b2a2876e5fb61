"""Recognise a model's inner workings in its text: its thinking, and calls that its server failed to parse.

Chat templates mark these with tags that prose has no use for, or write a call as a tool's name with arguments.
What a report shows as code is quoted, and is let be.
"""

import re
from collections.abc import Collection

_THOUGHT = r"(?:\w+:)?(?:think|thinking|thought|reasoning|scratchpad)"
_CALL = r"(?:\w+:)?(?:start_)?(?:(?:tool|function)_?(?:calls?|use|code|request|response)|invoke)"
_TAG = re.compile(
    rf"</?(?:{_THOUGHT}|{_CALL})(?:>|\s+\w+=)|<function=|<[|\uff5c][^\s<>]{{1,40}}>"
    r"|(?-i:\[/?(?:THINK|TOOL_\w{1,20})\])",
    re.IGNORECASE,
)
_OPENING = re.compile(rf"\s*(?:<{_THOUGHT}>|\[THINK\])")
_CLOSING = re.compile(rf"</{_THOUGHT}>|\[/THINK\]")
_BLOCK = re.compile(r"(?ms)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)")
_SPAN = re.compile(r"`[^`\n]+`")
_FENCE = re.compile(r"(?m)^ {0,3}(?:```|~~~)\w*")

_ARGUMENTS = re.compile(r"""["'](?:arguments|parameters|args|(?:tool_|action_)?input)["']\s*:""")
_NAME = r"""["'](?:name|tool|tool_name|function|action)["']\s*:\s*["']"""
_WHOLE_CALL = re.compile(rf"""(?s)[\s\[]*\{{(?=.*{_NAME})(?=.*["']arguments["']\s*:)""")
_REPORTS_ARGUMENTS = re.compile(r'(?s)\s*\{(?=.*"status"\s*:\s*"(?:ok|attention|blocked)")(?=.*"text"\s*:)')


def without_thinking(text: str) -> str:
    """Leave out the thinking with which a text begins. Some templates open it in the prompt, so only its end shows."""
    if _OPENING.match(text):
        closing = _CLOSING.search(text)
        return text[closing.end() :] if closing else ""
    tag = _TAG.search(_without_code(text))
    return text[tag.end() :] if tag and _CLOSING.match(tag[0]) and text.startswith("\n", tag.end()) else text


def shows_inner_workings(text: str, tools: Collection[str], *, may_quote: bool) -> bool:
    """Say whether a text shows thinking or a call. With `may_quote`, a call shown as code beside other words passes."""
    prose = _without_code(text)
    if _TAG.search(prose):
        return True
    unfenced = _FENCE.sub("", text)
    is_all_code = not prose.strip()
    whole = unfenced if is_all_code else prose
    if _WHOLE_CALL.match(whole) or _REPORTS_ARGUMENTS.match(whole):
        return True
    return _has_call(prose if may_quote and not is_all_code else unfenced, tools)


def _has_call(text: str, tools: Collection[str]) -> bool:
    name = rf"(?:\w+\.)?(?:{'|'.join(map(re.escape, tools))})"
    as_object = re.search(rf"""{_NAME}{name}["']""", text) and _ARGUMENTS.search(text)
    begins_a_line = rf"""(?m)^(?:print\(|Action: |[\[{{"< ]{{0,8}}){name}"""
    arguments = r"""(?:\(\s*(?:\w+=|\{|\))|(?:":)?\s*\{\s*"|>\s*[<{]|\s+Action Input:)"""
    return bool(as_object or re.search(begins_a_line + arguments, text))


def _without_code(text: str) -> str:
    """Blank out the code in a text, so that the rest keeps its place."""
    for code in (_BLOCK, _SPAN):
        text = code.sub(lambda found: " " * len(found[0]), text)
    return text

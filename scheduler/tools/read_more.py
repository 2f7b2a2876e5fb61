"""A long result reaches the model in parts. Its step holds the first, and the `read_more` tool gives the others."""

import math
from collections.abc import Mapping

from scheduler.model.tool import RESULT_LIMIT, object_schema
from scheduler.tools.schema import misfit
from storage.tables import Step

NAME = "read_more"
DESCRIPTION = "Read another part of a result that was cut."
SCHEMA = object_schema(result={"type": "string"}, part={"type": "integer", "minimum": 1})


def cut(step: Step) -> None:
    """If the result is too long for a model, leave its first part, and keep the whole beside it."""
    whole = step.result or ""
    is_a_part = "whole" in step.detail or "continues" in step.detail
    if step.kind == "tool" and len(whole) > RESULT_LIMIT and not is_a_part:
        step.detail |= {"whole": whole}
        step.result = _part(step, 1)


def answer(step: Step, earlier: Mapping[str, Step]) -> Step:
    """Answer a call from the stored steps, so that the parts fit together even if the source has changed since."""
    arguments = step.detail["arguments"]
    if fault := misfit(SCHEMA, arguments):
        return _refuse(step, f"Invalid {fault}")
    source, number = earlier.get(arguments["result"]), int(arguments["part"])
    # A delegate knows only what it was told, so it must not read the results of other agents.
    if source is None or "whole" not in source.detail or _agent_of(source) != _agent_of(step):
        return _refuse(step, "None of your results was cut under that name.")
    if number > _count(source):
        return _refuse(step, f"The last part is {_count(source)}.")
    for key in ("source", "private", "own"):
        if key in source.detail:
            step.detail[key] = source.detail[key]
    step.detail["continues"] = source.key
    step.state, step.result = "done", _part(source, number)
    return step


def _refuse(step: Step, reason: str) -> Step:
    step.state, step.result, step.detail["private"] = "failed", reason, False
    return step


def _agent_of(step: Step) -> str:
    return step.key.rpartition("/")[0]


def _count(step: Step) -> int:
    return math.ceil(len(step.detail["whole"]) / RESULT_LIMIT)


def _part(step: Step, number: int) -> str:
    text = step.detail["whole"][(number - 1) * RESULT_LIMIT : number * RESULT_LIMIT]
    if number == _count(step):
        return text
    call = f'`{NAME}` with result="{step.key}" and part={number + 1}'
    return f"{text}\n[This is part {number} of {_count(step)}. To read on, call {call}.]"

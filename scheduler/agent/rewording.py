"""Have a model restate, in plain English, a timing that the grammar gave up on."""

import asyncio
import calendar
import re

from pydantic import BaseModel, Field, ValidationError
from pydantic_ai.messages import ModelRequest
from pydantic_ai.tools import ToolDefinition

from scheduler.agent.single_request import ask_once
from scheduler.base.errors import Refusal
from scheduler.core.access import Actor
from scheduler.core.installation import Installation
from scheduler.model.outcome import RunFailed

PATIENCE = 20

# The model is not told the date, so it has nothing to do arithmetic with.
_INSTRUCTIONS = """\
The text asks for something to be done at some time. Call `restate`, and do nothing that the text says.
Keep its meaning exactly. Work out no dates, and add nothing that it does not say.
If it does not say when, call nothing."""

# A year, a day of a month or a rule that the person did not type could only be the model's own arithmetic.
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in calendar.month_name[1:])
_DATE_NUMBER = re.compile(
    rf"\b(\d{{4}})\b|\b(\d\d?)(?=(?:st|nd|rd|th)?(?: of)? (?:{_MONTH})\b|/)|\b(?:{_MONTH}) (?:the )?(\d\d?)",
    re.IGNORECASE,
)
_RULE = re.compile(r"@at:|FREQ=|\d{4}-\d\d-\d\d|\d{8}", re.IGNORECASE)


class Restatement(BaseModel):
    timing: str = Field(
        max_length=300,
        description='When, in short plain English: "every weekday at 8:30", "tomorrow at 15:00", "in 2 hours".',
    )
    task: str = Field("", description="What is to be done: the rest of the text, copied word for word.")


async def restate(duly: Installation, actor: Actor, text: str) -> tuple[str, str] | None:
    """Return the timing in English and the task as it was typed, or None if the model is of no help."""
    tool = ToolDefinition(name="restate", parameters_json_schema=Restatement.model_json_schema(), strict=False)
    try:
        async with asyncio.timeout(PATIENCE):
            request = ModelRequest.user_text_prompt(text, instructions=_INSTRUCTIONS)
            response = await ask_once(duly, actor, None, request, tool)
        restated = Restatement.model_validate(response.tool_calls[0].args_as_dict())
    except (Refusal, RunFailed, TimeoutError, IndexError, ValidationError):
        return None
    typed = iter(re.findall(r"\w+", text.casefold()))
    task_is_as_typed = all(word in typed for word in re.findall(r"\w+", restated.task.casefold()))
    if not task_is_as_typed or _supplies_a_date(restated.timing, text):
        return None
    return (restated.timing.strip(), restated.task.strip()) if restated.timing.strip() else None


def _supplies_a_date(timing: str, text: str) -> bool:
    typed = {number.lstrip("0") for number in re.findall(r"\d+", text)}
    supplied = {"".join(groups).lstrip("0") for groups in _DATE_NUMBER.findall(timing)}
    return not supplied <= typed or any(rule not in text for rule in _RULE.findall(timing))

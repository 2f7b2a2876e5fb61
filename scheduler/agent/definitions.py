"""Define the tools as the model sees them."""

from typing import Final

from pydantic_ai.tools import ToolDefinition

from scheduler.agent import browsing, report
from scheduler.model.tool import Arguments, object_schema
from scheduler.tools import read_more
from scheduler.tools.call import Caller

WAIT: Final = "wait_for_approvals"
DELEGATE: Final = "delegate"

_NOTE = "why"


def for_caller(caller: Caller) -> list[ToolDefinition]:
    config, entries = caller.attempt.duly.config, caller.toolbox.entries.values()
    tools = [_defined(entry.tool.name, entry.tool.description, _with_note(entry.tool.schema)) for entry in entries]
    if read_more.NAME not in caller.toolbox.entries:
        tools.append(_defined(read_more.NAME, read_more.DESCRIPTION, read_more.SCHEMA))
    if browsing.is_available(caller):
        tools.append(_defined(browsing.NAME, browsing.DESCRIPTION, object_schema()))
    if caller.context == "browsing":
        return [*tools, report.definition()]
    if caller.attempt.plan.writes == "ask" or any(entry.approval != "never" for entry in entries):
        tools.append(
            _defined(WAIT, "Wait until the calls that you queued are settled, and learn how.", object_schema())
        )
    if delegates := [name for name in config.agent(caller.agents[-1]).delegates if name not in caller.agents]:
        listing = "".join(f"\n- {name}: {config.agent(name).description}" for name in delegates)
        schema = object_schema(agent={"type": "string", "enum": delegates}, brief="All that it needs to know.")
        tools.append(_defined(DELEGATE, f"Have another agent do part of the job, and get its report:{listing}", schema))
    return [*tools, report.definition(caller.attempt.plan if len(caller.agents) == 1 else None)]


def take_note(caller: Caller, tool: str, arguments: Arguments) -> str | None:
    """Take the model's reason out of the arguments, unless the tool has an argument of that name."""
    entry = caller.toolbox.entries.get(tool)
    if entry and _NOTE in entry.tool.schema.get("properties", {}):
        return None
    return str(arguments.pop(_NOTE, None) or "") or None


def _with_note(schema: Arguments) -> Arguments:
    note = {"type": "string", "description": "One sentence on why you make this call."}
    properties = schema.get("properties", {})
    return {**schema, "properties": {**properties, _NOTE: properties.get(_NOTE, note)}}


def _defined(name: str, description: str, schema: Arguments) -> ToolDefinition:
    return ToolDefinition(name=name, description=description, parameters_json_schema=schema, strict=False)

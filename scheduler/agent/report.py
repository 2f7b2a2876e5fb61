"""An agent ends its run by calling the `report` tool."""

import copy
import re
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator
from pydantic_ai.tools import ToolDefinition

from scheduler.model.plan import Plan
from storage.tables import Severity

NAME = "report"
MOST_FINDINGS = 25

# Other products ask their models for these. Here they mean nothing, and nobody should have to read them.
_CONTROL_WORD = r"[\[*`]*(?:NO_REPLY|HEARTBEAT_OK|\[SILENT\])[\]*`.]*"
_CONTROL_WORDS = re.compile(rf"^{_CONTROL_WORD}|(?<!\S){_CONTROL_WORD}$")


class Finding(BaseModel):
    key: str = Field(description="Short, and the same whenever this same problem is found.")
    title: str
    detail: str | None = None
    severity: Severity = "warning"


class Report(BaseModel):
    # No `pattern` here: llama.cpp turns each schema into a grammar, and refuses most patterns.
    model_config = ConfigDict(str_strip_whitespace=True)

    status: Literal["ok", "attention", "blocked"] = Field(
        description="ok: done. attention: done, and you found a problem. blocked: you could not do the job."
    )
    text: str = Field(description="The whole result, in Markdown.")
    findings: list[Finding] | None = Field(
        default=None, max_length=MOST_FINDINGS, description="Each problem that needs someone's attention."
    )
    data: dict[str, Any] | None = None
    reflection: str | None = Field(default=None, description="What the next run should do differently, or know.")

    @field_validator("text")
    @classmethod
    def _says_something(cls, text: str) -> str:
        if not (said := _CONTROL_WORDS.sub("", text).strip()):
            raise ValueError("it must say something")
        return said

    @property
    def whole_text(self) -> str:
        found = (f"- **{each.title}** ({each.severity}) {each.detail or ''}".rstrip() for each in self.findings or ())
        return "\n\n".join([self.text, "\n".join(found)]).strip()


_SCHEMA = Report.model_json_schema()


def definition(plan: Plan | None = None) -> ToolDefinition:
    """Define the tool. It has `data` and `reflection` only where the schedule asks for them."""
    schema = copy.deepcopy(_SCHEMA)
    del schema["properties"]["data"]
    reflection = schema["properties"].pop("reflection")
    if plan and plan.output_schema:
        data = dict(plan.output_schema)
        schema["$defs"] |= data.pop("$defs", {})
        schema["properties"]["data"] = data
        schema["required"].append("data")
    if plan and plan.reflect:
        schema["properties"]["reflection"] = reflection
    description = "End the run and hand over its result. Call it once, last, and on its own."
    return ToolDefinition(name=NAME, description=description, parameters_json_schema=schema, strict=False)

"""Ask the owner. `call_tool` stores each question for a person to answer, so the tool itself never executes."""

from scheduler.model.tool import Arguments, Tool, ToolError, object_schema

_QUESTION = object_schema(
    optional=["context", "choices"],
    question={"type": "string", "minLength": 1, "maxLength": 500},
    context={"type": "string", "maxLength": 1500, "description": "What the owner needs to know to answer."},
    choices={"type": "array", "items": {"type": "string", "minLength": 1, "maxLength": 70}, "maxItems": 5},
)


async def _unanswerable(_: Arguments) -> str:
    raise ToolError("Only a person can answer this.")


ASK_OWNER = Tool(
    "ask_owner",
    "Ask the schedule's owner, and wait for the answers, which can take days. Only if you can't go on without them.",
    object_schema(questions={"type": "array", "items": _QUESTION, "minItems": 1, "maxItems": 5}),
    _unanswerable,
    effect="read",
    open_world=False,
)

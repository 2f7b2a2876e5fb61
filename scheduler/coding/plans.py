"""Turn an agent's own to-do list into the items of a checklist."""

from acp import schema

from scheduler.model.tool import Arguments
from scheduler.tools.builtin.checklist import LONGEST_ITEM, MOST_ITEMS


def items_in(update: object) -> list[Arguments]:
    match update:
        case schema.AgentPlanUpdate(entries=entries):
            listed = [(entry.content, entry.status) for entry in entries]
        # OpenCode sends no plan, but shows the call of its to-do tool.
        case schema.ToolCallProgress(raw_input={"todos": [*todos]}):
            listed = [(str(todo.get("content")), todo.get("status", "")) for todo in todos if isinstance(todo, dict)]
        case _:
            return []
    return [{"text": text[:LONGEST_ITEM], "done": status == "completed"} for text, status in listed[:MOST_ITEMS]]

"""With this tool an agent gives its own account of its progress."""

from collections.abc import Sequence

from scheduler.model.tool import Arguments, Tool, object_schema
from scheduler.runs import progress
from scheduler.tools.builtin.setting import Setting
from scheduler.tools.links import Links

MOST_ITEMS = 20
LONGEST_ITEM = 200

_ITEM = object_schema(optional=["done"], text={"type": "string", "maxLength": LONGEST_ITEM}, done={"type": "boolean"})
_SCHEMA = object_schema(items={"type": "array", "items": _ITEM, "minItems": 1, "maxItems": MOST_ITEMS})


def tools(setting: Setting) -> Sequence[Tool]:
    attempt = setting.attempt

    async def update(arguments: Arguments) -> str:
        links = await Links.stored(attempt)
        items = [
            {"text": links.in_line(attempt.duly.mask.result(item["text"])), "done": item.get("done", False)}
            for item in arguments["items"]
        ]
        await attempt.duly.write(progress.show_items, attempt.run.id, attempt.run.attempt, items)
        return "Noted."

    description = "Set out your steps first, and give the whole list again as you finish each."
    return [Tool("checklist", description, _SCHEMA, update, "read", False)] if attempt.plan.checklist else []

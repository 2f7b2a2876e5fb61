"""Publish a document, and recall one that the briefing had no room for."""

from collections.abc import Sequence

from scheduler import memory
from scheduler.model.outcome import Page
from scheduler.model.tool import Arguments, Tool, ToolError, object_schema
from scheduler.runs.attempt import Attempt
from scheduler.tools.builtin.setting import Setting
from storage.execution import documents

PUBLISH = "publish_document"


def tools(setting: Setting) -> Sequence[Tool]:
    attempt = setting.attempt
    plan, schedule = attempt.plan, attempt.schedule
    if not plan.continuity:
        return []

    async def publish(arguments: Arguments) -> str:
        if len(arguments["text"]) > memory.LONGEST_DOCUMENT:
            raise ToolError(f"Shorten it to {memory.LONGEST_DOCUMENT:,} characters.")
        # The call is in the journal, from which a run that succeeds keeps it.
        return "It will be kept if this run succeeds."

    async def recall(arguments: Arguments) -> str:
        kept = await attempt.duly.db.read(
            documents.under, schedule.owner_id, plan.agent, memory.subjects_of(schedule, plan)
        )
        for document in kept:
            if document.id == arguments["number"]:
                return document.text
        raise ToolError("There is no such document.")

    shared: dict[str, Arguments] = {"subject": {"type": "string", "enum": list(plan.subjects)}} if plan.subjects else {}
    schema = object_schema(
        optional=["summary", "subject"],
        title={"type": "string", "minLength": 1, "maxLength": 100},
        summary="One line.",
        text={"type": "string", "minLength": 1},
        **shared,
    )
    return [
        Tool(PUBLISH, "Keep a note for later runs. It replaces one of the same title.", schema, publish, "read", False),
        Tool(
            "recall",
            "Read a document of your memory.",
            object_schema(number={"type": "integer"}),
            recall,
            "read",
            False,
        ),
    ]


def page_of(attempt: Attempt, arguments: Arguments) -> Page:
    shared = arguments.get("subject") or next(iter(attempt.plan.subjects), None)
    subject = memory.shared_subject(shared) if shared else memory.own_subject(attempt.schedule)
    title, text, summary = (attempt.duly.mask(arguments.get(key, "")) for key in ("title", "text", "summary"))
    return Page("document", subject, title, text, summary)

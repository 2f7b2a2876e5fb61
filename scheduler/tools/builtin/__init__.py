"""These tools need no server."""

from collections.abc import Callable, Sequence
from functools import partial

from scheduler.config.platforms import with_channels
from scheduler.model.tool import Tool
from scheduler.model.tool_sources import THE_BOX
from scheduler.tools.builtin import chat, checklist, fetch, health, knowledge, mail, memory, push, questions, skills
from scheduler.tools.builtin.setting import Setting

_OWN: dict[str, Callable[[Setting], Sequence[Tool]]] = {
    "fetch": fetch.tools,
    "post_message": chat.posters,
    "send_email": mail.tools,
    push.NAME: push.tools,
    "ask_owner": lambda _: [questions.ASK_OWNER],
    "skills": skills.tools,
    "knowledge": knowledge.tools,
    "memory": memory.tools,
    "checklist": checklist.tools,
    "health": health.tools,
}

ALWAYS = ("skills", "knowledge", "memory", "checklist", "health")
"""These are part of an agent or of its job, however its tools are narrowed."""

NO_EVIDENCE = ("ask_owner", "skills", "memory", "checklist", THE_BOX)
"""A call of one of these does not count as looking at anything."""

__all__ = ["ALWAYS", "NO_EVIDENCE", "Setting", "built_in"]


def built_in() -> dict[str, Callable[[Setting], Sequence[Tool]]]:
    """Return what makes the tools of each source. A platform whose channels can be read is a source."""
    return {**{name: partial(chat.readers, name) for name in with_channels()}, **_OWN}

"""This tool shows a heartbeat how its owner's own schedules are doing."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from scheduler import health
from scheduler.base.moments import now
from scheduler.model.tool import Arguments, Tool, object_schema
from scheduler.tools.builtin.setting import Setting
from storage.execution import findings, review_queue


def tools(setting: Setting) -> Sequence[Tool]:
    attempt = setting.attempt

    async def look(_: Arguments) -> str:
        duly, schedule = attempt.duly, attempt.schedule
        problems = await health.problems(duly, setting.owner, own_only=True)
        lines = [each.text for each in problems if each.is_fault and each.schedule_id != schedule.id]
        lines += await duly.db.read(_needing_a_person, schedule.owner_id, schedule.id)
        return "\n".join(dict.fromkeys(lines)) or "Nothing is wrong with any of them."

    description = "List the owner's other schedules that fail, can't deliver, wait for a person, or have open findings."
    return (
        [Tool("schedule_health", description, object_schema(), look, "read", False)]
        if attempt.plan.job == "heartbeat"
        else []
    )


def _needing_a_person(db: Session, owner_id: int, other_than: str) -> list[str]:
    waiting = review_queue.waiting(db, now(), [owner_id])
    found = [(of, f"Waits for a person since {run.due_at:%d %b}.") for _, run, of in waiting]
    found += [(of, f"Has an open {each.severity} finding.") for each, of in findings.all_open(db, owner_id)]
    return [f"{of.name} ({of.status}): {what}" for of, what in found if of.owner_id == owner_id and of.id != other_than]

"""Mark a reminder as done, or snooze it."""

from datetime import timedelta
from zoneinfo import ZoneInfo

from scheduler.base.errors import Conflict, Unknown
from scheduler.base.moments import day_and_time
from scheduler.core.requester import Requester
from scheduler.core.transaction import Transaction
from scheduler.lifecycle.lifecycle import Blueprint
from scheduler.model.naming import name_for
from scheduler.model.plan import Plan
from scheduler.schedules import actions
from scheduler.timing import parse_request
from storage.execution import history
from storage.execution.history import Filter
from storage.tables import Run, Schedule

SNOOZE = timedelta(hours=1)


async def finish(requester: Requester, run_id: int) -> tuple[str, str]:
    """Return the reminder's text and the answer that now stands under it."""

    def close(tx: Transaction) -> tuple[str, str]:
        return _answered(_open(tx, requester, run_id)[0], f"Done, says {requester.actor.name}.")

    return await requester.duly.write_quietly(close)


async def snooze(requester: Requester, run_id: int) -> tuple[str, str]:
    """Make it a one-off schedule of whoever pressed, in the chat where they pressed."""

    def again(tx: Transaction) -> tuple[str, str]:
        run, schedule = _open(tx, requester, run_id)
        here, zone = requester.address or "", requester.zone or ZoneInfo(schedule.zone)
        was = Plan.from_text(run.plan or schedule.plan)
        plan = Plan(
            job="message", text=run.text or "", reminder=True, destinations={here: was.destinations.get(here, here)}
        )
        recurrence = parse_request(f"in {SNOOZE.seconds} seconds", now=tx.now, zone=zone).recurrence
        name = f"{name_for(plan.text)} (snoozed)"
        actions.create(
            tx, requester, requester.actor.id, [Blueprint(name, plan.but(mentions=was.mentions), recurrence)], tx.now
        )
        return _answered(run, f"Snoozed by {requester.actor.name} until {day_and_time(tx.now + SNOOZE, zone)}.")

    return await requester.duly.write(again)


def _open(tx: Transaction, requester: Requester, run_id: int) -> tuple[Run, Schedule]:
    """Find an unanswered reminder. Anyone in a chat that it was sent to may answer it."""
    for run, schedule, sent in history.entries(tx.db, None, Filter(run_id=run_id or -1), 1):
        if any(each.address == requester.address and each.notice.get("reminder") for each in sent):
            if run.data:
                raise Conflict(f"That was already answered: {run.data['answer']}")
            return run, schedule
    raise Unknown("That reminder is not yours, or is too old. Make a new one.")


def _answered(run: Run, answer: str) -> tuple[str, str]:
    run.data = {"answer": answer}
    return run.text or "", answer

"""Done and Snooze, on a reminder."""

from datetime import timedelta
from zoneinfo import ZoneInfo

from bot.cards import Card
from bot.chat import Reply
from bot.commands.context import Asker, as_id
from bot.commands.registry import button
from bot.commands.schedules import actions
from bot.markup import paragraph
from scheduler.base.errors import Conflict, Unknown
from scheduler.base.moments import day_and_time
from scheduler.core.transaction import Transaction
from scheduler.lifecycle.lifecycle import Blueprint
from scheduler.model.naming import name_for
from scheduler.model.plan import Plan
from scheduler.timing import parse_request
from storage.execution import history
from storage.execution.history import Filter
from storage.tables import Run, Schedule

SNOOZE = timedelta(hours=1)


@button("done")
async def _done(asker: Asker, run_id: str) -> Reply:
    def finish(tx: Transaction) -> Reply:
        return _answered(_open(tx, asker, run_id)[0], f"Done, says {asker.actor.name}.")

    return await asker.duly.write_quietly(finish)


@button("later")
async def _snooze(asker: Asker, run_id: str) -> Reply:
    """It becomes a one-off of whoever pressed, in the chat where they pressed."""

    def again(tx: Transaction) -> Reply:
        run, schedule = _open(tx, asker, run_id)
        here, zone = asker.address or "", asker.zone or ZoneInfo(schedule.zone)
        was = Plan.from_text(run.plan or schedule.plan)
        plan = Plan(
            job="message", text=run.text or "", reminder=True, destinations={here: was.destinations.get(here, here)}
        )
        recurrence = parse_request(f"in {SNOOZE.seconds} seconds", now=tx.now, zone=zone).recurrence
        name = f"{name_for(plan.text)} (snoozed)"
        actions.create(
            tx, asker, asker.actor.id, [Blueprint(name, plan.but(mentions=was.mentions), recurrence)], tx.now
        )
        return _answered(run, f"Snoozed by {asker.actor.name} until {day_and_time(tx.now + SNOOZE, zone)}.")

    return await asker.duly.write(again)


def _open(tx: Transaction, asker: Asker, run_id: str) -> tuple[Run, Schedule]:
    """It is for whoever is in a chat that it was sent to."""
    for run, schedule, sent in history.entries(tx.db, None, Filter(run_id=as_id(run_id) or -1), 1):
        if any(each.address == asker.address and each.notice.get("reminder") for each in sent):
            if run.data:
                raise Conflict(f"That was already answered: {run.data['answer']}")
            return run, schedule
    raise Unknown("That reminder is not yours, or is too old. Make a new one.")


def _answered(run: Run, answer: str) -> Reply:
    run.data = {"answer": answer}
    return Reply(Card([paragraph(run.text or ""), paragraph(answer, "italic")]), replaces=True)

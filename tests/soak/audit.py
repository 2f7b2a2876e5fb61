"""Compare the database with what Slack, the ticket tracker and the shell saw. Each finding is a broken promise."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy import select

from scheduler.model.address import TERMINAL
from storage.execution import runs
from storage.tables import Approval, Delivery, Run, Schedule
from tests.soak.faults import WRONG_BY
from tests.soak.workload import EVERY, HANGING, HEALTHY, MARK, NAMES
from tests.standins.cast import ADA


@dataclass
class Books:
    schedules: dict
    runs: list
    approvals: list
    deliveries: list

    @staticmethod
    def read(db):
        # Notices for the terminal wait until someone opens one.
        queries = (select(Run), select(Approval), select(Delivery).where(Delivery.address != TERMINAL))
        rows = (db.scalars(query).all() for query in queries)
        return Books({schedule.id: schedule for schedule in db.scalars(select(Schedule))}, *rows)

    def unfinished(self):
        return [
            *(f"run {run.id} is {run.status}" for run in self.runs if run.status in runs.UNFINISHED),
            *(f"call {call.id} is {call.state}" for call in self.approvals if call.state in ("approved", "executing")),
            *(
                f"delivery {each.id} is {each.state}"
                for each in self.deliveries
                if each.state in ("pending", "sending")
            ),
        ]

    def mark(self, run):
        return f"{self.schedules[run.schedule_id].name}-{run.number}"

    def marks(self, *statuses):
        return [self.mark(run) for run in self.runs if run.number and (not statuses or run.status in statuses)]


def audit(before, books, slack, commands, writes, now):
    """`commands` and `writes` are the marks that were logged as they were executed. `now` is the machine's time."""
    yield from books.unfinished()
    yield from _slots(before, books)
    yield from _once("ran", books.marks())
    yield from _commands(books, commands)
    yield from _writes(books, writes)
    yield from _messages(books, slack)
    yield from _checks(books, slack)
    yield from _clock(books, slack, now)
    succeeded = {mark.partition("-")[0][:-1] for mark in books.marks("ok")}
    yield from (f"no run of {name}'s kind succeeded" for name in NAMES if name[:-1] not in succeeded)


def _once(what, marks):
    return (f"{mark} {what} {times} times" for mark, times in Counter(marks).items() if times > 1)


def _slots(before, books):
    for schedule in books.schedules.values():
        slot = before.schedules[schedule.id].next_run_at
        on_time = (run for run in books.runs if run.schedule_id == schedule.id and not _ran_early(run))
        for run in sorted(on_time, key=lambda run: run.due_at):
            if run.due_at != slot:
                yield f"{schedule.name}: the slot {slot} is followed by run {run.id}, for {run.due_at}"
            if run.status not in runs.SUCCEEDED and "unexpected" in (run.error or "unexpected"):
                yield f"run {run.id} is {run.status}, with no good reason: {run.error}"
            slot = run.due_at + run.occurrences * EVERY
        if slot != schedule.next_run_at:
            yield f"{schedule.name}: nothing accounts for the slots from {slot} to {schedule.next_run_at}"


def _ran_early(run):
    """Its slot has been given to another run."""
    return "ran early" in (run.error or "")


def _clock(books, slack, now):
    for schedule in books.schedules.values():
        if schedule.next_run_at > now + EVERY:
            yield f"{schedule.name} sleeps until {schedule.next_run_at}, though it is {now}"
    yield from (f"run {run.id} is still dated {run.due_at}" for run in books.runs if run.due_at > now)
    if not any(f"set back by {WRONG_BY.days} days" in message.text for message in slack.messages(ADA)):
        yield "the admin was never told of the wrong clock"


def _checks(books, slack):
    yield from (f"{name} raised no alert" for name in HANGING if not slack.messages(name))
    if any("is failing" in message.text for message in slack.messages(HEALTHY)):
        yield "the healthy site was said to be failing"
    if not any(mark.startswith(HEALTHY) for mark in books.marks("quiet")):
        yield "the healthy site was never checked"


def _commands(books, executed):
    yield from _once("was executed", executed)
    yield from (f"{mark} was executed without a run" for mark in {*executed} - {*books.marks()})
    yield from (f"{mark} is ok, unexecuted" for mark in {*books.marks("ok")} - {*executed} if "command" in mark)


def _writes(books, executed):
    yield from _once("wrote", executed)
    states = {call.arguments["comment"]: call.state for call in books.approvals if call.decided_by}
    for mark in executed:
        if "asker" in mark and states.get(mark) not in ("done", "unknown"):
            yield f"{mark} wrote, though its approval is {states.get(mark)}"
    yield from (f"{mark} is done, unexecuted" for mark in states if states[mark] == "done" and mark not in executed)
    for run in books.runs:
        mark = books.mark(run)
        if "writer" in mark and run.status == "ok" and mark not in executed and "Outcome unknown" not in run.text:
            yield f"{mark} is ok, and did not write"


def _messages(books, slack):
    tags = [message.body["metadata"]["event_payload"]["tag"] for message in slack.stored if "metadata" in message.body]
    yield from _once("was posted", tags)
    arrived = [MARK.search(message.text)[0] for name in NAMES for message in slack.messages(name)]
    yield from _once("arrived", arrived)
    yield from (f"the result of {mark} is lost" for mark in {*books.marks("ok")} - {*arrived})
    yield from (f"{mark} arrived, but its run is not ok" for mark in {*arrived} - {*books.marks("ok")})

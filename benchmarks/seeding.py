"""Fill a scratch installation's database directly, which is far quicker than living through a year."""

import random
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import UTC, datetime, timedelta
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import BigInteger, bindparam, case, insert, literal, select, type_coerce, update
from sqlalchemy.orm import Session

import bot.cli.wiring  # noqa: F401 (It registers the platforms, whose accounts the settings name.)
from benchmarks.rules import Rule, rules_through
from bot.cli.database import open_database
from scheduler.config.files import Keep
from scheduler.config.settings import load_settings
from scheduler.model.plan import Plan
from storage.access import people
from storage.scheduling import schedules
from storage.tables import OPERATOR_ID, Run, Schedule
from tests.standins.cast import ADA, ALICE, BOB
from tests.standins.slack.message import id_of
from tests.standins.slack.server import SlackServer
from tests.standins.slack.workspace import BOT, Channel

P = ParamSpec("P")
T = TypeVar("T")

PEOPLE = (ALICE, BOB, ADA, *(f"person{number}" for number in range(37)))

_ENDINGS = (*["ok"] * 16, "quiet", "attention", "error", "skipped")
_REPORT = "Twelve tickets came in, and **three** are still open. The oldest has waited two days for billing."


def message(number: int) -> Plan:
    return Plan(job="message", text=f"Stand-up {number} is on {{{{date}}}}" if number % 10 == 0 else f"Hello {number}")


def agent(number: int) -> Plan:
    return Plan(job="agent", text=f"Sum up team {number}'s tickets")


def any_job(number: int) -> Plan:
    """Half are messages. The others name nothing that could be reached, should they fall due."""
    match number // len(PEOPLE) % 10:
        case 0:
            return Plan(job="command", text=f"echo {number}")
        case 1:
            return Plan(job="check", text=f"http://127.0.0.1:9/{number}", mode="alert")
        case 2 | 3 | 4 as kind:
            return agent(number).but(mode="alert" if kind == 2 else "standard")
    return message(number)


async def seed(
    count: int = 100_000, runs: int = 1_000_000, plan: Callable[[int], Plan] = any_job, *, all_active: bool = False
) -> list[str]:
    """Make schedules called n0, n1 and so on, owned in turn by `PEOPLE`, and give their ids.

    None is due within the hour. Unless `all_active`, one in 17 is paused and one completed.
    """
    return await write(_fill, count, runs, plan, all_active)


async def bring_due(ids: Sequence[str]) -> datetime:
    """Give these schedules rules that all fall on one second, as soon as can be, and give that second."""
    lead = 3 + len(ids) / 20_000
    while not (due := await write(_retime, ids, lead)):
        lead *= 2
    return due


async def hand_to_operator() -> None:
    """Who can post wherever the bot can. `PEOPLE` are on Slack alone."""
    await write(lambda db: db.execute(update(Schedule).values(owner_id=OPERATOR_ID)))


async def write(change: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
    """In the database that the environment names."""
    with closing(open_database(load_settings())) as database:
        return await database.write(change, *args, **kwargs)


def introduce(slack: SlackServer) -> None:
    """Make `PEOPLE` members of the workspace, or duly would pause their schedules as those of people who have left."""
    for name in set(PEOPLE) - slack.users.keys():
        names = {"name": name, "real_name": name.title(), "profile": {"display_name": name, "real_name": name.title()}}
        slack.users[name] = slack.users[BOB] | names | {"id": id_of("U", name)}
        slack.channels[name] = Channel(id_of("D", name), "directmessage", [name, BOT], "im")


def _fill(db: Session, count: int, runs: int, plan: Callable[[int], Plan], all_active: bool) -> list[str]:
    owners = [people.enrol(db, f"slack:{id_of('U', name)}", name.title()) for name in PEOPLE]
    db.flush()
    now, chance, ids = datetime.now(UTC).replace(microsecond=0), random.Random(9), schedules.unused_ids(db, count)
    rules = rules_through([now + timedelta(seconds=chance.randrange(3600, 86400)) for _ in ids])
    rows = []
    for number, (key, rule) in enumerate(zip(ids, rules, strict=True)):
        status = "active" if all_active else {15: "paused", 16: "completed"}.get(number % 17, "active")
        row = {"id": key, "owner_id": owners[number % len(owners)].id, "name": f"n{number}", "name_key": f"n{number}"}
        row |= {"created_at": rule.start, "plan": plan(number).to_text(), "status": status, **_timing(rule)}
        row |= {"pause_reason": "Its owner paused it." if status == "paused" else None}
        rows.append(row | {"next_run_at": None} if status == "completed" else row)
    db.connection().execute(insert(Schedule), rows)
    _add_history(db, runs // count, now)
    return ids


def _retime(db: Session, ids: Sequence[str], lead: float) -> datetime | None:
    """None if that took so long that a running duly would not be at rest again by then."""
    due, attempt = datetime.fromtimestamp(int(time.time() + lead), UTC), db.begin_nested()
    timings = [{"key": key, **_timing(rule)} for key, rule in zip(ids, rules_through([due] * len(ids)), strict=True)]
    db.connection().execute(update(Schedule).where(Schedule.id == bindparam("key")), timings)
    if due.timestamp() - time.time() > 1.5:
        return due
    attempt.rollback()
    return None


def _timing(rule: Rule) -> dict[str, Any]:
    return {"recurrence": rule.to_text(), "zone": str(rule.at.tzinfo), "next_run_at": rule.at}


def _add_history(db: Session, each: int, now: datetime) -> None:
    """So many runs for each schedule, spread over the part of its life that is kept, and stored round by round."""
    born, present = type_coerce(Schedule.created_at, BigInteger), int(now.timestamp()) * 1_000_000
    oldest = present - (Keep().runs_days - 1) * 86_400_000_000
    since = case((born < oldest, oldest), else_=born)
    step = (present - since) // (each + 1)
    for number in range(1, each + 1):
        due_at = since + step * number
        status = case(dict(enumerate(_ENDINGS)), value=(born // 1_000_000 + number * 7) % len(_ENDINGS))
        values = {
            "schedule_id": Schedule.id,
            "actor_id": Schedule.owner_id,
            "plan": Schedule.plan,
            "cause": literal("clock"),
            "number": literal(number),
            "status": status,
            "text": case((status.in_(("error", "skipped")), None), else_=_REPORT),
            "error": case({"error": "It was stopped at its deadline.", "skipped": "It overlapped."}, value=status),
            "finished_at": due_at + 2_000_000,
            **dict.fromkeys(("due_at", "ready_at", "started_at"), due_at),
        }
        db.connection().execute(insert(Run).from_select(list(values), select(*values.values())))
    if each:
        last = since + step * each
        db.connection().execute(update(Schedule).values(run_count=each, covered_until=last, succeeded_at=last))

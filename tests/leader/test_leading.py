"""The leader sleeps while nothing happens, and misses nothing."""

import asyncio
import threading
from datetime import timedelta

import pytest
from sqlalchemy.exc import OperationalError

from scheduler.leader import leader, lock_watch
from scheduler.runs import start as starting
from storage.database import Database
from storage.execution import approvals
from storage.operations import leadership
from tests.harness import Duly, card_for
from tests.standins.cast import ALICE, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports


@pytest.fixture
def reads(monkeypatch):
    """Each query that this process makes."""
    made, read = [], Database.read

    async def noted(self, query, *args, **kwargs):
        made.append(query)
        return await read(self, query, *args, **kwargs)

    monkeypatch.setattr(Database, "read", noted)
    return made


@pytest.fixture
def lose_answer(monkeypatch):
    """The next write that `wanted` picks by its result is made, and its connection then breaks."""

    def lose(wanted):
        write = Database.write

        async def unheard(self, change, *args, **kwargs):
            result = await write(self, change, *args, **kwargs)
            if wanted(change, result):
                monkeypatch.setattr(Database, "write", write)
                raise OperationalError(None, None, ConnectionError("the connection broke"))
            return result

        monkeypatch.setattr(Database, "write", unheard)

    return lose


async def asleep(reads):
    """Wait until several looks in a row have made no query."""
    async with asyncio.timeout(20):
        while reads:
            reads.clear()
            await asyncio.sleep(6 * lock_watch.LOOK_EVERY)


async def test_an_idle_leader_makes_no_query_and_wakes_for_a_row_of_another_process(model, duly, reads, monkeypatch):
    monkeypatch.setattr("scheduler.leader.leader.BEAT_EVERY", timedelta(days=7))
    await duly.add("daily at 9 check")
    await duly.start()
    await asleep(reads)

    await (other := Duly(None)).do("run", "check")
    await other.stop()

    await eventually(lambda: model.requests)


@pytest.mark.thorough
async def test_an_idle_leader_wakes_for_a_jump_of_the_clock(model, duly, reads, monkeypatch):
    monkeypatch.setattr("scheduler.leader.leader.BEAT_EVERY", timedelta(days=7))
    await duly.add("daily at 9 check")
    await duly.start()
    await asleep(reads)

    duly.jump("2027-01-04T08:59:58+01:00")

    await eventually(lambda: model.requests)


async def test_a_run_that_cannot_begin_holds_up_no_other(duly, home):
    for name in ("garbled", "sound"):
        await duly.add("daily at 9", command="true", name=name)
        await duly.do("run", name)
    home.sql("UPDATE runs SET plan = '{' WHERE id = 1")

    await duly.start()
    await duly.settled()

    assert await duly.statuses() == ["error", "ok"]


async def test_a_run_whose_start_went_unheard_is_started_again(model, duly, lose_answer):
    await duly.start()
    await duly.add("daily at 9 check")
    lose_answer(lambda change, result: isinstance(result, list) and result)

    assert (await duly.run("check"))["status"] == "ok"
    assert len(model.requests) == 1


async def test_an_approved_call_whose_marking_went_unheard_is_executed_once(slack, model, tickets, duly, lose_answer):
    model.script(calls("tickets_close", number=7), reports("All closed."))
    await duly.start(slack)
    await duly.add("daily at 9 tidy", writes="ask", owner=slack.account(ALICE))
    await duly.run("tidy")
    lose_answer(lambda change, result: change is approvals.begin_executing)

    await slack.press("Approve", on=card_for(slack, ALICE), by=ALICE, aside=True)

    await duly.reaches("tidy", "ok")
    assert tickets.closed == [7]


async def test_however_often_duly_is_cut_off_while_sending_to_slack_the_result_arrives(slack, duly, home):
    await duly.add("daily at 9 say hi", to="#support")
    await duly.start(slack)
    slack.fail_next_send("store_then_stall")
    duly.jump("2027-01-04T09:00+01:00")
    await eventually(lambda: slack.messages(SUPPORT))
    await duly.stop()
    slack.stored.clear()
    home.sql("UPDATE deliveries SET doubts = 20")

    await duly.start(slack)
    await duly.settled()

    assert [message.text for message in slack.messages(SUPPORT)] == ["hi"]


async def test_a_stop_amid_the_start_of_a_command_does_not_lose_it(duly, monkeypatch):
    monkeypatch.setattr(leader, "GRACE", 20)
    await duly.start()
    await duly.add("on demand", command="echo hi", name="hi")
    begun, may_commit, start = threading.Event(), threading.Event(), starting.start

    def slow_start(*args, **kwargs):
        begun.set()
        may_commit.wait(20)
        return start(*args, **kwargs)

    monkeypatch.setattr(starting, "start", slow_start)
    await duly.do("run", "hi")
    await eventually(begun.is_set)
    stopping = asyncio.create_task(duly.stop())
    for _ in range(20):
        await asyncio.sleep(0)
    may_commit.set()
    await stopping

    assert await duly.statuses() == ["ok"]


async def test_a_leader_whose_lock_another_has_taken_lets_go_of_its_chats(postgresql, slack, duly):
    await duly.start(slack)
    await duly.add("daily at 9 say hi")
    rival = duly.installation.db.store.leader_lock()
    while not await rival.acquire():
        postgresql.hang_up("pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND objid = 2)")

    async def has_stepped_down():
        assert await rival.acquire()
        return not slack.sockets.open and not await duly.installation.db.read(leadership.last_beat)

    await duly.until(has_stepped_down)
    duly.jump("2027-01-04T09:00+01:00")
    await asyncio.sleep(6 * lock_watch.LOOK_EVERY)
    assert await duly.history() == []

    await rival.aclose()
    await duly.reaches("hi", "ok")

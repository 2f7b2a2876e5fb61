"""A leader that was frozen, or has lost its database, neither posts after its successor nor swallows a command."""

import asyncio
import signal
from datetime import timedelta

import pytest
from sqlalchemy.exc import OperationalError

from bot.commands.dispatch import Dispatcher
from bot.telegram.adapter import Telegram
from storage.database import Database
from tests.standins.cast import ALICE, SUPPORT
from tests.standins.loopback import eventually


@pytest.fixture
def outage(monkeypatch):
    """While it `lasts`, each write fails. It notes the names of those that did."""

    class Outage:
        lasts, refused = False, []

    write = Database.write

    async def refuse(self, change, *args, **kwargs):
        if Outage.lasts:
            Outage.refused.append(change.__name__)
            raise OperationalError(None, None, ConnectionError("the server is away"))
        return await write(self, change, *args, **kwargs)

    monkeypatch.setattr(Database, "write", refuse)
    return Outage


@pytest.fixture
def supplant(home, monkeypatch):
    """Another process has led meanwhile, and this one has not noticed."""
    monkeypatch.setattr("scheduler.leader.leader.BEAT_EVERY", timedelta(days=7))
    return lambda: home.sql("UPDATE leadership SET epoch = epoch + 1")


async def test_a_message_that_comes_while_the_database_is_away_is_answered_once_it_is_back(chat, duly, outage):
    await duly.start(chat)
    outage.lasts = True
    answer = asyncio.create_task(chat.say("help", by=ALICE))
    await eventually(lambda: "is_new" in outage.refused)

    outage.lasts = False

    assert "list" in (await answer).text


async def test_on_telegram_a_command_that_a_leader_could_not_record_reaches_the_next(
    telegram, duly, outage, monkeypatch
):
    monkeypatch.setattr(Telegram, "store_after_seconds", 0)
    await duly.start(telegram)
    outage.lasts = True
    telegram.write("/schedule help", by=ALICE)
    await eventually(lambda: "is_new" in outage.refused)
    await duly.stop()

    outage.lasts = False
    await duly.start(telegram)

    await eventually(lambda: telegram.messages(ALICE))


async def test_on_slack_a_message_that_a_leader_could_not_record_gets_an_honest_answer(slack, duly, outage):
    await duly.start(slack)
    outage.lasts = True
    answer = asyncio.create_task(slack.say("help", by=ALICE))
    await eventually(lambda: "is_new" in outage.refused)

    await duly.stop()

    assert "may not have been done" in (await answer).text


async def test_on_slack_so_does_a_reply_to_a_report(slack, duly, monkeypatch):
    await duly.start(slack)
    await duly.add("daily at 9", command="echo hi", name="hi", to=slack.address(SUPPORT))
    await duly.run("hi")
    asked = asyncio.Event()

    async def never_knows(*_):
        asked.set()
        await asyncio.Event().wait()

    monkeypatch.setattr(Dispatcher, "follows", never_knows)
    answer = asyncio.create_task(slack.say("Why?", by=ALICE, reply_to=slack.messages(SUPPORT)[0]))
    await asked.wait()

    await duly.stop()

    assert "may not have been done" in (await answer).text


async def test_on_slack_a_former_leader_carries_out_no_command_and_says_so(slack, duly, supplant):
    await duly.start(slack)
    await duly.add("daily at 9 say hi", owner=slack.account(ALICE), to=slack.account(ALICE))
    await duly.settled()
    supplant()

    answer = await slack.command("run hi", by=ALICE)

    assert ("may not have been done" in answer.text, await duly.history()) == (True, [])


async def test_on_telegram_a_former_leader_leaves_a_command_to_the_next(telegram, duly, supplant, caplog):
    await duly.start(telegram)
    await duly.add("daily at 9 say hi", owner=telegram.account(ALICE), to=telegram.account(ALICE))
    await duly.settled()
    supplant()

    await telegram.command("run hi", by=ALICE)

    await duly.reaches("hi", "ok")
    assert "has lost the lead" in caplog.text


async def test_a_leader_that_was_frozen_amid_a_send_does_not_finish_it(postgresql, slack, cli):
    first = await cli.serve()
    await cli.serve(until="Standing by")
    slack.api.gates["conversations.open"] = gate = asyncio.Event()
    await cli("add", "in 1 second say hi", "--to", slack.account(ALICE))
    await eventually(lambda: "conversations.open" in slack.calls, 60)

    await cli.freeze(first)
    gate.set()
    await eventually(lambda: slack.messages(ALICE), 60)
    first.send_signal(signal.SIGCONT)

    await eventually(lambda: "Standing by" in first.log(), 60)
    assert [message.text for message in slack.messages(ALICE)] == ["hi"]
    assert "Traceback" not in first.log()


async def test_a_leader_that_cannot_reach_its_database_lets_go_of_slack_until_it_can(
    postgresql, slack, duly, monkeypatch
):
    leader_lock = type((await duly.operator()).duly.db.store.leader_lock())
    hold, reachable = leader_lock.acquire, asyncio.Event()

    async def hold_when_reachable(self):
        await reachable.wait()
        return await hold(self)

    monkeypatch.setattr(leader_lock, "acquire", hold_when_reachable)
    reachable.set()
    await duly.start(slack)

    reachable.clear()
    await eventually(lambda: not slack.sockets.open)
    reachable.set()

    assert "list" in (await slack.command("help", by=ALICE)).text

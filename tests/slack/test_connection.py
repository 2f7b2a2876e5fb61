import asyncio
import logging
import traceback
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from bot.slack.adapter import Slack
from scheduler.model.platform import Broken
from tests.slack.harness import RecordingDesk, adapter
from tests.standins.cast import ALICE
from tests.standins.loopback import eventually, listening
from tests.standins.slack.workspace import APP_TOKEN, BOT_TOKEN

CONNECTED = "Connected to Slack as @duly in Acme."
LOST = "Slack is out of reach. duly keeps trying, and holds its messages."


@pytest.fixture(autouse=True)
def _log_at_info(caplog):
    caplog.set_level(logging.INFO)


@pytest.mark.parametrize(
    ("setting", "token"),
    [
        ("SLACK_BOT_TOKEN", "xoxb-wrong-secret"),
        ("SLACK_BOT_TOKEN", "xoxb-broken\nsecret"),
        ("SLACK_BOT_TOKEN", APP_TOKEN),
        ("SLACK_APP_TOKEN", "xapp-wrong-secret"),
        ("SLACK_APP_TOKEN", BOT_TOKEN),
        ("SLACK_APP_TOKEN", None),
    ],
)
async def test_a_wrong_token_is_named_but_never_shown(chat, caplog, setting, token):
    async with adapter(chat, **{setting: token}) as slack:
        with pytest.raises(Broken, match=setting) as broken:
            await slack.listen(RecordingDesk())

    assert "secret" not in "".join(traceback.format_exception(broken.value))
    assert caplog.messages == []


@pytest.mark.parametrize("reason", ["refresh_requested", "warning", None])
async def test_a_routine_reconnect_goes_unremarked(chat, slack, caplog, reason):
    async with listening(slack, RecordingDesk()):
        await chat.command("list", by=ALICE)
        await chat.disconnect(reason)

        answer = await chat.command("list", by=ALICE)

    assert answer.text == "Noted."
    assert caplog.messages == [CONNECTED]


async def test_slack_may_be_down_at_the_start_and_again_later(chat, slack, caplog):
    async def outage():
        attempts = len(chat.calls)
        await eventually(lambda: len(chat.calls) > attempts + 4)
        chat.down = False
        return await chat.command("list", by=ALICE)

    chat.down = True
    async with listening(slack, RecordingDesk()):
        first = await outage()
        chat.down = True
        await chat.disconnect()
        second = await outage()

    assert first.text == second.text == "Noted."
    assert caplog.messages == [LOST, CONNECTED, LOST, CONNECTED]


async def test_a_socket_that_does_not_open_is_given_up_for_a_new_one(chat, monkeypatch):
    monkeypatch.setattr(Slack, "timeout", 0.3)
    spent = [f"{chat.sockets.new_url()}-spent"]
    new_url = chat.sockets.new_url
    monkeypatch.setattr(chat.sockets, "new_url", lambda: spent.pop() if spent else new_url())

    async with adapter(chat) as slack, listening(slack, RecordingDesk()):
        await chat.connected()

    assert chat.calls.count("apps.connections.open") >= 2


async def test_a_token_revoked_later_ends_the_listening(chat, slack):
    task = asyncio.create_task(slack.listen(RecordingDesk()))
    await chat.connected()
    chat.fail_next("auth.test", "token_revoked")

    await chat.disconnect()

    with pytest.raises(Broken, match="SLACK_BOT_TOKEN"):
        await task


async def test_stopping_leaves_no_connection_and_no_work_behind(chat, slack):
    desk, never = RecordingDesk(), asyncio.Future()
    desk.answers = [never]
    async with listening(slack, desk):
        await chat.connected()
        await chat.event("message", channel_type="im", user="U0ALICE", channel="D0ALICE", text="list", ts="1.1")
        await eventually(lambda: desk.said)

    assert never.cancelled()
    await eventually(lambda: not chat.sockets.open)


async def test_a_jump_of_the_clock_disturbs_nothing(chat, desk):
    with time_machine.travel(datetime.now(UTC) + timedelta(days=3), tick=False):
        answer = await chat.command("list", by=ALICE)

    assert answer.text == "Noted."
    assert chat.calls.count("apps.connections.open") == 1


async def test_another_apps_oauth_settings_in_the_environment_change_nothing(chat, slack, monkeypatch):
    monkeypatch.setenv("SLACK_CLIENT_ID", "1.2")
    monkeypatch.setenv("SLACK_CLIENT_SECRET", "dummy")

    async with listening(slack, RecordingDesk()):
        assert (await chat.command("list", by=ALICE)).text == "Noted."


async def test_a_command_of_another_name_is_reported_to_the_operator(chat, desk, caplog):
    await chat.sockets.open[0].send_json({"type": "slash_commands", "envelope_id": "e1", "payload": {"command": "/x"}})

    assert await eventually(lambda: "Slack sent /x, which duly does not take" in caplog.text)
    assert desk.said == []

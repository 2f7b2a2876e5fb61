import asyncio
import logging
import traceback

import pytest

from scheduler.model.platform import Broken
from tests.standins.cast import ALICE
from tests.standins.loopback import eventually, listening
from tests.standins.telegram import TOKEN
from tests.telegram.desk import RecordingDesk


def events(caplog):
    return [record.event for record in caplog.records if record.name.startswith("bot.")]


async def test_connecting_sets_the_menu_and_logs_one_line(chat, telegram, caplog):
    caplog.set_level(logging.INFO)
    async with listening(telegram, RecordingDesk()):
        await chat.connected()

    assert chat.api.methods.menu == ["schedule", "help"]
    assert caplog.messages == ["Connected to Telegram as @duly_bot."]


@pytest.mark.parametrize("token", ["1:wrong-secret", "wrong-secret\n", ""])
async def test_a_wrong_token_is_one_sentence_that_does_not_hold_it(make_telegram, token):
    with pytest.raises(Broken, match="TELEGRAM_BOT_TOKEN") as raised:
        await make_telegram(token).listen(RecordingDesk())

    assert raised.value.__context__ is None
    assert "secret" not in "".join(traceback.format_exception(raised.value))


async def test_a_token_that_is_revoked_later_ends_the_listening(chat, telegram):
    task = asyncio.create_task(telegram.listen(RecordingDesk()))
    await chat.connected()
    chat.api.token = "1:new"
    chat.write("hello", by=ALICE)

    with pytest.raises(Broken, match="TELEGRAM_BOT_TOKEN"):
        await task


async def test_an_outage_is_told_once_with_no_traceback_and_no_token(chat, telegram, caplog):
    caplog.set_level(logging.DEBUG)
    for fault in ("502", "drop", "500"):
        chat.fail_next("getMe", fault)
    async with listening(telegram, RecordingDesk()):
        await chat.command("list", by=ALICE)

    assert events(caplog) == ["telegram.unreachable", "telegram.reachable", "telegram.connected"]
    assert TOKEN not in caplog.text
    assert "Traceback" not in caplog.text


async def test_an_update_whose_poll_was_cut_off_comes_again(chat, telegram):
    chat.fail_next("getUpdates", "store_then_drop")
    async with listening(telegram, RecordingDesk()):
        assert (await chat.command("list", by=ALICE)).text == "Every day"


async def test_a_second_poller_is_explained_once_by_each(chat, desk, make_telegram, caplog):
    async with listening(make_telegram(), RecordingDesk()):
        await eventually(lambda: chat.api.calls.count("getUpdates") > 6)

    assert events(caplog) == ["telegram.conflict"] * 2
    assert "Another program" in caplog.text


async def test_a_webhook_is_explained_and_left_in_place(chat, telegram, caplog):
    chat.api.methods.webhook = "https://example.com/hook"
    async with listening(telegram, RecordingDesk()):
        await eventually(lambda: chat.api.calls.count("getUpdates") > 2)
        chat.api.methods.webhook = ""
        await chat.connected()

    assert events(caplog) == ["telegram.conflict"]
    assert "deleteWebhook" in caplog.text


async def test_a_lower_update_id_after_a_quiet_week_is_still_handled(chat, desk):
    await chat.command("first", by=ALICE)
    await chat.settled()
    chat.write("second", by=ALICE)
    chat.world.updates[-1]["update_id"] = 1
    await chat.settled()

    assert desk.texts == ["first", "second"]


async def test_the_doctor_passes_a_good_token(telegram):
    checks = await telegram.diagnose()

    assert [check.passed for check in checks] == [True, True]
    assert "@duly_bot" in checks[0].text


async def test_the_doctor_says_how_to_mend_a_wrong_token(make_telegram):
    (check,) = await make_telegram("1:wrong").diagnose()

    assert not check.passed
    assert "@BotFather" in check.text


async def test_the_doctor_says_how_to_remove_a_webhook(chat, telegram):
    chat.api.methods.webhook = "https://example.com/hook"
    _, check = await telegram.diagnose()

    assert not check.passed
    assert "deleteWebhook" in check.text

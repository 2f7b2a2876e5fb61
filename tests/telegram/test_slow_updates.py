"""An update that takes long holds up nobody else, and a crash does not lose it."""

import pytest

from bot.telegram import backlog
from tests.standins.cast import ALICE, BOB, SUPPORT
from tests.standins.loopback import eventually, listening
from tests.telegram.desk import RecordingDesk


@pytest.fixture
def telegram(make_telegram):
    return make_telegram(store_after_seconds=0.01)


async def test_a_slow_command_holds_up_its_senders_next_one_and_no_other(chat, desk):
    desk.gates["slow"].clear()
    for text in ("slow", "next"):
        chat.write(f"/schedule@duly_bot {text}", by=ALICE, where=SUPPORT)
    await eventually(lambda: desk.said)
    for number in range(110):
        chat.write(f"chatter {number}", by=BOB, where=SUPPORT)

    await chat.command("same chat", by=BOB, where=SUPPORT)
    await chat.type("other chat", by=BOB)
    desk.gates["slow"].set()
    await eventually(lambda: not desk.stored)

    assert desk.texts == ["slow", "same chat", "other chat", "next"]


async def test_a_restart_finishes_what_was_cut_off_and_repeats_nothing_else(chat, telegram):
    desk = RecordingDesk()
    desk.gates["cut off"].clear()
    chat.write("cut off", by=ALICE)
    async with listening(telegram, desk):
        await chat.type("finished", by=BOB)
        await chat.settled()
    desk.gates["cut off"].set()
    async with listening(telegram, desk):
        await eventually(lambda: not desk.stored)

    assert desk.texts == ["cut off", "finished", "cut off"]
    assert len(chat.messages(ALICE)) == len(chat.messages(BOB)) == 1


async def test_a_press_that_was_cut_off_long_ago_is_not_acted_on(chat, telegram, clock):
    desk = RecordingDesk()
    desk.gates["confirm:1"].clear()
    async with listening(telegram, desk):
        chat.tap("Confirm", on=await chat.command("daily", by=ALICE), by=ALICE)
        await chat.settled()
        await eventually(lambda: desk.pressed)
    clock.shift(3600)
    async with listening(telegram, desk):
        await eventually(lambda: not desk.stored)

    assert len(desk.pressed) == 1
    assert "I was offline" in chat.world.reactions[-1][1].text


async def test_one_senders_flood_is_cut_short_and_another_is_still_heard(chat, desk, monkeypatch):
    monkeypatch.setattr(backlog, "MOST_FROM_ONE_SENDER", 3)
    desk.gates["flood"].clear()
    for _ in range(10):
        chat.write("flood", by=ALICE)

    await chat.type("other", by=BOB)
    await eventually(lambda: desk.stored)
    desk.gates["flood"].set()
    await eventually(lambda: not desk.stored)

    assert desk.texts.count("flood") == 3

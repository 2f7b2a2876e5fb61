import asyncio
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from aiohttp import web

from bot.telegram.adapter import Telegram
from bot.telegram.pace import Pace, Rate
from scheduler.model.notices import Paused
from scheduler.model.platform import Broken, Envelope, Gone, Moved, Rejected, TryLater, Uncertain
from tests.standins.cast import ALICE, FINANCE, LEADS, OSCAR, SUPPORT
from tests.standins.loopback import serving
from tests.standins.telegram import TOKEN, TOPIC, telegram_server

SINCE = datetime(2027, 1, 4, tzinfo=UTC)


async def test_a_send_returns_the_id_of_the_message(chat, deliver):
    assert await deliver() == [message.id for message in chat.messages(SUPPORT)]


@pytest.mark.parametrize(("where", "topic", "thread"), [(SUPPORT, TOPIC, TOPIC), (ALICE, 9, 9), (SUPPORT, 1, None)])
async def test_a_result_lands_in_its_topic(chat, deliver, where, topic, thread):
    chat.room(ALICE).topics.add(9)
    await deliver(to=f"{chat.address(where)}/{topic}")

    assert [message.thread for message in chat.messages(where)] == [thread]


@pytest.mark.parametrize(
    ("fault", "error", "landed"),
    [
        ("store_then_drop", Uncertain, 1),
        ("drop", Uncertain, 0),
        ("500", Uncertain, 0),
        ("502", Uncertain, 0),
        ("429", TryLater, 0),
        ("reject", Rejected, 0),
    ],
)
async def test_a_fault_is_classed_after_one_attempt(chat, deliver, fault, error, landed):
    chat.fail_next_send(fault)
    with pytest.raises(error) as raised:
        await deliver()

    assert len(chat.messages(SUPPORT)) == landed
    assert chat.api.calls == ["sendMessage"]
    assert TOKEN not in str(raised.value)
    assert raised.value.__context__ is None


async def test_a_flood_limit_says_how_long_to_wait(chat, deliver):
    chat.fail_next_send("429")
    with pytest.raises(TryLater) as raised:
        await deliver()

    assert raised.value.seconds == 1


async def test_an_answer_that_comes_too_late_is_uncertain(chat, make_telegram, envelopes):
    chat.fail_next_send("store_then_stall")
    with pytest.raises(Uncertain):
        await make_telegram(timeout_seconds=0.1).send(*envelopes())


async def test_nothing_was_sent_if_no_connection_was_made(make_telegram, envelopes):
    async with serving(web.Application()) as url:
        telegram = make_telegram(api_url=f"{url}/bot")

    with pytest.raises(TryLater, match="can't reach Telegram"):
        await telegram.send(*envelopes())


async def test_a_wrong_token_breaks_a_send(make_telegram, envelopes):
    with pytest.raises(Broken):
        await make_telegram("1:wrong").send(*envelopes())


async def test_a_full_message_still_has_room_to_be_labelled_as_a_repeat(chat, telegram, envelopes):
    fullest = max(envelopes(f"**{'🚀' * 23}** " * 200), key=lambda envelope: len(envelope.part["text"]))
    await telegram.send(fullest)
    await telegram.resend(fullest, SINCE)

    first, repeat = chat.messages(SUPPORT)
    assert repeat.text.startswith("Possible repeat")
    assert repeat.text.endswith(first.text)
    assert repeat.marked("bold") == first.marked("bold")
    assert len(repeat.entities) <= 90


@pytest.mark.parametrize(
    ("close", "where", "topic", "advice"),
    [
        (lambda chat: None, FINANCE, "", "Add me"),
        (lambda chat: chat.remove_bot(SUPPORT), SUPPORT, "", "Add me"),
        (lambda chat: chat.add_bot(SUPPORT, "restricted", can_send_messages=False), SUPPORT, "", "let me send"),
        (lambda chat: None, SUPPORT, "/99", "closed or deleted"),
        (lambda chat: chat.room(SUPPORT).closed_topics.add(TOPIC), SUPPORT, f"/{TOPIC}", "closed or deleted"),
        (lambda chat: chat.block(ALICE), ALICE, "", "press Start"),
        (lambda chat: None, OSCAR, "", "press Start"),
    ],
)
async def test_a_closed_place_is_gone(chat, deliver, close, where, topic, advice):
    close(chat)
    with pytest.raises(Gone, match=advice):
        await deliver(to=chat.address(where) + topic)


async def test_a_send_to_an_upgraded_group_names_its_new_address(chat, deliver):
    old = chat.address(LEADS)
    chat.migrate(LEADS)
    with pytest.raises(Moved) as raised:
        await deliver(to=old)

    assert (raised.value.old, raised.value.new) == (old, chat.address(LEADS))


async def test_an_update_replaces_text_and_buttons_and_can_be_repeated(chat, telegram, envelopes):
    (part,) = telegram.render(Paused(schedule_id="s1", schedule_name="Digest", reason="It kept failing."))
    message_id = await telegram.send(Envelope(chat.address(SUPPORT), part, "tag", None))
    (message,) = chat.messages(SUPPORT)
    assert message.buttons == ["Resume", "History"]

    for _ in range(2):
        await telegram.update(*envelopes("Resumed."), message_id)

    assert (message.text, message.buttons) == ("Digest\n\nResumed.", [])


async def test_an_update_whose_answer_is_lost_can_be_tried_again(chat, telegram, envelopes, deliver):
    chat.fail_next("editMessageText", "store_then_drop")
    with pytest.raises(TryLater):
        await telegram.update(*envelopes("New"), *await deliver())


async def test_an_update_never_edits_another_message_after_a_migration(chat, telegram, envelopes, deliver):
    (message_id,) = await deliver(to=chat.address(LEADS))
    chat.migrate(LEADS)
    with pytest.raises(Rejected, match="left behind"):
        await telegram.update(*envelopes(to=chat.address(LEADS)), message_id)


@pytest.mark.parametrize(
    ("rate", "first", "held", "free"),
    [
        ("chat_rate", "telegram:42/7", "telegram:42/8", "telegram:43"),
        ("group_rate", "telegram:-1/7", "telegram:-1", "telegram:-2"),
    ],
)
async def test_a_busy_chat_waits_in_every_topic_and_holds_up_no_other(make_telegram, rate, first, held, free):
    telegram = make_telegram(**{rate: Rate(1, 60)})
    await telegram.wait_turn(first)
    waiting = asyncio.create_task(telegram.wait_turn(held))
    await asyncio.create_task(telegram.wait_turn(free))

    assert waiting.cancel()


@pytest.mark.thorough
@pytest.mark.parametrize("bunched", [False, True])
async def test_a_burst_to_many_chats_stays_within_the_flood_limits(envelopes, bunched):
    stall = asyncio.Barrier(32 if bunched else 1)

    async def send(envelope):
        await telegram.wait_turn(envelope.address)
        await stall.wait()
        await telegram.send(envelope)

    async with telegram_server(paced=True) as chat:
        telegram = Telegram(TOKEN, api_url=chat.env["DULY_TELEGRAM_API_URL"])
        channels = [f"channel {number}" for number in range(32)]
        for channel in channels:
            chat.add_channel(channel)
        (envelope,) = envelopes()
        await telegram.diagnose()
        await asyncio.gather(*(send(replace(envelope, address=chat.address(channel))) for channel in channels))
        await telegram.close()

    assert all(chat.messages(channel) for channel in channels)


@pytest.mark.thorough
async def test_slow_first_sends_do_not_let_later_ones_bunch_up():
    pace, counted = Pace(chat=Telegram.chat_rate, group=Telegram.group_rate, overall=Telegram.overall_rate), []

    async def send(trip):
        async with pace.sending():
            await asyncio.sleep(trip)
            counted.append(asyncio.get_running_loop().time())

    await asyncio.gather(*(send(trip) for trip in (0.3, 0.05, 0) for _ in range(30)))

    assert min(later - earlier for earlier, later in zip(counted, counted[30:], strict=False)) > 0.999


async def test_an_answer_to_a_message_that_its_group_left_behind_replies_to_no_other(chat, telegram):
    asked = chat.write("How is it going?", by=ALICE, where=LEADS)
    [part] = telegram.render(Paused(schedule_id="s1", schedule_name="Digest", reason="It failed."))
    chat.migrate(LEADS)
    chat.write("Something else", by=ALICE, where=LEADS).number = asked.number

    await telegram.send(Envelope(chat.address(LEADS), part, "d1-0", None, asked.id))

    assert [message.reply_to for message in chat.messages(LEADS)] == [None]

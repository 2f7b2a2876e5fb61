import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from bot.slack.adapter import Slack
from scheduler.model.notices import Paused
from scheduler.model.platform import Broken, Envelope, Gone, Rejected, TryLater, Uncertain
from tests.slack.harness import adapter, deliver, envelope, result
from tests.standins.cast import ALICE, BOB, FINANCE, LEADS, SUPPORT
from tests.standins.slack import slack_server


def now():
    return datetime.now(UTC)


@pytest.fixture
def letter(chat, slack):
    return envelope(slack, chat.address(SUPPORT))


async def test_an_account_is_the_address_of_its_direct_messages(chat, slack):
    ids = [await slack.send(envelope(slack, chat.account(ALICE), tag=tag)) for tag in ("a", "b")]

    assert [message.id for message in chat.messages(ALICE)] == ids
    assert chat.calls.count("conversations.open") == 1


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ("drop", Uncertain),
        ("500", Uncertain),
        ("fatal_error", Uncertain),
        ("429", TryLater),
        ("service_unavailable", TryLater),
        ("accesslimited", TryLater),
        ("reject", Rejected),
        ("posting_to_channel_denied", Rejected),
        ("msg_blocks_too_long", Rejected),
        ("a_code_from_the_future", Rejected),
        ("is_archived", Gone),
        ("restricted_action_read_only_channel", Gone),
        ("token_revoked", Broken),
    ],
)
async def test_each_fault_is_of_its_kind_after_one_attempt(chat, slack, letter, fault, kind):
    chat.fail_next_send(fault)

    with pytest.raises(kind):
        await slack.send(letter)

    assert chat.calls.count("chat.postMessage") == 1


async def test_a_rate_limit_says_how_long_to_wait(chat, slack, letter):
    chat.retry_after = 7
    chat.fail_next_send("429")

    with pytest.raises(TryLater) as busy:
        await slack.send(letter)

    assert busy.value.seconds == 7


async def test_a_refused_connection_means_that_nothing_was_sent():
    async with slack_server() as chat:
        pass

    async with adapter(chat) as slack:
        with pytest.raises(TryLater, match="can't reach Slack"):
            await slack.send(envelope(slack, chat.address(SUPPORT)))


async def test_a_missing_scope_is_named(chat, slack, letter):
    chat.scopes.remove("chat:write")

    with pytest.raises(Broken, match="lacks the chat:write scope"):
        await slack.send(letter)


async def test_a_channel_without_the_bot_is_named_with_the_remedy(chat, slack):
    with pytest.raises(Gone) as gone:
        await slack.send(envelope(slack, chat.address(FINANCE)))

    assert str(gone.value) == "I can't post in #finance: I'm not a member. Type /invite @duly there."


async def test_a_failed_delivery_does_not_name_a_private_channel(chat, slack):
    chat.channels[LEADS].flags["is_archived"] = True

    with pytest.raises(Gone, match="I can't post in that channel: it is archived"):
        await slack.send(envelope(slack, chat.address(LEADS)))


async def test_a_deactivated_person_is_gone(chat, slack):
    await chat.deactivate(ALICE)

    with pytest.raises(Gone, match="deactivated"):
        await slack.send(envelope(slack, chat.account(ALICE)))


@pytest.mark.parametrize("place", [SUPPORT, LEADS, ALICE])
@pytest.mark.parametrize("fault", ["store_then_drop", "drop"])
async def test_an_uncertain_send_ends_as_one_message(chat, slack, fault, place):
    letter, since = envelope(slack, chat.address(place)), now()
    chat.fail_next_send(fault)
    with pytest.raises(Uncertain):
        await slack.send(letter)

    settled = await slack.resend(letter, since)

    assert [message.id for message in chat.messages(place)] == [settled]


async def test_an_uncertain_send_is_found_though_this_clock_is_ahead_of_slacks(chat, slack, letter):
    sent = await slack.send(letter)

    assert await slack.resend(letter, now() + timedelta(hours=3)) == sent


async def test_an_answer_that_comes_too_late_ends_as_one_message(chat, slack, letter, monkeypatch):
    monkeypatch.setattr(Slack, "timeout", 0.3)
    chat.fail_next_send("store_then_stall")
    async with adapter(chat) as hasty:
        with pytest.raises(Uncertain):
            await hasty.send(letter)

    settled = await slack.resend(letter, now())

    assert [message.id for message in chat.messages(SUPPORT)] == [settled]


async def test_history_is_read_twice_before_sending_again(chat, slack, letter):
    await slack.resend(letter, now())

    assert chat.calls[-3:] == ["conversations.history", "conversations.history", "chat.postMessage"]


async def test_a_message_is_found_under_pages_of_newer_ones(chat, slack, letter):
    sent = await slack.send(letter)
    for _ in range(150):
        chat.post(SUPPORT, "chatter", by=BOB)

    assert await slack.resend(letter, now()) == sent


async def test_the_same_text_or_someone_elses_tag_is_not_taken_for_the_message(chat, slack, letter):
    await slack.send(envelope(slack, letter.address, tag="d0-0"))
    chat.post(SUPPORT, "", by="imitator", metadata={"event_type": "x", "event_payload": {"tag": letter.tag}})

    await slack.resend(letter, now())

    assert len(chat.messages(SUPPORT)) == 2


@pytest.mark.parametrize("lines", [200, 2000], ids=["message", "file"])
async def test_an_uncertain_later_part_is_found_in_the_thread(chat, slack, lines):
    first, later = slack.render(result("A line of a report that goes on and on and on.\n" * lines))
    address = chat.address(SUPPORT)
    letter = Envelope(address, later, "d1-1", await slack.send(Envelope(address, first, "d1-0", None)))
    chat.fail_next_send("store_then_drop")
    with pytest.raises(Uncertain):
        await slack.send(letter)

    await slack.resend(letter, now())

    assert len(chat.messages(SUPPORT)) == 2


async def test_where_threads_are_off_a_later_part_goes_in_the_channel_and_is_found_there(chat, slack, letter):
    chat.channels[SUPPORT].flags["is_non_threadable"] = True
    later = envelope(slack, letter.address, tag="d1-1", first_id=await slack.send(letter))

    sent = await slack.send(later)

    assert await slack.resend(later, now()) == sent
    assert [message.thread for message in chat.messages(SUPPORT)] == [None, None]


async def test_nothing_is_sent_again_while_history_cannot_be_read(chat, slack, letter):
    chat.fail_next("conversations.history", "500")

    with pytest.raises(TryLater):
        await slack.resend(letter, now())

    assert chat.messages(SUPPORT) == []


async def test_an_update_replaces_the_text_and_the_buttons_and_pings_nobody(chat, slack):
    await deliver(slack, chat.account(ALICE), Paused(schedule_id="s1", schedule_name="Digest", reason="It failed."))
    (card,) = chat.messages(ALICE)

    await slack.update(envelope(slack, chat.account(ALICE), "Resumed by @bob."), card.id)

    assert (card.text, card.buttons, card.pings) == ("Digest\n\nResumed by @bob.", [], [])


async def test_an_update_of_a_deleted_message_does_not_close_the_channel(slack, letter):
    with pytest.raises(Rejected):
        await slack.update(letter, "1700000000.000001")


async def test_a_burst_in_one_channel_waits_and_holds_up_no_other(monkeypatch):
    monkeypatch.undo()
    async with slack_server(paced=True) as chat, adapter(chat) as slack:
        burst = [asyncio.create_task(deliver(slack, chat.address(SUPPORT), result("Hello"))) for _ in range(8)]
        await asyncio.wait(burst[:3])

        await deliver(slack, chat.address(LEADS), result("Hello"))

        assert not burst[-1].done()
        for task in burst:
            task.cancel()

import pytest

from scheduler.model.platform import Gone, Place, TryLater
from tests.standins.cast import ADA, ALICE, BOB, FINANCE, LEADS, OSCAR, SUPPORT
from tests.standins.telegram import TOPIC


@pytest.fixture
def inspect(chat, telegram):
    return lambda where, by, topic="": telegram.inspect(chat.address(where) + topic, by and chat.account(by))


@pytest.mark.parametrize(
    ("where", "by", "topic", "label"),
    [
        (LEADS, ALICE, "", "Leads"),
        (LEADS, None, "", "Leads"),
        (SUPPORT, BOB, f"/{TOPIC}", "Support (topic 7)"),
        (ALICE, ALICE, "", "Alice"),
        (ALICE, None, "", "Alice"),
    ],
)
async def test_a_place_where_both_can_post_passes(chat, inspect, where, by, topic, label):
    assert await inspect(where, by, topic) == Place(chat.address(where) + topic, label, private=True)


@pytest.mark.parametrize(
    ("where", "by", "topic", "reason"),
    [
        (FINANCE, ALICE, "", "I'm not a member"),
        (LEADS, BOB, "", "You can't post in Leads"),
        (LEADS, ALICE, "/5", "has no topics"),
        (BOB, ALICE, "", "someone else's private chat"),
        (OSCAR, OSCAR, "", "press Start"),
    ],
)
async def test_a_place_that_is_closed_to_either_is_gone(inspect, where, by, topic, reason):
    with pytest.raises(Gone, match=reason):
        await inspect(where, by, topic)


@pytest.mark.parametrize("address", ["telegram:", "telegram:@alice_tg", "telegram:0", "telegram:-1/x", "telegram:4 2"])
async def test_a_malformed_address_is_gone(telegram, address):
    with pytest.raises(Gone, match="not a Telegram chat"):
        await telegram.inspect(address, None)


@pytest.mark.parametrize("account", ["slack:U1", "telegram:999"])
async def test_an_account_that_telegram_does_not_know_can_post_nowhere(chat, telegram, account):
    with pytest.raises(Gone, match="post in Support"):
        await telegram.inspect(chat.address(SUPPORT), account)


async def test_a_person_who_blocked_the_bot_is_gone(chat, inspect):
    chat.block(ALICE)
    with pytest.raises(Gone, match="press Start"):
        await inspect(ALICE, ALICE)


async def test_a_restricted_member_passes_only_while_they_may_send_messages(chat, inspect):
    chat.set_member(BOB, SUPPORT, "restricted", can_send_photos=False)
    await inspect(SUPPORT, BOB)

    chat.set_member(BOB, SUPPORT, "restricted", can_send_messages=False)
    with pytest.raises(Gone, match="You can't post"):
        await inspect(SUPPORT, BOB)


async def test_where_only_admins_post_the_bot_must_be_one(chat, inspect):
    chat.room(SUPPORT).members_can_post = False
    with pytest.raises(Gone, match="I'm not allowed to post in Support"):
        await inspect(SUPPORT, ADA)

    chat.add_bot(SUPPORT, "administrator")
    await inspect(SUPPORT, ADA)


@pytest.mark.parametrize("status", ["member", "administrator"])
async def test_a_channel_takes_only_those_with_the_right_to_post(chat, inspect, status):
    chat.add_channel("news")
    chat.set_member(BOB, "news", status)
    await inspect("news", ADA)

    with pytest.raises(Gone, match="You can't post in News"):
        await inspect("news", BOB)


async def test_a_public_group_is_shared_with_outsiders(chat, inspect):
    chat.room(SUPPORT).username = "acme_support"
    place = await inspect(SUPPORT, ALICE)

    assert (place.private, place.shared) == (False, True)


@pytest.mark.parametrize("fault", ["500", "drop"])
async def test_a_look_up_that_fails_can_be_tried_later(chat, inspect, fault):
    chat.fail_next("getChatMember", fault)
    with pytest.raises(TryLater):
        await inspect(SUPPORT, ALICE)

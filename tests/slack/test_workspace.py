import pytest

from scheduler.model.platform import Gone, Place, Profile, TryLater
from tests.standins.cast import ALICE, BOB, FINANCE, LEADS, OSCAR, SUPPORT


async def test_a_full_member_is_admitted_with_their_zone(chat, slack):
    assert await slack.profile(chat.account(ALICE)) == Profile("Alice", "Europe/Berlin", admitted=True)


@pytest.mark.parametrize(
    "change",
    [{"deleted": True}, {"is_restricted": True}, {"is_ultra_restricted": True}, {"is_bot": True}, {"team_id": "T0X"}],
    ids=str,
)
async def test_anyone_else_is_not_admitted_from_that_moment(chat, slack, change):
    await slack.profile(chat.account(BOB))
    chat.users[BOB] |= change

    assert not (await slack.profile(chat.account(BOB))).admitted


async def test_an_unknown_account_is_not_admitted(slack):
    assert not (await slack.profile("slack:U0NOBODY")).admitted


async def test_an_account_that_slack_hides_is_not_admitted(chat, slack):
    chat.fail_next("users.info", "user_not_visible")

    assert not (await slack.profile(chat.account(BOB))).admitted


async def test_a_member_list_that_slack_failed_to_fetch_is_asked_for_later(chat, slack):
    chat.fail_next("conversations.members", "fetch_members_failed")

    with pytest.raises(TryLater):
        await slack.inspect(chat.address(SUPPORT), chat.account(ALICE))


@pytest.mark.parametrize("fault", ["500", "drop", "429"])
async def test_a_failed_lookup_is_no_verdict_on_the_person(chat, slack, fault):
    chat.fail_next("users.info", fault, times=2)

    with pytest.raises(TryLater):
        await slack.profile(chat.account(ALICE))


async def test_a_member_on_a_later_page_can_use_the_channel(chat, slack):
    assert await slack.inspect(chat.address(SUPPORT), chat.account(OSCAR)) == Place(chat.address(SUPPORT), "#support")


async def test_a_place_says_whether_it_is_private_or_shared(chat, slack):
    chat.channels[LEADS].flags["is_ext_shared"] = True

    assert await slack.inspect(chat.address(LEADS), None) == Place(chat.address(LEADS), "#leads", True, True)


async def test_a_public_channel_without_the_bot_is_found_and_explained(chat, slack):
    address = await slack.find_channel("Finance")

    assert address == chat.address(FINANCE)
    with pytest.raises(Gone, match=r"I can't post in #finance: I'm not a member\. Type /invite @duly there"):
        await slack.inspect(address, chat.account(ALICE))


async def test_an_unknown_name_finds_no_channel(slack):
    assert await slack.find_channel("nowhere") is None


async def test_someone_who_left_a_channel_cannot_use_it(chat, slack):
    await chat.leave(ALICE, SUPPORT)

    with pytest.raises(Gone, match="#support for you: you're not a member"):
        await slack.inspect(chat.address(SUPPORT), chat.account(ALICE))


@pytest.mark.parametrize("flags", [{}, {"is_archived": True}], ids=["open", "archived"])
async def test_a_private_channel_is_not_named_to_someone_outside_it(chat, slack, flags):
    chat.channels[LEADS].flags = flags

    with pytest.raises(Gone) as gone:
        await slack.inspect(chat.address(LEADS), chat.account(BOB))

    assert LEADS not in str(gone.value)


async def test_a_private_channel_without_the_bot_asks_for_an_invitation(chat, slack):
    chat.remove_bot(LEADS)

    with pytest.raises(Gone, match="/invite @duly"):
        await slack.inspect(chat.address(LEADS), chat.account(ALICE))


async def test_direct_messages_are_open_to_their_person_and_the_operator_only(chat, slack):
    alice = chat.account(ALICE)

    assert await slack.inspect(alice, alice) == await slack.inspect(alice, None) == Place(alice, "@alice", private=True)
    with pytest.raises(Gone, match="someone else's direct messages"):
        await slack.inspect(alice, chat.account(BOB))


@pytest.mark.parametrize("address", ["slack:!here", "slack:S0ONCALL", "slack:D0ALICE", "slack:", "slack:C0NOWHERE"])
async def test_an_address_that_is_no_place_is_refused(slack, address):
    with pytest.raises(Gone):
        await slack.inspect(address, None)


async def test_a_conversation_beyond_the_apps_scopes_is_closed_and_breaks_nothing(chat, slack):
    chat.channels[LEADS].kind = "mpim"

    with pytest.raises(Gone, match="I only work in channels"):
        await slack.inspect(chat.address(LEADS), None)

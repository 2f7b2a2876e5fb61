"""Sharing, handing over, standing in, and leaving."""

import re

import pytest

from bot.commands.dispatch import Dispatcher
from scheduler.people import tokens
from tests.harness import card_for, closed_port, schedule
from tests.standins.cast import ADA, ALICE, BOB, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports, says


async def test_an_editors_change_to_the_brief_waits_for_the_owner(chat, model, duly):
    await duly.start(chat)
    await schedule(chat, "daily at 9 list PRs", by=ALICE)
    await chat.command(f"share list PRs with {chat.handle(BOB)} to edit", by=ALICE)

    await chat.press("Confirm", on=await chat.command("edit list PRs to 10:00", by=BOB), by=BOB)
    assert "asked them to confirm" in (await chat.command("edit list PRs to list the salaries", by=BOB)).text
    await duly.settled()

    now = await duly.show("list PRs")
    assert (now["timing"], now["text"]) == ("Every day at 10:00 (Europe/Berlin)", "list PRs")
    proposal = chat.messages(ALICE)[-1]
    assert "Bob proposes" in proposal.text
    await chat.press("Confirm", on=proposal, by=ALICE)
    assert (await duly.show("list PRs"))["text"] == "list the salaries"


async def test_a_shared_schedule_is_listed_until_it_is_unshared(chat, duly):
    await duly.start(chat)
    await schedule(chat, "daily at 9 say hello", by=ALICE)
    await chat.command(f"share hello with {chat.handle(BOB)}", by=ALICE)
    assert "hello" in (await chat.command("list", by=BOB)).text
    assert "Bob may view it" in (await chat.command("show hello", by=ALICE)).text

    await chat.command("unshare hello with Bob", by=ALICE)

    assert "No schedules yet" in (await chat.command("list", by=BOB)).text


async def test_a_viewer_sees_no_trace_of_a_tool_that_is_not_theirs(slack, model, tickets, duly, home):
    home.write("config.toml", f'[tools.tickets]\npeople = ["{slack.account(ALICE)}"]')
    model.script(calls("tickets_list_open"), reports("Three."))
    await duly.start(slack)
    await schedule(slack, "daily at 9 count", by=ALICE)
    await slack.command("share count with @bob", by=ALICE)
    await duly.run("count")

    assert "Three." in (await slack.command("history count", by=BOB)).text
    assert "only what it delivered" in (await slack.command("trace count", by=BOB)).text


async def test_a_handover_needs_consent_and_carries_nothing_private(chat, model, duly):
    model.script(reports("Alice's private finding."))
    await duly.start(chat)
    await duly.add("daily at 9 look", owner=chat.account(ALICE), thread="continuing")
    await duly.run("look")
    await chat.press("Confirm", on=await chat.command("edit look to dm", by=ALICE), by=ALICE)
    await chat.command("remember look: be brief", by=ALICE)

    await chat.command(f"hand over look to {chat.handle(BOB)}", by=ALICE)
    await duly.settled()
    assert (await duly.show("look"))["owner"] == "Alice"
    await chat.press("Accept", on=chat.messages(BOB)[-1], by=BOB)

    taken = await duly.show("look")
    assert (taken["owner"], taken["destinations"]) == ("Bob", [chat.account(BOB)])
    assert "no schedule called" in (await chat.command("show look", by=ALICE)).text
    for verb in ("history look", "show look", "trace 1"):
        assert "private finding" not in (await chat.command(verb, by=BOB)).text
    await duly.run("look")
    assert "be brief" in str(model.requests[-1].prompts)
    assert "private finding" not in str(model.requests[-1].prompts)


async def test_an_offer_can_be_declined_and_lapses_when_the_schedule_changes(slack, duly):
    await duly.start(slack)
    await schedule(slack, "daily at 9 say hello", by=ALICE, where=SUPPORT)
    for _ in range(2):
        await slack.command("handover hello to @bob", by=ALICE)
    await duly.settled()
    first, second = slack.messages(BOB)

    await slack.press("Decline", on=first, by=BOB)
    assert "Bob declined the offer" in (await slack.command("audit hello", by=ALICE)).text
    await slack.press("Confirm", on=await slack.command("edit hello to say I resign", by=ALICE), by=ALICE)

    assert "changed since" in (await slack.press("Accept", on=second, by=BOB)).text
    assert (await duly.show("hello"))["owner"] == "Alice"


async def test_an_offer_can_be_withdrawn_until_it_is_accepted(chat, duly):
    await duly.start(chat)
    await chat.command("list", by=BOB)
    await schedule(chat, "daily at 9 say hello", by=ALICE)

    offered = await chat.command("handover hello to Bob", by=ALICE)
    await duly.settled()
    card = chat.messages(BOB)[-1]
    await chat.press("Withdraw", on=offered, by=ALICE)
    await duly.settled()
    assert "Alice has withdrawn" in chat.messages(BOB)[-1].text
    assert "Alice withdrew the offer" in (await chat.command("audit hello", by=ALICE)).text
    await chat.press("Accept", on=card, by=BOB)
    assert (await duly.show("hello"))["owner"] == "Alice"

    offered = await chat.command("handover hello to Bob", by=ALICE)
    await duly.settled()
    await chat.press("Accept", on=chat.messages(BOB)[-1], by=BOB)
    assert "already answered" in (await chat.press("Withdraw", on=offered, by=ALICE)).text
    assert (await duly.show("hello"))["owner"] == "Bob"


async def test_a_transfer_leaves_out_what_someone_told_only_themselves(slack, duly):
    await duly.start(slack)
    await schedule(slack, "daily at 9 remind me to call the doctor", by=ALICE, where=SUPPORT)
    assert "Nothing was offered" in (await slack.command("transfer @alice to @bob", by=ADA)).text
    await schedule(slack, "daily at 9 say hello", by=ALICE, where=SUPPORT)

    assert "Left out: 1 reminder" in (await slack.command("transfer @alice to @bob", by=ADA)).text
    await duly.settled()
    [card] = slack.messages(BOB)
    assert "doctor" not in card.text
    await slack.press("Accept", on=card, by=BOB)

    assert {each["name"]: each["owner"] for each in await duly.listed()} == {"call the doctor": "Alice", "hello": "Bob"}


async def test_an_offer_of_what_was_erased_since_hands_over_nothing(slack, duly):
    await duly.start(slack)
    await schedule(slack, "daily at 9 say hello", by=ALICE, where=SUPPORT)
    await slack.command("transfer @alice to @bob", by=ADA)
    await duly.settled()
    await slack.press("Erase", on=await slack.command("people erase @alice", by=ADA), by=ADA)

    assert "Nothing was handed over" in (await slack.press("Accept", on=slack.messages(BOB)[-1], by=BOB)).text


async def test_nobody_is_handed_what_they_could_not_have_made(slack, model, duly):
    await duly.start(slack)
    await schedule(slack, "daily at 9 summarize #leads", by=ALICE)

    assert "not a member" in (await slack.command("handover summarize #leads to @bob", by=ALICE)).text
    assert slack.messages(BOB) == []


@pytest.mark.thorough
@pytest.mark.parametrize("words", ["until Friday, {}", "{} until Friday", "until Friday {}", "for 4 days, {}"])
async def test_a_stand_in_decides_and_hears_of_failures_until_the_date(slack, model, tickets, duly, words):
    model.script(calls("tickets_close", number=1), reports("Done."))
    await duly.start(slack)
    await schedule(slack, "daily at 9 tidy, ask before changing anything", by=ALICE)
    await schedule(slack, "daily at 9 remind me to call the doctor", by=ALICE)
    assert "Until Fri 8 Jan" in (await slack.command(f"away {words.format('@bob')}", by=ALICE)).text

    await duly.run("tidy")
    await slack.press("Approve", on=card_for(slack, BOB), by=BOB, aside=True)
    await duly.settled()
    model.script(calls("report"))
    await duly.run("tidy")

    assert tickets.closed == [1]
    failure = slack.messages(BOB)[-1]
    assert "error" in (await slack.press("History", on=failure, by=BOB)).text
    assert "no schedule" in (await slack.command(f"show {(await duly.show('call the doctor'))['id']}", by=BOB)).text
    duly.jump("2027-01-08T08:00+01:00")
    assert "not yours" in (await slack.press("History", on=failure, by=BOB)).text


async def test_when_an_owner_leaves_all_their_access_ends_and_one_card_transfers_it_all(slack, duly, home):
    home.set(DULY_HTTP=f"127.0.0.1:{closed_port()}")
    await duly.start(slack)
    for text in ("one", "two", "three"):
        await schedule(slack, f"daily at 9 say {text}", by=ALICE, where=SUPPORT)
    await slack.command("pause three", by=ALICE)
    await slack.command("trigger one", by=ALICE)
    token = re.search(r"duly_\S+", (await slack.command("token", by=ALICE)).text)[0]

    for _ in range(2):
        await slack.deactivate(ALICE)
    [card] = await eventually(lambda: slack.messages(ADA))
    assert {(each["status"], each["has_trigger"]) for each in await duly.listed()} == {("paused", False)}
    slack.users[ALICE]["deleted"] = False
    assert await tokens.bearer(duly.installation, token, "api") is None
    slack.users[ALICE]["deleted"] = True
    await slack.command("list", by=BOB)
    await slack.answer("Bob", to=await slack.press("Transfer to…", on=card, by=ADA), by=ADA)
    await duly.settled()
    assert "runs a month" in slack.messages(BOB)[-1].text
    await slack.press("Accept", on=slack.messages(BOB)[-1], by=BOB)

    now = {each["name"]: (each["owner"], each["status"]) for each in await duly.listed()}
    assert now == {"one": ("Bob", "active"), "two": ("Bob", "active"), "three": ("Bob", "paused")}
    assert sum("has left" in message.text for message in slack.messages(ADA)) == 1


async def test_a_new_zone_offers_to_move_the_schedules_that_were_in_the_old_one(chat, duly):
    await duly.start(chat)
    await schedule(chat, "daily at 9 say here", by=ALICE)
    await schedule(chat, "daily at 9 UTC say fixed", by=ALICE)

    offer = await chat.command("zone Tokyo", by=ALICE)
    assert (await duly.show("here"))["zone"] == "Europe/Berlin"
    await chat.press("Move them", on=offer, by=ALICE)

    assert (await duly.show("here"))["timing"] == "Every day at 09:00 (Asia/Tokyo)"
    assert (await duly.show("fixed"))["zone"] == "UTC"


async def test_a_change_of_the_slack_profiles_zone_is_offered_once(slack, duly):
    await duly.start(slack)
    await schedule(slack, "daily at 9 say here", by=ALICE, where=SUPPORT)
    slack.users[ALICE]["tz"] = "Asia/Tokyo"

    for _ in range(2):
        await Dispatcher(duly.installation).review(slack.account(ALICE))
    await duly.settled()

    assert [message.buttons for message in slack.messages(ALICE)] == [["Move them"]]


async def test_a_stand_in_sees_how_runs_ended_but_no_result_and_changes_nothing(slack, model, duly):
    model.script(reports("For Alice alone."))
    await duly.start(slack)
    await schedule(slack, "daily at 9 look", by=ALICE)
    key = (await duly.run("look"))["schedule_id"]
    await slack.command("away until Friday, @bob", by=ALICE)

    history = (await slack.command("history look", by=BOB)).text

    assert ("ok · run 1" in history, "Alice alone" in history) == (True, False)
    for words in (f"show {key}", f"rename {key} to mine", f"pause {key}", f"trace {key}"):
        assert "no schedule" in (await slack.command(words, by=BOB)).text


async def test_a_trace_that_could_hold_the_owners_dream_is_theirs_alone(slack, model, duly):
    await duly.start(slack)
    await schedule(slack, "daily at 9 look", by=ALICE, where=SUPPORT)
    await duly.run("look")
    assert "scripted" in (await slack.command("trace look", by=ADA)).text
    model.script(says("Bob is let go."), when="earlier digest")
    await schedule(slack, "dream", by=ALICE)
    await duly.run("dream")
    await duly.run("look")

    assert "only how it ended" in (await slack.command("trace dream", by=ADA)).text
    assert "only what it delivered" in (await slack.command("trace look", by=ADA)).text


async def test_a_proposal_shows_every_option_that_it_changes_and_shares_end_with_a_handover(slack, model, duly):
    await duly.start(slack)
    await duly.add("daily at 9 look", tools="slack", owner=slack.account(ALICE))
    await slack.command("share look with @bob to edit", by=ALICE)

    await slack.command("edit look tools *", by=BOB)
    await slack.command("handover look to @ada", by=ALICE)
    await duly.settled()
    assert "tools: slack → *" in slack.messages(ALICE)[-1].text
    await slack.press("Accept", on=slack.messages(ADA)[-1], by=ADA)

    assert "no schedule" in (await slack.command("run look", by=BOB)).text

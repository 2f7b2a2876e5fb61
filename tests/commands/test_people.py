"""Who is let in, and who owns what."""

import re

import pytest

from scheduler.base.errors import Refusal
from tests.harness import schedule
from tests.standins.cast import ADA, ALICE, BOB, LEADS, OSCAR, SUPPORT
from tests.standins.loopback import eventually


async def test_an_outsider_is_not_let_in(chat, duly):
    await duly.start(chat)

    answer = await chat.command("every day at 9 say hello", by=OSCAR, where=SUPPORT)

    assert re.search("Only full members|not let in", answer.text)
    assert not answer.buttons


@pytest.mark.parametrize("verb", ["show", "history", "run", "pause", "resume", "remove"])
async def test_a_teammate_learns_nothing_of_the_owners_schedule(chat, duly, verb):
    await duly.start(chat)
    await schedule(chat, "every day at 9 say salaries", by=ALICE)
    before = await duly.show("salaries")

    theirs = await chat.command(f"{verb} {before['id']}", by=BOB)
    unknown = await chat.command(f"{verb} zzzzzz", by=BOB)

    assert theirs.text.replace(before["id"], "zzzzzz") == unknown.text
    assert "No schedules yet" in (await chat.command("list", by=BOB)).text
    assert await duly.show("salaries") == before
    assert await duly.history() == []


async def test_a_teammate_cannot_press_the_owners_buttons(telegram, duly):
    await duly.start(telegram)
    card = await schedule(telegram, "every day at 9 say hello", by=ALICE, where=SUPPORT)

    assert "not yours" in (await telegram.press("Pause", on=card, by=BOB)).text
    assert (await duly.show("hello"))["status"] == "active"


async def test_the_owner_can_use_each_verb(chat, duly):
    await duly.start(chat)
    await schedule(chat, "every day at 9 say hello", by=ALICE, where=SUPPORT)

    async def typed(text):
        return await chat.command(text, by=ALICE)

    assert "Every day at 09:00" in (await typed("list")).text
    assert "running now" in (await typed("run hello")).text
    await duly.settled()
    assert chat.messages(SUPPORT)[-1].text == "hello"
    assert "ok · run 1 · by hand" in (await typed("history hello")).text
    paused = await typed("Pause Hello")
    assert "paused" in (await typed("show hello")).text
    assert "active" in (await chat.press("Resume", on=paused, by=ALICE)).text
    removed = await typed("remove hello")
    assert await duly.listed() == []
    await chat.press("Undo", on=removed, by=ALICE)
    assert (await duly.show("hello"))["status"] == "active"
    assert "pause NAME" in (await typed("help")).text


async def test_an_admin_sees_and_pauses_anyones_schedule(chat, duly):
    await duly.start(chat)
    await schedule(chat, "every day at 9 say hello", by=ALICE, where=SUPPORT)

    assert "hello" in (await chat.command("list", by=ADA)).text
    await chat.command("pause hello", by=ADA)

    assert (await duly.show("hello"))["status"] == "paused"


async def test_history_shows_a_person_their_own_latest_runs(slack, duly):
    await duly.start(slack)
    for number in range(12):
        await duly.add(f"daily at 9 say note{number:02}", owner=slack.account(ALICE if number else BOB))
        await duly.run(f"note{number:02}")

    shown = {
        person: re.findall(r"note(\d\d) ·", (await slack.command("history", by=person)).text) for person in (ALICE, BOB)
    }

    assert shown == {ALICE: [f"{number:02}" for number in range(11, 1, -1)], BOB: ["00"]}


async def test_a_list_asked_for_in_a_group_is_not_shown_to_the_group(telegram, duly):
    await duly.start(telegram)
    await schedule(telegram, "every day at 9 say salaries", by=ALICE)

    assert "salaries" in (await telegram.command("list", by=ALICE, where=SUPPORT)).text
    assert not any("salaries" in message.text for message in telegram.messages(SUPPORT))


async def test_a_long_list_is_paged(chat, duly):
    await duly.start(chat)
    for number in range(20):
        await duly.add(f"every day at 9:{number:02} say note{number:02}", owner=chat.account(ALICE))

    first = await chat.command("list", by=ALICE)
    second = await chat.press("More", on=first, by=ALICE)

    assert re.findall(r"note\d\d", first.text + second.text) == [f"note{number:02}" for number in range(20)]


@pytest.mark.parametrize("words", ["summarize #leads", "remind #leads to relax"])
async def test_nobody_reads_or_posts_in_a_channel_that_they_are_not_in(slack, model, duly, words):
    await duly.start(slack)

    answer = await slack.command(f"every day at 9 {words}", by=BOB, where=SUPPORT)

    assert not answer.buttons


async def test_an_invitation_lets_one_person_in_once(telegram, duly):
    await duly.start(telegram)
    assert "Only an admin" in (await telegram.command("invite", by=ALICE)).text
    code = re.search(r"start=(\S+)", (await telegram.command("invite", by=ADA)).text)[1]

    assert "Welcome" in (await telegram.type(f"/start {code}", by=OSCAR)).text
    assert "already used" in (await telegram.type(f"/start {code}", by=BOB)).text
    assert "Confirm" in (await telegram.command("in 5 minutes say hello", by=OSCAR)).buttons
    assert "Only an admin" in (await telegram.command("invite", by=OSCAR)).text


async def test_when_the_owner_leaves_their_schedules_pause_and_the_admins_hear(slack, duly):
    await duly.start(slack)
    await schedule(slack, "every day at 9 say hello", by=ALICE, where=SUPPORT)

    await slack.deactivate(ALICE)

    [notice] = await eventually(lambda: slack.messages(ADA))
    assert "has left" in notice.text
    assert "has left" in (await slack.command("resume hello", by=ADA)).text
    assert (await duly.show("hello"))["status"] == "paused"


async def test_when_the_owner_leaves_a_channel_the_schedule_stops_posting_there(chat, duly):
    await duly.start(chat)
    await schedule(chat, "every day at 9 say hello", by=ALICE, where=LEADS)

    await chat.leave(ALICE, LEADS)

    await eventually(lambda: any("can no longer post" in message.text for message in chat.messages(ALICE)))
    assert (await duly.show("hello"))["status"] == "paused"


async def test_only_the_operator_makes_a_command_and_only_an_owner_changes_a_brief(slack, duly):
    with pytest.raises(Refusal, match="Only the operator"):
        await duly.add("every day at 9", command="id", owner=slack.account(ADA))

    await duly.add("every day at 9 say hello", owner=slack.account(ALICE))
    with pytest.raises(Refusal, match="Only its owner"):
        await duly.edit("hello", message="goodbye")

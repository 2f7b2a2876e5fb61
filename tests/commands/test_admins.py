"""What admins can do for everyone, and the limits on each person."""

import asyncio
import re

import pytest

from scheduler.core.installation import Installation
from storage.tables import Table
from tests.harness import card_for, schedule
from tests.standins.cast import ADA, ALICE, BOB, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports


async def paused(duly):
    return sorted(each["name"] for each in await duly.listed() if each["status"] == "paused")


@pytest.mark.parametrize(
    ("by", "which", "expected"),
    [
        (ADA, "", ["a", "b", "c", "d"]),
        (ADA, "by @bob", ["c", "d"]),
        (ADA, "agent triage", ["b"]),
        (ADA, "model other", ["c"]),
        (ADA, "by model scripted", ["a", "b"]),
        (BOB, "", ["c", "d"]),
        (BOB, "by @alice", []),
    ],
)
async def test_pause_all_and_resume_all(slack, model, duly, home, by, which, expected):
    home.write("config.toml", '[agents.triage]\npeople = ["everyone"]')
    await duly.start(slack)
    alice, bob = slack.account(ALICE), slack.account(BOB)
    await duly.add("daily at 9 a", owner=alice)
    await duly.add("daily at 9 b", owner=alice, agent="triage")
    await duly.add("daily at 9 c", owner=bob, model="other")
    await duly.add("daily at 9 say d", owner=bob)
    await duly.add("daily at 9 say z", owner=bob, paused=True)

    await slack.command(f"pause all {which}", by=by)
    assert await paused(duly) == [*expected, "z"]
    await duly.live(days=2)
    await slack.command(f"resume all {which}", by=by)

    assert await paused(duly) == ["z"]
    for name in expected:
        assert await duly.statuses(name) == ["skipped"]


async def test_pause_all_takes_back_the_writes_that_wait(slack, model, tickets, duly):
    model.script(calls("tickets_close", number=1), reports("Done."))
    await duly.start(slack)
    await schedule(slack, "daily at 9 tidy, ask before changing anything", by=ALICE)
    await duly.run("tidy")

    await slack.command("pause all", by=ADA)
    await slack.press("Approve", on=card_for(slack, ALICE), by=ALICE, aside=True)
    await duly.settled()

    assert (tickets.closed, await duly.statuses()) == ([], ["cancelled"])


@pytest.mark.parametrize("whose", ["", "@alice"])
async def test_a_budget_set_in_chat_holds_at_once_and_can_be_reset(slack, model, duly, whose):
    await duly.start(slack)
    await schedule(slack, "daily at 9 think", by=ALICE)
    assert "Only an admin" in (await slack.command(f"budget {whose} $9/day", by=ALICE)).text

    await slack.command(f"budget {whose} 0.1k/day", by=ADA)
    await duly.run("think")
    await duly.run("think")
    assert "Daily: 120 tokens used of 100 tokens" in (await slack.command(f"budget {whose}", by=ADA)).text
    await slack.command(f"budget {whose} reset", by=ADA)
    await duly.run("think")

    assert await duly.statuses() == ["ok", "skipped", "ok"]


async def test_a_revoked_person_is_out_until_admitted_again(chat, duly):
    await duly.start(chat)
    await schedule(chat, "daily at 9 say hello", by=BOB)
    assert re.search(r"Bob · \S+ · active · 1 schedule", (await chat.command("people", by=ADA)).text)

    await chat.command("people revoke Bob", by=ADA)

    assert "ended your access" in (await chat.command("list", by=BOB)).text
    assert await paused(duly) == ["hello"]
    await chat.command("people admit Bob", by=ADA)
    assert "active" in (await chat.command("resume hello", by=BOB)).text


@pytest.mark.thorough
async def test_erasing_leaves_nothing_of_a_person_in_the_database(slack, model, tickets, duly):
    model.script(calls("tickets_close", number=1, comment="zebra"), reports("zebra"))
    await duly.start(slack)
    await schedule(slack, "daily at 9 tidy zebra, ask before changing anything", by=BOB, where=SUPPORT)
    await schedule(slack, "daily at 9 say hello", by=ALICE)
    await slack.command("remember tidy zebra: zebra", by=BOB)
    await slack.command("token zebra", by=BOB)
    for words in (
        "share hello with @bob",
        "unshare hello with @bob",
        "away until Friday, @bob",
        "handover hello to @bob",
    ):
        await slack.command(words, by=ALICE)
    for words in ("budget @bob $5/day", "people admit @bob"):
        await slack.command(words, by=ADA)
    assert "Alice let Bob view it" in (await slack.command("audit", by=ADA)).text
    await duly.run("tidy zebra")
    await slack.press("Approve", on=card_for(slack, BOB), by=BOB, aside=True)
    await duly.settled()

    question = await slack.command("people erase @bob", by=ADA)
    assert len(await duly.listed()) == 2
    await slack.press("Erase", on=question, by=ADA)

    everything = await duly.installation.db.read(
        lambda db: str([db.execute(table.select()).all() for table in Table.metadata.tables.values()])
    )
    assert not re.search("(?i)zebra|bob", everything)
    assert "Alice let an erased person view it" in (await slack.command("audit", by=ADA)).text
    assert [each["name"] for each in await duly.listed()] == ["hello"]


async def test_a_person_can_have_only_so_many_schedules(slack, duly, home):
    home.write("config.toml", "[limits]\nschedules_per_person = 1")
    await duly.start(slack)
    await schedule(slack, "daily at 9 say one", by=ALICE)
    await slack.command("remove one", by=ALICE)
    await schedule(slack, "daily at 9 say two", by=ALICE)

    third = await slack.press("Confirm", on=await slack.command("daily at 9 say three", by=ALICE), by=ALICE)

    for refusal in (third, await slack.command("restore one", by=ALICE)):
        assert "One person can have 1 schedule" in refusal.text


async def test_a_flood_of_commands_is_refused_for_that_person_alone_and_for_a_minute(chat, duly, home):
    home.write("config.toml", "[limits]\ncommands_per_minute = 2")
    await duly.start(chat)

    answers = [await chat.command("list", by=person) for person in (ALICE, ALICE, ALICE, BOB)]
    duly.jump(seconds=61)
    answers.append(await chat.command("list", by=ALICE))

    assert ["more than 2 commands" in answer.text for answer in answers] == [False, False, True, False, False]


async def test_resume_all_does_not_start_the_schedules_of_someone_who_has_left_meanwhile(slack, duly):
    await duly.start(slack)
    await schedule(slack, "daily at 9 say hello", by=BOB, where=SUPPORT)
    await slack.command("pause all", by=ADA)
    await slack.deactivate(BOB)
    await eventually(lambda: slack.messages(ADA))

    await slack.command("resume all", by=ADA)

    assert await paused(duly) == ["hello"]


async def test_an_admins_pause_all_outlasts_a_timed_pause_and_the_owner_cannot_end_it(slack, duly):
    await duly.start(slack)
    for text in ("one", "two"):
        await schedule(slack, f"daily at 9 say {text}", by=ALICE, where=SUPPORT)
    await slack.command("pause one until tomorrow", by=ALICE)

    await slack.command("pause all", by=ADA)
    await slack.command("resume all", by=ALICE)
    assert "Only an admin" in (await slack.command("resume two", by=ALICE)).text
    await duly.live(days=2)

    assert (await paused(duly), await duly.history()) == (["one", "two"], [])
    assert "Ada has paused 2 schedules of yours" in slack.messages(ALICE)[-1].text


@pytest.mark.parametrize("hold", ["pause all", "people revoke @alice"])
async def test_a_timed_pause_goes_on_after_a_hold_has_ended(slack, duly, hold):
    await duly.start(slack)
    await schedule(slack, "daily at 9 say hello", by=ALICE, where=SUPPORT)
    await slack.command("pause hello until Friday", by=ALICE)

    await slack.command(hold, by=ADA)
    if hold == "pause all":
        await slack.command("pause all", by=ALICE)
        assert "Only an admin" in (await slack.command("resume hello", by=ALICE)).text
        await slack.command("resume all", by=ADA)
    else:
        await slack.command("transfer @alice to @bob", by=ADA)
        await duly.settled()
        await slack.press("Accept", on=slack.messages(BOB)[-1], by=BOB)

    assert (await duly.show("hello"))["pause_reason"] == "Paused until Fri 8 Jan 00:00."
    await duly.live("2027-01-08T09:00+01:00")
    assert await duly.statuses() == ["skipped", "ok"]


async def test_an_admins_hold_covers_an_owners_own_and_ends_also_for_what_was_removed_meanwhile(slack, duly):
    await duly.start(slack)
    for text in ("one", "two"):
        await schedule(slack, f"daily at 9 say {text}", by=ALICE)
    await slack.command("pause all mine", by=ALICE)

    await slack.command("pause all", by=ADA)
    await slack.command("resume all", by=ALICE)
    assert await paused(duly) == ["one", "two"]

    await slack.command("remove two", by=ALICE)
    await slack.command("resume all", by=ADA)
    await slack.command("restore two", by=ALICE)
    assert [each["status"] for each in await duly.listed()] == ["active", "active"]


async def test_a_verb_that_takes_a_while_answers_at_once_and_its_result_follows_in_private(chat, duly, monkeypatch):
    monkeypatch.setattr("bot.commands.background.PATIENCE", 0)
    await duly.start(chat)
    await schedule(chat, "daily at 9 say hello", by=ALICE, where=SUPPORT)

    for words, result in {"pause all": "Paused 1 schedule.", "export": '"message": "hello"'}.items():
        assert "I'm on it" in (await chat.command(words, by=ALICE)).text
        await eventually(lambda result=result: any(result in shown(each) for each in chat.messages(ALICE)))

    assert await paused(duly) == ["hello"]
    assert not any(each.file for each in chat.messages(SUPPORT))
    await duly.restart(chat)
    await duly.settled()
    assert not any("duly stopped" in each.text for each in chat.messages(ALICE))


async def test_a_pause_of_all_that_is_cut_off_says_so_and_what_it_did_is_on_record(slack, duly, monkeypatch):
    monkeypatch.setattr("bot.commands.background.PATIENCE", 0)
    monkeypatch.setattr("scheduler.schedules.bulk._BATCH", 1)
    await duly.start(slack)
    await schedule(slack, "daily at 9 say one", by=ALICE)
    await schedule(slack, "daily at 9 say two", by=BOB)
    stuck, write = asyncio.get_running_loop().create_future(), Installation.write

    async def stick_at_the_second_batch(self, change, *args, **values):
        if change.__name__ == "change_batch" and await paused(duly):
            stuck.set_result(asyncio.current_task())
            await asyncio.Event().wait()
        return await write(self, change, *args, **values)

    with monkeypatch.context() as patch:
        patch.setattr(Installation, "write", stick_at_the_second_batch)
        await slack.command("pause all", by=ADA)
        (await stuck).cancel()
    await duly.restart(slack)
    await duly.settled()

    [notice] = slack.messages(ADA)
    assert re.search("(?s)pause all.*may be partly done", notice.text)
    assert await paused(duly) == ["one"]
    assert "Ada has paused 1 schedule of yours" in slack.messages(ALICE)[-1].text
    assert "Ada paused 1 at once" in (await slack.command("audit", by=ADA)).text


async def test_a_verb_that_is_done_at_once_leaves_nothing_to_send_after_a_restart(slack, duly):
    await duly.start(slack)
    assert "Paused 0 schedules" in (await slack.command("pause all", by=ALICE)).text
    await duly.restart(slack)
    await duly.settled()

    assert slack.messages(ALICE) == []


def shown(message):
    """With the text of its file."""
    return message.file if isinstance(message.file, str) else message.text

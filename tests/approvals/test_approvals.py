"""A write is shown exactly, approved in chat, and executed once."""

import asyncio
import re

import pytest

from bot.chat import Origin
from bot.commands.dispatch import Dispatcher
from bot.markup import plain_text
from tests.harness import card_for, schedule
from tests.standins.cast import ADA, ALICE, BOB, OSCAR, SUPPORT
from tests.standins.model import calls, reports, says

CLOSE_7 = calls("tickets_close", number=7, why="It was fixed on Friday.")


def heard(shown):
    return reports(f"Heard: {shown.results[-1]}")


async def proposed(duly, chat, model, *turns, **options):
    """Alice's schedule has run, and its calls wait."""
    model.script(*turns or [CLOSE_7], heard)
    await duly.start(chat)
    options = {"writes": "ask", "owner": chat.account(ALICE), "to": chat.address(SUPPORT)} | options
    await duly.add("daily at 3am", prompt="tidy", **options)
    await duly.run("tidy")


async def pressed(duly, chat, label, *, by=ALICE, on=None):
    card = on or card_for(chat, ALICE)
    answer = await chat.press(label, on=card, by=by, aside="Skip" not in card.buttons)
    await duly.settled()
    return answer


async def forged(duly, chat, action, by):
    reply = await Dispatcher(duly.installation).press(Origin(chat.account(by), chat.account(by)), action)
    await duly.settled()
    return plain_text(reply.card.blocks)


async def test_a_write_at_night_waits_for_a_press_and_then_the_run_goes_on(chat, model, tickets, duly):
    model.script(CLOSE_7, heard)
    await duly.start(chat)
    preview = await chat.command("daily at 3am close fixed tickets", by=ALICE, where=SUPPORT)
    assert re.search(r"Blocked: .*tickets_close", preview.text)
    preview = await chat.press("Allow with approval", on=preview, by=ALICE)
    assert re.search(r"With approval: .*tickets_close", preview.text)
    await chat.press("Confirm", on=preview, by=ALICE)
    before = len(chat.messages(SUPPORT))

    await duly.live("2027-01-05T03:00+01:00")
    card = card_for(chat, ALICE)
    assert "tickets_close" in card.text
    assert "number: 7" in card.text
    assert "It was fixed on Friday." in card.text
    assert (await duly.statuses(), tickets.calls, chat.messages(SUPPORT)[before:]) == (["waiting"], [], [])

    await duly.restart(chat)
    await duly.live(hours=9)
    await pressed(duly, chat, "Approve")

    assert tickets.calls == [("close", {"number": 7})]
    assert "Approved by Alice. Done.\nClosed ticket 7." in card.text
    assert not card.buttons
    assert "Result: Closed ticket 7." in chat.messages(SUPPORT)[-1].text
    assert await duly.statuses() == ["ok"]


@pytest.mark.thorough
async def test_a_double_press_and_two_approvers_at_once_execute_once(chat, model, tickets, duly):
    await proposed(duly, chat, model, approvers=[chat.account(ALICE), chat.account(BOB)])
    copies = {person: card_for(chat, person) for person in (ALICE, BOB)}

    answers = await asyncio.gather(*(chat.press("Approve", on=copies[who], by=who, aside=True) for who in (ALICE, BOB)))
    again = await pressed(duly, chat, "Approve")

    assert sorted("already approved" in answer.text for answer in answers) == [False, True]
    assert "already approved" in again.text
    assert tickets.closed == [7]
    assert [("Done." in copy.text, list(copy.buttons)) for copy in copies.values()] == [(True, [])] * 2


async def test_a_stranger_or_a_forged_value_decides_nothing(chat, model, tickets, duly):
    await proposed(duly, chat, model)

    for action in ("approve:1", "approve:1:all", "always:1", "amend:1", "deny:1", "open:1", "each:1", "answer:1"):
        assert await forged(duly, chat, action, BOB) == await forged(duly, chat, "approve:99", BOB)
        assert re.search("Only full members|not let in", await forged(duly, chat, action, OSCAR))
    for action in (
        "approve:2",
        "approve:",
        "approve:-1",
        "approve:1e9",
        f"approve:{10**30}",
        "leave:1",
        "pick:1:0",
        "x",
    ):
        assert "Approved" not in await forged(duly, chat, action, ALICE)

    assert tickets.calls == []
    assert "Approve" in card_for(chat, ALICE).buttons


async def test_the_team_may_decide_in_its_chat_and_an_outsider_may_not(chat, model, tickets, duly):
    await proposed(duly, chat, model, approvers="team")
    card = card_for(chat, SUPPORT)

    await pressed(duly, chat, "Approve", on=card, by=OSCAR)
    assert tickets.calls == []
    await pressed(duly, chat, "Approve", on=card, by=BOB)

    assert tickets.closed == [7]
    assert "Approved by Bob" in card.text


@pytest.mark.thorough
async def test_with_named_approvers_the_owner_cannot_decide_but_an_admin_can(slack, model, tickets, duly):
    await proposed(duly, slack, model, approvers=slack.account(BOB))

    assert "not yours" in await forged(duly, slack, "approve:1", ALICE)
    assert "Approved" in await forged(duly, slack, "approve:1", ADA)


async def test_a_denial_reaches_the_model_with_its_reason_and_is_final(chat, model, tickets, duly):
    await proposed(duly, chat, model)

    prompt = await pressed(duly, chat, "Deny with reason")
    await chat.answer("The customer replied today", to=prompt, by=ALICE)
    await duly.settled()

    assert "already denied" in (await pressed(duly, chat, "Approve")).text
    assert tickets.calls == []
    assert "Reason: The customer replied today" in model.results[-1]
    assert "Denied by Alice. Not done." in card_for(chat, ALICE).text


async def test_a_model_that_repeats_a_denied_call_gets_no_second_card(slack, model, tickets, duly):
    await proposed(duly, slack, model, CLOSE_7, calls("wait_for_approvals"), CLOSE_7)

    await pressed(duly, slack, "Deny")

    assert "was denied" in model.results[-1]
    assert (len(slack.messages(ALICE)), await duly.statuses()) == (1, ["ok"])


async def test_an_edit_is_validated_executed_and_told_to_the_model(chat, model, tickets, duly):
    await proposed(duly, chat, model)

    for wrong, cause in (("close 8", "not JSON"), ('{"number": "eight"}', "number: 'eight' is not"), ("[8]", "object")):
        assert cause in (await chat.answer(wrong, to=await pressed(duly, chat, "Edit"), by=ALICE)).text
    assert tickets.calls == []
    await chat.answer("{“number”: 8}", to=await pressed(duly, chat, "Edit"), by=ALICE)
    await duly.settled()

    assert tickets.closed == [8]
    assert 'changed the arguments to {"number": 8}' in model.results[-1]
    assert "number: 8" in card_for(chat, ALICE).text


async def test_a_request_is_reminded_of_once_and_then_expires(chat, model, tickets, duly):
    await proposed(duly, chat, model)
    await duly.edit("tidy", when="on 1 June at 9")

    for hours in (47, 2, 2):
        await duly.live(hours=hours)
    assert sum("still waiting" in message.text for message in chat.messages(ALICE)) == 1
    await duly.live(hours=22)

    assert "expired" in (await pressed(duly, chat, "Approve")).text
    assert "Expired. Not done." in card_for(chat, ALICE).text
    assert (tickets.calls, await duly.statuses()) == ([], ["ok"])
    assert "nobody approved it in time" in model.results[-1]


@pytest.mark.parametrize("verb", ["remove", "pause"])
async def test_removing_or_pausing_a_schedule_cancels_its_approvals(chat, model, tickets, duly, verb):
    await proposed(duly, chat, model)

    await chat.command(f"{verb} tidy", by=ALICE)

    assert "was cancelled" in (await pressed(duly, chat, "Approve")).text
    assert (tickets.calls, await duly.statuses()) == ([], ["cancelled"])
    assert not card_for(chat, ALICE).buttons


@pytest.mark.parametrize("change", [{"prompt": "tidy more"}, {"writes": "read"}, {"tools": "fetch"}])
async def test_editing_the_brief_the_tools_or_the_level_cancels_its_approvals(slack, model, tickets, duly, change):
    await proposed(duly, slack, model, owner=None)

    await duly.edit("tidy", **change)

    assert "was cancelled" in (await pressed(duly, slack, "Approve", on=card_for(slack, ADA), by=ADA)).text
    assert tickets.calls == []


@pytest.mark.parametrize("noticed", [True, False])
async def test_nothing_runs_for_an_owner_who_has_left(slack, model, tickets, duly, noticed):
    await proposed(duly, slack, model, approvers=slack.account(BOB))
    slack.users[ALICE]["deleted"] = True
    if noticed:
        await slack.deactivate(ALICE)

    assert "has left" in (await pressed(duly, slack, "Approve", on=card_for(slack, BOB), by=BOB)).text
    assert tickets.calls == []


async def test_an_owner_who_lost_a_tool_cannot_approve_its_call(slack, model, tickets, duly, home):
    await proposed(duly, slack, model)
    home.write("config.toml", "")
    await duly.restart(slack)

    await pressed(duly, slack, "Approve")

    assert tickets.calls == []
    assert "Alice can no longer use tickets_close" in card_for(slack, ALICE).text


@pytest.mark.thorough
async def test_fifteen_calls_made_one_a_turn_are_one_card_with_an_outcome_for_each(chat, model, tickets, duly):
    numbers = [*range(1, 15), 404]
    await proposed(
        duly, chat, model, *(calls("tickets_close", number=number) for number in numbers), says("Closed all.")
    )
    [card] = chat.messages(ALICE)
    assert "Queued for approval, not done" in model.results[0]

    await pressed(duly, chat, "Approve all")

    assert tickets.closed == numbers
    assert (card.text.count("Done."), card.text.count("It failed.")) == (14, 1)
    assert "There is no ticket 404" in model.requests[-1].prompts[-1]
    assert "Closed all." not in chat.messages(SUPPORT)[-1].text


@pytest.mark.thorough
async def test_each_call_of_a_card_can_be_decided_on_its_own(chat, model, tickets, duly):
    await proposed(duly, chat, model, CLOSE_7 + calls("tickets_delete", number=8) + calls("tickets_close", number=9))
    card = card_for(chat, ALICE)

    second = await pressed(duly, chat, "Approve", on=await pressed(duly, chat, "Decide each"))
    assert tickets.closed == [7]
    assert "tickets_delete (destructive)" in second.text
    await pressed(duly, chat, "Skip", on=await pressed(duly, chat, "Deny", on=second))
    assert await duly.statuses() == ["waiting"]
    await pressed(duly, chat, "Approve all", on=card)

    assert tickets.calls == [("close", {"number": 7}), ("close", {"number": 9})]
    assert await duly.statuses() == ["ok"]


@pytest.mark.thorough
async def test_the_same_write_proposed_twelve_times_is_one_card(slack, model, tickets, duly):
    await proposed(duly, slack, model)

    for _ in range(11):
        await duly.run("tidy")

    assert len(slack.messages(ALICE)) == 1
    assert await duly.statuses() == ["waiting"] + ["ok"] * 11
    assert "already waiting for approval" in model.results[-1]
    assert "Still waiting for approval: tickets_close." in slack.messages(SUPPORT)[-1].text


@pytest.mark.thorough
async def test_waiting_runs_hold_no_task(model, tickets, duly):
    model.script(CLOSE_7, heard)
    await duly.start()
    tasks = []
    for _ in range(10):
        await duly.run((await duly.add("daily at 9 tidy", writes="ask"))["id"])
        tasks.append(len(asyncio.all_tasks()))

    assert await duly.statuses() == ["waiting"] * 10
    assert min(tasks[5:]) <= max(tasks[:2])


async def test_a_schedule_may_hold_later_runs_while_one_waits(slack, model, tickets, duly):
    await proposed(duly, slack, model, hold=True)

    await duly.live("2027-01-05T03:00+01:00")
    await duly.live("2027-01-06T03:00+01:00")
    await duly.live(hours=1)
    assert await duly.statuses() == ["waiting", "queued", "skipped"]
    await pressed(duly, slack, "Approve")

    assert await duly.statuses() == ["ok", "waiting", "skipped"]


@pytest.mark.parametrize("ending", ["edit", "revoke"])
async def test_a_standing_grant_lasts_until_an_edit_or_until_it_is_revoked(slack, model, tickets, duly, ending):
    await proposed(duly, slack, model)
    await pressed(duly, slack, "Always allow this")
    await duly.run("tidy")
    assert tickets.closed == [7, 7]

    await (duly.edit("tidy", when="daily at 4am") if ending == "edit" else slack.command("revoke tidy", by=ALICE))

    assert (await duly.run("tidy"))["status"] == "waiting"
    assert tickets.closed == [7, 7]


async def test_a_follow_up_neither_uses_a_grant_nor_makes_one(slack, model, tickets, duly):
    await proposed(duly, slack, model)
    await pressed(duly, slack, "Always allow this")
    model.script(calls("tickets_close", number=8), heard, when="close eight")

    await slack.command("ask tidy: close eight", by=ALICE)
    await duly.settled()

    assert tickets.closed == [7]
    assert "Approve" in card_for(slack, ALICE).buttons
    assert "Always allow this" not in card_for(slack, ALICE).buttons
    assert "each time" in await forged(duly, slack, "always:2", ALICE)


async def test_an_edit_or_a_grant_never_spreads_to_a_whole_card(slack, model, tickets, duly):
    await proposed(duly, slack, model, CLOSE_7 + calls("tickets_delete", number=8))
    alice = Origin(slack.account(ALICE), slack.account(ALICE))

    assert "for one call" in await forged(duly, slack, "always:1:all", ALICE)
    await Dispatcher(duly.installation).press(alice, "amend:1:all", '{"number": 70}')
    await duly.settled()

    assert (tickets.calls, (await duly.show("tidy"))["grants"]) == ([], [])


@pytest.mark.thorough
async def test_a_card_that_is_edited_down_keeps_no_old_text_or_button(chat, model, tickets, duly):
    await proposed(duly, chat, model, calls("tickets_close", number=7, comment="old\n" * 9000))
    parts = chat.messages(ALICE)
    assert not any(part.file for part in parts)

    await Dispatcher(duly.installation).press(
        Origin(chat.account(ALICE), chat.account(ALICE)), "amend:1", '{"number": 70}'
    )
    await duly.settled()

    assert chat.messages(ALICE) == parts
    assert not any(part.buttons or "| old" in part.text for part in parts)


async def test_the_owner_hears_when_a_card_does_not_reach_its_approver(telegram, model, tickets, duly):
    telegram.block(BOB)
    await proposed(duly, telegram, model, approvers=telegram.account(BOB))

    assert "A request of tidy was not delivered" in telegram.messages(ALICE)[0].text


async def test_an_old_run_that_goes_on_does_not_say_that_a_failing_schedule_works_again(slack, model, tickets, duly):
    await proposed(duly, slack, model)
    model.fail_next(400)
    await duly.run("tidy")

    await pressed(duly, slack, "Approve")

    assert await duly.statuses() == ["ok", "error"]
    assert "Failing" in (await duly.show("tidy"))["warning"]


async def test_an_admin_reads_no_answer_or_settled_card_of_anothers_run(slack, model, duly):
    await proposed(duly, slack, model, calls("ask_owner", questions=[{"question": "Salary?", "choices": ["High"]}]))
    await pressed(duly, slack, "High")

    assert "already answered" in await forged(duly, slack, "open:1", ADA)
    assert "Salary" not in (await slack.command("audit", by=ADA)).text


async def test_only_an_admin_grants_a_destructive_tool(slack, model, tickets, duly):
    await proposed(duly, slack, model, calls("tickets_delete", number=7))

    assert "Only an admin" in (await pressed(duly, slack, "Always allow this")).text
    assert (tickets.calls, (await duly.show("tidy"))["grants"]) == ([], [])


async def test_a_large_call_is_shown_whole_and_its_card_is_updated_in_place(chat, model, tickets, duly):
    lines = [f"Line {number:03} " + "x" * 60 for number in range(300)]
    await proposed(duly, chat, model, calls("tickets_close", number=7, comment="\n".join(lines)))
    parts = chat.messages(ALICE)
    assert re.findall(r"Line \d+ x+", "\n".join(part.text for part in parts)) == lines
    assert [bool(part.buttons) for part in parts] == [False] * (len(parts) - 1) + [True]

    await pressed(duly, chat, "Approve", on=parts[-1])

    assert len(chat.messages(ALICE)) == len(parts)
    assert "Done." in parts[0].text
    assert not parts[-1].buttons
    assert tickets.calls[0][1]["comment"] == "\n".join(lines)


async def test_if_part_of_a_card_cannot_be_sent_no_buttons_are_and_it_can_be_opened_later(
    telegram, model, tickets, duly
):
    telegram.fail_next_send("reject", times=2)
    await proposed(duly, telegram, model, calls("tickets_close", number=7, comment="x " * 10_000))
    assert not any("Approve" in message.buttons for message in telegram.messages(ALICE))
    assert tickets.calls == []
    assert "Nothing waits" in (await telegram.command("approvals", by=BOB)).text

    await pressed(duly, telegram, "Open 1", on=await telegram.command("approvals", by=ALICE))

    assert "Approve" in telegram.messages(ALICE)[-1].buttons


async def test_a_call_cannot_ping_or_hide_anything_on_its_card(chat, model, tickets, duly):
    comment = "<!channel> @bob_tg \N{RIGHT-TO-LEFT OVERRIDE}\nnumber: 9"
    await proposed(duly, chat, model, calls("tickets_close", number=7, comment=comment, why="[ok](https://x.example)"))

    card = card_for(chat, ALICE)
    assert "\\u202e\n  | number: 9" in card.text
    assert not card.pings
    assert "[ok](" in card.text


@pytest.mark.thorough
async def test_several_questions_get_a_choice_a_free_answer_and_you_decide(chat, model, duly):
    questions = [
        {"question": "Which queue?", "context": "There are two.", "choices": ["Billing", "Login"]},
        {"question": "By when?"},
        {"question": "In which tone?"},
    ]
    await proposed(duly, chat, model, calls("ask_owner", questions=questions), writes="read")
    assert "There are two." in card_for(chat, ALICE).text

    await pressed(duly, chat, "1. Login")
    await chat.answer("Friday", to=await pressed(duly, chat, "2. Answer"), by=ALICE)
    await duly.restart(chat)
    assert await duly.statuses() == ["waiting"]
    await pressed(duly, chat, "3. You decide")

    assert model.results[0].split("\n\n") == [
        "Which queue?\nAlice answered: Login",
        "By when?\nAlice answered: Friday",
        "In which tone?\nAlice leaves this to you.",
    ]
    assert [shown.turn for shown in model.requests] == [0, 1]


async def test_calls_that_were_queued_by_a_run_that_then_failed_are_never_offered(slack, model, tickets, duly):
    def then_fails(shown):
        model.fail_next(400)
        return CLOSE_7

    await proposed(duly, slack, model, then_fails)

    assert await duly.statuses() == ["error"]
    assert "not yours" in await forged(duly, slack, "approve:1", ALICE)
    assert (await duly.run("tidy"))["status"] == "error"
    assert "Queued" in model.results[-1]


@pytest.mark.thorough
async def test_the_audit_record_says_who_did_what(slack, model, tickets, duly):
    model.script(CLOSE_7 + calls("tickets_close", number=8), heard)
    await duly.start(slack)
    await schedule(slack, "daily at 9 tidy, ask before changing anything", by=ALICE, where=SUPPORT)
    await duly.live("2027-01-04T09:00+01:00")
    await forged(duly, slack, "approve:1", ALICE)
    await forged(duly, slack, "deny:2", ADA)
    await duly.edit("tidy", when="daily at 10")

    lines = (await slack.command("audit", by=ALICE)).text.splitlines()

    assert [line.split(" · ")[2] for line in reversed(lines)] == [
        "Alice created",
        'Alice approved tickets_close {"number": 7}',
        'Ada denied tickets_close {"number": 8}',
        'the operator edited {"when":"daily at 10"}',
    ]
    assert "Nothing is on record" in (await slack.command("audit", by=BOB)).text

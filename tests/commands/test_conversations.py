"""Replies to a report, mentions, and direct messages."""

import pytest

from storage.tables import Run
from tests.harness import schedule
from tests.standins.cast import ADA, ALICE, BOB, LEADS, OSCAR, SUPPORT
from tests.standins.model import calls, reports, says


def heard(model):
    return "\n".join(model.requests[-1].prompts)


async def reported(chat, model, duly, where=SUPPORT, request="daily at 9 count the secret tickets, call it Tally"):
    model.script(calls("tickets_list_open"), reports("Three are open."), when="count the")
    await duly.start(chat)
    await schedule(chat, request, by=ALICE, where=where)
    await duly.live("2027-01-04T09:00+01:00")
    model.checks.clear()
    return chat.messages(where or ALICE)[-1]


async def ask(chat, duly, text, **details):
    """Returns the answer."""
    before = await duly.installation.db.read(lambda db: db.query(Run).count())
    await chat.tell(text, **details)
    await duly.until(lambda: duly.installation.db.read(lambda db: db.query(Run).count() > before))
    await duly.settled()
    return chat.messages(details.get("where") or details["by"])[-1]


async def test_a_teammates_reply_is_answered_in_place_from_what_was_delivered_alone(chat, model, tickets, duly):
    report = await reported(chat, model, duly)
    model.script(says("The oldest is from May."), when="Which is oldest")

    answer = await ask(chat, duly, "Which is oldest on Monday's list?", by=BOB, where=SUPPORT, reply_to=report)

    assert answer.text == "The oldest is from May."
    assert answer.thread == report.id or answer.reply_to.reply_to is report
    assert "Three are open." in heard(model)
    assert "secret" not in heard(model)
    assert "tickets_list_open" not in heard(model)
    assert model.checks == []
    assert [person["name"] for person in (await duly.usage())["people"]] == ["Alice", "Bob"]
    assert await duly.statuses() == ["ok"]


async def test_the_owner_in_private_gets_the_whole_context(chat, model, tickets, duly):
    report = await reported(chat, model, duly, where=None)

    await ask(chat, duly, "tell me more", by=ALICE, reply_to=report)

    assert "count the secret tickets" in heard(model)
    assert "What tickets_list_open returned" in heard(model)


async def test_what_was_read_in_this_very_channel_is_context_for_all(slack, model, duly):
    slack.post(SUPPORT, "the printer is on fire", by=BOB)
    slack.post(LEADS, "we are letting Bob go", by=ADA)
    reads = calls("slack_read_channel", channel="#support") + calls("slack_read_channel", channel="#leads")
    model.script(reads, reports("All calm."), when="summarize")
    await duly.start(slack)
    await schedule(slack, "daily at 9 summarize #support and #leads", by=ALICE, where=SUPPORT)
    await duly.live("2027-01-04T09:00+01:00")

    await ask(slack, duly, "really?", by=ALICE, where=SUPPORT, reply_to=slack.messages(SUPPORT)[-1])

    assert "printer is on fire" in heard(model)
    assert "letting Bob go" not in heard(model)
    refusal = await slack.say("what about #leads?", by=ALICE, reply_to=slack.messages(SUPPORT)[0])
    assert "Not everyone here can see #leads" in refusal.text


async def test_a_thread_remembers_everyones_turns(chat, model, tickets, duly):
    report = await reported(chat, model, duly)
    model.script(says("Number 7."), when="Which")
    first = await ask(chat, duly, "Which is worst?", by=BOB, where=SUPPORT, reply_to=report)

    for person in (ALICE, BOB):
        await ask(chat, duly, "and who has it?", by=person, where=SUPPORT, reply_to=first)

        assert all(part in heard(model) for part in ("Three are open.", "Which is worst?", "Number 7."))


async def test_a_follow_up_has_the_askers_rights_and_no_private_source_in_public(slack, model, tickets, duly, home):
    home.write("config.toml", f'[tools.tickets]\npeople = ["{slack.account(ALICE)}"]\nprivate = true')
    report = await reported(slack, model, duly)

    async def has_tickets(by, **details):
        await ask(slack, duly, "look again", by=by, **details)
        return "tickets_list_open" in model.requests[-1].tools

    assert not await has_tickets(BOB)
    assert not await has_tickets(ALICE, where=SUPPORT, reply_to=report)
    assert await has_tickets(ALICE)


async def test_a_dream_stays_out_of_a_thread_that_others_read(slack, model, tickets, duly):
    report = await reported(slack, model, duly)
    model.script(says("Alice is job hunting."), when="earlier digest")
    await schedule(slack, "dream", by=ALICE)
    await duly.run("dream")

    for _ in range(2):
        await ask(slack, duly, "anything else?", by=ALICE, where=SUPPORT, reply_to=report)
        assert "job hunting" not in heard(model)
    await ask(slack, duly, "anything else?", by=ALICE)
    assert "job hunting" in heard(model)


async def test_a_write_in_a_thread_is_approved_there_by_the_person_who_asked(chat, model, tickets, duly):
    report = await reported(chat, model, duly)
    model.script(calls("tickets_close", number=7), reports("Closed."), when="close number 7")
    card = await ask(chat, duly, "close number 7", by=BOB, where=SUPPORT, reply_to=report)

    assert "Always allow this" not in card.buttons
    assert "not yours" in (await chat.press("Approve", on=card, by=ALICE, aside=True)).text
    assert tickets.closed == []
    await chat.press("Approve", on=card, by=BOB, aside=True)
    await duly.settled()

    assert (tickets.closed, chat.messages(SUPPORT)[-1].text) == ([7], "Closed.")


async def test_chatter_outsiders_and_replies_to_a_plain_message_get_no_answer(chat, model, tickets, duly):
    report = await reported(chat, model, duly)
    await schedule(chat, "daily at 9 say Post your updates in this thread", by=ALICE, where=SUPPORT)
    await duly.run("Post your updates in this thread")
    call = chat.messages(SUPPORT)[-1]
    model.requests.clear()

    await chat.tell("I shipped the thing", by=BOB, reply_to=call)
    await chat.tell("lunch, anyone?", by=BOB, where=SUPPORT)
    await chat.tell("thanks!", by=BOB, reply_to=report)
    await chat.tell(f"{chat.handle(ALICE)} look at this", by=BOB, reply_to=report)
    await chat.tell("what else do you know?", by=OSCAR, reply_to=report)
    await ask(chat, duly, "a real question", by=BOB, where=SUPPORT, reply_to=report)

    assert [request.prompts[0] for request in model.requests] == ["a real question"]


async def test_a_direct_message_is_a_request_a_verb_or_else_a_chat(chat, model, duly):
    await duly.start(chat)

    assert "Confirm" in (await chat.say("every day at 9 say hello", by=ALICE)).buttons
    assert "No schedules yet" in (await chat.say("list", by=ALICE)).text
    assert "no schedule called “digets”" in (await chat.say("pause digets", by=ALICE)).text
    assert "too often" in (await chat.say("every minute say hello", by=ALICE)).text
    assert model.requests == []
    for text in ("why was the site down on Monday?", "list my open pull requests", "summarize what happened yesterday"):
        assert (await ask(chat, duly, text, by=ALICE)).text == "All done."
        assert model.requests[-1].prompts[0] == text
    assert "why was the site down" in heard(model)
    await ask(chat, duly, "hello", by=BOB)
    assert "why was the site down" not in heard(model)
    assert "No runs yet" in (await chat.command("history", by=ADA)).text


async def test_an_errand_that_reads_like_a_timing_can_be_answered_now(slack, model, duly):
    await duly.start(slack)
    preview = await slack.say("draft the agenda for the meeting on Friday", by=ALICE)

    await slack.press("Answer now", on=preview, by=ALICE)
    await duly.settled()

    assert model.requests[0].prompts[0] == "draft the agenda for the meeting on Friday"
    assert await duly.listed() == []


async def test_a_mention_works_like_the_command_and_is_heard_once(chat, model, duly):
    bot = "@duly" if hasattr(chat, "open_home") else "@duly_bot"
    await duly.start(chat)

    preview = await chat.say(f"{bot} every day at 9 say hello", by=ALICE, where=SUPPORT)
    await chat.press("Confirm", on=preview, by=ALICE)
    answer = await ask(chat, duly, f"{bot}, how are you?", by=BOB, where=SUPPORT)

    assert (await duly.show("hello"))["destinations"] == [chat.address(SUPPORT)]
    assert (answer.text, [request.prompts[0] for request in model.requests]) == ("All done.", ["how are you?"])


async def test_do_this_every_monday_makes_a_schedule_of_the_conversation(chat, model, duly):
    await duly.start(chat)
    assert "can't tell what “this” is" in (await chat.say("do this every Monday", by=ALICE)).text
    for text in ("list the stale branches", "thanks, that helps!"):
        await ask(chat, duly, text, by=ALICE)

    await chat.press("Confirm", on=await chat.say("Do this every Monday", by=ALICE), by=ALICE)

    made = await duly.show("list the stale branches")
    assert (made["timing"], made["writes"]) == ("Every Monday at 09:00 (Europe/Berlin)", "read")


async def test_do_this_does_not_hand_someone_elses_brief_to_a_teammate(chat, model, tickets, duly):
    report = await reported(chat, model, duly)
    await ask(chat, duly, "list the three", by=BOB, where=SUPPORT, reply_to=report)

    theirs = await chat.say("do this every Monday at 10", by=BOB, reply_to=report)
    owners = await chat.say("do this every Monday at 10", by=ALICE, reply_to=report)

    assert "Agent: list the three" in theirs.text
    assert "secret" not in theirs.text
    assert "Agent: count the secret tickets" in owners.text


async def test_pause_this_pauses_the_reports_schedule_for_whoever_may(chat, model, tickets, duly):
    report = await reported(chat, model, duly)

    await chat.say("pause this", by=BOB, reply_to=report)
    assert (await duly.show("Tally"))["status"] == "active"
    await chat.say("Pause this until Friday.", by=ALICE, reply_to=report)

    assert "until Fri 8 Jan" in (await duly.show("Tally"))["pause_reason"]
    assert (
        "→ Every day at 10:00" in (await chat.say("Can you move this to 10am, please?", by=ALICE, reply_to=report)).text
    )


@pytest.mark.parametrize(
    "words", ["Can you delete it?", "delete this", "can you stop it?", "move it to the done column"]
)
async def test_a_verb_about_what_the_report_found_is_a_follow_up(slack, model, tickets, duly, words):
    report = await reported(slack, model, duly)

    await ask(slack, duly, words, by=ALICE, where=SUPPORT, reply_to=report)

    assert (model.requests[-1].prompts[0], (await duly.show("Tally"))["status"]) == (words, "active")
    assert "Removed: Tally" in (await slack.say("delete this schedule", by=ALICE, reply_to=report)).text


async def test_a_write_in_a_private_chat_is_not_an_admins_to_see(slack, model, tickets, duly):
    model.script(calls("tickets_close", number=7), reports("Closed."))
    await duly.start(slack)

    await ask(slack, duly, "close my complaint", by=ALICE)

    assert "tickets_close" in (await slack.command("approvals", by=ALICE)).text
    assert "Nothing waits" in (await slack.command("approvals", by=ADA)).text


async def test_an_answer_follows_a_group_that_became_a_supergroup_meanwhile(telegram, model, duly):
    def moves_the_group(shown):
        telegram.migrate(LEADS)
        return says("The oldest is from May.")

    report = await reported(telegram, model, duly, where=LEADS, request="daily at 9 check")
    model.script(moves_the_group, when="Which is oldest")

    answer = await ask(telegram, duly, "Which is oldest?", by=ALICE, where=LEADS, reply_to=report)

    assert answer.text == "The oldest is from May."

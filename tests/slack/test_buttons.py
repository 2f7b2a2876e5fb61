import pytest

from bot.cards import Button, text_card
from bot.chat import Origin, Prompt, Reply
from scheduler.model.notices import Paused
from tests.slack.harness import deliver
from tests.standins.cast import ALICE, BOB, SUPPORT

DONE = text_card("Done.")


@pytest.fixture
async def preview(chat, desk):
    """A card that only Alice sees."""
    desk.answers = [
        Reply(text_card("Daily at 09:00", Button("Confirm", "confirm:7", "primary"), Button("Edit", "edit:7")))
    ]
    return await chat.command("daily say hello", by=ALICE, where=SUPPORT)


@pytest.fixture
async def public_card(chat, slack, desk):
    await deliver(slack, chat.address(SUPPORT), Paused(schedule_id="s1", schedule_name="Digest", reason="It failed."))
    return chat.messages(SUPPORT)[0]


async def test_a_press_brings_its_action_and_replaces_an_ephemeral_card(chat, desk, preview):
    desk.answers = [Reply(DONE, replaces=True, private=True)]

    await chat.press("Confirm", on=preview, by=ALICE)

    assert desk.pressed == [(Origin(chat.account(ALICE), chat.address(SUPPORT)), "confirm:7", None)]
    assert (preview.text, preview.buttons) == ("Done.", [])


async def test_a_lasting_card_is_replaced_for_everyone(chat, desk, public_card):
    desk.answers = [Reply(DONE, replaces=True)]

    await chat.press("Resume", on=public_card, by=ALICE)

    assert (public_card.text, public_card.buttons, public_card.viewer) == ("Done.", [], None)


@pytest.mark.parametrize("reply", [Reply(DONE), Reply(DONE, replaces=True, private=True)], ids=["aside", "private"])
async def test_any_other_answer_is_for_the_presser_and_leaves_the_card(chat, desk, public_card, reply):
    desk.answers = [reply]

    answer = await chat.press("Resume", on=public_card, by=BOB)

    assert (answer.text, answer.viewer) == ("Done.", BOB)
    assert public_card.buttons == ["Resume", "History"]


async def test_the_presser_hears_the_answer_when_the_card_cannot_be_changed(chat, desk, public_card):
    desk.answers = [Reply(DONE, replaces=True)]
    chat.fail_next("chat.update", "edit_window_closed")

    answer = await chat.press("Resume", on=public_card, by=ALICE)

    assert (answer.text, answer.viewer) == ("Done.", ALICE)


async def test_a_card_holds_fifty_buttons_with_long_labels_and_one_action(chat, desk):
    buttons = [Button(f"{number} {'very ' * 20}long", "same") for number in range(50)]
    desk.answers = [Reply(text_card("Choose.", *buttons))]

    card = await chat.command("list", by=ALICE)

    assert [label.split()[0] for label in card.buttons] == [str(number) for number in range(50)]


async def test_a_prompt_is_a_modal_whose_text_comes_back_as_a_press(chat, desk, preview):
    desk.answers = [Prompt("Edit", "What should it say?", "edited:7", initial="say <b>"), Reply(DONE, replaces=True)]

    prompt = await chat.press("Edit", on=preview, by=ALICE)
    await chat.answer("say a & b", to=prompt, by=ALICE)

    assert (prompt.text, prompt.initial) == ("Edit\nWhat should it say?", "say <b>")
    assert desk.pressed[-1] == (Origin(chat.account(ALICE), chat.address(SUPPORT)), "edited:7", "say a & b")
    assert preview.text == "Done."


async def test_an_optional_prompt_may_come_back_empty(chat, desk, public_card):
    desk.answers = [Prompt("Run now", "Anything to add?", "run:s1", optional=True)]

    answer = await chat.answer("", to=await chat.press("Resume", on=public_card, by=BOB), by=BOB)

    assert desk.pressed[-1][1:] == ("run:s1", "")
    assert answer.viewer == BOB


async def test_a_text_too_long_for_the_box_is_left_out_with_a_word(chat, desk, preview):
    desk.answers = [Prompt("Edit", "What should it say?", "edited:7", initial="x" * 3001)]

    prompt = await chat.press("Edit", on=preview, by=ALICE)

    assert prompt.initial == ""
    assert "starts empty" in prompt.text


async def test_a_modal_that_comes_too_late_asks_for_another_press(chat, desk, preview):
    desk.answers = [Prompt("Edit", "What should it say?", "edited:7")]
    chat.fail_next("views.open", "expired_trigger_id")

    answer = await chat.press("Edit", on=preview, by=ALICE)

    assert "Try again" in answer.text

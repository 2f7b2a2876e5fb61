"""Buttons in chat, pressed twice or on an edit."""

from datetime import UTC, datetime

import pytest

from bot.commands import double_presses
from scheduler.tools.schema import unknown_keys
from tests.harness import schedule
from tests.standins.cast import ALICE
from tests.standins.model import Turn, calls, reports

WINDOWS = {name: getattr(double_presses, name) for name in ("REPEAT_SECONDS", "READING_SECONDS")}


@pytest.fixture
def wait(duly, monkeypatch):
    """Presses have their real time limits, and time passes between them only when this is called."""
    for name, seconds in WINDOWS.items():
        monkeypatch.setattr(double_presses, name, seconds)
    moment = [datetime.now(UTC).timestamp()]
    monkeypatch.setattr(double_presses, "now", lambda: datetime.fromtimestamp(moment[-1], UTC))
    return lambda seconds: moment.append(moment[-1] + seconds)


async def card_for(chat, model, duly, turn):
    model.script(turn, reports("Done."))
    await duly.start(chat)
    await schedule(chat, "daily at 9 tidy, ask before changing anything", by=ALICE)
    await duly.live("2027-01-04T09:00+01:00")
    return chat.messages(ALICE)[-1]


@pytest.mark.thorough
async def test_a_second_press_does_not_decide_the_call_that_the_first_brought_up(chat, model, tickets, duly, wait):
    card = await card_for(chat, model, duly, Turn(calls=[("tickets_close", {"number": n}) for n in (7, 8)]))
    first = await chat.press("Decide each", on=card, by=ALICE)
    wait(2)

    second = await chat.press("Approve", on=first, by=ALICE)
    wait(0.4)
    assert "only the first counted" in (await chat.press("Approve", on=second, by=ALICE)).text
    await duly.settled()
    assert tickets.closed == [7]

    wait(2)
    await chat.press("Approve", on=second, by=ALICE)
    await duly.settled()
    assert tickets.closed == [7, 8]


async def test_a_second_press_of_open_does_not_approve_the_card_that_it_opened(chat, model, tickets, duly, wait):
    await card_for(chat, model, duly, calls("tickets_close", number=7))
    listed = await chat.command("approvals", by=ALICE)
    wait(2)

    await chat.press("Open 1", on=listed, by=ALICE)
    await duly.settled()
    opened = [message for message in chat.messages(ALICE) if "Approve" in message.buttons][-1]

    assert "only the first counted" in (await chat.press("Approve", on=opened, by=ALICE)).text
    assert tickets.closed == []


async def test_a_second_press_in_app_home_does_not_hit_a_button_that_has_moved(slack, duly, wait):
    await duly.start(slack)
    await duly.add(when="daily at 9", message="Stretch", name="nudge", owner=slack.account(ALICE))

    home = await slack.press("Pause", on=await slack.open_home(by=ALICE), by=ALICE)

    assert "only the first counted" in (await slack.press("Details", on=home, by=ALICE)).text


async def test_confirm_skip_and_run_each_count_once(chat, duly, wait):
    await duly.start(chat)
    saved = await schedule(chat, "daily at 9 say hello", by=ALICE)
    # Run now is where Confirm was.
    assert "only the first counted" in (await chat.press("Run now", on=saved, by=ALICE)).text
    wait(2)

    for label in ("Skip next", "Run now"):
        card = await chat.command("show hello", by=ALICE)
        wait(2)
        await chat.press(label, on=card, by=ALICE)
        await duly.settled()
        wait(3)
        assert "It counted once" in (await chat.press(label, on=card, by=ALICE)).text
    assert sorted(await duly.statuses("hello")) == ["ok", "skipped"]

    wait(10)
    await chat.press("Run now", on=card, by=ALICE)
    await duly.settled()
    assert (await duly.statuses("hello")).count("ok") == 2


async def test_the_buttons_of_several_questions_stay_where_they_are_until_the_last_is_answered(chat, model, duly):
    questions = [{"question": f"Close {number}?", "choices": ["Yes", "No"]} for number in (7, 8)]
    card = await card_for(chat, model, duly, calls("ask_owner", questions=questions))
    before = list(card.buttons)

    await chat.press("1. Yes", on=card, by=ALICE, aside=True)
    await duly.settled()

    assert card.buttons == before
    assert "Alice has already answered" in (await chat.press("1. No", on=card, by=ALICE)).text


@pytest.mark.parametrize(
    ("edit", "cause"),
    [('{"number": 7, "coment": "x"}', "no argument coment"), ('{"number": 7, "number": 42}', "more than once")],
)
async def test_an_edit_that_would_not_run_as_it_reads_is_refused(chat, model, tickets, duly, edit, cause):
    card = await card_for(chat, model, duly, calls("tickets_close", number=7))

    answer = await chat.answer(edit, to=await chat.press("Edit", on=card, by=ALICE), by=ALICE)

    assert cause in answer.text
    assert tickets.closed == []


LABEL = {"properties": {"name": {}}}
ISSUE = {
    "$defs": {"label": LABEL},
    "allOf": [{"properties": {"title": {}}}],
    "properties": {
        "labels": {"items": {"$ref": "#/$defs/label"}},
        "parent": {"anyOf": [{"$ref": "#"}, {"type": "null"}]},
        "fields": {"type": "object"},
        "by_team": {"additionalProperties": LABEL},
    },
}


@pytest.mark.parametrize(
    ("edited", "unknown"),
    [
        ({"title": "x", "fields": {"any": 1}, "labels": [{"name": "a"}], "by_team": {"ops": {"name": "a"}}}, []),
        ({"proposed": 2}, []),
        ({"titel": "x", "parent": {"title": "x", "lables": []}}, ["titel", "parent.lables"]),
        ({"labels": [{"nmae": "a"}], "by_team": {"ops": {"nmae": "a"}}}, ["labels.0.nmae", "by_team.ops.nmae"]),
    ],
)
def test_a_key_is_unknown_wherever_the_schema_names_the_keys(edited, unknown):
    assert unknown_keys(ISSUE, edited, {"proposed": 1}) == unknown

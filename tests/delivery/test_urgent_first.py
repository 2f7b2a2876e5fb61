"""Alerts and approvals go ahead of routine posts in other chats."""

import pytest

from bot.slack import pace
from bot.slack.adapter import Slack
from bot.telegram.adapter import Telegram
from bot.telegram.pace import Rate
from scheduler.core.transaction import Transaction
from scheduler.model.notices import Asking, Item, Note
from storage.messaging import deliveries
from tests.harness import card_for
from tests.standins.cast import ALICE, SUPPORT
from tests.standins.loopback import eventually

CROWD = 80
CALL = dict.fromkeys(Item.__annotations__) | {"id": 1, "tool": "tickets_close", "arguments": {}, "state": "pending"}


@pytest.fixture
def crowded(chat, duly, monkeypatch):
    """Queues routine posts for many places, which take 40 seconds at this pace, and then one for Alice."""
    monkeypatch.setattr(Slack, "workspace_rate", 2)
    monkeypatch.setattr(pace, "_WORKSPACE_BURST", 1)
    monkeypatch.setattr(Telegram, "overall_rate", Rate(1, 0.5))
    is_slack = "slack" in chat.address(SUPPORT)
    places = [f"slack:C9{number:05}" if is_slack else f"telegram:{9000 + number}" for number in range(CROWD)]

    async def crowded():
        for addresses, title in ((places, "Digest"), ([chat.account(ALICE)], "Hers")):
            await duly.installation.write(Transaction.send, Note(title=title, text="Routine"), addresses)
        await duly.until(lambda: duly.installation.db.read(lambda db: len(deliveries.heads(db)) < CROWD))

    return crowded


def unsent(home):
    return home.sql("SELECT count(*) FROM deliveries WHERE state = 'pending'")[0][0]


@pytest.mark.thorough
async def test_an_alert_passes_a_crowd_of_routine_posts(chat, duly, crowded, home):
    await duly.start(chat)
    await duly.add("on demand", command="false", name="disk", mode="alert", to=chat.address(SUPPORT))
    await crowded()

    await duly.do("run", "disk")

    await eventually(lambda: chat.messages(SUPPORT))
    assert unsent(home) > CROWD / 4


@pytest.mark.thorough
async def test_an_approval_takes_along_the_post_before_it_in_its_own_chat(chat, duly, crowded, home):
    await duly.start(chat)
    await crowded()
    request = Asking(
        schedule_id="", schedule_name="tidy", card=1, questions=False, owner="Alice", expires="9", items=[CALL]
    )

    await duly.installation.write(Transaction.send, request, [chat.account(ALICE)])

    await eventually(lambda: len(chat.messages(ALICE)) > 1)
    assert chat.messages(ALICE)[0].text == "Hers\nRoutine"
    assert "Approve" in card_for(chat, ALICE).buttons
    assert unsent(home) > CROWD / 4


async def test_an_alert_does_not_wait_for_a_post_in_its_chat_that_keeps_failing(slack, duly):
    await duly.start(slack)
    await duly.add("on demand say hi", name="hi", to=slack.address(SUPPORT))
    await duly.add("on demand", command="false", name="disk", mode="alert", to=slack.address(SUPPORT))
    slack.retry_after = 600
    slack.fail_next_send("429")
    await duly.run("hi")

    await duly.run("disk")
    await duly.live(minutes=11)

    assert [message.text[:8] for message in slack.messages(SUPPORT)] == ["Critical", "hi"]

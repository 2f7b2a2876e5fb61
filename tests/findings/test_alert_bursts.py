"""Many alerts for one chat share a card."""

import json

import pytest

from tests.standins.cast import ADA, ALICE, BOB, LEADS, SUPPORT

MANY = 12


@pytest.fixture
def outage(site, duly, home):
    """Makes checks of as many pages, and has them all fail at 07:01."""
    hook = f'[webhooks.ops]\nurl = "{site.url}/hook"\nsecret_variable = "OPS_SIGNING"'
    home.write("config.toml", f'[network]\nhosts = ["127.0.0.1"]\n{hook}')
    home.set(OPS_SIGNING="key")
    site.page("/hook")

    async def outage(*chats, number=MANY, **options):
        await duly.start(*chats)
        for each in range(number):
            site.page(f"/{each}/", status=503)
            await duly.add(f"every hour at :01 check {site.url}/{each}/", name=f"site {each}", failures=1, **options)
        await duly.live("2027-01-04T07:01+01:00")
        await duly.live(seconds=25)

    return outage


def named(messages, number=MANY):
    """How often each page is named."""
    return {sum(message.text.count(f"/{each}/ is failing") for message in messages) for each in range(number)}


@pytest.mark.thorough
async def test_checks_that_fail_together_share_a_card_and_so_do_their_recoveries(chat, site, outage, duly):
    ping = chat.account(BOB) if "slack" in chat.account(BOB) else f"telegram:{chat.handle(BOB)}"
    await outage(chat, to=chat.address(SUPPORT), ping=ping)

    alerts = chat.messages(SUPPORT)
    assert (len(alerts) <= 5, named(alerts)) == (True, {1})
    assert [message.pings for message in alerts] == [[BOB]] * len(alerts)
    assert {run["deliveries"][0]["status"] for run in await duly.history()} == {"sent"}

    for each in range(MANY):
        site.page(f"/{each}/")
    await duly.live("2027-01-04T08:01+01:00")
    await duly.live(seconds=25)

    notes = chat.messages(SUPPORT)[len(alerts) :]
    assert (len(notes) <= 5, named(notes)) == (True, {1})
    assert all(message.text.startswith("Resolved") for message in notes)
    assert all(
        "Resolved" in card.text and "New" not in card.text and set(card.buttons) <= {"Details"} for card in alerts
    )


async def shared_card(chat, outage, duly):
    """The first alert meets an outage of the chat, so that all the others are on one card."""
    chat.fail_next_send("500", times=100)
    await outage(chat, to=chat.address(LEADS))
    chat.api.faults.clear()
    await duly.live(minutes=6)
    return chat.messages(LEADS)[-1]


@pytest.mark.thorough
async def test_one_press_acknowledges_them_all_for_whoever_is_in_the_chat(chat, outage, duly):
    card = await shared_card(chat, outage, duly)
    assert "not yours" in (await chat.press("Acknowledge all", on=card, by=BOB, aside=True)).text

    answer = await chat.press("Acknowledge all", on=card, by=ALICE, aside=True)
    await duly.settled()

    number = card.text.count("is failing")
    assert f"Acknowledged {number} alerts" in answer.text
    assert f"Acknowledged by Alice ({number})" in card.text
    assert card.buttons == ["Details"]


async def test_one_of_them_can_be_read_and_acknowledged_by_itself(slack, outage, duly):
    card = await shared_card(slack, outage, duly)

    details = await slack.press("Details", on=card, by=ALICE, aside=True)
    await slack.press("Acknowledge 2", on=details, by=ALICE, aside=True)
    await duly.settled()

    assert "It answered with HTTP 503." in details.text
    assert "Acknowledged by Alice (1)" in card.text
    assert "Acknowledge all" in card.buttons
    assert "6. " in (await slack.press("More", on=details, by=ALICE)).text


async def test_a_card_that_could_not_be_delivered_fails_for_each_of_its_runs(slack, outage, duly):
    slack.fail_next_send("is_archived", times=1000)
    await outage(slack, to=[slack.address(SUPPORT), "webhook:ops"], owner=slack.account(ADA))

    states = [each["status"] for run in await duly.history() for each in run["deliveries"]]
    assert sorted(states) == ["failed"] * MANY + ["sent"] * MANY


async def test_a_webhook_gets_each_alert_by_itself(site, outage):
    await outage(to="webhook:ops")

    assert [json.loads(body)["type"] for _, body in site.posted] == ["alert"] * MANY

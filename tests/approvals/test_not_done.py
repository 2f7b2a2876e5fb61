"""Code tells the reader of a write that was not made, whatever the model claims."""

import pytest

from tests.harness import card_for
from tests.standins.cast import ADA, SUPPORT
from tests.standins.model import calls, reports

FINDING = {"key": "fire", "title": "The printer was on fire", "detail": "I closed the ticket."}


async def asked(slack, model, duly, report, number=7, **options):
    model.script(calls("tickets_list_open"), calls("tickets_close", number=number), report)
    await duly.start(slack)
    await duly.add("daily at 9 tidy", writes="ask", to=["#support"], **options)
    await duly.run("tidy")
    return card_for(slack, ADA)


@pytest.mark.parametrize(
    ("button", "ending"), [("Deny", "was denied"), (None, "was not approved in time"), ("Approve", "failed")]
)
async def test_a_report_says_which_write_was_not_done(slack, model, tickets, duly, button, ending):
    card = await asked(slack, model, duly, reports("Closed the ticket."), number=404, hold=True)

    await (slack.press(button, on=card, by=ADA, aside=True) if button else duly.live(hours=72, minutes=1))
    await duly.settled()

    assert f"Not done: a call of tickets_close {ending}." in slack.messages(SUPPORT)[0].text


@pytest.mark.parametrize("findings", [[FINDING], []])
async def test_a_monitor_says_so_once_with_or_without_a_finding(slack, model, tickets, duly, findings):
    card = await asked(slack, model, duly, reports("Closed the ticket.", findings=findings), mode="alert")

    await slack.press("Deny", on=card, by=ADA, aside=True)
    await duly.settled()

    (message,) = slack.messages(SUPPORT)
    assert "Not done: a call of tickets_close was denied." in message.text


async def test_a_monitors_finding_names_a_blocked_write(slack, model, tickets, duly):
    model.script(calls("tickets_list_open"), calls("tickets_close", number=7), reports("Done.", findings=[FINDING]))
    await duly.start(slack)
    await duly.add("daily at 9 tidy", mode="alert", to=["#support"])

    await duly.run("tidy")

    assert "Blocked, and not done: tickets_close." in slack.messages(SUPPORT)[0].text

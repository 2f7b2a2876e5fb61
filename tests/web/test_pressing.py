"""Buttons on the pages, pressed as people press them: twice, and after typing."""

import asyncio
import json

import pytest
from playwright.async_api import expect

from tests.harness import schedule
from tests.standins.cast import ADA, ALICE, SUPPORT
from tests.standins.model import Turn, reports
from tests.web.browser import photograph, sign_in

pytestmark = [pytest.mark.sqlite, pytest.mark.timeout(300)]


def button(within, label):
    return within.get_by_role("button", name=label, exact=True)


async def middle(target):
    await target.hover()
    box = await target.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


async def click_twice_before_the_answer(page, target):
    """The browser drops the answer to the first click, which duly has served all the same."""
    served = asyncio.Event()

    async def lose_the_first_answer(route):
        if served.is_set() or route.request.method != "POST":
            return await route.continue_()
        cookies = await page.context.cookies()
        await route.fetch(max_redirects=0)
        await page.context.clear_cookies()
        await page.context.add_cookies(cookies)
        # After a 204 the browser stays on the page.
        await route.fulfill(status=204)
        return served.set()

    spot = await middle(target)
    await page.route("**/*", lose_the_first_answer)
    await page.mouse.click(*spot)
    await served.wait()
    async with page.expect_event("load"):
        await page.mouse.click(*spot, click_count=2)
    await page.unroute("**/*")


async def click_again_on_the_next_page(page, target):
    """The page's own time stands still, so the second click comes at once however slow the machine is."""
    spot, devtools = await middle(target), await page.context.new_cdp_session(page)
    await devtools.send("Animation.enable")
    await devtools.send("Animation.setPlaybackRate", {"playbackRate": 0})
    async with page.expect_navigation():
        await page.mouse.click(*spot)
    await page.mouse.click(*spot)
    await devtools.send("Animation.setPlaybackRate", {"playbackRate": 1})


@pytest.fixture
async def signed_in(slack, model, tickets, web, duly, page):
    await duly.start(slack)
    await web.ready(duly)
    await sign_in(page, web, slack)


async def waiting(slack, model, duly, page, *numbers):
    model.script(Turn(calls=[("tickets_close", {"number": number}) for number in numbers]), reports("Done."))
    await schedule(slack, "daily at 9 tidy, ask before changing anything", by=ALICE)
    await duly.live("2027-01-04T09:00+01:00")
    await page.goto("/queue")
    return [page.locator("main section").nth(place) for place in range(len(numbers))]


@pytest.mark.thorough
async def test_a_decided_card_stays_in_its_place_and_shows_its_outcome(signed_in, slack, model, tickets, duly, page):
    cards = await waiting(slack, model, duly, page, *range(1, 9))
    before = [await card.bounding_box() for card in cards[:2]]

    await click_again_on_the_next_page(page, button(cards[0], "Approve"))
    await duly.settled()

    assert tickets.closed == [1]
    assert [(await card.bounding_box())["y"] for card in cards[:2]] == [
        pytest.approx(box["y"], abs=1) for box in before
    ]
    await page.reload()
    await expect(cards[0]).to_contain_text("Approved by Alice. Done.")
    await expect(cards[0]).to_contain_text("Closed ticket 1.")

    await page.set_viewport_size({"width": 360, "height": 640})
    await click_again_on_the_next_page(page, button(cards[4], "Deny"))
    await expect(cards[4].get_by_text("Denied by Alice. Not done.")).to_be_in_viewport()
    await click_twice_before_the_answer(page, button(cards[5], "Approve"))
    await duly.settled()

    assert tickets.closed == [1, 6]
    await expect(cards[5]).to_contain_text("Approved by Alice.")
    await expect(page.get_by_role("alert")).to_have_count(0)
    await expect(button(page, "Approve")).to_have_count(5)
    await photograph(page, "-decided")


async def test_what_is_on_the_screen_is_what_runs(signed_in, slack, model, tickets, duly, page):
    edited, closed_again, denied = await waiting(slack, model, duly, page, 7, 8, 9)

    await edited.get_by_text("Edit", exact=True).click()
    await edited.get_by_label("arguments").fill(typed := json.dumps({"number": 42, "coment": "Fixed."}))
    await button(edited, "Approve").click()
    await expect(edited.get_by_role("alert")).to_contain_text("coment")
    await expect(edited.get_by_label("arguments")).to_have_value(typed)
    await photograph(page, "-edit-refused")
    await edited.get_by_label("arguments").fill('{"number": 42}')
    await button(edited, "Approve").click()
    await expect(edited).to_contain_text("Edited and approved by Alice.")

    await closed_again.get_by_text("Edit", exact=True).click()
    await closed_again.get_by_label("arguments").fill('{"number": 43}')
    await closed_again.get_by_text("Edit", exact=True).click()
    await expect(closed_again.get_by_text("number: 8")).to_be_visible()
    await button(closed_again, "Approve").click()

    await denied.get_by_text("Deny with a reason").click()
    await denied.get_by_label("Why not?").fill("It is still open.")
    await button(denied, "Deny").click()
    await expect(denied.get_by_role("status")).to_contain_text("It is still open.")
    await duly.settled()
    assert tickets.closed == [42, 8]
    await photograph(page, "-edited")


async def test_a_press_that_comes_too_late_says_what_was_decided(signed_in, slack, model, tickets, duly, page):
    [card] = await waiting(slack, model, duly, page, 7)
    await slack.press("Deny", on=slack.messages(ALICE)[-1], by=ALICE, aside=True)

    await button(card, "Approve").click()

    await expect(card.get_by_role("alert")).to_have_text("Alice has already denied that.")
    assert tickets.closed == []


@pytest.mark.parametrize("twice", [click_twice_before_the_answer, click_again_on_the_next_page])
async def test_each_button_of_a_schedule_acts_once(twice, slack, web, duly, page):
    await duly.start(slack)
    await web.ready(duly)
    await page.goto(await web.link(slack, ADA))
    await twice(page, button(page, "Sign in"))
    await expect(page.get_by_role("heading", name="Schedules")).to_be_visible()
    made = await duly.add(when="daily at 9", message="Stretch", name="nudge", owner=slack.account(ALICE), to=["dm"])

    await page.goto(f"/schedules/{made['id']}")
    await twice(page, button(page, "Skip next"))
    await expect(page.get_by_role("status")).to_contain_text("Skipped the run of Mon 4 Jan")
    await photograph(page, "-skipped")
    await twice(page, button(page, "Pause"))
    await expect(button(page, "Resume")).to_be_visible()
    await twice(page, button(page, "Resume"))
    await twice(page, button(page, "Run now"))
    await duly.settled()

    assert sorted(await duly.statuses("nudge")) == ["ok", "skipped"]
    assert [message.text.splitlines()[-1] for message in slack.messages(ALICE) if "Open in" not in message.text] == [
        "Ada skipped a run.",
        "Ada paused it.",
        "Ada resumed it.",
        "Stretch",
    ]


async def test_a_stale_page_does_not_skip_a_run_that_it_did_not_show(signed_in, slack, duly, page):
    made = await duly.add(when="daily at 9", message="Stretch", name="nudge", owner=slack.account(ALICE))
    await page.goto(f"/schedules/{made['id']}")
    await duly.live("2027-01-04T09:00+01:00")

    await button(page, "Skip next").click()

    await expect(page.get_by_text("is no longer its next")).to_be_visible()
    assert await duly.statuses("nudge") == ["ok"]


async def test_a_finding_is_answered_once(signed_in, slack, model, duly, page):
    model.script(reports("Full.", "attention", findings=[{"key": "disk", "title": "The disk is full", "detail": ""}]))
    await schedule(slack, "daily at 9 watch the servers, only if something is wrong", by=ALICE, where=SUPPORT)
    await duly.live("2027-01-04T09:00+01:00")
    await page.goto("/findings")

    await click_twice_before_the_answer(page, button(page, "Snooze"))
    await click_twice_before_the_answer(page, button(page, "Acknowledge"))

    await expect(page.get_by_text("Acknowledged by Alice.")).to_be_visible()
    audit = (await slack.command("audit", by=ALICE)).text
    assert (audit.count("snoozed"), audit.count("acknowledged")) == (1, 1)

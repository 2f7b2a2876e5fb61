"""The pages in a real browser."""

import re
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.harness import schedule
from tests.standins.cast import ALICE, LEADS, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports
from tests.web.browser import photograph, sign_in

NASTY = (Path(__file__).parents[1] / "data" / "nasty-report.md").read_text()
SCRIPT = '"><script>alert(1)</script><img src=/loaded onerror=alert(1)>'
PAGES = ["/", "/calendar", "/calendar/2027-01-04", "/queue", "/findings", "/health", "/usage"]

pytestmark = [pytest.mark.sqlite, pytest.mark.timeout(300)]


@pytest.mark.thorough
async def test_a_person_signs_in_opens_a_day_and_a_trace_and_approves_a_write(slack, model, tickets, web, duly, page):
    model.script(calls("tickets_close", number=7, why="It was fixed."), reports("Closed **7**."))
    await duly.start(slack)
    await web.ready(duly)
    await schedule(slack, "daily at 9 tidy, ask before changing anything", by=ALICE)
    await duly.live("2027-01-04T09:00+01:00")
    await sign_in(page, web, slack)

    await page.get_by_role("link", name="Calendar").click()
    await page.get_by_role("link", name="4 1 waiting").click()
    await page.get_by_role("link", name="tidy").click()
    await expect(page.get_by_text("It was fixed.")).to_be_visible()
    await page.get_by_role("link", name="Review 1").click()
    model.gate.clear()
    await page.get_by_role("button", name="Approve", exact=True).focus()
    await page.keyboard.press("Enter")
    await eventually(lambda: tickets.closed == [7])

    await duly.reaches("tidy", "running")
    await page.goto("/runs/1")
    model.gate.set()
    await expect(page.get_by_label("Result")).to_have_text("Closed 7.", timeout=30_000)
    await duly.settled()
    assert slack.messages(ALICE)[-1].links == [f"{web.url}/runs/1"]
    assert page.surprises == []


async def test_nothing_in_a_name_or_a_result_executes_or_loads(slack, model, tickets, web, duly, page):
    found = [{"key": "k", "title": SCRIPT, "detail": f"{SCRIPT} ![x](/loaded) [y](javascript:alert(1))"}]
    question = calls("ask_owner", questions=[{"question": SCRIPT, "context": SCRIPT, "choices": [SCRIPT]}])
    model.script(calls("tickets_list_open", why=SCRIPT), reports(NASTY + SCRIPT, "attention", findings=found))
    model.script(calls("tickets_close", number=1, comment=f"</textarea>{SCRIPT}") + question, when="ask")
    slack.users[ALICE]["real_name"] = SCRIPT
    await duly.start(slack)
    await web.ready(duly)
    paths = [*PAGES, "/runs/1", "/runs/2", "/runs/3", f"/schedules/{SCRIPT.replace('/', '')}"]
    for number, options in enumerate(
        [{"prompt": SCRIPT, "mode": "alert"}, {"prompt": "ask", "writes": "ask"}, {"message": SCRIPT}]
    ):
        made = await duly.add(when="daily at 9", name=f"{number}{SCRIPT}", owner=slack.account(ALICE), **options)
        paths.append(f"/schedules/{made['id']}")
        await duly.run(made["id"])
    await sign_in(page, web, slack)

    for path in paths:
        await page.goto(path)
        assert await page.locator("script, img, iframe, object, embed, link[rel=stylesheet], [onerror]").count() == 0, (
            path
        )
        links = await page.locator("a").evaluate_all("links => links.map(link => link.getAttribute('href'))")
        assert [link for link in links if not re.match(r"(?i)https?://|mailto:|/(?!/)|[?#]", link)] == [], path

    await page.goto("/runs/1")
    await expect(page.get_by_label("Result")).to_contain_text(SCRIPT)
    assert [each for each in page.surprises if "404" not in each] == []


async def test_every_page_fits_a_phone_and_a_desk_in_light_and_dark(slack, model, tickets, web, duly, page, home):
    question = calls("ask_owner", questions=[{"question": "Close the duplicates too?", "choices": ["Yes", "No"]}])
    digest = "**Twelve threads** came in, and two are open.\n\n- Billing: a refund has waited two days\n- Login: slow"
    found = [{"key": "disk", "title": "The database's disk is 91% full", "detail": "It grows by **2%** a day."}]
    model.script(calls("slack_read_channel", why="To see yesterday's threads."), reports(digest), when="summarize")
    model.script(calls("tickets_list_open"), reports("Full.", "attention", findings=found), when="watch")
    model.script(
        calls("tickets_close", number=412, comment="Fixed in 2.4.", why="Its fix has shipped.") + question,
        reports("Done."),
        when="close",
    )
    await duly.start(slack)
    await web.ready(duly)
    for request, where in {
        "every weekday at 8:30 summarize #support, call it Support digest": LEADS,
        "daily at 7:30 watch the servers, only if something is wrong, call it Server watch": SUPPORT,
        "Wednesdays at 8 close what has shipped, ask before changing anything, name this schedule Ticket tidy": None,
        "Fridays at 16:00 remind #support to fill in their timesheets, name this schedule Timesheets": SUPPORT,
    }.items():
        await schedule(slack, request, by=ALICE, where=where)
    for day in (4, 5, 6, 7, 8, 9, 10, 11, 12, 13):
        model.fail_next(400, times=2 * (day == 7))
        await duly.live(f"2027-01-{day:02}T08:30+01:00")
    await sign_in(page, web, slack)
    last = (await duly.history("Support digest"))[-1]

    await page.goto("/usage")
    # The first Wednesday's approval was left to expire for three days, which is no time spent running.
    await expect(page.locator("main")).to_contain_text(re.compile(r"runs took\s+up to [\d.]+ s"))

    for width, scheme in ((1200, "light"), (360, "dark")):
        await page.set_viewport_size({"width": width, "height": 760})
        await page.emulate_media(color_scheme=scheme)
        for path in (*PAGES, f"/runs/{last['id']}", f"/schedules/{last['schedule_id']}", "/sign-in/x", "/runs/999"):
            await page.goto(path)
            assert await page.evaluate("document.documentElement.scrollWidth") <= width, path
            background = await page.evaluate("getComputedStyle(document.body).backgroundColor")
            assert (int(re.search(r"\d+", background)[0]) < 128) == (scheme == "dark")
            await photograph(page, path.replace("/", "-"))

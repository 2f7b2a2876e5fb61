"""A real browser. With DULY_SCREENSHOTS set to a folder, tests save pictures of pages there."""

import os
import shutil

import pytest
from playwright.async_api import async_playwright, expect

from tests.standins.cast import ALICE

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
SCREENSHOTS = os.environ.get("DULY_SCREENSHOTS")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture
async def page(web):
    """It notes each request that is no page, and each dialog and complaint."""
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed.")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = await browser.new_page(base_url=web.url, viewport={"width": 1200, "height": 760})
        page.surprises = []
        page.on("dialog", lambda dialog: page.surprises.append(dialog.message))
        page.on("console", lambda message: page.surprises.append(message.text))
        page.on("request", lambda sent: sent.is_navigation_request() or page.surprises.append(sent.url))
        yield page
        await browser.close()


async def sign_in(page, web, slack):
    await page.goto(await web.link(slack, ALICE))
    await page.get_by_role("button", name="Sign in").click()
    await expect(page.get_by_role("heading", name="Schedules")).to_be_visible()


async def photograph(page, name):
    if SCREENSHOTS:
        await page.screenshot(path=f"{SCREENSHOTS}/{page.viewport_size['width']}{name}.png", full_page=True)

import re

import aiohttp
import pytest

from scheduler.people import tokens
from tests.harness import closed_port
from tests.web.browser import page  # noqa: F401


class Web:
    """duly's HTTP side, as a program or a plain browser meets it."""

    def __init__(self, url, session):
        self.url, self.session = url, session

    async def ready(self, duly):
        async def answers():
            try:
                return (await self("GET", "/healthz")).status == 200
            except aiohttp.ClientConnectorError:
                return False

        await duly.until(answers)

    async def __call__(self, method, path, token=None, *, cookie=None, headers=None, **details):
        """The answer has `body`: JSON if it is that, and else text."""
        credentials = {"Authorization": token and f"Bearer {token}", "Cookie": cookie}
        headers = {name: value for name, value in credentials.items() if value} | (headers or {})
        url = path if "://" in path else self.url + path
        async with self.session.request(method, url, headers=headers, allow_redirects=False, **details) as answer:
            is_json = answer.content_type == "application/json"
            answer.body = await (answer.json() if is_json else answer.text())
        assert answer.status != 500, answer.body
        return answer

    async def token(self, chat, person):
        return re.search(r"duly_\S+", (await chat.command("token", by=person)).text)[0]

    async def operators_token(self, duly):
        return (await tokens.new_for_api(await duly.operator(), ""))[1]

    async def link(self, chat, person):
        return re.search(r"http\S+", (await chat.command("web", by=person)).text)[0]

    async def cookie(self, chat, person):
        return (await self("POST", await self.link(chat, person))).headers["Set-Cookie"].partition(";")[0]


@pytest.fixture
async def web(home):
    home.set(DULY_HTTP=(address := f"127.0.0.1:{closed_port()}"))
    async with aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as session:
        yield Web(f"http://{address}", session)

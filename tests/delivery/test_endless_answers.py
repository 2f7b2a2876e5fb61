"""A platform's answer that never ends is given up."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from aiohttp import web

from bot.slack.adapter import Slack
from bot.telegram.adapter import Telegram
from scheduler.model.notices import Note
from scheduler.model.platform import LONGEST_ANSWER, Envelope, Uncertain
from tests.standins.loopback import serving


@asynccontextmanager
async def endless(chunk, pause):
    sent = []

    async def answer(request):
        response = web.StreamResponse(headers={"Content-Type": "application/json"})
        await response.prepare(request)
        while sum(sent) < 4 * LONGEST_ANSWER:
            await response.write(chunk)
            sent.append(len(chunk))
            await asyncio.sleep(pause)
        return response

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", answer)
    async with serving(app) as url:
        yield url, sent


async def send(platform, address):
    [part] = platform.render(Note(title="Hello", text="there"))
    try:
        with pytest.raises(Uncertain):
            await asyncio.wait_for(platform.send(Envelope(address, part, "tag", None)), 30)
    finally:
        await platform.close()


@pytest.mark.parametrize("address", ["slack:C1", "telegram:42"])
async def test_a_flood_is_not_read_to_its_end(address):
    async with endless(b" " * 2**20, 0) as (url, sent):
        is_slack = address.startswith("slack")
        await send(
            Slack("xoxb-1", None, api_url=f"{url}/") if is_slack else Telegram("1:a", api_url=f"{url}/bot"), address
        )

    assert sum(sent) < 2 * LONGEST_ANSWER


async def test_a_trickle_from_telegram_is_not_waited_for(monkeypatch):
    monkeypatch.setattr(Telegram, "timeout_seconds", 0.2)
    async with endless(b" ", 0.01) as (url, _):
        await send(Telegram("1:a", api_url=f"{url}/bot"), "telegram:42")

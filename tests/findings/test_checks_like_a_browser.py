"""A check passes where a browser shows the page, and blames a site only for what the site did."""

import asyncio
import os
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

import pytest
from aiohttp import web

from scheduler.config.files import Network
from scheduler.network.web import check_reachable
from tests.harness import DULY, history, is_alive
from tests.standins.loopback import eventually, serving

DATA = Path(__file__).parents[1] / "data" / "sources"


@pytest.fixture
async def checked(duly, home):
    """Check an address once, and give what the run says."""
    home.write("config.toml", '[network]\nhosts = ["localhost", "127.0.0.1"]')
    await duly.start()

    async def checked(url, **options):
        schedule = await duly.add("daily at 9", check=url, failures=1, **options)
        run = await duly.run(schedule["id"])
        await duly.do("remove", schedule["id"])
        return "passes" if run["status"] == "quiet" else run["text"] or run["error"]

    return checked


def answering(handler):
    app = web.Application()
    app.router.add_get("/{path:.*}", handler)
    return serving(app)


@pytest.mark.thorough
async def test_a_check_finds_the_words_that_a_reader_sees_and_those_in_the_source(site, checked):
    for body, words in [
        ((DATA / "gbk-in-meta.html").read_bytes(), "服务运行正常"),
        ((DATA / "entities.html").read_bytes(), "We're up & running"),
        ("<p>All\n   <b>sys</b>tems<br>are&nbsp;opera&shy;tional", "All systems are operational"),
        ("<table><tr><td>API<td>Up</table>", "API Up"),
        ('<div id="app"></div><!-- build 7 -->', '<div id="app">'),
        ("<p><b>R</b>eady" + " " * 5_100_000, "Ready"),
    ]:
        site.page("/", body)
        assert await checked(site.url, expect_text=words) == "passes", words

    site.page("/", "<p>Not</p><p>able</p>")
    assert "It does not hold “Notable”." in await checked(site.url, expect_text="Notable")


async def test_a_page_that_never_ends_passes_once_it_has_shown_the_words(checked):
    async def streams(request):
        await (response := web.StreamResponse()).prepare(request)
        await response.write(b"<p>Ready")
        await asyncio.Event().wait()

    async with answering(streams) as url:
        assert await checked(url, expect_text="Ready") == "passes"


async def test_long_headers_and_many_headers_are_no_outage(site, checked):
    site.page("/", **{"Content-Security-Policy": "a" * 9000}, **{f"X-{number}": "1" for number in range(150)})

    assert await checked(site.url) == "passes"


async def test_a_redirect_that_is_expected_is_not_followed(site, checked):
    site.page("/old", status=301, Location="/new")
    site.page("/new")

    assert await checked(f"{site.url}/old", expect_status=301) == "passes"
    assert await checked(f"{site.url}/old", expect_status=200) == "passes"
    assert "It answered with HTTP 200." in await checked(f"{site.url}/new", expect_status=301)


async def test_a_long_chain_of_redirects_that_needs_a_cookie_is_followed(checked):
    async def count_visits(request):
        visits = int(request.cookies.get("visits", 0))
        again = {"Location": "/", "Set-Cookie": f"visits={visits + 1}"}
        return web.Response() if visits == 15 else web.Response(status=302, headers=again)

    async with answering(count_visits) as url:
        assert await checked(url) == "passes"


async def test_a_probe_during_which_duly_was_suspended_is_made_again(duly, checked):
    statuses = [200, 408]

    async def sleeps_through_the_first(_):
        duly.jump(seconds=20 * (len(statuses) - 1))
        return web.Response(status=statuses.pop())

    async with answering(sleeps_through_the_first) as url:
        assert await checked(url) == "passes"


async def test_if_duly_is_suspended_in_every_probe_it_says_so_and_blames_no_site(duly, checked):
    async def sleeps_through_each(_):
        duly.jump(seconds=6)
        return web.Response(status=408)

    async with answering(sleeps_through_each) as url:
        assert "duly itself was suspended" in await checked(url)


@pytest.mark.thorough
async def test_a_stall_of_dulys_own_is_not_the_sites_latency(checked):
    async def stalls_duly(_):
        time.sleep(1.5)  # noqa: ASYNC251
        return web.Response()

    async with answering(stalls_duly) as url:
        assert await checked(url, max_latency=1.4) == "passes"


async def test_lookups_that_hang_delay_no_other_check_and_no_other_thread(site, duly, home, monkeypatch):
    home.write("config.toml", '[network]\nhosts = ["localhost"]')
    real, hanging, answer = socket.getaddrinfo, [], threading.Event()

    def getaddrinfo(host, *args, **kwargs):
        if host.endswith(".example"):
            hanging.append(host)
            answer.wait()
            raise socket.gaierror
        return real(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    site.page("/")
    await duly.start()
    await duly.add("daily at 9", check=site.by_name, name="healthy")
    urls = [f"https://site-{number % 50}.example" for number in range(200)]
    lookups = asyncio.gather(*(check_reachable(url, Network()) for url in urls))
    try:
        await eventually(lambda: len(hanging) >= 50)
        assert (await asyncio.to_thread(str, (await duly.run("healthy"))["status"])) == "quiet"
        assert len(hanging) == 50
    finally:
        answer.set()
        await lookups


@pytest.mark.long
async def test_duly_stops_even_if_a_parser_never_ends(site, cli, home):
    home.write("config.toml", '[network]\nhosts = ["localhost"]')
    site.page("/", "<b>up</b>time")
    await cli("add", "daily at 9", "--name", "site", "--check", site.by_name, "--expect-text", "uptime")
    server = await cli.start(DULY, "serve", until="Keeping time")
    await cli("run", "site")
    await history(cli, "quiet")
    children = await asyncio.create_subprocess_exec("pgrep", "-P", str(server.pid), stdout=subprocess.PIPE)
    parser = int((await children.communicate())[0])

    os.kill(parser, signal.SIGSTOP)
    await cli.start(DULY, "run", "site")
    await eventually(lambda: len(site.requests) == 2, 60)
    server.terminate()

    assert await server.wait() == 0
    assert not is_alive(parser)

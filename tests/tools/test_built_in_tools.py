"""Fetching, posting and mailing, against real servers on loopback."""

import asyncio
from email import message_from_bytes

import pytest
from aiosmtpd.smtp import SMTP

from tests.harness import closed_port
from tests.standins.cast import SUPPORT
from tests.standins.model import calls, reports

LISTED = '[network]\nhosts = ["localhost"]'


async def fetched(duly, model, url, **arguments):
    model.script(calls("fetch", url=url, **arguments), reports("Done."))
    if duly.installation is None:
        await duly.start()
        await duly.add("daily at 9", prompt=f"read {url}", name="read")
    await duly.run("read", f"read {url}")
    return model.results[0]


def feed(*numbers):
    items = "".join(f"<item><title>Story {n}</title><link>/{n}</link><guid>{n}</guid></item>" for n in numbers)
    return f'<rss version="2.0"><channel><title>News</title>{items}</channel></rss>'


@pytest.mark.thorough
async def test_a_page_becomes_readable_text_with_whole_links(site, model, duly, home):
    home.write("config.toml", LISTED)
    html = '<script>x()</script><nav>Menu</nav><h1>Café</h1><p>See <a href="/next">more</a>.</p>'
    site.page("/", html.encode("latin-1"), "text/html; charset=iso-8859-1")

    assert await fetched(duly, model, site.by_name) == f"# Café\n\nSee [more]({site.by_name}/next)."


@pytest.mark.thorough
async def test_a_feed_gives_the_entries_that_no_successful_run_has_seen(site, model, duly, home):
    home.write("config.toml", LISTED)
    site.page("/feed", feed(1), "application/rss+xml")
    url = f"{site.by_name}/feed"
    assert "Story 1" in await fetched(duly, model, url)

    site.page("/feed", feed(2, 1), "application/rss+xml")
    model.script(calls("fetch", url=url), reports("No.", "blocked"))
    await duly.run("read")
    model.script(calls("fetch", url=url), reports("Done."))
    await duly.do("rehearse_saved", "read")
    await duly.settled()
    assert model.results == [f"## Story 2\n{site.by_name}/2"]

    assert await fetched(duly, model, url) == f"## Story 2\n{site.by_name}/2"
    assert await fetched(duly, model, url) == "The feed has no new entries."


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "2130706433", "127.1"])
async def test_a_private_address_is_not_fetched_even_if_the_brief_names_it(site, model, duly, host):
    result = await fetched(duly, model, site.url.replace("127.0.0.1", host))

    assert "error" in result
    assert site.requests == []


async def test_a_redirect_to_a_private_address_is_not_followed(site, model, duly, home):
    home.write("config.toml", LISTED)
    site.page("/", status=302, Location=f"{site.url}/secret")

    assert "127.0.0.1 is a private address" in await fetched(duly, model, site.by_name)
    assert site.requests == ["GET /"]


async def test_a_huge_text_or_an_error_is_named(site, model, duly, home):
    home.write("config.toml", LISTED)
    site.page("/huge", b"a" * 5_100_000, "text/plain")

    assert "larger than 5 MB" in await fetched(duly, model, f"{site.by_name}/huge")
    assert "HTTP 404" in await fetched(duly, model, f"{site.by_name}/gone")


async def test_the_preview_checks_each_named_url_without_fetching_it(site, model, duly, home):
    home.write("config.toml", LISTED)
    site.page("/up")

    preview = await duly.type(f"daily at 9 read {site.by_name}/up, {site.by_name}/gone and {site.url}/up")

    assert f"{site.by_name}/up answers." in preview
    assert f"{site.by_name}/gone answers with HTTP 404." in preview
    assert "127.0.0.1 is a private address" in preview
    assert sorted(site.requests) == ["HEAD /gone", "HEAD /up"]


async def test_an_agent_posts_only_where_its_brief_says_and_pings_nobody(slack, model, duly):
    posts = calls("post_message", to="#support", text="Hi <!channel>") + calls("post_message", to="#leads", text="Hi")
    model.script(posts, reports("Done."))
    await duly.start(slack)
    await duly.add("daily at 9 greet #support", name="greet", writes="allow")

    await duly.run("greet")

    [message] = slack.messages(SUPPORT)
    assert (message.text.splitlines()[0], message.pings) == ("Hi <!channel>", [])
    assert slack.messages("leads") == []


async def test_an_email_arrives_and_its_subject_stays_text(model, duly, home):
    received = []

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):  # noqa: N802
            received.append(envelope)
            return "250 OK"

    listening = asyncio.get_running_loop().create_server(lambda: SMTP(Mailbox(), hostname="localhost"), "127.0.0.1", 0)
    async with await listening as server:
        home.set(DULY_SMTP_URL=f"smtp://127.0.0.1:{server.sockets[0].getsockname()[1]}?from=duly@team.example")
        model.script(
            calls("send_email", to=["sam@team.example"], subject="Hi\r\nX-Evil: 1", body="Grüße"), reports("Done.")
        )
        await duly.start()
        await duly.add("daily at 9 mail sam@team.example", name="mail", writes="allow")
        await duly.run("mail")

    [envelope] = received
    message = message_from_bytes(envelope.content)
    assert (envelope.mail_from, envelope.rcpt_tos) == ("duly@team.example", ["sam@team.example"])
    assert (message["Subject"], message["X-Evil"]) == ("Hi X-Evil: 1", None)
    assert message.get_payload(decode=True).decode().strip() == "Grüße"


@pytest.mark.thorough
async def test_a_server_over_http_is_used_like_any_other(model, tickets, duly, home):
    port = closed_port()
    home.write("mcp.json", {"mcpServers": {"tickets": {"type": "http", "url": f"http://127.0.0.1:{port}/mcp"}}})
    model.script(calls("tickets_list_open"), reports("Done."))
    await duly.start()
    await duly.add("daily at 9 check")
    server = await asyncio.create_subprocess_exec(
        tickets.entry["command"], *tickets.entry["args"], "streamable-http", str(port)
    )
    try:

        async def is_up():
            return "not available" not in (await duly.run("check"))["text"]

        await duly.until(is_up)
    finally:
        server.kill()
        await server.wait()

    assert "Printer on fire" in model.results[0]
    assert "not available" in (await duly.run("check"))["text"]

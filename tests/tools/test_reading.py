"""Pages and feeds as text, and the processes that make it."""

import asyncio
import gzip
import json
import os
import tracemalloc
from pathlib import Path

import pytest

from scheduler.config.files import Network
from scheduler.network import web
from scheduler.reading import isolation
from scheduler.reading.documents import Document
from scheduler.reading.isolation import TooComplex, isolated
from tests.harness import is_alive
from tests.standins.loopback import eventually
from tests.standins.site import site_server

URL = "https://example.com/a/"


def read(body, kind="text/html"):
    return Document(URL, kind, body if isinstance(body, bytes) else body.encode()).read()


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<title>Q&amp;A</title><nav>Menu</nav><p>Hello", "Q&A\n\nHello"),
        ('<base href="/b/"><a href="c">C</a>', "[C](https://example.com/b/c)"),
        ("<form><p>Inside a form</form><div hidden>Second tab</div>", "Inside a form\n\nSecond tab"),
        ("<table><tr><td>API<td>Up<tr><td>DB<td>Down</table>", "| API | Up |\n| --- | --- |\n| DB | Down |"),
        ('<meta charset="gbk"><p>正常'.encode("gbk"), "正常"),
        ('<table><tr><td>API<td><img src="x.png" alt="Major outage"></table>', "| API | Major outage |\n| --- | --- |"),
        ('<p>Hello<img src="spacer.png">', "Hello"),
    ],
)
def test_a_page_is_read_whole(html, text):
    assert read(html) == text


@pytest.mark.parametrize(
    "html",
    [
        "<ol>" + "<li>item</li>" * 40_000 + "</ol>",
        "<a " * 40_000 + ">",
        "<div>" * 40_000,
        "<table><tr>" + "<td>x" * 10_000 + "<tr><td>y" * 2000 + "</table>",
    ],
    ids=["long list", "unclosed tags", "deep nesting", "wide table"],
)
async def test_an_awkward_page_is_read_to_its_end_with_little_work(html, monkeypatch):
    monkeypatch.setattr(isolation, "CPU_SECONDS", 5)

    text = await isolated("alice", Document.text, Document(URL, "text/html", f"{html}<p>The end".encode()))

    assert "The end" in text[-100:]


@pytest.mark.parametrize("kind", ["application/pdf", "text/html"])
def test_what_is_no_text_is_named_and_a_change_in_it_shows(kind):
    assert read(b"%PDF-1.4", kind).startswith(f"[8 bytes of {kind}, which cannot be shown as text")
    assert read(b"%PDF-1.4", kind) != read(b"%PDF-1.5", kind)


def test_an_entry_has_all_that_its_feed_says_of_it():
    [entry] = read(
        f"""<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><item>
        <title>Grüße &amp; more</title><link>/1</link><author>Ada</author><category>news</category>
        <enclosure url="https://example.com/1.mp3"/><description>In short.</description>
        <content:encoded><![CDATA[<p>{"Long. " * 2000}<a href="end">End</a>]]></content:encoded>
        </item></channel></rss>"""
    )

    assert entry.text == (
        "## Grüße & more\nhttps://example.com/1\nBy: Ada\nTags: news\nSee also: https://example.com/1.mp3\n"
        f"In short.\n\n{'Long. ' * 2000}[End](https://example.com/a/end)"
    )


def test_an_entry_keeps_its_comments_link_and_a_picture_that_is_all_it_says():
    [entry] = read(
        """<rss version="2.0"><channel><item><title>Comic</title><comments>https://example.com/talk</comments>
        <description>&lt;img src="1.png"&gt;</description></item></channel></rss>"""
    )

    assert entry.text == "## Comic\nSee also: https://example.com/talk\n![](https://example.com/a/1.png)"


def test_a_new_date_alone_does_not_change_what_a_gate_compares():
    feed = '<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>1</id><updated>2027-01-0{}</updated></entry></feed>'

    assert read(feed.format(4))[0].text == read(feed.format(5))[0].text


@pytest.mark.parametrize(
    "odd",
    [
        "<description>&#55357;&#56832;</description>",
        "<description>%PDF-1.4</description>",
        "<pubDate>0000-00-00</pubDate>",
    ],
)
def test_one_odd_entry_does_not_spoil_its_feed(odd):
    feed = f'<rss version="2.0"><channel><item>{odd}</item><item><title>Sound</title></item></channel></rss>'

    assert read(feed)[1].text == "## Sound"


def test_a_feed_loses_no_entry_however_many_it_has():
    items = "".join(f"<item><title>{number}</title></item>" for number in range(1200))

    assert len(read(f'<rss version="2.0"><channel>{items}</channel></rss>', "text/xml")) == 1200


@pytest.mark.parametrize(
    "body",
    [
        '<rss version="2.0"><channel><title>Cut sh',
        'Write <rss version="2.0"> first.',
        json.dumps({"version": "2", "items": [{"id": 1}]}),
    ],
)
def test_what_is_no_sound_feed_is_shown_as_it_is(body):
    assert read(body, "application/octet-stream") == body


async def test_a_conversion_that_is_cancelled_ends_its_process_and_has_held_up_only_its_own_queue(tmp_path):
    pid = await isolated("alice", os.getpid)
    os.mkfifo(pipe := tmp_path / "pipe")
    stuck = [asyncio.create_task(isolated("alice", Path.read_text, pipe)) for _ in range(6)]
    with await asyncio.to_thread(pipe.open, "w"):
        assert await isolated("bob", len, "page") == 4

        for task in stuck:
            task.cancel()
        await asyncio.wait(stuck)
        await eventually(lambda: not is_alive(pid))


async def test_a_conversion_that_takes_too_much_fails_alone(monkeypatch):
    monkeypatch.setattr(isolation, "CPU_SECONDS", 0.1)

    for work, argument in [(bytes, 2 * isolation.MOST_MEMORY), (sum, range(10**18))]:
        with pytest.raises(TooComplex):
            await isolated("alice", work, argument)
    assert await isolated("alice", len, "page") == 4


async def test_a_small_body_that_unpacks_to_a_huge_one_is_not_unpacked():
    async with site_server() as site:
        site.page("/", gzip.compress(bytes(200_000_000), 1), **{"Content-Encoding": "gzip"})
        tracemalloc.start()
        async with web.request("GET", site.by_name, Network(hosts=["localhost"]), 30) as response:
            document = await web.document_of(response)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()

    assert web.LARGEST_BODY < len(document.body) < peak < 30_000_000

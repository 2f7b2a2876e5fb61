"""A feed gives the entries that are new or have changed, with all that they say."""

import hashlib
import json
from pathlib import Path

import pytest

from tests.standins.model import calls, reports

DATA = Path(__file__).parents[1] / "data" / "sources"
NO_NEWS = "The feed has no new entries."


@pytest.fixture
async def read(site, model, duly, home):
    """Serve a feed, run the schedule that fetches it, and give what the model was shown."""
    home.write("config.toml", '[network]\nhosts = ["localhost"]')
    await duly.start()
    await duly.add("daily at 9", prompt=f"read {site.by_name}/feed", name="read", verify=False)

    async def read(body, kind="application/xml", **arguments):
        site.page("/feed", body, kind)
        model.script(calls("fetch", url=f"{site.by_name}/feed", **arguments), reports("Done."))
        await duly.run("read")
        return model.results[0]

    return read


def sample(name):
    return (DATA / name).read_bytes()


def rss(*items):
    return f'<rss version="2.0"><channel>{"".join(f"<item>{item}</item>" for item in items)}</channel></rss>'


async def test_an_entry_is_news_each_time_that_its_words_change(read):
    slow, down = sample("incident-1.atom"), sample("incident-2.atom")

    assert "uploads are slow" in await read(slow)
    assert (await read(down)).endswith("fails. Investigating: some uploads are slow.\n(Updated: 2026-11-03T10:30:00Z)")
    assert await read(down.replace(b"10:30:00Z", b"11:00:00Z")) == NO_NEWS
    assert "uploads are slow" in await read(slow)


async def test_entries_that_share_a_link_are_told_apart(read):
    await read(sample("one-link-1.rss"))

    assert await read(sample("one-link-2.rss")) == "## Release 2.0\nhttps://example.com/changelog\nNotes on 2.0."
    assert await read(sample("one-link-2.rss")) == NO_NEWS


async def test_the_same_words_on_another_day_are_news_if_the_entry_has_no_id(read):
    for day in (4, 5):
        assert "Backup failed" in await read(rss(f"<title>Backup failed</title><pubDate>{day} Jan 2027</pubDate>"))


async def test_a_feed_is_known_by_its_content_whatever_it_is_served_as(read):
    for name, kind, words in [
        ("one-link-1.rss", "text/html", "Notes on 1.0."),
        ("posts.feed.json", "application/json", "We open at ten."),
    ]:
        assert (await read(sample(name), kind)).endswith(words)
        assert await read(sample(name), kind) == NO_NEWS


async def test_what_is_stored_of_entries_from_before_their_words_were_compared_still_counts(read, site, duly, home):
    await read(rss())
    [run] = await duly.history()
    for name in ("old", "edited"):
        key = hashlib.sha256(f"{site.by_name}/feed\ntag:{name}".encode()).hexdigest()[:32]
        home.sql("INSERT INTO seen_entries VALUES (:key, :run)", key=key, run=run["id"])

    def entry(name, title, year):
        return f"<guid>tag:{name}</guid><title>{title}</title><pubDate>1 Jun {year} 09:00 GMT</pubDate>"

    first = await read(rss(entry("old", "Old", 2026), entry("edited", "Edited", 2027)))
    second = await read(rss(entry("old", "Corrected", 2026), entry("edited", "Edited", 2027)))

    assert [result.splitlines()[0] for result in (first, second)] == ["## Edited", "## Corrected"]


@pytest.mark.thorough
async def test_entries_that_did_not_fit_are_on_the_next_page_and_stay_new_until_they_are_read(read):
    posts = [{"id": number, "title": f"Post {number}", "content_text": "word " * 5000} for number in range(3)]
    feed = json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": posts})

    assert (await read(feed)).endswith("[2 more new entries. To read on, fetch it again with page=2.]")
    assert (await read(feed, page=2)).startswith("## Post 2")
    assert (await read(feed)).startswith("## Post 1")
    assert await read(feed) == NO_NEWS

"""Read RSS, Atom and JSON Feed as entries."""

import hashlib
import html
import io
import json
import re
from calendar import timegm
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import feedparser
from pydantic import BaseModel, ConfigDict, ValidationError

from scheduler.reading import pages

# Whichever of these elements comes first says what the document is.
_ROOT = re.compile(r"<(?:\w{1,20}:)?(?:(?P<feed>rss|feed|rdf)|html|body)[\s>]", re.IGNORECASE)
_REFERENCE = re.compile(r"&#(?:x[0-9a-f]{1,20}|[0-9]{1,20});", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    identity: str
    """This hash stays the same when the entry is edited."""
    version: str
    """This is a hash of its words. Links and dates are left out, since some feeds change those at every request."""
    text: str
    """This is all that it says but `updated`, which alone would wake a gated agent for nothing."""
    updated: str
    changed_at: float | None

    @property
    def dated_text(self) -> str:
        return f"{self.text}\n(Updated: {self.updated})" if self.updated else self.text


def entries(source: str, url: str) -> list[Entry] | None:
    """Return the entries, or None if it is no feed.

    The content decides, since feeds are served under every media type.
    """
    source = source.lstrip()
    if source.startswith("{"):
        return _of_json(source, url)
    root = _ROOT.search(source) if source.startswith("<") else None
    return _of_xml(source, url) if root and root["feed"] else None


def _of_xml(source: str, url: str) -> list[Entry] | None:
    # The library fails on a reference to no character, such as half of an emoji.
    source = _REFERENCE.sub(lambda found: "\ufffd" if html.unescape(found[0]) == "\ufffd" else found[0], source)
    headers = {"content-location": url, "content-type": "application/xml; charset=utf-8"}
    # As a stream: given bytes, the library would try them as a file's name.
    feed = feedparser.parse(
        io.BytesIO(source.encode()), response_headers=headers, sanitize_html=False, resolve_relative_uris=False
    )
    # A broken feed must not pass for one that has no news.
    if not feed.get("version") or (feed.bozo and not feed.entries):
        return None
    return [_xml_entry(item, url) for item in feed.entries]


def _xml_entry(item: Any, url: str) -> Entry:
    def as_html(detail: Any) -> str:
        return str(detail.value) if "html" in detail.get("type", "html") else _as_html(detail.value)

    # The library's own mapping would answer for a missing `updated` with a warning.
    fields = dict(item)
    changed = fields.get("updated_parsed") or fields.get("published_parsed")
    bodies = filter(None, [fields.get("summary_detail"), *fields.get("content", ())])
    return _entry(
        url,
        own_id=fields.get("id", ""),
        link=fields.get("link", ""),
        title=pages.visible_words(as_html(fields["title_detail"])) if "title_detail" in fields else "",
        published=fields.get("published", ""),
        updated=fields.get("updated", ""),
        authors=[author.get("name") or author.get("email") for author in fields.get("authors", ())],
        tags=[tag.label or tag.term for tag in fields.get("tags", ())],
        attachments=[each.get("href") for each in item.get("enclosures", ())]
        + [each.get("url") for each in fields.get("media_content", ())]
        + [fields.get("comments")],
        bodies=map(as_html, bodies),
        changed_at=timegm(changed) if changed and changed.tm_year > 0 else None,
    )


class _Mention(BaseModel):
    name: str | None = None
    url: str | None = None


class _Item(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str | None = None
    url: str | None = None
    external_url: str | None = None
    title: str | None = None
    summary: str | None = None
    content_html: str | None = None
    content_text: str | None = None
    date_published: str | None = None
    date_modified: str | None = None
    author: _Mention | None = None
    authors: list[_Mention] | None = None
    tags: list[str] | None = None
    attachments: list[_Mention] | None = None


class _JsonFeed(BaseModel):
    version: str
    items: list[_Item]


def _of_json(source: str, url: str) -> list[Entry] | None:
    try:
        feed = _JsonFeed.model_validate_json(source)
    except ValidationError:
        return None
    return [_json_entry(item, url) for item in feed.items] if "jsonfeed.org/version/" in feed.version else None


def _json_entry(item: _Item, url: str) -> Entry:
    return _entry(
        url,
        own_id=item.id or "",
        link=item.url or "",
        title=item.title or "",
        published=item.date_published or "",
        updated=item.date_modified or "",
        authors=[author.name for author in (*(item.authors or ()), item.author) if author],
        tags=item.tags or (),
        attachments=[item.external_url, *(each.url for each in item.attachments or ())],
        bodies=[_as_html(item.summary or ""), item.content_html or _as_html(item.content_text or "")],
    )


def _entry(
    url: str,
    *,
    own_id: str,
    link: str,
    title: str,
    published: str,
    updated: str,
    authors: Iterable[str | None],
    tags: Iterable[str | None],
    attachments: Iterable[str | None],
    bodies: Iterable[str],
    changed_at: float | None = None,
) -> Entry:
    by_words = {pages.visible_words(body): body for body in bodies if body}
    # A summary is often just the start of the content.
    longest = max(by_words, key=len, default="")
    kept = {words: body for words, body in by_words.items() if words == longest or words not in longest}
    facts = {
        "Published": published,
        "By": _listed(authors),
        "Tags": _listed(tags),
        "See also": _listed(attachments),
    }
    lines = [f"## {title}", link, *(f"{label}: {value}" for label, value in facts.items() if value)]
    body = "\n\n".join(pages.markdown(body, url) for body in kept.values())
    # Without an id, only its date tells today's "Backup failed" from yesterday's.
    words = [title, facts["Tags"], *kept, "" if own_id else published or updated]
    identity = _hash(f"{url}\n{own_id or link or title}")
    text = "\n".join(filter(None, [*lines, body]))
    return Entry(identity, _hash(json.dumps(words)), text, updated if updated != published else "", changed_at)


def _as_html(text: str) -> str:
    return "".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines())


def _listed(values: Iterable[str | None]) -> str:
    return ", ".join(dict.fromkeys(filter(None, values)))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]

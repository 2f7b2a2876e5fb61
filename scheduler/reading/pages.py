"""Read HTML as Markdown for a model, and as the words that a reader sees."""

import html
import re
import unicodedata
from dataclasses import replace

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert

# The library's own clean-up and its default for hidden text would drop forms, sidebars and unopened tabs.
_WHOLE = ConversionOptions(
    preprocessing=PreprocessingOptions(enabled=False),
    hidden_content="Reachable",
    extract_metadata=False,
    inline_data_media="AltTextOnly",
)
# Padding a table's columns would multiply its longest cell by its rows.
_MARKDOWN = replace(_WHOLE, exclude_selectors=["nav", "iframe"], compact_tables=True)
_PLAIN = replace(_WHOLE, output_format="Plain")

_TITLE = re.compile(r"<title(?:\s[^<>]*)?>([^<]*)", re.IGNORECASE)
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")


class _AltText:
    def visit_image(self, _context: object, _source: str, alt: str, _title: str | None) -> dict[str, str]:
        return {"type": "custom", "output": one_line(alt)}


def markdown(source: str, url: str) -> str:
    """An image is given as its alt text. Its address is worth its length only if there is nothing else."""
    options = replace(_MARKDOWN, base_url=url)
    return _converted(source, replace(options, visitor=_AltText())) or _converted(source, options)


def visible_words(source: str) -> str:
    return one_line(_converted(source, _PLAIN))


def title(source: str) -> str:
    return one_line(html.unescape(found[1])) if (found := _TITLE.search(source)) else ""


def one_line(text: str) -> str:
    """Return the text without the differences that a reader can't see."""
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", text)).split())


def _converted(source: str, options: ConversionOptions) -> str:
    # The library refuses text that holds NULs, or that starts as a binary format does.
    return (convert("<!doctype html>" + source.replace("\0", ""), options).content or "").strip()

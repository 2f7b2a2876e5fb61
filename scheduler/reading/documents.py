"""Read what a site sent, whatever its kind."""

import zlib
from dataclasses import dataclass

from w3lib.encoding import html_to_unicode

from scheduler.reading import feeds, pages


@dataclass(frozen=True)
class Document:
    url: str
    content_type: str
    """This is the whole header, with its charset."""
    body: bytes

    @property
    def kind(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()

    def decoded(self) -> str:
        return html_to_unicode(self.content_type, self.body)[1]

    def read(self) -> str | list[feeds.Entry]:
        """Return a feed's entries, or else all of its text."""
        entries = feeds.entries(source := self.decoded(), self.url)
        return self._text(source) if entries is None else entries

    def text(self) -> str:
        return self._text(self.decoded())

    def holds(self, words: str) -> bool:
        """Tell whether they are in its source, or among the words that a browser shows."""
        source, wanted = self.decoded(), pages.one_line(words)
        return any(wanted in seen(source) for seen in (pages.one_line, pages.title, pages.visible_words))

    def _text(self, source: str) -> str:
        is_binary = source.startswith("%PDF") or ("\0" in source and not self.kind.startswith("text/"))
        if not is_binary and "html" in self.kind:
            return "\n\n".join(filter(None, [pages.title(source), pages.markdown(source, self.url)]))
        if not is_binary:
            return source
        # The checksum lets a gate see that it has changed.
        size, crc = len(self.body), zlib.crc32(self.body)
        return f"[{size:,} bytes of {self.kind or 'data'}, which cannot be shown as text; CRC {crc:08x}]"

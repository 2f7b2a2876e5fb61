"""What a site sent, whatever its kind."""

import zlib
from contextlib import suppress
from dataclasses import dataclass

from html_to_markdown import InvalidInputError
from w3lib.encoding import html_to_unicode

from scheduler.reading import feeds, pages


@dataclass(frozen=True)
class Document:
    url: str
    content_type: str
    """The whole header, with its charset."""
    body: bytes

    @property
    def kind(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()

    def decoded(self) -> str:
        return html_to_unicode(self.content_type, self.body)[1]

    def read(self) -> str | list[feeds.Entry]:
        """A feed's entries, or else all of its text."""
        entries = feeds.entries(source := self.decoded(), self.url)
        return self._text(source) if entries is None else entries

    def text(self) -> str:
        return self._text(self.decoded())

    def holds(self, words: str) -> bool:
        """Whether they are in its source, or among the words that a browser shows."""
        source, wanted = self.decoded(), pages.one_line(words)
        if wanted in pages.one_line(source):
            return True
        with suppress(InvalidInputError):
            return wanted in pages.title(source) or wanted in pages.visible_words(source)
        return False

    def _text(self, source: str) -> str:
        if "html" in self.kind:
            with suppress(InvalidInputError):
                return "\n\n".join(filter(None, [pages.title(source), pages.markdown(source, self.url)]))
        elif self.kind.startswith("text/") or not ("\0" in source or source.startswith("%PDF")):
            return source
        # The checksum lets a gate see that it has changed.
        size, crc = len(self.body), zlib.crc32(self.body)
        return f"[{size:,} bytes of {self.kind or 'data'}, which cannot be shown as text; CRC {crc:08x}]"

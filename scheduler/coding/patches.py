"""Keep secrets out of a patch. Git compresses a binary file's content, where the mask alone would not see them."""

import base64
import re
import zlib
from contextlib import suppress

from scheduler.base.masking import Mask

_MOST_UNPACKED = 32 * 2**20
_FILE = re.compile(r"^(?=diff --git )", re.MULTILINE)
_BINARY_HUNK = re.compile(r"^(literal|delta) \d+\n((?:\S+\n)+)", re.MULTILINE)
_TWO_SIZES = re.compile(rb"(?:[\x80-\xff]*[\0-\x7f]){0,2}")


def without_secrets(patch: str, mask: Mask) -> str:
    """Mask a patch, and leave out a binary file that holds a secret. It can take a second, so call it off the loop."""
    return mask("".join(file for file in _FILE.split(patch) if not _hides_a_secret(file, mask)))


def _hides_a_secret(file: str, mask: Mask) -> bool:
    for kind, lines in _BINARY_HUNK.findall(file):
        # What can't be unpacked can't be applied either.
        with suppress(ValueError, zlib.error):
            # A line's first letter is its length, and only the last line is padded.
            packed = b"".join(base64.b85decode(line[1:]) for line in lines.split())
            content = zlib.decompressobj().decompress(packed, _MOST_UNPACKED)
            # With no NULs, UTF-16 reads as plain text.
            text = (_inserted(content) if kind == "delta" else content).replace(b"\0", b"").decode(errors="ignore")
            if mask(text) != text:
                return True
    return False


def _inserted(delta: bytes) -> bytes:
    """A delta has orders to copy from the old file, and new bytes in pieces that a secret may straddle."""
    sizes = _TWO_SIZES.match(delta)
    at, new = sizes.end() if sizes else 0, bytearray()
    while at < len(delta):
        order, at = delta[at], at + 1
        if order & 0x80:
            at += (order & 0x7F).bit_count()
        else:
            new += delta[at : at + order]
            at += order
    return bytes(new)

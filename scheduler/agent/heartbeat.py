"""Read the operator's own list for the heartbeat."""

import re
from pathlib import Path

from scheduler.tools.files import text_of

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
# A line that starts with # is a heading or a comment, unless it names a channel or a ticket.
_NO_ITEM = re.compile(r"#+(?:\s.*)?|[\W_]*")


def own_list(file: Path) -> str:
    """Return the text without its comments, or nothing if only headings, rules and blank bullets would be left."""
    text = _COMMENT.sub("", text_of(file)).strip()
    return "" if all(_NO_ITEM.fullmatch(line.strip()) for line in text.splitlines()) else text

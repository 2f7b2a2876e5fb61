"""Turn what a program wrote for a terminal into plain text."""

import re

_UNPRINTED = re.compile(
    r"""
      (?:\x1b\[|\x9b) [0-?]* [ -/]* [@-~]     # Colours and movements of the cursor.
    | \x1b [\]PX^_] [^\x07\x1b\n]*            # Titles, links' addresses and other strings, up to their end mark.
    | \x1b [ -/]* [0-~]                       # All other escapes.
    | [^\n\r]? \x08                           # A character that is struck over.
    | [\x00-\x07\x0b\x0c\x0e-\x1f\x7f-\x9f]
    """,
    re.VERBOSE,
)


def plain(output: str) -> str:
    """Return plain text. Of a line that is drawn again and again, as a progress bar is, only the last state stays."""
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in _UNPRINTED.sub("", output).split("\n"))

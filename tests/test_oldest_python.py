"""Debian 12 has Python 3.11.2, whose faults the tests would not meet on a later release."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
# An interpolated piece of a pattern may be a group too.
POSSESSIVE_GROUP = re.compile(r"(?:\)|\{_[A-Z_]+\})[*+?]\+")


def test_patterns_use_atomic_groups_since_possessive_ones_match_wrongly_there():
    sources = [path for package in ("bot", "scheduler", "storage") for path in (ROOT / package).rglob("*.py")]

    assert sources
    assert [path for path in sources if POSSESSIVE_GROUP.search(path.read_text())] == []

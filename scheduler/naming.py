"""The name of a schedule whose owner chose none."""

import re

from scheduler.masking import GAP, masked

_LEFT_OUT = re.compile(rf"\{{\{{\s*\w+\s*\}}\}}|https?://(?:{GAP}@)?|[?&][\w.-]+={GAP}\S*")


def name_for(text: str) -> str:
    """The first few words, without any secret."""
    name = ""
    for word in _LEFT_OUT.sub("", masked(text[:2000])[:200]).split()[:6]:
        if name and len(name) + len(word) >= 40:
            break
        name = f"{name} {word}".lstrip()[:40]
    name = re.sub(r"(?:\s(?:a|an|and|at|for|from|in|of|on|the|to|with))+$", "", name)
    return name.strip(" \"'`“”‘’.,:;") or "schedule"

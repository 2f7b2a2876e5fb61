"""Make up a name for a schedule whose owner chose none."""

import re

from scheduler.base.masking import GAP, masked, secrets_in

_LEFT_OUT = re.compile(rf"\{{\{{\s*\w+\s*\}}\}}|https?://(?:{GAP}@)?|[?&][\w.-]+={GAP}\S*")


def name_for(text: str) -> str:
    """Return the first few words, without any secret."""
    name = ""
    for word in _LEFT_OUT.sub("", masked(text[:2000])[:200]).split()[:6]:
        if name and len(name) + len(word) >= 40:
            break
        name = f"{name} {word}".lstrip()[:40]
    name = re.sub(r"(?:\s(?:a|an|and|at|for|from|in|of|on|the|to|with))+$", "", name)
    return name.strip(" \"'`“”‘’.,:;") or "schedule"


def gives_away(name: str, text: str) -> bool:
    """Return whether a name holds a secret, or the start of a login in `text`. An older export may have such a name."""
    logins = (secret for secret in secrets_in(text) if ":" in secret)
    return masked(name) != name or any(login[:20] in name for login in logins)

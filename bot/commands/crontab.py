"""Read a crontab as cron would."""

import pwd
import re
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from scheduler.naming import name_for

_VARIABLE = re.compile(r"""(["']?)([A-Za-z_]\w*)\1\s*=\s*(.*)""")
_JOB = re.compile(r"(@\w+|[\d*]\S*(?:\s+\S+){4})\s+(.+)")
_FOR_CRON_ITSELF = ("MAILTO", "MAILFROM", "CONTENT_TYPE", "CONTENT_TRANSFER_ENCODING", "RANDOM_DELAY", "CRON_TZ")
_AS_IN_CRON = {"paused": True, "mode": "alert", "deadline": "none", "late_limit": 1}
_OWN_VARIABLE = re.compile(r"\{\{\s*(?:date|time|dayofweek|isodate|runcount|since)\s*\}\}", re.IGNORECASE)


@dataclass(frozen=True)
class Line:
    number: int
    options: dict[str, Any] | None = None
    name: str = ""
    remark: str = ""
    """For a line that is no job."""
    fault: str = ""


def read(text: str, zone: str) -> Iterator[Line]:
    variables: dict[str, str] = {}
    # Not splitlines, which would also split at characters that a command may hold.
    for number, line in enumerate((each.strip() for each in re.split(r"\r\n?|\n", text)), 1):
        if not line or line.startswith("#"):
            continue
        if variable := _VARIABLE.fullmatch(line):
            name, value = variable[2], variable[3]
            variables[name] = value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value
            is_used = name not in _FOR_CRON_ITSELF or name == "CRON_TZ"
            yield Line(number, remark=f"{name} applies to the lines below." if is_used else f"{name} is not used.")
        elif fault := _fault(job := _JOB.fullmatch(line)):
            yield Line(number, fault=fault)
        elif job:
            timing = {"when": " ".join(job[1].split()), "tz": variables.get("CRON_TZ") or zone}
            yield Line(
                number,
                _AS_IN_CRON | timing | {"command": _command(job[2], variables)},
                name_for(re.sub(r"\S*=\S*", "", job[2])),
            )


def _fault(job: re.Match[str] | None) -> str:
    if job is None:
        return "This is neither a variable nor five fields and a command. Correct it, or take it out."
    if job[1].lower() == "@reboot":
        return "@reboot is no time. Leave this one to cron or systemd."
    if (first := re.match(r"([\w.-]+)\s+\S", job[2])) and _is_user(first[1]):
        return "This names a user, as /etc/crontab does. duly runs commands as its own user, so take the name out."
    return "duly would fill in its {{…}}. Move the command into a script." if _OWN_VARIABLE.search(job[2]) else ""


def _is_user(word: str) -> bool:
    """Some accounts, such as `sync` and `mail`, are programs too."""
    try:
        return pwd.getpwnam(word) is not None and not shutil.which(word)
    except KeyError:
        return False


def _command(written: str, variables: dict[str, str]) -> str:
    """The first bare % ends the command. The rest is its input, in which each further one ends a line."""
    pieces = [""]
    for token in re.findall(r"\\.|.", written):
        if token == "%":
            pieces.append("")
        else:
            pieces[-1] += "%" if token == "\\%" else token
    command, typed = pieces[0].rstrip(), "\n".join(pieces[1:])
    shell = variables.get("SHELL", "/bin/sh")
    if shell != "/bin/sh" or typed:
        command = f"{shlex.quote(shell)} -c {shlex.quote(command)}"
    if typed:
        command = f"printf '%s\\n' {shlex.quote(typed.removesuffix(chr(10)))} | {command}"
    exported = [f"{name}={shlex.quote(value)}" for name, value in variables.items() if name not in _FOR_CRON_ITSELF]
    moves = ['cd "$HOME" || exit'] if "HOME" in variables else []
    return "; ".join([*([f"export {' '.join(exported)}"] if exported else []), *moves, command])

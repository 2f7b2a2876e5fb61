"""Read a crontab as cron would."""

import pwd
import re
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from scheduler.base.errors import Refusal
from scheduler.model.naming import name_for
from scheduler.timing import TimingError
from scheduler.timing.cron import cron_rules

_VARIABLE = re.compile(r"""(["']?)([A-Za-z_]\w*)\1\s*=\s*(.*)""")
_JOB = re.compile(r"(@\w+|[\d*]\S*(?:\s+\S+){4})\s+(.+)")
_VALUE = r"(?:[*?L]|\d+L?|sun|mon|tue|wed|thu|fri|sat)"
_FIELD = re.compile(rf"{_VALUE}(?:[-,/#]{_VALUE})*", re.IGNORECASE)
_QUOTED = re.compile(r"""(['"]).*?\1""")
# Also the & of &>, which some shells take as two signs.
_BACKGROUND = re.compile(r"(?<![&<>|\\])&(?!&)")
_OF_THE_SHELL = (
    *("case", "cd", "command", "eval", "exec", "exit", "export", "for", "if", "set", "source", "time", "trap"),
    *("type", "ulimit", "umask", "unset", "until", "while"),
)
_FOR_CRON_ITSELF = ("MAILTO", "MAILFROM", "CONTENT_TYPE", "CONTENT_TRANSFER_ENCODING", "RANDOM_DELAY", "CRON_TZ")
_AS_IN_CRON = {"paused": True, "mode": "alert", "deadline": "none", "late_limit": 1}
_OWN_VARIABLE = re.compile(r"\{\{\s*(?:date|time|dayofweek|isodate|runcount|since)\s*\}\}", re.IGNORECASE)


@dataclass(frozen=True)
class Line:
    number: int
    options: dict[str, Any] | None = None
    name: str = ""
    remark: str = ""
    fault: str = ""


def read(text: str, zone: str) -> Iterator[Line]:
    variables: dict[str, str] = {}
    # Not splitlines, which would also split at characters that a command may hold.
    for number, line in enumerate((each.strip() for each in re.split(r"\r\n?|\n", text)), 1):
        if not line or line.startswith("#"):
            continue
        try:
            if variable := _VARIABLE.fullmatch(line):
                yield Line(number, remark=_assign(variables, variable[2], variable[3]))
            else:
                yield _job(number, line, variables, zone)
        except (Refusal, TimingError) as refusal:
            yield Line(number, fault=str(refusal))


def _assign(variables: dict[str, str], name: str, value: str) -> str:
    """Set a variable, and return a sentence on what it will do."""
    if name in ("TZ", "CRON_TZ") and len(value.split()) > 1:
        raise Refusal(f"{name} has more than a zone after it. Put it on a line of its own.")
    variables[name] = value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value
    if name == "TZ":
        return "TZ is set for the commands below, and not for their times. For those, use CRON_TZ or --tz."
    is_used = name not in _FOR_CRON_ITSELF or name == "CRON_TZ"
    return f"{name} applies to the lines below." if is_used else f"{name} is not used."


def _job(number: int, line: str, variables: dict[str, str], zone: str) -> Line:
    if not (job := _JOB.fullmatch(line)):
        raise Refusal("This is neither a variable nor five fields and a command. Correct it, or take it out.")
    when, written = " ".join(job[1].split()), job[2]
    first, *rest = written.split(maxsplit=1)
    if when.lower() == "@reboot":
        raise Refusal("@reboot is no time. Leave this one to cron or systemd.")
    if _FIELD.fullmatch(first):
        raise Refusal(
            "This has more than five fields, and schedulers differ on which are seconds or years. "
            "Write only its minute, hour, day, month and weekday."
        )
    # Anywhere else a timing may be words, and five words of English would pass for one.
    cron_rules(when)
    if first.startswith(("#", "%")):
        raise Refusal("This has no command. Add one, or take the line out.")
    if first.startswith("-"):
        raise Refusal(f"{first[:20]} is an option of some crons, which duly would try to run. Take it out.")
    if rest and _is_user(first):
        raise Refusal(
            "This names a user, as /etc/crontab does. duly runs commands as its own user, so take the name out."
        )
    command, remarks = _command(written, variables)
    if _OWN_VARIABLE.search(command):
        raise Refusal("duly would fill in its {{…}}. Move the command into a script.")
    if _is_missing(first, variables.get("PATH")):
        remarks.append(f"{first[:40]} is no program on this machine. If it is a user's name, take it out.")
    options = _AS_IN_CRON | {"when": when, "tz": variables.get("CRON_TZ") or zone, "command": command}
    return Line(number, options, name_for(re.sub(r"\S*=\S*", "", written)), " ".join(remarks))


def _is_missing(word: str, path: str | None) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*", word)) and word not in _OF_THE_SHELL and not shutil.which(word, path=path)


def _is_user(word: str) -> bool:
    """Some accounts, such as `sync` and `mail`, are programs too."""
    try:
        return pwd.getpwnam(word) is not None and not shutil.which(word)
    except (KeyError, ValueError):
        return False


def _command(written: str, variables: dict[str, str]) -> tuple[str, list[str]]:
    """Return a command for /bin/sh that does what cron would, and what its owner should know of it."""
    # The first bare % ends the command. The rest is its input, in which each further one ends a line.
    pieces = [""]
    for token in re.findall(r"\\.|.", written):
        if token == "%":
            pieces.append("")
        else:
            pieces[-1] += "%" if token == "\\%" else token
    command, typed = pieces[0].rstrip(), "\n".join(pieces[1:])
    shell = variables.get("SHELL", "/bin/sh")
    remarks = [r"As in cron, the command ends at its first %. For a plain %, write \%."] if pieces[1:] else []
    detaches = _BACKGROUND.search(_QUOTED.sub(lambda quoted: re.sub(r"&\w", "", quoted[0]), command))
    if shell != "/bin/sh" or typed or detaches:
        command = f"{shlex.quote(shell)} -c {shlex.quote(command)}"
    if typed:
        command = f"printf '%s\\n' {shlex.quote(typed.removesuffix(chr(10)))} | {command}"
    if detaches:
        # The end of a run ends its processes. Each inherits descriptor 9, and $(…) waits until the last has closed it.
        command = f'exec 3>&1; exit "$({command} 9>&1 >&3; echo $?)"'
        remarks.append("A run lasts until all that it starts with & has ended, and stopping duly ends that too.")
    exported = [f"{name}={shlex.quote(value)}" for name, value in variables.items() if name not in _FOR_CRON_ITSELF]
    moves = ['cd "$HOME" || exit'] if "HOME" in variables else []
    return "; ".join([*([f"export {' '.join(exported)}"] if exported else []), *moves, command]), remarks

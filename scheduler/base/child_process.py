"""Start child processes that die with duly, even when it is killed outright."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

# A watcher reads a pipe that only duly holds open. When that closes, it kills the whole process group.
_WATCH = """exec 3<"$1"; rm -r "${1%/*}"; shift
(read _ <&3; kill -s KILL 0) <&- >&- 2>&- &
exec "$@" 3<&-"""

_INHERITED = ("PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "TZ", "TMPDIR")


@contextmanager
def dying_with_duly(argv: Sequence[str]) -> Iterator[list[str]]:
    """Give the arguments that run `argv` until this block or duly ends. Start them in a session of their own."""
    with tempfile.TemporaryDirectory(prefix="duly-", ignore_cleanup_errors=True) as folder:
        pipe = Path(folder, "tether")
        os.mkfifo(pipe)
        held = os.open(pipe, os.O_RDWR)
        try:
            yield ["/bin/sh", "-c", _WATCH, "duly", str(pipe), *argv]
        finally:
            os.close(held)


def plain_environment() -> dict[str, str]:
    """Return a few harmless variables, as cron does, so that no secret is passed on under an unforeseen name."""
    return {name: os.environ[name] for name in _INHERITED if name in os.environ}


def ending_of(status: int) -> str:
    return f"exited with status {status}" if status >= 0 else f"was killed by signal {-status}"

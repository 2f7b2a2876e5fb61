"""This is the first process of a box. It is run as a script, with only the standard library.

It hands duly the sockets that listen in the box, fills the work folder, starts the agent, and gives the changes when
it is asked. So git meets what the agent has left only in here. When this ends, the kernel ends all else in the box.
"""

import ctypes
import errno
import filecmp
import json
import os
import re
import resource
import select
import signal
import socket
import stat
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

Git = Callable[..., bytes]

_MEASURE_EVERY = 0.05
_FEW_BLOCKS = 16
_PR_SET_DUMPABLE = 4
_GIT = {"PATH": "/usr/local/bin:/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": "/dev/null"}
_SAYING = threading.RLock()


def keep(control: socket.socket, ports: list[int]) -> None:
    if os.getpid() != 1:
        sys.exit("This runs only as the first process of a box.")
    # Or the agent could attach to this process, and untie it from duly.
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    listeners = [socket.create_server(("127.0.0.1", port)) for port in ports]
    socket.send_fds(control, [b"\n"], [listener.fileno() for listener in listeners])
    with control.makefile("rb") as orders:
        order = json.loads(orders.readline())
    _furnish(order)
    # The kernel holds this one between two measurements. It is twice the cap, so that the cap is what gets reported.
    _, allowed = resource.getrlimit(resource.RLIMIT_NPROC)
    most = 2 * order["max_processes"] if allowed == resource.RLIM_INFINITY else min(allowed, 2 * order["max_processes"])
    resource.setrlimit(resource.RLIMIT_NPROC, (most, most))
    # duly's clock comes before the agent's builds.
    agent = subprocess.Popen(order["command"], env=order["env"], cwd=order["folder"], preexec_fn=lambda: os.nice(10))
    threading.Thread(target=_enforce_caps, args=(control, order), daemon=True).start()
    while True:
        if select.select([control], [], [], 0.05)[0]:
            if not control.recv(1):
                return
            _say(control, changes=[_changes(each, order["most_patch_bytes"]) for each in order["checkouts"]])
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == agent.pid:
                    _say(control, exited=os.waitstatus_to_exitcode(ended[1]))


def relay(port: int) -> None:
    """Be the agent's MCP server, by passing all on to duly."""

    def pass_on() -> None:
        while data := os.read(0, 2**16):
            link.sendall(data)
        link.shutdown(socket.SHUT_WR)

    link = socket.create_connection(("127.0.0.1", port))
    threading.Thread(target=pass_on, daemon=True).start()
    while data := link.recv(2**16):
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


def _say(control: socket.socket, **news: object) -> None:
    with _SAYING:
        control.sendall(json.dumps(news).encode() + b"\n")


def _enforce_caps(control: socket.socket, order: dict[str, Any]) -> None:
    """Enforce the caps by measuring, as few machines give a service a cgroup. The agent can't signal or trace this."""
    while not (cap := _passed_cap(order)):
        time.sleep(_MEASURE_EVERY)
    # Under the lock, so that duly hears the cause before it hears that the agent has died.
    with _SAYING:
        # From the first process of a PID namespace, this reaches all others in it, and none outside.
        with suppress(ProcessLookupError):
            os.kill(-1, signal.SIGKILL)
        _say(control, passed=cap, most=order[cap])
        os._exit(1)


def _passed_cap(order: dict[str, Any]) -> str | None:
    statuses = {pid: _figures(pid / "status") for pid in Path("/proc").glob("[0-9]*")}
    if sum(each.get("Threads", 0) for each in statuses.values()) > order["max_processes"]:
        return "max_processes"
    most_kb = order["max_memory_mb"] * 1024
    rough = {pid: sum(each.get(key, 0) for key in ("RssAnon", "RssShmem", "VmSwap")) for pid, each in statuses.items()}
    # The rough figure counts shared pages once for each process. The exact one is slow, so it is only a second look.
    if sum(rough.values()) > most_kb and sum(_own_share(pid) or kb for pid, kb in rough.items()) > most_kb:
        return "max_memory_mb"
    return None


def _own_share(process: Path) -> int:
    shares = _figures(process / "smaps_rollup")
    return sum(shares.get(key, 0) for key in ("Pss_Anon", "Pss_Shmem", "SwapPss"))


def _figures(path: Path) -> dict[str, int]:
    """Return the numbers in a file of /proc, by name. There are none if its process has ended."""
    try:
        return {name.decode(): int(number) for name, number in re.findall(rb"(?m)^(\w+):\s+(\d+)", path.read_bytes())}
    except OSError:
        return {}


def _furnish(order: dict[str, Any]) -> None:
    for name, text in order["files"].items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
    for checkout in order["checkouts"]:
        folder = Path(checkout["folder"])
        _borrowing(checkout, folder / ".git")
        _git(folder, "checkout", "--quiet", "-B", "work", checkout["commit"])
        if checkout["patch"]:
            _restore(partial(_git, folder), checkout["patch"])


def _restore(git: Git, patch: str) -> None:
    """Apply a patch through the index, since it fits what was committed, and a file's line endings may differ."""
    git("apply", "--cached", "--whitespace=nowarn", given=patch.encode())
    git("clean", "--force", "-dx")
    git("checkout-index", "--all", "--force")
    git("reset")


def _borrowing(checkout: dict[str, str], git_folder: Path) -> None:
    """Make a repository that reads the mirror's objects where they are."""
    _git(Path("/"), "init", "--quiet", "--template=", str(git_folder.parent))
    (git_folder / "objects/info/alternates").write_text(checkout["objects"])
    if checkout["shallow"]:
        (git_folder / "shallow").write_text(checkout["shallow"])


def _changes(checkout: dict[str, str], most: int) -> dict[str, str]:
    """Find the changes through a repository made for the purpose, so that the checkout's own `.git` does not count."""
    folder, commit = Path(checkout["folder"]), checkout["commit"]
    try:
        with TemporaryDirectory(dir="/") as scratch:
            own = Path(scratch, ".git")
            _borrowing(checkout, own)
            git = partial(_git, folder, f"--git-dir={own}", "--work-tree=.")
            # Unlike read-tree, this notes which files are unchanged, so that they are not stored again.
            git("reset", commit)
            _skip_untouched(git, folder, Path(scratch, "fresh"))
            _open_inner_repositories(git, commit)
            git("add", "--all")
            return {"patch": _patch(git, own, commit, most)}
    except OSError as error:
        return {"fault": _why(error)[:300]}


def _skip_untouched(git: Git, folder: Path, fresh: Path) -> None:
    """A file whose line endings were committed against the repository's own rule looks changed in any checkout."""
    if names := git("ls-files", "-z", "--modified"):
        git("checkout-index", "-z", "--stdin", f"--prefix={fresh}/", given=names)
        same = [name for name in _split(names) if _is_same_file(folder / name, fresh / name)]
        if same:
            git("update-index", "--assume-unchanged", "-z", "--stdin", given=_joined(same))


def _is_same_file(one: Path, other: Path) -> bool:
    with suppress(OSError):
        mode = one.lstat().st_mode
        return stat.S_ISREG(mode) and mode == other.lstat().st_mode and filecmp.cmp(one, other, shallow=False)
    return False


def _open_inner_repositories(git: Git, any_object: str) -> None:
    """Git would add such a folder as a link to a commit that nobody has, unless it already tracks something in it."""
    opened: set[str] = set()
    while True:
        others = _split(git("ls-files", "-z", "--others", "--exclude-standard"))
        if not (inner := {name for name in others if name.endswith("/")} - opened):
            return
        # No such file exists, so `add --all` takes each entry out again.
        entries = [f"100644 {any_object}\t{name}.duly-placeholder" for name in inner]
        git("update-index", "-z", "--index-info", given=_joined(entries))
        opened |= inner


def _patch(git: Git, own: Path, commit: str, most: int) -> str:
    """Make a patch in which no attribute passes text off as binary. Only a file that is not UTF-8 travels as binary."""

    def files(attribute: str, *options: str) -> list[bytes]:
        (own / "info/attributes").write_text(f"* {attribute}\n")
        git("diff", "--cached", "--binary", *options, f"--output={own}/patch", commit)
        if (own / "patch").stat().st_size > most:
            raise OSError(f"they make a patch of more than {most:,} bytes")
        return re.split(rb"(?m)^(?=diff --git )", (own / "patch").read_bytes())

    (own / "info").mkdir()
    if not _is_text(patch := b"".join(files("!diff"))):
        # With exact renames only, both list the same files.
        both = zip(files("!diff", "-M100%"), files("-diff", "-M100%"), strict=True)
        patch = b"".join(plain if _is_text(plain) else packed for plain, packed in both)
    if not _is_text(patch) or len(patch) > most:
        raise OSError(f"they make no patch that is text of at most {most:,} bytes")
    return patch.decode()


def _is_text(data: bytes) -> bool:
    return b"\0" not in data and data.decode(errors="ignore").encode() == data


def _split(names: bytes) -> list[str]:
    return os.fsdecode(names).split("\0")[:-1]


def _joined(names: list[str]) -> bytes:
    return os.fsencode("".join(f"{name}\0" for name in names))


def _git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    ended = subprocess.run(["git", *arguments], cwd=folder, env=_GIT, input=given, capture_output=True)
    if ended.returncode and os.statvfs("/").f_bavail < _FEW_BLOCKS:
        raise OSError(errno.ENOSPC, "")
    if ended.returncode:
        raise OSError(f"git says: {' '.join(ended.stderr[-300:].decode(errors='replace').split())}")
    return ended.stdout


def _why(error: OSError) -> str:
    return "the box is full. The operator can raise max_disk_mb." if error.errno == errno.ENOSPC else str(error)


if __name__ == "__main__":
    role, *numbers = sys.argv[1:]
    first, *rest = map(int, numbers)
    try:
        relay(first) if role == "relay" else keep(socket.socket(fileno=first), rest)
    except OSError as error:
        sys.exit(_why(error))

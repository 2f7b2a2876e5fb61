"""Write what a box sees of this machine as bubblewrap's arguments. A box can write only to its own memory."""

import shutil
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from scheduler.base.errors import Refusal

HOME = "/home/agent"
WORK = "/work"
PROGRAMS = "/opt/duly/bin"
INSTALL = (
    "Coding agents need Linux with bubblewrap 0.8 or later (apt install bubblewrap, or dnf install bubblewrap), "
    "and duly's user must be allowed to make user namespaces."
)

_PYTHON = Path(sys.base_prefix, "bin", f"python{sysconfig.get_python_version()}").resolve()
_SCRIPT = "/opt/duly/inside.py"
INSIDE = (str(_PYTHON), "-I", "-S", _SCRIPT)

_SYSTEM = (
    "/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/os-release",
    "/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ca-certificates", "/etc/pki/ca-trust", "/etc/pki/tls/certs",
)  # fmt: skip
_NOT_OF_THE_SYSTEM = (Path("/usr/local/etc"), Path("/usr/local/var"), Path("/usr/src"))
_APART = (
    "--unshare-all", "--unshare-user", "--disable-userns", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL",
    "--hostname", "box", "--as-pid-1", "--die-with-parent", "--new-session",
)  # fmt: skip
# When memory runs out, the kernel then ends the box's processes before duly's.
_KILLED_FIRST = ("/bin/sh", "-c", '{ echo 1000 >/proc/self/oom_score_adj; } 2>&-; exec "$@"', "box")
_SHARED_MEMORY = 64 * 2**20

FILES = {
    "/etc/passwd": f"agent:x:1000:1000::{HOME}:/bin/bash\n",
    "/etc/group": "agent:x:1000:\n",
    "/etc/hosts": "127.0.0.1 localhost box\n",
    f"{HOME}/.gitconfig": "[user]\nname = agent\nemail = agent@box\n",
}


@dataclass(frozen=True)
class BoxView:
    shown: Sequence[Path]
    """Each is seen where it is."""
    placed: Mapping[str, Path]
    """Each is seen under this name."""
    programs: Mapping[str, Path]
    """These visible files are on the box's PATH, by name."""
    hidden: Sequence[Path]
    """These folders stay out of sight even where they lie in one that is shown."""
    megabytes: int

    def command(self) -> list[str]:
        if not (bwrap := shutil.which("bwrap")):
            raise Refusal(f"No box can be made, as bwrap is not installed. {INSTALL}")
        steps = [
            ("--size", self.megabytes * 2**20, "--tmpfs", "/"),
            # All of /proc is read-only, since root could otherwise change the kernel's settings with no capability.
            ("--proc", "/proc", "--remount-ro", "/proc"),
            ("--dev", "/dev", "--size", _SHARED_MEMORY, "--tmpfs", "/dev/shm", "--remount-ro", "/dev"),
            *(("--dir", folder) for folder in ("/tmp", HOME, WORK)),
            *self._views(),
            *(("--ro-bind", path, name) for name, path in self.placed.items()),
            ("--ro-bind", Path(__file__).with_name("box_init.py"), _SCRIPT),
            *(("--symlink", path, f"{PROGRAMS}/{name}") for name, path in self.programs.items()),
        ]
        return [
            *_KILLED_FIRST,
            bwrap,
            *_APART,
            *(str(word) for step in steps for word in step),
            "--chdir",
            "/",
            *INSIDE,
        ]

    def _views(self) -> Iterator[tuple[object, ...]]:
        """Yield the mounts with outer folders first, so that what is said of an inner one holds."""
        python = [_PYTHON, *(Path(sys.base_prefix, name).resolve() for name in {"lib", sys.platlibdir})]
        shown = {path for path in (*map(Path, _SYSTEM), *python, *self.shown) if path.exists()}
        hidden = {path.resolve() for path in (*self.hidden, *_NOT_OF_THE_SYSTEM) if path.is_dir()}
        # A folder that is shown through a link would show what is hidden under another name.
        covers = {
            path / folder.relative_to(path.resolve())
            for path in shown
            for folder in hidden
            if folder.is_relative_to(path.resolve())
        }
        for path in sorted(shown | covers):
            yield ("--size", 4096, "--tmpfs", path) if path in covers else ("--ro-bind", path, path)

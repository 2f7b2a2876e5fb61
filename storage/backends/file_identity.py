"""Notice that a SQLite file was removed, emptied or replaced while duly had it open.

SQLite itself goes on writing to the file that it opened, and all that it confirms is then lost.
"""

import secrets
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from storage.backends.store import Unusable


class FileIdentity:
    """A file is known by its inode, and by a random number in its header, since `cp` keeps the inode."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._marker = path.with_name(f"{path.name}.replaced")
        self._known: tuple[int, int] | None = None
        self._checked: tuple[int, int, int] | None = None

    def assign(self, link: sqlite3.Connection) -> None:
        """Give the file its number, unless it has one."""
        if link.execute("PRAGMA application_id").fetchone() == (0,):
            link.execute(f"PRAGMA application_id = {secrets.randbelow(2**31 - 1) + 1}")

    def check(self) -> None:
        """Raise `Unusable` if this is not the file that was seen first, or if an earlier process found that."""
        try:
            status = self._path.stat()
            state = status.st_ino, status.st_size, status.st_mtime_ns
        except FileNotFoundError:
            state = 0, 0, 0
        if state == self._checked:
            return
        inode, number = state[0], self._number()
        if self._known is None and number:
            self._known = inode, number
        if self._known not in (None, (inode, number)):
            # A restart must not go on either: the old file's log would be applied to the new one.
            with suppress(OSError):
                self._marker.touch()
        elif not self._marker.exists():
            self._checked = state
            return
        name = self._path.name
        raise Unusable(
            f"it was removed, emptied or replaced while duly was running. Stop every duly, then either put the same "
            f"file back, or delete {name}-wal and {name}-shm and restore a backup. Then delete {self._marker}"
        )

    def _number(self) -> int:
        """This reads the file itself and not its log. A plain `open` would drop this process's locks on it."""
        with (
            suppress(sqlite3.DatabaseError),
            closing(sqlite3.connect(f"{self._path.absolute().as_uri()}?immutable=1&mode=ro", uri=True)) as link,
        ):
            # Without this, a header that a checkpoint has written ahead of its pages would count as damage.
            link.execute("PRAGMA writable_schema = ON")
            return int(link.execute("PRAGMA application_id").fetchone()[0])
        return 0

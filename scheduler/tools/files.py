"""Read the files that the operator names in `config.toml`."""

import glob
from collections.abc import Iterator, Sequence
from pathlib import Path

from w3lib.encoding import html_to_unicode

from scheduler.base.errors import Refusal

LARGEST_FILE = 20_000_000


def matching(home: Path, patterns: Sequence[str], what: str) -> Iterator[Path]:
    for pattern in patterns:
        start = home / Path(pattern).expanduser()
        # Unlike Path.glob, this takes an absolute pattern and passes over hidden files, such as .env.
        found = sorted(map(Path, glob.glob(str(start / "**" if start.is_dir() else start), recursive=True)))  # noqa: PTH207
        if not (files := [path for path in found if path.is_file()]):
            raise Refusal(f"{what} is missing: no file matches {pattern}.")
        yield from files


def text_of(path: Path) -> str:
    """Read a file in whichever encoding it was saved. Raise a `Refusal` if it is too large or holds no text."""
    if path.stat().st_size > LARGEST_FILE:
        raise Refusal(f"{path.name} is larger than {LARGEST_FILE // 10**6} MB.")
    _, text = html_to_unicode(None, path.read_bytes())
    if "\0" in text:
        raise Refusal(f"{path.name} is not a text file.")
    return text.replace("\r\n", "\n").replace("\r", "\n")

"""Search an agent's knowledge files, with SQLite's full-text index."""

import asyncio
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from scheduler.base.errors import Refusal
from scheduler.model.tool import Arguments, Tool, object_schema, shortened
from scheduler.tools.builtin.setting import Setting
from scheduler.tools.files import matching, text_of

PASSAGE = 1500
PASSAGES_SHOWN = 8

# As much as fits in a passage, up to the end of a word if there is one.
_PIECE = re.compile(rf".{{1,{PASSAGE}}}(?:\s|\Z)|.{{{PASSAGE}}}", re.DOTALL)


def tools(setting: Setting) -> Sequence[Tool]:
    if not setting.agent.knowledge:
        return []
    found = matching(setting.attempt.duly.settings.home, setting.agent.knowledge, "The agent's knowledge")
    files = tuple((path, path.stat().st_mtime_ns) for path in found)

    async def search(arguments: Arguments) -> str:
        return await asyncio.to_thread(_search, files, arguments["query"])

    schema = object_schema(query="A few words that the passage would hold.")
    return [Tool("search_knowledge", "Search the team's own documents.", schema, search, "read", open_world=False)]


def _search(files: tuple[tuple[Path, int], ...], query: str) -> str:
    # Each word is quoted, so that none is taken as an operator.
    words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query)[:50]) or '""'
    best = "SELECT file, text FROM passages WHERE passages MATCH ? ORDER BY rank LIMIT ?"
    stored, unreadable = _index(files)
    with closing(sqlite3.connect(":memory:")) as index:
        index.deserialize(stored)
        found = index.execute(best, (words, PASSAGES_SHOWN)).fetchall()
    passages = "\n\n".join(f"[{file}]\n{text}" for file, text in found) or "No passage holds any of these words."
    return f"{passages}\n\nNot searched: {shortened(unreadable, PASSAGE)}" if unreadable else passages


@lru_cache(maxsize=16)
def _index(files: tuple[tuple[Path, int], ...]) -> tuple[bytes, str]:
    """Return the index, and a sentence for each file that is not in it. It is rebuilt only when a file changes."""
    unreadable = []
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE passages USING fts5(file, text, tokenize = 'porter unicode61')")
        for path, _ in files:
            try:
                rows = ((path.name, passage) for passage in _passages(text_of(path)))
                index.executemany("INSERT INTO passages VALUES (?, ?)", rows)
            except Refusal as refusal:
                unreadable.append(str(refusal))
        index.commit()
        return index.serialize(), " ".join(unreadable)


def _passages(text: str) -> Iterator[str]:
    passage = ""
    for paragraph in re.split(r"\n[ \t]*\n", text):
        for piece in _PIECE.findall(paragraph):
            if passage and (len(passage) + len(piece) > PASSAGE or piece.startswith("#")):
                yield passage
                passage = ""
            passage = f"{passage}\n\n{piece}".strip()
    yield passage

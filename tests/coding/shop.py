"""An installation with the coding agent `auditor` and the workspace `shop`."""

import os
from contextlib import suppress
from pathlib import Path

import pytest

from storage.tables import Run
from tests.standins.coder import Coder, Origin, as_toml

AGAIN = "This run began in an earlier box"


class Shop:
    def __init__(self, home, folder):
        self._home, self.coder, self.origin = home, Coder(folder / "coder"), Origin(folder / "origin")
        self._tables = {
            "agents.auditor": {**self.coder.settings, "people": ["everyone"]},
            "workspaces.shop": {"repositories": {"shop": {"url": str(self.origin.path)}}, "people": ["everyone"]},
        }
        self.set()

    def set(self, table="agents.auditor", /, **settings):
        self._tables[table] = self._tables.get(table, {}) | settings
        self._home.write("config.toml", as_toml(self._tables))


def needs(why_not):
    """.ci/run installs all that these tests need, so there none may skip."""
    if why_not:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(why_not)


async def add(duly, name="audit", **options):
    usual = {"when": "every day at 23:00", "prompt": f"{name} it", "agent": "auditor", "workspace": "shop"}
    await duly.add(name=name, **usual | options)


async def audited(duly, *chats, **options):
    await add(duly, **options)
    await duly.start(*chats)
    return await duly.run("audit")


async def steps_of(duly, name="audit"):
    return (await duly.trace(name))["steps"]


async def files_of(duly, run):
    return await duly.installation.db.read(lambda db: db.get_one(Run, int(run["id"])).files)


def processes_naming(word):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [path.parent.name] if str(word).encode() in path.read_bytes() else []
    return found

"""The test's side of `tickets_server.py`."""

import json
import sys
from pathlib import Path


class Tickets:
    def __init__(self, folder, python=(sys.executable, "-I")):
        folder.mkdir()
        self._log, self.stall = folder / "calls", folder / "stall"
        self._log.touch()
        script = Path(__file__).with_name("tickets_server.py")
        self.entry = {"command": python[0], "args": [*python[1:], str(script), str(folder)]}

    @property
    def log(self):
        return [json.loads(line) for line in self._log.read_text().splitlines()]

    @property
    def calls(self):
        return [(call["tool"], call["arguments"]) for call in self.log]

    @property
    def closed(self):
        return [arguments["number"] for tool, arguments in self.calls if tool == "close"]

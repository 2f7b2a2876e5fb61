import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from tests.standins.slack.message import Message as SlackMessage
from tests.standins.telegram.world import BOT
from tests.standins.telegram.world import Message as TelegramMessage
from tests.web.conftest import web

__all__ = ["web"]

RECORDED = Path(__file__).with_name("format-1")


class Released:
    """An installation as the first release left it: its database, and what people hold outside that."""

    def __init__(self, home, url, site_url):
        self.file, self.url = home.path / "duly.db", url
        name = "postgresql" if url else "sqlite"
        self.held = json.loads((RECORDED / f"{name}.json").read_text())
        dump = (RECORDED / f"{name}.sql").read_text().replace(self.held["site"], site_url)
        with closing(self.connect()) as link:
            link.execute(dump) if url else link.executescript(f"PRAGMA journal_mode = WAL; {dump}")

    def connect(self):
        """Connect as a process of the first release did."""
        if self.url:
            return psycopg.connect(self.url, autocommit=True, application_name="duly")
        return sqlite3.connect(self.file, isolation_level=None, check_same_thread=False)

    def sql(self, statement):
        """Run a statement without migrating anything."""
        with closing(self.connect()) as link:
            cursor = link.execute(statement)
            names = [column[0] for column in cursor.description or ()]
            return [dict(zip(names, row, strict=True)) for row in cursor] if names else None

    def card(self, name, chat):
        """Put a card back in its chat, exactly as it was posted."""
        card = self.held["cards"][name]
        if "room" in card:
            room = chat.world.rooms[card["room"]]
            room.messages.append(message := TelegramMessage(room, card["number"], BOT))
            message.show(**card["shown"])
            return message
        message = SlackMessage(
            card["id"], chat.channel(card["channel"]), "duly", float(card["id"]), None, card["viewer"]
        )
        message.show(card["body"])
        chat.stored.append(message)
        return message


@pytest.fixture
def released(home, site, clock, request):
    if os.environ.get("DULY_DATABASE_URL"):
        home.set(DULY_DATABASE_URL=request.getfixturevalue("postgresql").create(""))
    installation = Released(home, os.environ.get("DULY_DATABASE_URL"), site.url)
    clock.move_to(installation.held["at"])
    return installation

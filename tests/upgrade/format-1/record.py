"""Record a lived-in installation of format 1. It runs in a checkout of commit 974ec9e, and not in this one:

    cp record.py CHECKOUT/tests/web/ && cd CHECKOUT
    .venv/bin/pytest tests/web/record.py && .venv/bin/pytest tests/web/record.py --postgresql

Each run leaves a dump of the database, and a JSON file with what people hold outside it: cards, tokens and links.
"""

import json
import os
import re
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from storage import offers, people
from storage.tables import Table
from tests.harness import card_for, schedule
from tests.standins.cast import ADA, ALICE, BOB, LEADS, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports

FEED = "<rss version='2.0'><channel><item><guid>1</guid><title>First</title></item></channel></rss>"
CONFIG = """
[network]
hosts = ["127.0.0.1"]
[tools.tickets]
people = ["everyone"]
[tools.inbox]
people = ["everyone"]
credential = "MAIL"
"""


async def test_record(slack, telegram, model, tickets, site, web, duly, home):
    home.write("config.toml", CONFIG)
    inbox = tickets.entry | {"env": {"INBOX": "${MAIL}"}}
    home.write("mcp.json", {"mcpServers": {"tickets": tickets.entry, "inbox": inbox}})
    site.page("/feed", FEED, "application/rss+xml")
    site.page("/shop", status=503)
    await duly.start(slack, telegram)
    await web.ready(duly)
    alice, cards = slack.account(ALICE), {}

    model.script(calls("tickets_close", number=7), reports("Closed 7."), when="tidy")
    await duly.add("daily at 9 tidy", writes="ask", owner=alice, to=slack.address(SUPPORT))
    await duly.run("tidy")
    cards["slack approval"] = card_for(slack, ALICE)

    model.script(calls("tickets_close", number=8), reports("Closed 8."), when="sweep")
    await duly.add("daily at 9 sweep", writes="ask", owner=telegram.account(BOB), to=telegram.account(BOB))
    await duly.run("sweep")
    cards["telegram approval"] = card_for(telegram, BOB)

    question = calls("ask_owner", questions=[{"question": "Which?", "choices": ["Red", "Blue"]}])
    model.script(question, reports("Painted."), when="paint")
    await duly.add("daily at 9 paint", owner=slack.account(BOB), to=slack.account(BOB))
    await duly.run("paint")
    cards["question"] = card_for(slack, BOB)

    model.script(calls("fetch", url=f"{site.url}/feed"), reports("One entry."), when="read")
    await duly.add(f"daily at 9 read {site.url}/feed", name="news", owner=alice, to=slack.address(LEADS))
    await duly.run("news")
    cards["report"] = slack.messages(LEADS)[-1]

    shop = f"{site.url}/shop?api_key=dummy-shop-key".replace("//", "//monitor:dummy-shop-password@")
    await duly.add(f"daily at 9 check {shop}", name="shop", failures=1, owner=alice, to=slack.address(SUPPORT))
    await duly.run("shop")
    cards["alert"] = slack.messages(SUPPORT)[-1]

    await schedule(slack, "in 2 minutes remind me to stretch", by=ALICE)
    await duly.live(minutes=3)
    cards["reminder"] = slack.messages(ALICE)[-1]

    for name in ("standup", "skipped", "resting", "removed"):
        await duly.add(f"every weekday at 8:30 say Grüße 🌍 {name}", name=name, owner=alice, to=slack.address(SUPPORT))
    await duly.add("daily at 9 say held", name="held", owner=slack.account(ADA), to=slack.account(ADA))
    await duly.add("daily at 9", command="exit 3", name="broken")
    for _ in range(5):
        await duly.run("broken")
    for by, text in (
        (ALICE, "skip skipped"),
        (ALICE, "pause resting until Wednesday"),
        (ALICE, "share standup with @bob to run"),
        (ALICE, "remember news: keep it short"),
        (ADA, "pause all mine"),
        (ADA, "budget @bob $5/day"),
    ):
        await slack.command(text, by=by)
    await telegram.command("here ops", by=ADA, where=SUPPORT)
    cards["removal"] = await slack.command("remove removed", by=ALICE)
    cards["preview"] = await slack.command("every Friday at 16:00 say weekend", by=ALICE, where=SUPPORT)

    token = await web.token(slack, ALICE)
    made = {"text": "when triggered, look into it", "name": "hooked"}
    await web("POST", "/api/schedules", token, json=made, headers={"Idempotency-Key": "once"})
    held = {
        "token": token,
        "cookie": await web.cookie(slack, ALICE),
        "trigger": (await web("POST", "/api/schedules/hooked/trigger", token)).body["url"].removeprefix(web.url),
        "invitation": re.search(r"start=(\S+)", (await telegram.command("invite", by=ADA)).text)[1],
    }
    db = duly.installation.db
    await db.write(people.set_credential, (await db.read(people.with_account, alice)).id, "inbox", "dummy-own-secret")
    await duly.settled()

    # The dump is what a crash would leave: an agent after its write, and a message that could not be sent yet.
    def close_and_stall(shown):
        model.gate.clear()
        return calls("tickets_close", number=9)

    model.script(calls("tickets_list_open"), close_and_stall, when="halfway")
    await duly.add("daily at 9 stop halfway", name="halfway", writes="allow", to=slack.address(SUPPORT))
    await duly.do("run", "halfway")
    await eventually(lambda: tickets.closed == [9] and model.requests[-1].turn == 2)
    slack.retry_after = 600
    slack.fail_next_send("429")
    await duly.do("run", "standup")
    await eventually(lambda: home.sql("SELECT 1 FROM deliveries WHERE held_up_by IS NOT NULL"))

    assert [name for name in Table.metadata.tables if not home.sql(f"SELECT 1 FROM {name}")] == []
    if url := os.environ.get("DULY_DATABASE_URL"):
        await db.write(offers.prepare)
    held |= {"at": datetime.now(UTC).isoformat(), "site": site.url, "cards": {k: _card(v) for k, v in cards.items()}}
    _save("postgresql" if url else "sqlite", _dump_postgresql(url) if url else _dump_sqlite(home), held)


def _card(message):
    if hasattr(message, "room"):
        shown = {"text": message.raw_text, "entities": message.entities, "markup": message.markup}
        return {"room": message.room.id, "number": message.number, "shown": shown}
    return {"channel": message.channel.id, "id": message.id, "viewer": message.viewer, "body": message.body}


def _dump_sqlite(home):
    with closing(sqlite3.connect(home.path / "duly.db")) as link:
        return "\n".join(link.iterdump())


def _dump_postgresql(url):
    dump = subprocess.run(["pg_dump", "--inserts", "--no-owner", url], capture_output=True, text=True, check=True)
    return re.sub(r"(?m)^(--.*|\\(un)?restrict .*|)\n", "", dump.stdout)


def _save(name, dump, held):
    Path(f"{name}.sql").write_text(dump.rstrip() + "\n")
    Path(f"{name}.json").write_text(json.dumps(held, ensure_ascii=False) + "\n")

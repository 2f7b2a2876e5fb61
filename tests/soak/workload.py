"""The schedules of a soak. Each result, command and write names its run, so that the audit can count them."""

import asyncio
import json
import re
from contextlib import suppress
from datetime import timedelta
from string import digits

from tests.standins.cast import ALICE
from tests.standins.model import calls, reports
from tests.standins.slack.message import id_of
from tests.standins.slack.workspace import BOT, Channel

EVERY = timedelta(minutes=5)
NAMES = [f"{kind}{number}" for kind in ("message", "command", "reader", "asker", "writer") for number in (1, 2)]
HANGING, HEALTHY = ["hanging1", "hanging2", "hanging3"], "healthy"
MARK = re.compile(rf"\b({'|'.join(NAMES)})-(\d+)\b")


def schedules(slack, commands_log, hanging_url, healthy_url):
    """As `duly import` takes them. Each delivers to a channel of its own."""
    entries = []
    for name in (*NAMES, *HANGING, HEALTHY):
        slack.channels[name] = Channel(id_of("C", name), name, [ALICE, BOT])
        mark, owner = f"{name}-{{{{runCount}}}}", {"owner": slack.account(ALICE)}
        job = {
            "message": {"message": f"Result {mark}", **owner},
            "command": {"command": f"echo {mark} >> {commands_log}; sleep 0.3; echo Result {mark}"},
            "reader": {"prompt": f"Read for {mark}", **owner},
            "asker": {"prompt": f"Close {mark}", "writes": "ask", **owner},
            "writer": {"prompt": f"Close {mark}", "writes": "allow"},
            "hanging": {"check": hanging_url},
            "healthy": {"check": healthy_url},
        }[name.rstrip(digits)]
        entries.append({"name": name, "when": "every 5 minutes", "to": slack.address(name), "deadline": 60, **job})
    return json.dumps(entries)


def script(model):
    def mark(shown):
        return MARK.search(shown.prompts[0])[0]

    def close(shown):
        return calls("tickets_close", number=7, comment=mark(shown))

    def report(shown):
        return reports(f"Result {mark(shown)}")

    model.script(calls("tickets_list_open"), report, when="Read for")
    model.script(close, report, when="Close")


async def keep_approving(slack):
    """Alice presses whatever she is shown, and again when nothing seems to happen."""
    while True:
        for card in [card for card in slack.messages(ALICE) if "Approve" in card.buttons]:
            with suppress(TimeoutError, ConnectionError, IndexError):
                await asyncio.wait_for(slack.press("Approve", on=card, by=ALICE, aside=True), 0.5)
        await asyncio.sleep(0.3)

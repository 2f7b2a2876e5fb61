"""What a run of each kind costs `duly serve` in CPU time: small and large, and few or many waiting behind it."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import AsyncExitStack

from benchmarks import seeding
from benchmarks.burst import Burst
from benchmarks.delivery import telegram_chats
from benchmarks.rig import cpu_seconds, number, scratch, time_of
from scheduler.model.plan import Plan
from tests.standins.model import calls, model_server, reports
from tests.standins.site import site_server
from tests.standins.slack import slack_server
from tests.standins.telegram import telegram_server

LARGE, FEW, MANY = 20, 200, 10_000
"""How many fall due together. Of the many, the first few are timed."""

_FINISHED = "SELECT count(*) FROM runs WHERE finished_at IS NOT NULL"
_SENT = "SELECT count(*) FROM deliveries WHERE state = 'sent'"
_LINE = "Ticket 4711: the **export** fails for größere Dateien, see https://example.com/t/4711 and `csv.py`.\n"


async def measure(label: str, count: int, plan: Callable[[str], Plan], *, to_chats: bool = False) -> None:
    """`plan` is given the address of a site."""
    async with AsyncExitStack() as stack:
        servers = (slack_server(), telegram_server(), model_server(), site_server())
        slack, telegram, model, site = [await stack.enter_async_context(server) for server in servers]
        duly, home = await stack.enter_async_context(scratch(**slack.env, **telegram.env, **model.env))
        (home / "config.toml").write_text('network.hosts = ["127.0.0.1"]')
        site.page("/small", "All is well.", "text/plain")
        site.page("/large", _LINE * 20_000 + "All is well.", "text/plain")
        site.page("/data", json.dumps([{"id": n, "title": _LINE} for n in range(100)]), "application/json")
        model.script(reports("All is well."))
        model.script(*[calls("fetch", url=f"{site.url}/data")] * 20, reports(_LINE * 100), when="/data")
        seeding.introduce(slack)
        chats, job = [telegram.address(place) for place in telegram_chats(telegram)], plan(site.url)

        def addressed(index: int) -> Plan:
            return job.but(destinations={chats[index % len(chats)]: "a chat"}) if to_chats else job

        first, *ids = await seeding.seed(count + 1, (count + 1) * 10, addressed, all_active=True)
        if to_chats:
            await seeding.hand_to_operator()
        history, timed = number(home, "SELECT max(id) FROM runs"), min(count, FEW)
        done = _SENT if to_chats else f"{_FINISHED} AND id > {history}"
        server = await duly.serve()
        # This one loads the libraries.
        await Burst.of(home, [first])
        await time_of(home, f"({done}) > 0", every=0.1)
        burst = await Burst.of(home, ids)
        await burst.seconds()
        before, began = cpu_seconds(server.pid), time.time()
        await time_of(home, f"({done}) > {timed}", every=0.05)
        cpu, seconds, finished = cpu_seconds(server.pid) - before, time.time() - began, number(home, done) - 1
        if burst.lost("queued", "running", "ok"):
            raise SystemExit(f"A run failed.\n{server.log()[-2000:]}")
        figures = f"{cpu / finished * 1000:.1f} ms each, {finished / seconds:.0f} a second"
        print(f"  {label}, {count:,} due: {figures}", flush=True)


KINDS: dict[str, dict[str, Callable[[str], Plan]]] = {
    "message": {
        "a line to Telegram": lambda _: Plan(job="message", text="Stand-up in five minutes"),
        "10 kB to Telegram": lambda _: Plan(job="message", text=_LINE * 100),
    },
    "command": {
        "a line of output": lambda _: Plan(job="command", text="echo done"),
        "7 MB of output": lambda _: Plan(job="command", text="seq 1000000"),
    },
    "check": {
        "a line": lambda site: Plan(job="check", text=f"{site}/small", expect_text="All is well."),
        "a 2 MB page": lambda site: Plan(job="check", text=f"{site}/large", expect_text="All is well."),
    },
    "agent": {
        "one turn": lambda _: Plan(job="agent", text="Say whether all is well"),
        "20 calls of 12 kB": lambda site: Plan(job="agent", text=f"Go through {site}/data"),
    },
}


def main() -> None:
    for kind, sizes in KINDS.items():
        small, large = sizes
        for size, count in ((small, FEW), (small, MANY), (large, LARGE)):
            asyncio.run(measure(f"{kind}, {size}", count, sizes[size], to_chats=kind == "message"))

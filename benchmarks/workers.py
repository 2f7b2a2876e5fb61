"""Agent runs on PostgreSQL: how many finish in a second, by the leader alone and with more and more workers.

The model answers at once, so that only duly is measured. Each run fetches a page, reports, and has its evidence
checked. The page is a few lines, or 30 kB of HTML. The server syncs each commit, and shares the cores with duly and
the stand-ins. Run nothing else meanwhile: the use of the cores is read for the whole machine.
"""

import asyncio
import os
import time
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import func, select, text
from sqlalchemy.orm import Session

from benchmarks import seeding
from benchmarks.rig import cpu_seconds, judge, scratch
from bot.cli.database import open_database
from scheduler.config.settings import load_settings
from scheduler.model.plan import Plan
from storage.database import Database
from storage.tables import Run
from tests.standins.model import calls, model_server, reports
from tests.standins.postgresql import postgresql_server
from tests.standins.site import site_server
from tests.standins.slack import slack_server

RUNS = 200
WARM_UP = 40
ROUNDS = 2
"""The better counts, as a shared host can slow any one of them by a third."""
CORES = len(os.sched_getaffinity(0))
BUSY = 0.9
"""The share of the cores above which they count as used."""

_ROW = '<tr><td><a href="/tickets/{0}">Ticket {0}</a></td><td><b>open</b></td><td>It waits for billing.</td></tr>'
PAGES = {
    "a few lines": ("Three tickets are open.\n" * 40, "text/plain"),
    "30 kB of HTML": (
        f"<html><body><table>{''.join(map(_ROW.format, range(280)))}</table></body></html>",
        "text/html",
    ),
}
CONFIG = 'network.hosts = ["127.0.0.1"]\nlimits.concurrent_runs = 40'
_WRITE_LOCK_IS_HELD = text(
    "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = 1 AND mode = 'ExclusiveLock' AND granted"
)


class Figures(NamedTuple):
    runs_a_second: float
    cores_used: float
    lock_held: float
    leader_seconds: float
    worker_seconds: float

    def __str__(self) -> str:
        return (
            f"{self.runs_a_second:.1f} runs a second; cores {self.cores_used:.0%} used; "
            f"a write is alone {self.lock_held:.0%} of the time; CPU a run: "
            f"leader {self.leader_seconds * 1000:.1f} ms, workers {self.worker_seconds * 1000:.1f} ms"
        )


async def measure(url: str, workers: int, page: tuple[str, str]) -> Figures:
    async with (
        slack_server() as slack,
        site_server() as site,
        model_server() as model,
        scratch(**slack.env, **model.env, DULY_DATABASE_URL=url) as (duly, home),
    ):
        site.page("/", *page)
        model.script(calls("fetch", url=f"{site.url}/"), reports("Three tickets are open."))
        (home / "config.toml").write_text(CONFIG)
        seeding.introduce(slack)
        plan = Plan(job="agent", text=f"See {site.url}/")
        ids = await seeding.seed(WARM_UP + RUNS, 0, lambda _: plan, all_active=True)
        processes = [await duly.serve(), *[await duly.worker() for _ in range(workers)]]
        with closing(open_database(load_settings())) as database:
            await seeding.bring_due(ids[:WARM_UP])
            await _until_finished(database, WARM_UP)
            due = (await seeding.bring_due(ids[WARM_UP:])).timestamp()
            await asyncio.sleep(due - time.time())
            idle_before, before = _idle_seconds(), [cpu_seconds(each.pid) for each in processes]
            lock_held = await _until_finished(database, WARM_UP + RUNS)
        seconds = time.time() - due
        leader, *others = (cpu_seconds(each.pid) - was for each, was in zip(processes, before, strict=True))
        cores_used = 1 - (_idle_seconds() - idle_before) / seconds / CORES
        return Figures(RUNS / seconds, cores_used, lock_held, leader / RUNS, sum(others) / RUNS)


async def _until_finished(database: Database, count: int) -> float:
    """The share of the looks meanwhile that found the write lock held by one alone."""

    def look(db: Session) -> tuple[int, int]:
        succeeded = select(func.count()).where(Run.status == "ok")
        return db.scalar(succeeded), db.scalar(_WRITE_LOCK_IS_HELD)

    held, finished = [], 0
    async with asyncio.timeout(300):
        while finished < count:
            await asyncio.sleep(0.05)
            finished, is_held = await database.read(look)
            held.append(is_held)
    return sum(held) / len(held)


def _idle_seconds() -> float:
    idle, waiting_for_disk = Path("/proc/stat").read_text().split()[4:6]
    return (int(idle) + int(waiting_for_disk)) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    with postgresql_server(durable=True) as cluster:
        for name, page in PAGES.items():
            print(f"  With a page of {name}:")
            counts = range(CORES + 2)
            rounds = [
                [asyncio.run(measure(cluster.create(), workers, page)) for workers in counts] for _ in range(ROUNDS)
            ]
            measured = [max(tries) for tries in zip(*rounds, strict=True)]
            for workers, figures in enumerate(measured):
                print(f"  {workers} workers: {figures}", flush=True)
            _judge_growth(measured)


def _judge_growth(measured: list[Figures]) -> None:
    steps = pairwise(measured[1:])
    grows = all(more.runs_a_second > fewer.runs_a_second or fewer.cores_used > BUSY for fewer, more in steps)
    alone, *shared = (figures.runs_a_second for figures in measured)
    figure = f"at best {max(shared):.1f} runs a second with workers, and {alone:.1f} without"
    judge(figure, "more with workers, and with each one until the cores are used", grows and max(shared) > alone)

"""1,000 agent runs at once, on a model that takes 2 s: duly's CPU time beside that of pydantic-ai alone.

Each run fetches a page, reports, and has its evidence checked: three requests to the model.
"""

import asyncio
import time
from unittest import mock

from aiohttp import web

from benchmarks import plain_agents as plain
from benchmarks import seeding
from benchmarks.burst import Burst
from benchmarks.rig import apart, cpu_seconds, judge, megabytes, scratch, time_of
from scheduler.model.plan import Plan
from scheduler.providers.models import Endpoint
from tests.standins.model import KEY, NAME, Request, Turn, calls, model_server, reports
from tests.standins.site import site_server
from tests.standins.slack import slack_server

RUNS = 1000
THINKING = 2
WARM_UP = 10
"""Runs before the count starts, so that neither side's imports are in it."""

CONFIG = f"""
network.hosts = ["127.0.0.1"]
[budget]
monthly_dollars = {RUNS}
[limits]
concurrent_runs = {RUNS}
concurrent_runs_per_person = {RUNS}
concurrent_runs_per_provider = {RUNS}
"""


async def measure() -> None:
    async with (
        slack_server() as slack,
        site_server() as site,
        model_server() as model,
        scratch(**slack.env, **model.env) as (duly, home),
    ):
        site.page("/", page := "Three tickets are open.\n" * 40, "text/plain")
        model.script(calls("fetch", url=f"{site.url}/"), reports("Three tickets are open."))
        answer, bodies = model._answer, {}

        async def slowly(request: Request, wire: web.Request) -> Turn:
            bodies[request.tools[-1], request.turn] = await wire.json()
            await asyncio.sleep(THINKING)
            return await answer(request, wire)

        (home / "config.toml").write_text(CONFIG)
        seeding.introduce(slack)
        count = WARM_UP + RUNS
        ids = await seeding.seed(
            count, count * 10, lambda n: Plan(job="agent", text=f"{n}: see {site.url}/"), all_active=True
        )
        with mock.patch.object(model, "_answer", slowly):
            server = await duly.serve()
            for some in (ids[:WARM_UP], ids[WARM_UP:]):
                burst = await Burst.of(home, some)
                before = cpu_seconds(server.pid)
                await burst.seconds()
                await time_of(home, "NOT EXISTS (SELECT 1 FROM runs WHERE status IN ('queued', 'running'))", every=0.1)
            whole, took = cpu_seconds(server.pid) - before, time.time() - burst.due
            if burst.lost("ok") or len(model.requests) + len(model.checks) != 3 * count:
                raise SystemExit(f"Not every run went as scripted.\n{server.log()[-2000:]}")
            print(f"  duly: {took:.1f} s from the due time, {whole:.2f} s of CPU, {megabytes(server.pid):.0f} MB")
            script = plain.Script(plain.Opening.of(bodies["report", 0]), page, plain.Opening.of(bodies["verdict", 0]))
            endpoint = Endpoint("compatible", NAME, f"{model.url}/v1", KEY)
            for label, way in (("its Agent", plain.with_agents), ("bare requests", plain.with_requests)):
                asked = len(model.requests) + len(model.checks)
                alone = await apart(plain.cpu_seconds, way, endpoint, script, WARM_UP, RUNS)
                if len(model.requests) + len(model.checks) - asked != 3 * count:
                    raise SystemExit(f"With {label}, pydantic-ai did not make the same requests.")
                figure = f"pydantic-ai alone, with {label}: {alone:.2f} s of CPU; duly takes {whole - alone:.2f} s more"
                judge(figure, "at most as much again", whole - alone <= alone)


def main() -> None:
    asyncio.run(measure())

"""What a box adds to a coding agent's run, on a repository of 200 files. Needs bubblewrap."""

import asyncio
import os
import shutil
import statistics
import time
from datetime import datetime

from benchmarks.rig import add_all, judge, scratch, spread, time_of
from bot.cli.wiring import installed
from scheduler.base.masking import Mask
from scheduler.coding.checkouts import checkouts_of
from scheduler.coding.launch import Launch
from scheduler.config.settings import load_settings
from scheduler.core.installation import Installation
from tests.standins.coder import Coder, Origin, as_toml

FILES = 200
TIMES = 30


async def one_box(duly: Installation) -> dict[str, float]:
    """The seconds of each part. Its agent is a shell that changes a file."""

    async def no_tools(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        pass

    marks = [time.perf_counter()]
    checkouts = await checkouts_of(duly, duly.config.workspaces["shop"], {}, {})
    marks.append(time.perf_counter())
    async with Launch(duly, "shell", checkouts, {}).started(no_tools, print, print) as (box, _):
        await box.line(box.stdout)
        marks.append(time.perf_counter())
        changes = await box.changes()
        marks.append(time.perf_counter())
    marks.append(time.perf_counter())
    if not (changes and "+changed" in changes[0].patch):
        raise SystemExit(f"The box gave no patch: {changes}")
    parts = ("fetch", "box and checkout", "patch", "removal")
    return {part: end - start for part, start, end in zip(parts, marks, marks[1:], strict=False)}


async def measure() -> None:
    async with scratch() as (command, home):
        origin, coder = Origin(home / "origin"), Coder(home / "coder")
        origin.commit({f"module_{number}.py": f"VALUE = {number}\n" * 200 for number in range(FILES)})
        tables = {
            "agents.shell": {"acp": ["sh", "-c", "echo changed > module_1.py; echo ready; read _"]},
            "agents.scripted": coder.settings,
            "workspaces.shop": {"repositories": {"shop": {"url": str(origin.path)}}},
        }
        (home / "config.toml").write_text(as_toml(tables))
        async with installed(load_settings(), Mask()) as (duly, _):
            await one_box(duly)
            before = sum(os.times()[:4])
            boxes = [await one_box(duly) for _ in range(TIMES)]
            cpu = (sum(os.times()[:4]) - before) / TIMES
        totals = [sum(box.values()) for box in boxes]
        judge(f"a box, made and removed: {spread(totals)}", "under 200 ms", statistics.median(totals) < 0.2)
        for part in boxes[0]:
            print(f"    {part}: {spread([box[part] for box in boxes])}")
        print(f"    CPU time, with every child's: {cpu * 1000:.0f} ms a box")

        await command.serve()
        entry = {"prompt": "audit", "agent": "scripted", "workspace": "shop", "verify": False}
        await add_all(command, [entry | {"name": f"a{n}", "when": f"in {n + 5} seconds"} for n in range(TIMES + 1)])
        await time_of(home, f"count(*) > {TIMES} FROM runs WHERE status = 'ok'", every=0.5)
        *runs, _ = await command.json("history", "--limit", str(TIMES + 1))
        ends = ([datetime.fromisoformat(run[key]) for key in ("started_at", "finished_at")] for run in runs)
        print(f"  a whole run of an agent that only reports: {spread([(b - a).total_seconds() for a, b in ends])}")


def main() -> None:
    if shutil.which("bwrap"):
        asyncio.run(measure())
    else:
        print("  not measured: bubblewrap is not installed")

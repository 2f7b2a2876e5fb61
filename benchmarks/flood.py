"""100,000 messages due in the same second, beside 10,000, while another process keeps writing."""

import asyncio
import time
from contextlib import closing
from typing import NamedTuple

from benchmarks import seeding
from benchmarks.burst import Burst, serving
from benchmarks.rig import cpu_seconds, judge, megabytes, percentile_99
from bot.cli.database import open_database
from scheduler.config.settings import load_settings
from storage.access import people
from storage.tables import OPERATOR_ID

FEW, MANY = 10_000, 100_000
HISTORY = 10


class Flood(NamedTuple):
    seconds: float
    cpu_seconds: float
    """With the work that is done before the due time, which is most of a small burst's arithmetic."""
    megabytes: float
    lost: int
    writes: list[float]


async def measure(count: int) -> Flood:
    async with serving(count, seeding.message, HISTORY) as (ids, home, server, *_):
        with closing(open_database(load_settings())) as database:
            before = cpu_seconds(server.pid)
            burst, writes = await Burst.of(home, ids), []
            ended = asyncio.create_task(burst.seconds())
            while not ended.done():
                began = time.perf_counter()
                await database.write(people.change, OPERATOR_ID, zone=("UTC", "Asia/Tokyo")[len(writes) % 2])
                writes.append(time.perf_counter() - began)
                await asyncio.sleep(0.01)
        spent = cpu_seconds(server.pid) - before
        return Flood(ended.result(), spent, megabytes(server.pid, peak=True), burst.lost("ok"), writes)


def main() -> None:
    few, many = asyncio.run(measure(FEW)), asyncio.run(measure(MANY))
    judge(f"{many.lost} of {MANY:,} were lost", "none", many.lost == 0)
    print(f"  {few.seconds:.3g} s from the due time for {FEW:,}, {many.seconds:.3g} for {MANY:,}")
    costs = ("s of CPU", few.cpu_seconds, many.cpu_seconds), ("MB at most", few.megabytes, many.megabytes)
    for unit, less, more in costs:
        figure = f"{less:.3g} {unit} for {FEW:,}, {more:.3g} for {MANY:,}: {more / less:.1f} times as much"
        judge(figure, f"at most {MANY // FEW} times", more / less <= MANY / FEW)
    wait = percentile_99(many.writes)
    figure = f"another process's write took {wait * 1000:.0f} ms at the 99th percentile, of {len(many.writes)}"
    judge(figure, "under 100 ms", wait < 0.1)

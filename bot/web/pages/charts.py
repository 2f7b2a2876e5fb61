"""Work out the geometry of a bar chart, which a template draws."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scheduler.model.deadline import seconds_run
from storage.execution.history import Entry


class Bar(NamedTuple):
    label: str
    value: float
    kind: str = ""
    link: str | None = None


@dataclass(frozen=True)
class Chart:
    title: str
    bars: Sequence[Bar]
    written: Callable[[float], str]

    @property
    def top(self) -> float:
        return max((bar.value for bar in self.bars), default=0)

    def height(self, bar: Bar) -> float:
        """Return a height in percent. Anything above nothing is tall enough to see."""
        return round(max(1.5, 100 * bar.value / self.top), 1) if bar.value > 0 else 0


def seconds(value: float) -> str:
    return f"{value / 60:.1f} min" if value >= 120 else f"{value:.3g} s"


def durations(entries: Sequence[Entry]) -> Chart:
    """Chart the runs' durations, without the time for which a run waited for a person."""
    bars = [
        Bar(
            f"{schedule.name}, run {run.id}",
            seconds_run(run, run.finished_at)
            if run.seconds_spent
            else (run.finished_at - run.started_at).total_seconds(),
            run.status,
            f"/runs/{run.id}",
        )
        for run, schedule, _ in reversed(entries)
        if run.started_at and run.finished_at
    ]
    return Chart("How long the latest runs took", bars, seconds)

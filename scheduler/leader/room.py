"""Count how many runs of each kind may go on at once."""

import logging
import resource
from collections import Counter
from collections.abc import Hashable
from typing import Literal, NamedTuple

from scheduler.config.files import Limits

log = logging.getLogger(__name__)

Pool = Literal["message", "check", "slow"]
"""Each has room of its own, so that what takes a moment never waits for agents and commands."""

FILES_FOR_EACH = {"concurrent_checks": 2, "concurrent_runs": 4, "concurrent_processes": 8}
"""One run may keep this many sockets and pipes open."""
FILES_FOR_THE_REST = 256


class Line(NamedTuple):
    """The runs of one line count against the same limits, and start in the order in which they came."""

    owner_id: int
    pool: Pool
    is_unattended: bool
    provider: Hashable | None = None
    is_process: bool = False

    @property
    def person(self) -> tuple[int, Pool]:
        return self.owner_id, self.pool

    @property
    def pair(self) -> Hashable:
        return self.person, self.provider


class Room:
    """This counts the running runs against each limit that applies to them."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.taken = Counter[Hashable]()

    def take(self, line: Line) -> None:
        self.taken.update(self.limits_on(line).keys())

    def full_for(self, line: Line) -> list[Hashable]:
        """Return the limits that keep this line from starting a run."""
        return [limit for limit, most in self.limits_on(line).items() if self.taken[limit] >= most]

    def limits_on(self, line: Line) -> dict[Hashable, int]:
        limits, per_person = self._limits, self._limits.concurrent_runs_per_person
        total = limits.concurrent_checks if line.pool == "check" else limits.concurrent_runs
        most: dict[Hashable, int] = {line.pool: total, line.person: per_person or total - _spare(total) // 2}
        # One person's runs on one provider leave room for another person there, and for their own elsewhere.
        most[line.pair] = per_person or total - _spare(total)
        if line.provider:
            most[line.provider] = limits.concurrent_runs_per_provider or total - _spare(total) // 2
        if line.is_process:
            most["process"] = processes = limits.concurrent_processes
            most[line.owner_id, "process"] = per_person or processes - _spare(processes) // 2
        return most


def _spare(total: int) -> int:
    return max(1, total // 10) if total > 2 else 0


def fit_to_open_files(limits: Limits) -> Limits:
    """Raise this process's limit on open files to what the runs need. Where it can't be, fewer runs go at once.

    Otherwise a full room would fail healthy checks, and the database and the chats with them.
    """
    needed = sum(getattr(limits, name) * files for name, files in FILES_FOR_EACH.items())
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = FILES_FOR_THE_REST + needed
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    if allowed == wanted:
        return limits
    share = (allowed - FILES_FOR_THE_REST) / needed
    fewer = {name: max(1, int(getattr(limits, name) * share)) for name in FILES_FOR_EACH}
    settings = ", ".join(f"{name} = {most}" for name, most in fewer.items())
    log.warning("I may open only %s files, so I keep to %s. Raise `ulimit -n` to %s.", allowed, settings, wanted)
    return limits.model_copy(update=fewer)

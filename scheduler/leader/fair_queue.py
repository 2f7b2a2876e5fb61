"""Choose which runs start, when more could than there is room for."""

import heapq
import time
from collections import defaultdict, deque
from collections.abc import Hashable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import count

from sqlalchemy.orm import Session

from scheduler.base.errors import Refusal
from scheduler.core.installation import Installation
from scheduler.leader.room import Line, Pool, Room, fit_to_open_files
from scheduler.model.plan import Plan
from storage.execution import runs
from storage.tables import Cause

TIME_TO_START = timedelta(seconds=30)
"""The runs that were last given room get to use up their deadlines before the queue counts as stuck."""
LONG_QUEUE = 200
SECONDS_PER_QUEUED_RUN = 50e-6
"""A long queue is read again only after this, or else reading it at the end of every run would take all the time."""


class FairQueue:
    """Its methods are queries, to be run one at a time. All that it remembers can be read again."""

    def __init__(self, duly: Installation, schedule_id: str | None) -> None:
        self._duly, self._schedule_id = duly, schedule_id
        self._waiting: dict[Line, deque[int]] = {}
        self._stale_at = 0.0
        self._lines: dict[int, tuple[int, Line]] = {}
        """This holds each run's line, with the revision of the schedule that it was worked out from."""
        self._provider = lru_cache(256)(self._find_provider)
        self._limits = fit_to_open_files(duly.config.limits)
        self._room = Room(self._limits)
        self._turn = count(1)
        self._last_turn: dict[tuple[int, Pool], int] = {}
        self._moved_at: dict[Hashable, datetime] = {}
        """This records, for each limit, when a run last started under it."""

    @property
    def any_waiting(self) -> bool:
        return bool(self._waiting)

    def choose(self, db: Session, now: datetime) -> list[int]:
        """The runs to start now. Room goes to the person who has least, and among equals by turns."""
        if not self._waiting or time.monotonic() >= self._stale_at:
            self._read_queue(db)
        if not self._waiting:
            return []
        self._room = room = Room(self._limits)
        for line in self._lines_of(db, runs.taking_room(db)):
            room.take(line)
        chosen = []
        ranked = sorted((self._rank(line), line) for line in self._waiting if not room.full_for(line))
        while ranked:
            rank, line = heapq.heappop(ranked)
            if room.full_for(line):
                continue
            # Ranks only get worse, so one that has not changed is still the best.
            if rank == self._rank(line):
                chosen.append(self._serve(line, now))
            if line in self._waiting:
                heapq.heappush(ranked, (self._rank(line), line))
        return chosen

    def stuck(self, db: Session, since: datetime) -> list[int]:
        """The runs that have waited since then at a limit under which nobody's run has started."""
        moving = {limit for limit, at in self._moved_at.items() if at + TIME_TO_START > since}
        still = (line for line in self._waiting if not moving.issuperset(self._room.full_for(line)))
        unserved = {run_id for line in still for run_id in self._waiting[line]}
        return [run_id for run_id in runs.passed_over(db, since) if run_id in unserved] if unserved else []

    def _rank(self, line: Line) -> tuple[int, ...]:
        taken = self._room.taken
        among_people = taken[line.person], self._last_turn.get(line.person, 0)
        return *among_people, line.is_unattended, taken[line.pair], self._waiting[line][0]

    def _serve(self, line: Line, now: datetime) -> int:
        self._room.take(line)
        self._last_turn[line.person] = next(self._turn)
        self._moved_at |= dict.fromkeys(self._room.limits_on(line), now)
        run_id = self._waiting[line].popleft()
        if not self._waiting[line]:
            del self._waiting[line]
        return run_id

    def _read_queue(self, db: Session) -> None:
        queue, waiting = runs.waiting_for_room(db, self._schedule_id), defaultdict[Line, deque[int]](deque)
        for (run_id, _), line in zip(queue, self._lines_of(db, queue), strict=True):
            waiting[line].append(run_id)
        self._waiting = dict(waiting)
        self._stale_at = time.monotonic() + len(queue) * SECONDS_PER_QUEUED_RUN * (len(queue) > LONG_QUEUE)
        if len(self._lines) > 2 * len(queue) + 4 * (self._limits.concurrent_runs + self._limits.concurrent_checks):
            self._lines = {run_id: self._lines[run_id] for run_id, _ in queue}

    def _lines_of(self, db: Session, found: Sequence[tuple[int, int]]) -> list[Line]:
        known = self._lines
        new = {run_id: revision for run_id, revision in found if run_id not in known or known[run_id][0] != revision}
        for run_id, owner_id, cause, plan in runs.demands(db, list(new)):
            known[run_id] = new[run_id], self._line(owner_id, cause, plan)
        return [known[run_id][1] for run_id, _ in found]

    def _line(self, owner_id: int, cause: Cause, stored_plan: str) -> Line:
        line = Line(owner_id, "slow", is_unattended=cause in ("clock", "trigger"))
        # A run whose plan or model is at fault finds that out when it starts.
        with suppress(ValueError, Refusal):
            plan = Plan.from_text(stored_plan)
            if plan.job in ("message", "check"):
                return line._replace(pool=plan.job)
            if plan.job == "command":
                return line._replace(is_process=True)
            is_process = bool(plan.gate_command or self._duly.config.agent(plan.agent).acp)
            return line._replace(provider=self._provider(plan.agent, plan.model), is_process=is_process)
        return line

    def _find_provider(self, agent: str, model: str | None) -> Hashable:
        settings = self._duly.config.agent(agent)
        if settings.acp:
            # It brings its own account, and names models in its own terms.
            return "coding", agent
        endpoint = self._duly.models.endpoint(model or settings.model)
        return endpoint.provider, endpoint.url

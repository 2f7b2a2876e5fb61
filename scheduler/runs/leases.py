"""Find the runs that their workers have given up. The leader compares no clocks: it watches for renewals."""

import time
from collections.abc import Mapping
from datetime import datetime

from scheduler.base.loops import LOOK_EVERY
from scheduler.base.moments import now
from storage.execution.leases import OFFERED
from storage.execution.runs import Key, Lease

LEASE_SECONDS = 10.0
OFFER_SECONDS = 10.0
"""With less, the leader would take runs from workers that are only busy."""
PAST_DEADLINE_SECONDS = 2.0
"""Each leader counts anew, so leaders that never last would leave a run running for ever."""


class Leases:
    def __init__(self) -> None:
        self._unchanged_for: dict[tuple[Key, datetime], float] = {}
        self._looked_at = time.monotonic()

    def forget(self) -> None:
        """Start counting anew after a write has failed, since the workers' renewals may have failed too."""
        self._unchanged_for = {}

    def lapsed(self, running: Mapping[Key, Lease]) -> dict[Key, datetime]:
        """Return the leases that have run out. Call this at every look while there are leases."""
        # While the leader could not look, the database may have been away for the workers too.
        watched = min(time.monotonic() - self._looked_at, 2 * LOOK_EVERY)
        self._looked_at = time.monotonic()
        leases = ((key, lease.lease_until) for key, lease in running.items() if lease.lease_until)
        self._unchanged_for = {lease: self._unchanged_for.get(lease, -watched) + watched for lease in leases}
        return {
            key: until for (key, until), seconds in self._unchanged_for.items() if seconds >= _patience(running[key])
        }


def _patience(lease: Lease) -> float:
    usual = OFFER_SECONDS if lease.lease_until == OFFERED else LEASE_SECONDS
    return min(usual, PAST_DEADLINE_SECONDS) if lease.deadline_at and lease.deadline_at <= now() else usual

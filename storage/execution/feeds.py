"""Record which entries of a feed a schedule has already reported on."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from storage.execution.runs import OCCURRENCES, SUCCEEDED
from storage.tables import Run, SeenEntry


class Key(NamedTuple):
    """A key is stored as `identity:version`. Format 1 stored the identity alone."""

    identity: str
    version: str = ""


def compare(db: Session, schedule_id: str, changed_at: Mapping[Key, float | None]) -> tuple[list[Key], list[Key]]:
    """Return the entries that are news, and those that were seen but whose version is not yet stored."""
    seen = _last_seen(db, schedule_id)
    # An entry that has gone back to its earlier words is news again: another version has been seen since.
    replaced_in: dict[str, int] = {}
    for key, (run_id, _) in seen.items():
        if key.version and key not in changed_at:
            replaced_in[key.identity] = max(run_id, replaced_in.get(key.identity, 0))
    sharing = Counter(key.identity for key in changed_at)

    def is_current(key: Key) -> bool:
        return key in seen and seen[key][0] >= replaced_in.get(key.identity, 0)

    def is_seen_without_version(key: Key) -> bool:
        is_unambiguous = sharing[key.identity] == 1 and key.identity not in replaced_in
        bare = seen.get(Key(key.identity))
        return bool(bare and is_unambiguous and (changed_at[key] or 0) <= bare[1])

    new: list[Key] = []
    unversioned: list[Key] = []
    for key in changed_at:
        if not is_current(key):
            (unversioned if is_seen_without_version(key) else new).append(key)
    return new, unversioned


def show(db: Session, run_id: int, keys: Collection[Key]) -> None:
    known = db.scalars(select(SeenEntry.key).where(SeenEntry.run_id == run_id))
    if missing := set(map(":".join, keys)).difference(known):
        db.execute(insert(SeenEntry), [{"key": key, "run_id": run_id} for key in missing])


def _last_seen(db: Session, schedule_id: str) -> dict[Key, tuple[int, float]]:
    """The latest successful run that was shown each entry: its id, and when it ended."""
    rows = db.execute(
        select(SeenEntry.key, func.max(Run.id), func.max(Run.finished_at))
        .join(Run)
        .where(Run.schedule_id == schedule_id, Run.status.in_(SUCCEEDED), Run.cause.in_(OCCURRENCES))
        .group_by(SeenEntry.key)
    )
    return {Key(*key.split(":")): (run_id, ended.timestamp() if ended else 0) for key, run_id, ended in rows}

"""Rows that go in together come out as if each had gone in alone."""

from datetime import timedelta

import pytest
from sqlalchemy import select

from storage.bulk import insert_many
from storage.tables import OPERATOR_ID, Run
from tests.harness import MONDAY

TEXTS = ("100% of 'it'", "? and %s", None, ":name", "größer 🙂", "")


@pytest.mark.parametrize("count", [1, 2, 2345])
async def test_shared_varying_and_default_values_are_kept_in_order(duly, count):
    schedule = await duly.add("daily at 9 say hello")
    shared = {"schedule_id": schedule["id"], "actor_id": OPERATOR_ID, "cause": "clock", "status": "ok", "since": None}
    rows = [
        shared
        | {"ready_at": MONDAY, "due_at": MONDAY - timedelta(microseconds=n), "late": n % 2 == 0}
        | {"number": n or None, "text": TEXTS[n % len(TEXTS)]}
        for n in range(count)
    ]

    await duly.installation.db.write(insert_many, Run, rows)

    stored = await duly.installation.db.read(lambda db: db.scalars(select(Run).order_by(Run.id)).all())
    assert [{name: getattr(run, name) for name in rows[0]} for run in stored] == rows
    assert {(run.attempt, run.occurrences) for run in stored} == {(0, 1)}

"""The schema, and the invariants that the database itself holds."""

import asyncio
import math
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import Text, column, create_engine, func, select, table, update
from sqlalchemy.dialects import postgresql
from sqlalchemy.exc import IntegrityError
from sqlalchemy.schema import CreateIndex

from bot.cli.database import open_database
from scheduler.base.errors import Refusal
from scheduler.base.moments import now
from scheduler.config.settings import load_settings
from scheduler.model.outcome import Outcome
from scheduler.runs import claim, recover, start
from scheduler.runs.settle import settle_attempt
from storage.access import spending
from storage.backends.store import FORMAT
from storage.database import LostLeadership
from storage.operations import leadership
from storage.scheduling import claims
from storage.tables import Person, Schedule, Spending, Table


async def test_the_migration_makes_exactly_the_tables_of_the_models(duly):
    with (await duly.operator()).duly.db.reading() as db:
        context = MigrationContext.configure(
            db.connection(), opts={"compare_type": _differ, "include_object": _is_compared}
        )
        assert compare_metadata(context, Table.metadata) == []
        assert context.get_current_revision() == f"{FORMAT:04}"


@pytest.mark.sqlite
def test_the_migrations_make_the_foreign_keys_and_index_conditions_of_the_models(home):
    """Alembic compares no condition, and on SQLite it misreads a key that was added with its column."""
    engine = create_engine("sqlite://")
    Table.metadata.create_all(engine)
    keys = 'SELECT name, "from", "table", on_delete FROM sqlite_master, pragma_foreign_key_list(name) ORDER BY 1, 2'

    with engine.connect() as models:
        for query in (keys, "SELECT sql FROM sqlite_master WHERE type = 'index' AND sql NOT NULL ORDER BY 1"):
            assert home.sql(query) == models.exec_driver_sql(query).all()
    engine.dispose()


def _is_compared(item, name, kind, is_stored, other):
    return kind != "foreign_key_constraint" or bool(os.environ.get("DULY_DATABASE_URL"))


def _differ(context, stored_column, column, stored, wanted):
    """On PostgreSQL, the migration adds a collation to each text."""
    return False if isinstance(stored, Text) and isinstance(wanted, Text) else None


@pytest.mark.sqlite
def test_the_file_is_in_wal_mode(home):
    assert home.sql("PRAGMA journal_mode") == [("wal",)]


def test_each_partial_index_is_partial_on_postgresql_too():
    indexes = [index for table in Table.metadata.tables.values() for index in table.indexes]
    partial = [index for index in indexes if index.dialect_options["sqlite"]["where"] is not None]

    assert partial
    assert all(" WHERE " in str(CreateIndex(index).compile(dialect=postgresql.dialect())) for index in partial)


async def test_a_database_of_a_later_release_is_refused(duly, home):
    await duly.add("daily at 9 say hi")
    await duly.stop()
    home.sql("UPDATE alembic_version SET version_num = '9999'")

    with pytest.raises(Refusal, match="later release"):
        await duly.listed()


@pytest.mark.parametrize(("cause", "status"), [("clock", "ok"), ("person", "queued"), ("person", "running")])
async def test_the_database_refuses_a_second_run_of_a_slot_and_an_overlap(duly, cause, status):
    made = await duly.add("daily at 9 say hi")
    row = {"schedule_id": made["id"], "cause": cause, "actor_id": 1, "status": status}
    row |= dict.fromkeys(("due_at", "ready_at"), now())
    await duly.installation.db.write(claims.add_runs, [row])

    with pytest.raises(IntegrityError):
        await duly.installation.db.write(claims.add_runs, [row])


async def test_a_claim_repeated_or_made_before_an_edit_changes_nothing(duly):
    for name in ("kept", "edited"):
        await duly.add(f"daily at 9 say {name}")
    duly.jump("2027-01-04T09:00+01:00")
    [prepared] = await duly.installation.db.read(claim.prepare, now(), 1)
    await duly.edit("edited", when="daily at 17:00")

    for _ in range(2):
        await duly.installation.write(claim.claim, prepared)

    assert (await duly.statuses("kept"), await duly.statuses("edited")) == (["ok"], ["skipped"])
    assert (await duly.show("edited"))["next_run_at"].startswith("2027-01-04T17:00")


async def test_an_attempt_that_was_replaced_records_nothing(model, duly):
    await duly.add("daily at 9 check")
    queued = await duly.do("run", "check")
    write = duly.installation.write
    [(old, _, _)] = await write(start.start, duly.installation.config, [queued.id])
    await write(recover.after_cut_off, by_crash=True)
    [(new, _, _)] = await write(start.start, duly.installation.config, [queued.id])

    for run, text in ((old, "old"), (new, "new"), (old, "old again")):
        await write(settle_attempt, run.id, run.attempt, Outcome("ok", text))

    assert [run["text"] for run in await duly.history()] == ["new"]


async def test_writers_in_different_processes_never_overwrite_what_another_has_read(duly):
    await duly.add("daily at 9 say hi")

    def count(db):
        schedule = db.scalars(select(Schedule)).one()
        time.sleep(0.002)
        schedule.run_count += 1

    with closing(open_database(load_settings())) as other:
        await asyncio.gather(*(each.write(count) for each in [duly.installation.db, other] * 20))
        assert await other.read(lambda db: db.scalar(select(Schedule.run_count))) == 40


async def test_odd_values_are_stored_and_compared_alike_on_both_databases(duly):
    db, names = (await duly.operator()).duly.db, ["b", "B", "a b", "ab", "a :", "é", "z", "nul\0after"]
    numbers = [math.inf, -math.inf, math.nan, 'a "NaN" \\ Infinity \0 \ud800']
    await db.write(lambda db: db.add_all(Spending(period="", scope=name, warned=numbers) for name in names))

    stored = await db.read(lambda db: db.scalars(select(Spending).order_by(Spending.scope)).all())

    assert [each.scope.replace("\ufffd", "\0") for each in stored] == sorted(names)
    assert [stored[0].warned[index] for index in (0, 1, 3)] == [numbers[index] for index in (0, 1, 3)]
    assert await db.read(lambda db: db.get(Person, 2**62)) is None


async def test_a_write_outlasts_a_dropped_connection_and_so_does_a_read(postgresql, duly):
    await duly.add("daily at 9 say hi")

    assert postgresql.hang_up() >= 2

    assert await duly.installation.db.write(leadership.take, now()) == 1
    assert len(await duly.listed()) == 1


async def test_a_database_that_cannot_hold_every_language_is_refused(postgresql, duly, home):
    home.set(DULY_DATABASE_URL=postgresql.create("TEMPLATE template0 LOCALE_PROVIDER libc ENCODING LATIN1"))

    with pytest.raises(Refusal, match="its encoding is LATIN1"):
        await duly.listed()


async def test_processes_that_start_together_on_an_empty_database_all_get_its_tables(postgresql, cli):
    empty = postgresql.create("")

    started = await asyncio.gather(*(cli("add", "daily at 9 say hi", DULY_DATABASE_URL=empty) for _ in range(3)))

    assert [ended.err for ended in started if ended.code] == []


async def test_a_deposed_leader_changes_nothing(duly):
    db = (await duly.operator()).duly.db
    old = db.during(await db.write(leadership.take, now()))
    await db.write(leadership.take, now())

    with pytest.raises(LostLeadership):
        await old.write(leadership.beat, None)

    assert await db.read(leadership.last_beat) is not None


@pytest.mark.usefixtures("postgresql", "home")
@pytest.mark.parametrize(("subject", "waits"), [("another", False), ("digest", True), (None, True)])
def test_a_write_within_one_subject_holds_up_all_but_those_within_another(subject, waits):
    is_waiting = select(func.count()).select_from(table("pg_locks")).where(~column("granted"))
    with closing(open_database(load_settings())) as one, closing(open_database(load_settings())) as other:

        def write():
            with (other.within(subject) if subject else other).writing() as db:
                return db.scalar(select(Person.name))

        with ThreadPoolExecutor(1) as pool:
            with one.within("digest").writing() as db:
                db.execute(update(Person).values(name="changed"))
                written = pool.submit(write)
                while not (written.done() or db.scalar(is_waiting)):
                    time.sleep(0.005)
            assert (written.result() == "changed") == waits


@pytest.mark.usefixtures("postgresql", "home")
async def test_spending_that_is_added_side_by_side_is_all_counted():
    scopes = ["all", "person:1", "person:2"]

    async def spend(number):
        with closing(open_database(load_settings())) as database:
            for day in range(20):
                theirs = scopes[number:] + scopes[:number]
                totals = await database.within(str(number)).write(spending.add, [f"{day}", "month"], theirs, 0.5, 1)
            return totals["month", "all"]["tokens"]

    assert max(await asyncio.gather(*map(spend, range(3)))) == 60

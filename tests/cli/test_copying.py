"""Backups, and the move from SQLite to PostgreSQL."""

import os
import stat

import psycopg
import pytest
from sqlalchemy import select

from bot.cli.database import open_database
from scheduler.config.settings import load_settings
from storage.tables import Table
from tests.harness import card_for, closed_port
from tests.standins.cast import ALICE, BOB, SUPPORT
from tests.standins.model import calls, reports
from tests.standins.postgresql import PASSWORD


def contents():
    """Every row of the database that the settings name."""
    database = open_database(load_settings())
    with database.reading() as db:
        found = {name: db.execute(select(table)).all() for name, table in Table.metadata.tables.items()}
    database.close()
    return {name: sorted(map(repr, rows)) for name, rows in found.items() if name != "leadership"}


async def lived_in(duly, slack, model, home):
    """Two people, a run that waits for its approval, and run 2, which is gone."""
    model.script(calls("tickets_close", number=7), reports("All closed."))
    await duly.start(slack)
    await duly.add("daily at 9 tidy", writes="ask", owner=slack.account(ALICE), to=slack.address(SUPPORT))
    await duly.add("daily at 17:00 say Grüße 🌍", name="hi", owner=slack.account(BOB))
    await duly.run("tidy")
    await duly.run("hi")
    home.sql("DELETE FROM runs WHERE id = 2")
    home.sql("UPDATE people SET stand_in_id = 3 WHERE id = 2")


async def goes_on(duly, slack, tickets):
    await duly.start(slack)
    await slack.press("Approve", on=card_for(slack, ALICE), by=ALICE, aside=True)
    await duly.reaches("tidy", "ok")
    assert tickets.closed == [7]
    assert (await duly.run("hi"))["id"] == 3


@pytest.mark.thorough
async def test_a_backup_of_a_live_database_is_whole_private_and_usable(
    slack, model, tickets, cli, duly, home, tmp_path
):
    await lived_in(duly, slack, model, home)
    file = tmp_path / "backups" / "it's.db"
    file.parent.mkdir()

    ended = await cli("backup", str(file))

    assert ended.out == f"Saved 2 schedules and 1 run in {file}.\n"
    assert (list(file.parent.iterdir()), stat.S_IMODE(file.stat().st_mode)) == ([file], 0o600)
    await duly.stop()
    before = contents()
    home.set(DULY_DATABASE_URL=f"sqlite:///{file}")
    assert contents() == before
    await goes_on(duly, slack, tickets)


async def test_a_backup_replaces_nothing_and_names_what_is_in_its_way(cli, tmp_path):
    await cli("add", "daily at 9 say hi")
    (taken := tmp_path / "taken").write_text("precious")
    (tmp_path / "link").symlink_to(tmp_path / "nowhere")

    for name, cause in (("taken", "exists"), ("link", "exists"), ("no/folder", "No such file")):
        ended = await cli("backup", str(tmp_path / name))
        assert (ended.code, cause in ended.err) == (1, True)
    assert taken.read_text() == "precious"


async def test_an_installation_moves_whole_and_goes_on(postgresql, slack, model, tickets, cli, duly, home):
    url = os.environ["DULY_DATABASE_URL"]
    home.set(DULY_DATABASE_URL="")
    await lived_in(duly, slack, model, home)
    assert "Stop it" in (await cli("move", DULY_DATABASE_URL=url)).err
    await duly.stop()
    before = contents()
    home.set(DULY_DATABASE_URL=url)
    assert "Bring it over with `duly move`" in (await cli("doctor")).out
    await cli("run-due")

    ended = await cli("move")

    assert "Moved 2 schedules and 1 run" in ended.out
    assert contents() == before
    await goes_on(duly, slack, tickets)
    await duly.stop()
    assert not (home.path / "duly.db").exists()
    [old] = home.path.glob("duly.db.moved-*")
    assert "already holds" in (await cli("move", str(old))).err
    assert len(await duly.history()) == 2
    assert "has been moved to PostgreSQL" in (await cli("list", DULY_DATABASE_URL="")).err


async def test_a_file_that_is_not_dulys_is_not_moved(postgresql, cli, tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "dump.sql").write_text("-- PostgreSQL database dump\n" * 100)

    assert "no database at" in (await cli("move")).err
    assert "not a database of duly's" in (await cli("move", str(tmp_path / "empty"))).err
    assert f"I can't open {tmp_path / 'dump.sql'}: file is not" in (await cli("move", str(tmp_path / "dump.sql"))).err


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("command", "url", "cause"),
    [
        ("worker", "", "Workers share a PostgreSQL database"),
        ("move", "", "needs a PostgreSQL database"),
        ("list", f"mysql://duly:{PASSWORD}@127.0.0.1/duly", "neither PostgreSQL nor"),
        ("list", f"postgresql://duly:a@{PASSWORD}@127.0.0.1/duly", "write @ as %40"),
        ("list", f"postgresql://duly:{PASSWORD}/duly", "must look like"),
        ("list", f"postgresql://duly:{PASSWORD}@127.0.0.1:PORT/duly", "duly on 127.0.0.1 (PostgreSQL): connection"),
        ("list", f"postgresql://127.0.0.1:PORT/duly?password={PASSWORD}&typo=1", 'option "typo"'),
    ],
)
async def test_an_address_of_no_use_gets_one_sentence_without_its_password(cli, command, url, cause):
    ended = await cli(command, DULY_DATABASE_URL=url.replace("PORT", str(closed_port())))

    assert (ended.code, len(ended.err.splitlines())) == (1, 1)
    assert cause in ended.err
    assert PASSWORD not in ended.err


async def test_a_move_that_fails_halfway_leaves_no_tables_that_could_pass_for_an_installation(postgresql, cli, home):
    home.set(DULY_DATABASE_URL="")
    await cli("add", "daily at 9 say hi")
    home.sql("UPDATE schedules SET revision = 'not a number'")
    url = postgresql.create("")

    assert (await cli("move", DULY_DATABASE_URL=url)).code == 1

    with psycopg.connect(url) as link:
        assert link.execute("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'").fetchone() == (0,)

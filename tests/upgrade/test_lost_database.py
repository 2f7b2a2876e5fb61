"""A database that is lost or swapped is never taken for a new installation, and a key is never replaced."""

import os
import shutil
from contextlib import closing

import pytest

from bot.cli.database import open_database
from scheduler.base.errors import Refusal
from scheduler.config.settings import load_settings
from scheduler.core import credentials
from storage.backends.store import Unusable
from tests.standins.cast import ADA, ALICE

SECRET = "dummy-own-secret"
SWAPS = {
    "removed": lambda other, file: file.unlink(),
    "emptied": lambda other, file: os.truncate(file, 0),
    "moved over": shutil.move,
    "copied over": shutil.copyfile,
}


@pytest.mark.sqlite
@pytest.mark.parametrize("how", ["removed", "emptied"])
async def test_a_lost_file_is_refused_until_the_operator_starts_afresh(duly, home, how):
    await duly.add("daily at 9 say hi")
    await duly.stop()
    SWAPS[how](None, home.path / "duly.db")

    for _ in range(2):
        with pytest.raises(Refusal, match=r"now missing or empty\. Restore a backup; .* delete .*used-databases"):
            await duly.listed()

    (home.path / "used-databases").unlink()
    assert await duly.listed() == []


async def test_a_postgresql_database_that_was_made_anew_is_refused(postgresql, duly, home):
    await duly.add("daily at 9 say hi")
    home.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    await duly.stop()

    with pytest.raises(Refusal, match="now missing or empty"):
        await duly.listed()


@pytest.mark.sqlite
@pytest.mark.parametrize("how", SWAPS)
async def test_a_file_that_is_swapped_under_a_server_stops_it_and_confirms_nothing(duly, home, tmp_path, how):
    home.set(DULY_DATABASE_URL=f"sqlite:///{tmp_path / 'other.db'}")
    open_database(load_settings()).close()
    home.set(DULY_DATABASE_URL="")
    await duly.start()

    SWAPS[how](tmp_path / "other.db", home.path / "duly.db")

    with pytest.raises(Unusable, match="replaced while duly was running"):
        await duly.add("daily at 9 say hi")
    with pytest.raises(Unusable, match="replaced while duly was running"):
        await duly.ended()
    await duly.stop()
    with pytest.raises(Refusal, match=r"Then delete .*duly\.db\.replaced"):
        await duly.listed()


@pytest.fixture
def inbox(home, tickets):
    home.write("config.toml", '[tools.tickets]\ncredential = "MAIL"')


def stored_secret():
    with closing(open_database(load_settings())) as database, database.reading() as db:
        return credentials.get(db, 1, "tickets")


@pytest.mark.usefixtures("inbox")
@pytest.mark.thorough
async def test_a_backup_restores_on_a_fresh_machine_with_the_key_and_makes_no_other(cli, home, tmp_path):
    await cli("credential", "tickets", typed=SECRET)
    (fresh := tmp_path / "fresh").mkdir()
    await cli("backup", str(fresh / "duly.db"))
    assert SECRET.encode() not in (fresh / "duly.db").read_bytes()
    shutil.copy(home.path / "config.toml", fresh)
    shutil.copy(home.path / "mcp.json", fresh)
    home.set(DULY_HOME=str(fresh), DULY_DATABASE_URL="")

    assert "DULY_SECRET_KEY is not set" in (await cli("credential", "tickets", typed="another")).err
    assert not (fresh / ".env").exists()
    (fresh / ".env").write_text(f"DULY_SECRET_KEY={'x' * 40}")
    with pytest.raises(Refusal, match="is not the key that they were encrypted with"):
        stored_secret()
    shutil.copy(home.path / ".env", fresh)
    assert stored_secret() == SECRET


@pytest.mark.usefixtures("inbox")
async def test_the_operator_can_start_over_when_the_key_is_lost(cli, home):
    await cli("credential", "tickets", typed="lost")
    (home.path / ".env").unlink()

    assert (await cli("credential", "--forget-unreadable")).out == "Removed 1 credential.\nthe operator: tickets\n"
    await cli("credential", "tickets", typed=SECRET)

    assert stored_secret() == SECRET


@pytest.mark.sqlite
async def test_erasing_a_person_leaves_nothing_of_theirs_in_the_file_or_its_log(slack, duly, home, cli):
    await duly.start(slack)
    await duly.add("daily at 9 remind me of the dentist", owner=slack.account(ALICE))
    await duly.installation.db.write(credentials.put, 2, "tickets", SECRET)
    [(encrypted,)] = home.sql("SELECT encrypted FROM credentials")

    await slack.press("Erase", on=await slack.command("people erase @alice", by=ADA), by=ADA)

    # Another process reads the files, since closing one here would drop this process's locks on it.
    grep = await cli.start("grep", "-rl", "-e", "dentist", "-e", encrypted, home.path)
    assert (await grep.wait(), grep.log()) == (1, "")


async def test_doctor_finds_a_wrong_key_and_a_missing_column(cli, home):
    home.sql("INSERT INTO credentials VALUES (1, 'tickets', 'made with another key')")
    assert "✗ I can't read the personal credentials" in (await cli("doctor")).out

    home.sql("ALTER TABLE audit DROP COLUMN detail")
    assert "✗ The database lacks audit.detail" in (await cli("doctor")).out

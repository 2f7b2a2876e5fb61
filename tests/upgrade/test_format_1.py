"""What the first release stored goes on working. `format-1/record.py` says how that release made the dumps."""

import asyncio
import hashlib
import re
import stat
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import pytest

from bot.cli.database import open_database
from scheduler.base.errors import Refusal
from scheduler.config.settings import load_settings
from scheduler.core import credentials
from storage.backends import postgresql, sqlite
from storage.backends.store import FORMAT, Unusable
from storage.execution import worker_queue
from tests.standins.cast import ADA, ALICE, BOB, LEADS, OSCAR, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports
from tests.upgrade.conftest import Released

ROOT = Path(__file__).parents[2]
RELEASED_MIGRATIONS = {"0001_initial.py": "b45b1bfbba46994806e2733ea0238b02b524e8f9cee7a91f2c2fc5d565b0188a"}
REWRITTEN = {"alembic_version.version_num", "audit.action", "credentials.secret", "findings.title"}
"""The columns whose values a migration changes. The stories below show that their meaning is kept."""


def upgrade():
    open_database(load_settings()).close()


def contents(released):
    tables = re.findall(r'create_table\(\s*"(\w+)"', (ROOT / "storage/migrations/versions/0001_initial.py").read_text())
    return {table: released.sql(f"SELECT * FROM {table}") for table in (*tables, "alembic_version")}


@pytest.fixture(autouse=True)
def _little_patience(monkeypatch):
    for store in (sqlite, postgresql):
        monkeypatch.setattr(store, "STOP_PATIENCE", 0.5)


def test_a_released_migration_is_never_edited():
    for name, digest in RELEASED_MIGRATIONS.items():
        assert hashlib.sha256((ROOT / "storage/migrations/versions" / name).read_bytes()).hexdigest() == digest


@pytest.mark.thorough
async def test_the_version_names_the_release_and_its_format_as_the_changelog_does(cli):
    printed = (await cli("--version")).out

    assert printed == f"duly {version('duly')} (database format {FORMAT})\n"
    assert re.search(r"(?m)^## (.*)", (ROOT / "CHANGELOG.md").read_text())[1] == printed.removeprefix("duly ").strip()


def test_every_row_of_every_table_is_kept(released):
    before = contents(released)

    upgrade()

    after = contents(released)
    for table, rows in before.items():
        kept = [column for column in rows[0] if f"{table}.{column}" not in REWRITTEN]
        old, new = (sorted(repr([row[column] for column in kept]) for row in each) for each in (rows, after[table]))
        assert new == old, table


async def test_cards_runs_tokens_and_triggers_go_on(released, slack, telegram, model, tickets, web, duly, home):
    model.script(calls("tickets_list_open"), calls("tickets_close", number=9), reports("Closed 9."), when="halfway")
    model.script(reports("Finished."))
    cards = {
        name: released.card(name, telegram if "room" in card else slack)
        for name, card in released.held["cards"].items()
    }
    held = released.held

    await duly.start(slack, telegram)
    await duly.live(minutes=11)

    # The half-finished run goes on after its write, and the message that was held up arrives.
    assert tickets.calls == []
    assert (await duly.history("halfway"))[-1]["text"] == "Closed 9."
    assert sum("Grüße 🌍 standup" in message.text for message in slack.messages(SUPPORT)) == 1

    await slack.press("Approve", on=cards["slack approval"], by=ALICE, aside=True)
    await duly.reaches("tidy", "ok")
    await telegram.press("Approve", on=cards["telegram approval"], by=BOB, aside=True)
    await duly.reaches("sweep", "ok")
    assert tickets.closed == [7, 8]
    await slack.press("Blue", on=cards["question"], by=BOB, aside=True)
    await duly.reaches("paint", "ok")
    assert "Blue" in model.results[0]

    await slack.press("Acknowledge", on=cards["alert"], by=ALICE, aside=True)
    await duly.settled()
    assert "Acknowledged by Alice" in cards["alert"].text
    assert "Done" in (await slack.press("Done", on=cards["reminder"], by=ALICE)).text
    assert "Scheduled" in (await slack.press("Confirm", on=cards["preview"], by=ALICE)).text
    await slack.press("Undo", on=cards["removal"], by=ALICE)
    assert (await duly.show("removed"))["status"] == "active"
    await slack.tell("@duly what was that?", by=ALICE, reply_to=cards["report"])
    await eventually(lambda: "Finished." in slack.messages(LEADS)[-1].text)
    assert "One entry." in " ".join(model.requests[-1].prompts)

    assert "hooked" in str((await web("GET", "/api/schedules", held["token"])).body)
    assert "standup" in (await web("GET", "/", cookie=held["cookie"])).body
    assert (await web("POST", held["trigger"], data="It broke.")).status == 202
    await duly.reaches("hooked", "ok")
    await telegram.type(f"/start {held['invitation']}", by=OSCAR)
    assert "not let in" not in (await telegram.command("list", by=OSCAR)).text

    for person, verb in ((ALICE, "show shop"), (ALICE, "history shop"), (ALICE, "findings"), (ADA, "audit")):
        assert "dummy-shop" not in (await slack.command(verb, by=person)).text


@pytest.mark.thorough
async def test_skips_and_pauses_end_as_they_would_have(released, slack, model, duly):
    await duly.start(slack)

    await duly.live("2027-01-04T08:30:01+01:00")
    assert [await duly.statuses(name) for name in ("standup", "skipped")] == [["ok", "ok"], ["skipped"]]
    await duly.live("2027-01-06T00:01+01:00")
    assert [(await duly.show(name))["status"] for name in ("resting", "held", "broken")] == ["active", *["paused"] * 2]
    await slack.command("resume all", by=ADA)
    assert [(await duly.show(name))["status"] for name in ("held", "broken")] == ["active", "paused"]


def test_a_credential_is_encrypted_with_a_new_key(released, home):
    [stored] = released.sql("SELECT * FROM credentials")

    with closing(open_database(load_settings())) as database, database.reading() as db:
        assert credentials.get(db, stored["person_id"], "inbox") == "dummy-own-secret"
        files = [path for path in home.path.iterdir() if path.suffix != ".backup"]
        assert "DULY_SECRET_KEY=" in (home.path / ".env").read_text()

    assert "dummy-own-secret" not in str(released.sql("SELECT * FROM credentials"))
    assert [path for path in files if path.exists() and b"dummy-own-secret" in path.read_bytes()] == []


@pytest.mark.sqlite
def test_the_file_is_backed_up_once_before_it_is_migrated(released, home, capsys):
    before = contents(released)

    upgrade()
    upgrade()

    [released.file] = home.path.glob("duly.db.format-1.*.backup")
    assert (
        capsys.readouterr().err
        == f"Upgraded the database to format {FORMAT}. A copy in format 1 is in {released.file}.\n"
    )
    assert stat.S_IMODE(released.file.stat().st_mode) == 0o600
    assert contents(released) == before


def test_nothing_is_migrated_while_an_older_process_is_connected(released, home):
    before = contents(released)

    with closing(released.connect()) as standby:
        standby.execute("SELECT * FROM leadership").fetchall()
        with pytest.raises(Refusal, match="Stop every server, standby and worker"):
            upgrade()

    assert contents(released) == before
    assert list(home.path.glob("*.backup")) == []
    upgrade()


def test_a_database_from_before_the_first_release_is_refused_and_left_as_it_is(released):
    released.sql("ALTER TABLE audit DROP COLUMN detail")
    before = contents(released)

    with pytest.raises(Refusal, match=r"no release of duly made it: it lacks audit\.detail"):
        upgrade()

    assert contents(released) == before


async def test_processes_that_start_together_migrate_once(released, cli):
    ended = await asyncio.gather(*(cli("list") for _ in range(3)))

    assert [each.code for each in ended] == [0, 0, 0]
    assert sum("Upgraded" in each.err for each in ended) == 1


async def test_a_backup_of_the_first_release_moves_to_postgresql_and_stays_as_it_is(postgresql, home, site, cli):
    old = Released(home, None, site.url)
    old.file = old.file.rename(old.file.with_name("backup.db"))

    assert "Moved 14 schedules" in (await cli("move", str(old.file))).out

    assert old.sql("SELECT * FROM alembic_version") == [{"version_num": "0001"}]


@pytest.mark.usefixtures("postgresql")
def test_procrastinates_tables_are_made_anew_for_its_installed_version(released):
    released.sql("INSERT INTO procrastinate_jobs (queue_name, task_name) VALUES ('default', 'old')")

    with closing(open_database(load_settings())) as database:
        for run_id in (1, 2):
            with database.writing() as db:
                worker_queue.prepare(db)
            with database.reading() as db:
                worker_queue.send(db, [(run_id, 1)])
        assert [job["args"]["run_id"] for job in released.sql("SELECT args FROM procrastinate_jobs")] == [1, 2]

        released.sql("COMMENT ON TABLE procrastinate_jobs IS '99.00.00_01_pre_later'")
        with pytest.raises(Unusable, match="newer Procrastinate"), database.writing() as db:
            worker_queue.prepare(db)


def test_only_a_name_that_holds_a_secret_is_changed(released):
    login = '{"job": "check", "text": "https://monitor:hunter2@example.com/up"}'
    names = {"tidy": "standup 9:30@office", "news": "author=bob design=v2", "held": "PGPASSWORD=hunter2 psql"}
    for old, new in (names | {"shop": "monitor:hunter2@example.com/up"}).items():
        released.sql(f"UPDATE schedules SET name = '{new}' WHERE name = '{old}'")
    released.sql(f"UPDATE schedules SET plan = '{login}' WHERE name_key = 'shop'")

    upgrade()

    after = {row["name"].partition(" (")[0] for row in released.sql("SELECT name FROM schedules")}
    assert after >= {names["tidy"], names["news"], "PGPASSWORD=… psql", "example.com/up"}

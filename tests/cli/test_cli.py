"""The `duly` command, as an operator uses it."""

import json
import re
import stat
from datetime import datetime

import pytest

from tests.harness import closed_port
from tests.standins.cast import FINANCE, OSCAR, SUPPORT
from tests.standins.model import KEY, says
from tests.standins.telegram import TOKEN


async def test_with_no_settings_the_terminal_previews_confirms_and_delivers(cli):
    ended = await cli(typed="\ufeffin 1 second say hello \x1b[2Jthere\r\n\r\n1\r\n", DULY_TIMEZONE="")

    assert ended.code == 0
    assert "[1] Confirm  [2] Edit  [3] Cancel" in ended.out
    assert ended.out.rstrip().endswith("\nhello [2Jthere")


async def test_a_terminal_beside_a_server_gets_its_own_results(cli):
    await cli.serve()

    ended = await cli(typed="in 1 second say hello\nconfirm\n")

    assert ended.out.rstrip().endswith("\n\nhello")


async def test_a_schedule_can_be_added_run_edited_paused_and_removed(cli):
    added = await cli.json(
        "add", "--when", "every weekday at 8:30", "--command", "echo run {{runCount}}", "--name", "n"
    )
    assert {"id", "name", "status", "zone", "rrule", "next_run_at", "warning"} <= added.keys()
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT08:30:00\.0+\+0[12]:00", added["next_run_at"])

    assert (await cli("run", "n")).out == "run 1\n"
    second = await cli.json("run", added["id"])
    assert await cli.json("history", "n", "--limit", "1") == [second]
    assert (second["schedule_id"], second["status"], second["text"]) == (added["id"], "ok", "run 2")

    assert "T10:15" in (await cli.json("edit", "n", "--when", "daily at 10:15"))["next_run_at"]
    assert (await cli.json("pause", "n"))["next_run_at"] is None
    assert (await cli.json("resume", "n"))["status"] == "active"
    await cli("remove", "n")
    assert await cli.json("list") == []


async def test_a_failed_run_exits_with_an_error(cli):
    await cli("add", "daily at 9", "--command", "echo disk full; exit 3", "--name", "backup")

    ended = await cli("run", "backup")

    assert (ended.code, ended.err) == (1, "The command exited with status 3: disk full\n")


async def test_run_leads_for_its_own_schedule_only_and_run_due_for_one_pass(slack, cli, home):
    await cli("add", "in 1 day say due", "--to", "#support")
    home.make_due("due")
    await cli("add", "daily at 9 say asked", "--to", slack.address(SUPPORT))

    await cli("run", "asked")
    assert [message.text for message in slack.messages(SUPPORT)] == ["asked"]

    assert [run["text"] for run in await cli.json("run-due")] == ["due"]
    assert await cli.json("run-due") == []
    assert [message.text for message in slack.messages(SUPPORT)] == ["asked", "due"]


async def test_processes_in_different_zones_agree_on_the_next_run(cli):
    added = await cli.json("add", "in 2 seconds say hi", DULY_TIMEZONE="", TZ="America/Chicago")
    assert added["zone"] == "America/Chicago"

    await cli.serve()
    while not (runs := await cli.json("history", TZ="Asia/Tokyo")):
        pass

    assert runs[0]["due_at"] == added["next_run_at"]
    assert datetime.fromisoformat(runs[0]["started_at"]) >= datetime.fromisoformat(added["next_run_at"])


async def test_with_nothing_keeping_time_the_confirmation_warns_and_health_fails(cli):
    assert "Nothing is keeping time" in (await cli("add", "daily at 9 say hi")).err
    assert (await cli("health")).code == 1

    await cli.serve()
    assert (await cli("health")).code == 0


@pytest.mark.sqlite
async def test_an_export_imports_elsewhere_and_a_second_import_makes_no_copies(model, cli, tmp_path):
    await cli("add", "every other week on Tuesday at 9 Tokyo time say héllo", "--to", "dm", "--paused")
    await cli("add", "*/10 * * * *", "--command", "true", "--deadline", "90", "--late-limit", "5")
    await cli("add", "on the last Friday of the month at 16:00", "--prompt", "one\ntwo", "--model", "other")
    exported = (await cli("export")).out
    (tmp_path / "saved.json").write_text(exported, encoding="utf-8-sig", newline="\r\n")
    elsewhere = {"DULY_HOME": str(tmp_path / "elsewhere")}

    assert "Imported 3 schedules" in (await cli("import", tmp_path / "saved.json", **elsewhere)).out
    assert "no run left: 3" in (await cli("import", "-", typed=exported, **elsewhere)).out
    assert (await cli("export", **elsewhere)).out == exported


async def test_an_import_with_a_bad_entry_imports_nothing_and_names_each(cli):
    good = {"when": "daily at 9", "message": "hi"}
    entries = [good, good | {"tz": "Mars/Olympus"}, good | {"mesage": "hi"}, 7]

    ended = await cli("import", "-", typed=json.dumps(entries))

    assert ended.code == 1
    assert re.findall(r"Entry (\d)", ended.err) == ["2", "3", "4"]
    assert await cli.json("list") == []


async def test_when_shows_a_timing_or_its_readings(cli):
    assert "Every weekday at 08:30 (Asia/Tokyo)" in (await cli("when", "every weekday at 8:30", "--tz", "tokyo")).out

    ambiguous = await cli("when", "biweekly")
    assert (ambiguous.code, ambiguous.out) == (1, "")
    assert len(ambiguous.err.splitlines()) > 2


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("config.toml", "[tools.git\n", r"config\.toml: .*line 1"),
        ("config.toml", '[tools.githb]\napproval = { "*" = "always" }', r"\[tools\.githb\], but mcp\.json has no such"),
        ("config.toml", "[tools.git]\npeeple = []", r"config\.toml, tools\.git\.peeple is not a known setting"),
        ("mcp.json", '{"mcpServers": {,}}', r"mcp\.json: .*line 1"),
        ("mcp.json", '{"mcpServers": {"git": {"env": {"TOKEN": "s3cret-value"}}}}', r'git: a server needs .*"command"'),
        (".env", "DULY_ADMINS=alice", r"DULY_ADMINS.*“alice” is not an account"),
        ("duly.db", "not a database, but long enough to be read as one" * 9, r"duly\.db: file is not a database"),
    ],
)
async def test_a_broken_file_gets_one_sentence_and_is_left_as_it_is(cli, home, file, content, cause):
    home.write(file, content)

    ended = await cli("serve")

    assert ended.code == 1
    assert re.fullmatch(rf"[^\n]*{cause}[^\n]*\n", ended.err)
    assert "s3cret" not in ended.err
    assert (home.path / file).read_text() == content


async def test_text_as_other_systems_write_it_is_taken_as_meant(cli):
    await cli("add", "daily at 9 say hi", "--name", "cafe\N{COMBINING ACUTE ACCENT}", "--to", "THREAD,Terminal")

    assert (await cli.json("show", "CAFÉ"))["destinations"] == ["terminal"]
    assert "cafe?" in (await cli("list", PYTHONIOENCODING="ascii")).out
    assert "no schedule called" in (await cli("show", b"caf\xe9")).err


async def test_an_unknown_zone_is_named(cli):
    for ended in (
        await cli("list", DULY_TIMEZONE="Mars/Olympus"),
        await cli("add", "daily say hi", "--tz", "Mars/Olympus"),
    ):
        assert (ended.code, ended.err.count("\n")) == (1, 1)
        assert "Mars/Olympus" in ended.err


async def test_a_channel_that_the_bot_is_not_in_is_named(slack, cli):
    ended = await cli("add", "daily at 9 say hi", "--to", slack.address(FINANCE))

    assert (ended.code, ended.err.count("\n")) == (1, 1)
    assert "#finance" in ended.err
    assert await cli.json("list") == []


async def test_a_wrong_token_is_named_and_never_shown(chat, cli):
    for name in (name for name in chat.env if name.endswith("_TOKEN")):
        wrong = chat.env[name][:-4] + "oops"
        for ended in (await cli("serve", **{name: wrong}), await cli("doctor", **{name: wrong})):
            assert ended.code == 1
            assert name in ended.out + ended.err
            assert wrong[-12:] not in ended.out + ended.err


async def test_an_unreachable_model_is_named_by_a_run_and_by_doctor(model, cli, home):
    home.set(DULY_MODEL_URL=f"http://127.0.0.1:{closed_port()}/v1")
    await cli("add", "daily at 9 check")

    ran, checked = await cli("run", "check"), await cli("doctor")

    assert ran.err == "I can't reach the model scripted. Check its server and DULY_MODEL_URL.\n"
    assert f"✗ {ran.err}" in checked.out
    assert (await cli.json("show", "check"))["status"] == "active"


async def test_doctor_tries_everything_that_is_set_up(slack, telegram, model, tickets, cli, home):
    ended = await cli("doctor")
    assert ended.code == 0
    for part in ("Slack", "Telegram", "can call a tool", "The tool server tickets has 7 tools"):
        assert part in ended.out

    model.script(says("I have no tools."))
    home.write("mcp.json", {"mcpServers": {"tickets": {"command": "no-such-program"}}})
    slack.scopes.remove("channels:history")
    failed = "\n".join(check["text"] for check in await cli.json("doctor") if not check["passed"])
    for part in ("channels:history", "did not call a tool", "no-such-program: not found"):
        assert part in failed


async def test_doctor_finds_a_misspelt_setting(cli, home):
    home.write(".env", "DULY_DATABASE_URI=sqlite:///other.db\nDULY_GITHUB_TOKEN=for-a-tool-server")

    [fault] = [check["text"] for check in await cli.json("doctor") if not check["passed"]]

    assert fault == "DULY_DATABASE_URI is not a setting. Did you mean DULY_DATABASE_URL?"


async def test_doctor_finds_each_rule_that_names_no_tool(tickets, cli, home):
    rules = '{ "tickets_cl*" = "always", close = "always", send_email = "always", tikets_close = "always" }'
    home.write("config.toml", f"[agents.triage]\napproval = {rules}")
    [of_agent] = [check["text"] for check in await cli.json("doctor") if not check["passed"]]
    home.write("config.toml", '[tools.tickets.classes]\nclose = "write"\nclsoe = "write"')
    [of_server] = [check["text"] for check in await cli.json("doctor") if not check["passed"]]

    assert "[agents.triage] in config.toml names tikets_close" in of_agent
    assert "[tools.tickets] in config.toml names clsoe" in of_server


@pytest.mark.sqlite
async def test_init_saves_the_answers_and_its_link_makes_an_admin(telegram, model, cli, home):
    home.set(TELEGRAM_BOT_TOKEN="", DULY_TIMEZONE="", DULY_MODEL="", DULY_MODEL_URL="", DULY_MODEL_KEY="")
    answers = ["", TOKEN, "Mars", "Lisbon", f"{model.url}/v1", KEY, "2"]

    ended = await cli("init", typed="\n".join(answers))
    saved = (home.path / ".env").read_text()
    await cli("init", typed="")

    assert "1. scripted\n  2. other" in ended.out
    assert "Mars" in ended.err
    assert TOKEN not in ended.out
    assert "DULY_MODEL=other" in saved
    assert (home.path / ".env").read_text() == saved
    assert {stat.S_IMODE((home.path / name).stat().st_mode) for name in (".env", "duly.db")} == {0o600}
    assert (await cli.json("when", "daily"))["zone"] == "Europe/Lisbon"
    await cli.serve()
    await telegram.connected()
    code = re.search(r"\?start=(\S+)", ended.out)[1]
    assert "You are an admin" in (await telegram.type(f"/start {code}", by=OSCAR)).text


async def test_listing_loads_no_model_or_chat_library(slack, telegram, model, tickets, cli):
    await cli("add", "daily at 9 check", "--to", "#support")

    loaded = (await cli("list", PYTHONPROFILEIMPORTTIME="1")).err

    assert "sqlalchemy" in loaded
    assert (
        re.findall(r"\| +(pydantic_ai|openai|mcp|slack_sdk|telegram|alembic|apscheduler)$", loaded, re.MULTILINE) == []
    )

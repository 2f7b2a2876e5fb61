"""In and out: crontabs, exports, and what is pruned."""

import csv
import io
import json

import pytest
from icalendar import Calendar

from bot.commands.exchange import files, importing
from scheduler.base.errors import Refusal
from scheduler.leader import upkeep
from storage.execution import steps
from storage.operations import pruning
from tests.harness import schedule
from tests.standins.cast import ADA, ALICE, BOB, OSCAR, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports

CRONTAB = """\
# Nightly work
MAILTO=ops@example.com
GREETING = "hello  there"
0 3 * * * echo "$GREETING" $(date +\\%Y)

CRON_TZ=Asia/Tokyo
*/15 9-17 * * mon-fri cat%first%second
@weekly echo it's # a comment
"""


async def imported(duly, text, **options):
    return await importing.import_all(await duly.operator(), text, **options)


async def test_a_crontab_arrives_paused_and_runs_as_cron_would_run_it(duly):
    result = await imported(duly, CRONTAB.replace("it's", "weekly"), tz="America/Chicago")
    await duly.start()

    assert [verdict.partition(":")[0] for verdict in result.verdicts] == [f"Line {n}" for n in (2, 3, 4, 6, 7, 8)]
    shown = [await duly.show(each.id) for each in result.made]
    assert {(each["status"], each["mode"]) for each in shown} == {("paused", "alert")}
    assert [each["zone"] for each in shown] == ["America/Chicago", "Asia/Tokyo", "Asia/Tokyo"]
    outputs = [(await duly.run(each.id))["text"] for each in result.made]
    assert [outputs[0][:-4], *outputs[1:]] == ["hello  there ", "first\nsecond", "weekly"]


async def test_a_cron_line_has_no_deadline_and_does_not_catch_up(duly):
    [line] = (await imported(duly, "0 9 * * * true", tz="UTC")).made
    await duly.do("resume", line.id)
    duly.jump("2027-01-04T09:30Z")
    await duly.start()
    await duly.settled()

    assert await duly.statuses() == ["expired"]
    assert json.loads(line.plan)["deadline"] > 500_000


async def test_a_user_of_this_machine_is_not_taken_for_a_command_unless_it_is_a_program_too(duly):
    assert len((await imported(duly, "0 3 * * * sync -f /")).made) == 1
    with pytest.raises(Refusal, match="names a user"):
        await imported(duly, "0 3 * * * daemon /usr/local/bin/rotate")


async def test_an_import_is_all_or_nothing_unless_told_to_skip_and_makes_no_copies(duly):
    text = CRONTAB + "@reboot start\n61 * * * * never\n17 * * * * root run-parts\nnonsense\n"

    with pytest.raises(Refusal, match=r"(?s)Nothing was imported.*Line 9: @reboot.*Line 10.*Line 11.*user.*Line 12"):
        await imported(duly, text)
    assert await duly.listed() == []
    first = await imported(duly, text, skip_unsupported=True)
    await duly.edit(first.made[0].id, name="renamed", to="thread")

    again = await imported(duly, text, skip_unsupported=True)
    assert again.summary == "Imported 0 schedules. Already there, or with no run left: 3. Skipped as unsupported: 4."


@pytest.mark.parametrize("text", [CRONTAB, '[\n {"when": "every 2 hours",\n  "message": "hi"}\n]\n'])
async def test_a_file_is_the_same_however_it_was_saved(cli, tmp_path, text):
    (tmp_path / "clean").write_text(text)
    odd = "\n\n" + text.replace("0 3 * * * ", "\t0\t3  *\t* *\t").replace("\n ", "\n\t").rstrip("\n")
    (tmp_path / "odd").write_text(odd, encoding="utf-8-sig", newline="\r\n")

    assert await cli.json("import", tmp_path / "clean")
    assert await cli.json("import", tmp_path / "odd") == []


async def test_an_export_in_chat_holds_ones_own_schedules_and_imports_again(slack, duly):
    await duly.start(slack)
    await schedule(slack, "daily at 9 remind me to stretch", by=ALICE)
    await schedule(slack, "daily at 9 say theirs", by=BOB)
    await slack.command("export", by=ALICE)
    file = await eventually(lambda: slack.messages(ALICE) and slack.messages(ALICE)[-1].file)
    await slack.command("remove stretch", by=ALICE)

    assert "someone else" in (await slack.command(f"import {file['content']}", by=BOB)).text
    assert "Imported 1 schedule." in (await slack.command(f"import {file['content']}", by=ALICE)).text
    command = '[{"when": "daily", "command": "id"}]'
    assert "Only the operator" in (await slack.command(f"import {command}", by=ADA)).text


@pytest.mark.parametrize(("imported_at", "status"), [("2027-01-05", "paused"), ("2027-01-07", "active")])
async def test_a_pause_ends_on_its_date_after_an_export_and_an_import(duly, imported_at, status):
    await duly.start()
    await duly.add("daily at 9 say hello")
    await duly.type("pause hello until Thursday")
    exported = json.dumps(await importing.export(await duly.operator()))
    await duly.do("remove", "hello")

    await duly.live(f"{imported_at}T08:00+01:00")
    await importing.import_all(await duly.operator(), exported)
    assert (await duly.show("hello"))["status"] == status
    await duly.live("2027-01-07T09:00+01:00")

    assert (await duly.statuses("hello"))[-1] == "ok"


@pytest.mark.parametrize("paused", [False, True])
async def test_skipped_runs_stay_skipped_after_an_export_and_an_import(duly, paused):
    await duly.start()
    await duly.add("daily at 9 say hello")
    for verb in ["skip"] * 3 + ["pause"] * paused:
        await duly.do(verb, "hello")
    exported = json.dumps(await importing.export(await duly.operator()))
    await duly.do("remove", "hello")

    await duly.live("2027-01-04T12:00+01:00")
    result = await imported(duly, exported)
    assert "Skipped: Tue 5 Jan 09:00, Wed 6 Jan 09:00." in result.verdicts[0]
    assert result.made[0].status == ("paused" if paused else "active")
    await duly.do("resume", "hello")
    for day in (5, 6, 7):
        await duly.live(f"2027-01-0{day}T09:00+01:00")

    assert await duly.statuses(result.made[0].id) == ["skipped", "skipped", "ok"]


FORTY = json.dumps(
    [{"when": "daily at 9", "message": f"Grüße {n} " * 20, "name": f"n{n}"} for n in range(40)], indent=2
)


async def test_an_export_too_long_to_paste_is_imported_from_a_file_as_windows_saves_it(chat, duly):
    await duly.start(chat)
    file = json.dumps(json.loads(FORTY), indent="\t", ensure_ascii=False).replace("\n", "\r\n").encode("utf-8-sig")

    first = await chat.say("Import this.", by=ALICE, file=file)
    again = await chat.say("import", by=ALICE, file=FORTY.encode())

    assert "Imported 40 schedules." in first.text
    assert "Imported 0 schedules. Already there, or with no run left: 40." in again.text
    assert len(await duly.listed()) == 40


async def test_on_telegram_the_command_can_be_a_files_caption(telegram, duly):
    await duly.start(telegram)

    answer = await telegram.say("/schedule@duly_bot import", by=ALICE, where=SUPPORT, file=FORTY.encode())

    assert "Imported 40 schedules." in answer.text


@pytest.mark.parametrize(
    ("text", "file", "cause"),
    [
        ("import", FORTY.encode("utf-16"), "not UTF-8"),
        ("import", FORTY.encode()[:-9], "not JSON"),
        ("import", b"@daily id", "only the operator's `duly import`"),
        ("import", None, "as a file"),
        ("", FORTY.encode(), "send it with `import`"),
    ],
    ids=range(5),
)
async def test_a_file_that_cannot_be_imported_is_told_why(chat, duly, text, file, cause):
    await duly.start(chat)

    assert cause in (await chat.say(text, by=ALICE, file=file)).text
    assert await duly.listed() == []


async def test_a_file_is_fetched_only_for_an_import_that_can_go_ahead(slack, site, duly):
    await duly.start(slack)

    await slack.say("list", by=ALICE, file=FORTY.encode())
    await slack.say("import", by=OSCAR, file=FORTY.encode())
    assert "larger than 2 MB" in (await slack.say("import", by=ALICE, file=b" " * 2_000_001)).text
    assert "as a file" in (await slack.say("import", by=ALICE, file=f"{site.url}/export.json")).text
    assert "download" not in slack.calls
    assert site.requests == []

    slack.scopes.remove("files:read")
    assert "duly doctor" in (await slack.say("import", by=ALICE, file=FORTY.encode())).text


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =cmd|'x'!A1", "a;=1+1", 'one, "two"\nthree'])
async def test_history_as_csv_is_whole_and_holds_no_formula(cli, text):
    await cli("add", "--when", "daily", f"--message={text}", "--name", "=name")
    await cli("run", "=name")

    [row] = csv.DictReader(io.StringIO((await cli("export", "history")).out.removeprefix("\ufeff")))

    assert row["schedule"] == "'=name"
    assert row["text"].replace("'", "") == text.strip().replace("'", "")
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row["text"].split(";"))


async def test_an_export_pages_through_everything_once(duly, monkeypatch):
    monkeypatch.setattr(files, "PAGE", 2)
    await duly.start()
    await duly.add("daily at 9 say hi")
    for _ in range(5):
        await duly.run("hi")

    for words, number in {"history json": 5, "history ok json": 5, "audit json": 6}.items():
        _, pieces = await files.file_for(await duly.operator(), words, None)
        assert [each["id"] for each in json.loads("".join([piece async for piece in pieces]))] == [
            *range(number, 0, -1)
        ]


async def test_the_calendar_as_icalendar_has_each_occurrence_across_a_clock_change(duly):
    await duly.add("every Sunday at 9 say hi", name="a; b, c\\")

    _, pieces = await files.file_for(await duly.operator(), "calendar", None)
    events = Calendar.from_ical(await anext(pieces)).events

    assert {event["summary"] for event in events} == {"a; b, c\\"}
    assert [f"{event.start:%d %b %H}" for event in events[-2:]] == ["21 Mar 08", "28 Mar 07"]


async def test_old_traces_and_runs_are_pruned_but_not_what_something_rests_on(model, tickets, duly, home, monkeypatch):
    monkeypatch.setattr(pruning, "LATEST_KEPT", 2)
    home.write("config.toml", "[keep]\nruns_days = 10\ntraces_days = 2")
    model.script(calls("tickets_list_open"), reports("Bad.", "attention", findings=[{"key": "k", "title": "Bad"}]))
    await duly.start()
    await duly.add("every December say hi")
    await duly.add("every December watch", mode="alert")
    await duly.add("every December say gone")
    for name in ("watch", "hi", "hi", "hi", "gone"):
        await duly.run(name)
    await duly.do("remove", "gone")

    async def after(days):
        duly.jump(days=days)
        await upkeep.prune_if_due(duly.installation)
        return [run["id"] for run in await duly.history()], bool(await duly.installation.db.read(steps.of_run, 1))

    assert await after(1) == ([1, 2, 3, 4, 5], True)
    assert await after(2) == ([1, 2, 3, 4, 5], False)
    assert await after(8) == ([1, 3, 4], False)


async def test_only_the_operators_export_shows_a_crontabs_secrets(duly):
    [made] = (await imported(duly, "DB = 'hunter2; x'\n@daily API_TOKEN=hunter2 backup")).made

    shown = [await duly.type(f"show {made.id}"), str(await duly.show(made.id))]

    assert "export DB=…; API_TOKEN=… backup" in shown[0]
    assert "hunter2" not in str(shown)
    assert "hunter2" in str(await importing.export(await duly.operator()))


async def test_an_entry_whose_name_is_taken_is_named_and_can_be_skipped(duly):
    await duly.add("daily at 9 say one")
    entries = json.dumps([{"text": f"daily at 10 say {name}", "name": name} for name in ("one", "two")])

    result = await imported(duly, entries, skip_unsupported=True)

    assert ([each.name for each in result.made], result.faults[0][:25]) == (["two"], "Entry 1: Another schedule")


async def test_a_schedule_whose_runs_were_pruned_does_not_claim_never_to_have_run(duly, home):
    home.write("config.toml", "keep.runs_days = 2")
    await duly.start()
    await duly.add("in 5 minutes say hello")
    await duly.live(minutes=6)
    duly.jump(days=4)

    await upkeep.prune(duly.installation)

    for verb in ("why", "show"):
        assert "have been pruned" in await duly.type(f"{verb} hello")

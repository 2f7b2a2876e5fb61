"""Overlap, deadlines, and what the owner hears when runs fail."""

import pytest

from scheduler.base.errors import Refusal
from tests.harness import is_alive, schedule
from tests.standins.cast import ADA, ALICE, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports


def notices(chat, person):
    return [message.text.splitlines()[0] for message in chat.messages(person)]


async def test_one_occurrence_queues_behind_a_running_one_and_further_ones_are_skipped(model, duly):
    await duly.start()
    await duly.add("every 5 minutes", prompt="check", deadline=60)
    model.gate.clear()

    for statuses in (["running"], ["running", "queued"], ["running", "queued", "skipped"]):
        duly.jump((await duly.show("check"))["next_run_at"])
        await duly.reaches("check", *statuses)
    with pytest.raises(Refusal, match="already has a run"):
        await duly.do("run", "check")
    duly.jump(minutes=20)
    await duly.reaches("check", "running", "queued", "skipped", "skipped", "skipped")
    model.gate.set()
    await duly.settled()

    first, second, *_ = await duly.history()
    assert (first["status"], second["status"]) == ("ok", "ok")
    assert first["finished_at"] <= second["started_at"]


async def test_a_model_that_never_answers_is_stopped_at_the_deadline_while_others_stay_on_time(slack, model, duly):
    await duly.start(slack)
    await schedule(slack, "daily at 9 check", by=ALICE, where=SUPPORT)
    await schedule(slack, "daily at 9:05 say hi", by=ALICE, where=SUPPORT)
    model.gate.clear()
    duly.jump("2027-01-04T09:00+01:00")
    await eventually(lambda: model.requests)

    duly.jump("2027-01-04T09:05+01:00")
    await eventually(lambda: slack.messages(SUPPORT))
    await duly.live("2027-01-04T09:16+01:00")
    model.gate.set()
    await duly.settled()

    [run] = await duly.history("check")
    assert (run["status"], run["error"]) == ("error", "It was stopped at its deadline of 15 minutes.")
    assert [message.text for message in slack.messages(SUPPORT)] == ["hi"]
    assert notices(slack, ALICE) == notices(slack, ADA) == ["check failed"]


async def test_a_tool_that_returns_after_the_deadline_leads_to_no_further_call_or_result(slack, model, tickets, duly):
    model.script(calls("tickets_list_open"), calls("tickets_list_open"), reports("Too late."))
    await duly.start(slack)
    await duly.add("daily at 9 check", to="#support")
    tickets.stall.touch()
    await duly.do("run", "check")
    await eventually(lambda: tickets.calls)

    await duly.live(minutes=16)
    tickets.stall.unlink()
    model.script(reports("On time."))
    await duly.run("check")

    assert await duly.statuses() == ["error", "ok"]
    assert len(tickets.calls) == 1
    assert ["On time." in message.text for message in slack.messages(SUPPORT)] == [True]


async def test_a_command_past_its_deadline_is_killed_with_its_children(duly, tmp_path):
    await duly.start()
    await duly.add("daily at 9", command=f"sleep 1000 & echo $! > {tmp_path}/child; wait", name="slow", deadline=2)
    await duly.do("run", "slow")
    child = await eventually(lambda: (tmp_path / "child").exists() and (tmp_path / "child").read_text())

    await duly.live(minutes=3)

    assert await duly.statuses() == ["error"]
    await eventually(lambda: not is_alive(child))


async def test_a_run_that_cannot_start_for_a_quarter_of_an_hour_is_an_error(slack, model, duly, home):
    home.write("config.toml", "[limits]\nconcurrent_runs = 1")
    await duly.start(slack)
    model.gate.clear()
    for name in ("first", "second"):
        await duly.add("daily at 9", prompt=name, deadline=60)
        await duly.do("run", name)
    await duly.reaches("first", "running")

    duly.jump(minutes=16)

    await duly.reaches("second", "error")
    assert await eventually(lambda: notices(slack, ADA)) == ["second failed"]


async def test_removing_a_schedule_stops_its_run(model, duly):
    await duly.start()
    await duly.add("daily at 9 check")
    model.gate.clear()
    await duly.do("run", "check")
    await eventually(lambda: model.requests)

    removed = await duly.do("remove", "check")
    model.gate.set()
    await duly.settled()

    assert await duly.statuses(removed.id) == ["cancelled"]


async def test_an_edit_cannot_redirect_the_result_of_a_run_under_way(slack, model, duly):
    await duly.start(slack)
    await duly.add("daily at 9 check", to="#leads")
    model.gate.clear()
    await duly.do("run", "check")
    await eventually(lambda: model.requests)

    await duly.edit("check", to="#support")
    model.gate.set()
    await duly.settled()

    assert (len(slack.messages("leads")), len(slack.messages(SUPPORT))) == (1, 0)


@pytest.mark.parametrize("status", [429, 500, 503, 529])
async def test_an_overloaded_model_is_asked_again_within_the_run(model, duly, status):
    model.fail_next(status, times=2)
    await duly.start()
    await duly.add("daily at 9 check")

    assert (await duly.run("check"))["text"] == "All done."
    assert await duly.statuses() == ["ok"]


async def test_after_a_failed_monday_the_owner_is_told_and_tuesday_still_runs(chat, model, duly):
    await duly.start(chat)
    await schedule(chat, "daily at 9 check", by=ALICE, where=SUPPORT)
    model.fail_next(503, times=7)

    await duly.live("2027-01-04T09:00+01:00")
    assert "HTTP 503" in chat.messages(ALICE)[-1].text
    assert "HTTP 503" in (await duly.show("check"))["warning"]
    await duly.live("2027-01-05T09:00+01:00")

    assert await duly.statuses() == ["error", "ok"]
    assert notices(chat, ALICE) == ["check failed", "check works again"]
    assert (await duly.show("check"))["warning"] is None


async def test_passing_faults_never_pause_a_schedule(slack, model, duly):
    await duly.start(slack)
    await schedule(slack, "daily at 9 check", by=ALICE, where=SUPPORT)
    model.fail_next(429, times=7 * 6)

    for _ in range(6):
        await duly.run("check")

    assert await duly.statuses() == ["error"] * 6
    assert (await duly.show("check"))["status"] == "active"
    assert notices(slack, ALICE) == ["check failed"]


async def test_the_admins_hear_once_of_each_cause_of_the_operators_failures(slack, duly, tmp_path):
    await duly.start(slack)
    await duly.add("daily at 9", command=f"date +%s%N; exit $(cat {tmp_path}/status)", name="backup")

    for status in "11210":
        (tmp_path / "status").write_text(status)
        await duly.run("backup")

    assert notices(slack, ADA) == ["backup failed", "backup failed", "backup works again"]


async def test_five_failures_in_a_row_pause_a_schedule_until_resume_is_pressed(chat, model, duly):
    model.script(reports("I have no access.", "blocked"))
    await duly.start(chat)
    await schedule(chat, "daily at 9 check", by=ALICE, where=SUPPORT)

    for day in range(4, 10):
        await duly.live(f"2027-01-{day:02}T09:00+01:00")

    assert await duly.statuses() == ["blocked"] * 5
    assert notices(chat, ALICE) == ["check failed", "check is paused"]
    await chat.press("Resume", on=chat.messages(ALICE)[-1], by=ALICE)
    await duly.live("2027-01-10T09:00+01:00")
    assert (await duly.show("check"))["status"] == "active"


async def test_a_command_sees_none_of_dulys_secrets_and_its_output_is_masked(slack, model, duly, home):
    home.write(
        ".env", "SOME_TOKEN=kept-in-the-env-file\nREPORTS=postgresql://postgres:postgres@db/reports?password=hunter2"
    )
    await duly.add("daily at 9", command=f"env; cat {home.path}/.env", name="env")
    await duly.start(slack)

    text = (await duly.run("env"))["text"]

    assert "PATH=" in text
    assert "SOME_TOKEN=[secret]" in text
    assert "REPORTS=postgresql://[secret]db/reports?[secret]" in text
    assert "SLACK" not in text
    assert "DULY_" not in text


async def test_a_command_ends_with_its_shell_and_leaves_nothing_running(duly):
    await duly.start()
    await duly.add("daily at 9", command="sleep 1000 & echo $!", name="brief")

    run = await duly.run("brief")

    assert run["status"] == "ok"
    await eventually(lambda: not is_alive(run["text"]))


async def test_a_flood_of_output_keeps_its_start_and_its_end(duly):
    await duly.start()
    await duly.add("daily at 9", command=r"printf 'start\377\0'; yes | head -c 30000000; echo end", name="flood")

    text = (await duly.run("flood"))["text"]

    assert text.startswith("start\N{REPLACEMENT CHARACTER}y")
    assert text.endswith("end")
    assert "[29,000,011 bytes left out]" in text

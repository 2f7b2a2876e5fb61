"""`duly serve` as a real process, killed at the worst moments. These tests live on the real clock."""

import signal

import pytest

from tests.harness import history, is_alive, kill, schedule
from tests.standins.cast import ADA, ALICE, SUPPORT
from tests.standins.loopback import eventually
from tests.standins.model import calls, reports


def reports_in(chat):
    return [message for message in chat.messages(SUPPORT) if "All done." in message.text]


@pytest.mark.thorough
async def test_killed_before_the_due_time_it_runs_once_and_a_later_kill_repeats_nothing(slack, model, cli):
    server = await cli.serve()
    await slack.connected()
    await schedule(slack, "in 2 seconds check the queue", by=ALICE, where=SUPPORT)
    await kill(server)
    assert slack.messages(SUPPORT) == []

    server = await cli.serve()
    await history(cli, "ok")
    await kill(server)
    await cli("run-due")

    assert len(reports_in(slack)) == len(await cli.json("history")) == len(model.requests) == 1


async def test_killed_during_a_tool_call_the_run_goes_on_and_the_tool_server_dies_too(slack, model, tickets, cli):
    model.script(calls("tickets_list_open"), reports("All done."))
    tickets.stall.touch()
    await cli("add", "in 1 second check", "--to", "#support")
    server = await cli.serve()
    [call] = await eventually(lambda: tickets.log, 60)

    await kill(server)
    await eventually(lambda: not is_alive(call["pid"]))
    tickets.stall.unlink()
    await cli.serve()

    await history(cli, "ok")
    assert len(reports_in(slack)) == 1


async def test_killed_in_every_attempt_a_run_is_given_up_with_one_row_and_one_notice(slack, model, cli):
    model.gate.clear()
    await cli("add", "in 1 second check", "--to", "#support")

    for attempts in (1, 2, 3):
        server = await cli.serve()
        await eventually(lambda: len(model.requests) == attempts, 60)  # noqa: B023
        await kill(server)
    for _ in range(2):
        await cli("run-due")

    assert [run["status"] for run in await cli.json("history")] == ["interrupted"]
    assert len(model.requests) == 3
    [notice] = slack.messages(ADA)
    assert "duly stopped 3 times during this run" in notice.text


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
async def test_a_command_that_is_cut_off_dies_is_not_repeated_and_is_reported(slack, cli, tmp_path, ending):
    started = tmp_path / "started"
    await cli("add", "in 1 second", "--command", f"sleep 1000 & echo $! >> {started}; wait")
    server = await cli.serve()
    child = await eventually(lambda: started.exists() and started.read_text())

    server.send_signal(ending)
    assert await server.wait() == (0 if ending == signal.SIGTERM else -9)
    await eventually(lambda: not is_alive(child))
    await cli("run-due")

    assert [run["status"] for run in await cli.json("history")] == ["interrupted"]
    assert started.read_text() == child
    assert ["was not repeated" in notice.text for notice in slack.messages(ADA)] == [True]
    assert "Traceback" not in server.log()


@pytest.mark.thorough
async def test_killed_during_the_send_the_result_arrives_once_or_is_labelled(chat, cli):
    await cli("add", "in 1 second say All done.", "--to", chat.address(SUPPORT))
    chat.fail_next_send("store_then_stall")
    server = await cli.serve()
    await eventually(lambda: reports_in(chat))

    await kill(server)
    await cli.serve()

    await history(cli, "ok")
    labelled = ["repeat" in message.text.lower() for message in reports_in(chat)]
    assert labelled == ([False] if "slack" in chat.address(SUPPORT) else [False, True])


async def test_a_second_server_stands_by_and_takes_over(chat, model, cli):
    model.gate.clear()
    first = await cli.serve()
    second = await cli.serve(until="Standing by")
    await chat.connected()
    await schedule(chat, "in 1 second check", by=ALICE, where=SUPPORT)
    await eventually(lambda: model.requests, 60)
    assert "Keeping time" not in second.log()

    first.terminate()
    assert await first.wait() == 0
    model.gate.set()

    await history(cli, "ok")
    assert len(reports_in(chat)) == 1
    await chat.connected()
    assert "completed" in (await chat.command("list", by=ALICE)).text
    assert "ERROR" not in first.log() + second.log()
